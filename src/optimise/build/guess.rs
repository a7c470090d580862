//! EXECUTE of an xt that is known, or can be guessed.
//!
//! A guess is what a DEFER or variable holds now. The code tests it each time, so IS takes effect
//! at once; a wrong guess costs a real EXECUTE on a path of its own.

use super::Builder;
use super::join::Odds;
use super::path::Path;
use crate::ir::WordId;
use crate::optimise::Pass;
use crate::optimise::graph::{Kind, Value};
use crate::table::{Access, Prim};

impl Builder<'_, '_> {
    pub(super) fn execute(&mut self, path: Path, xt: Value) {
        let Some((word, guess)) = self.guess(&path, xt) else {
            return self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
        };
        self.newest = self.newest.max(word);
        if guess == xt {
            return self.call_word(path, word);
        }
        let is_right = self.folder(&path).apply(Prim::EQUAL, [xt, guess][..].into())[0];
        let [right, wrong] = self.branch(path, is_right, Odds { nonzero: Some(1.0), falls_to_zero: false });
        let has_both = right.is_some();
        right.into_iter().for_each(|path| self.call_word(path, word));
        if let Some(path) = wrong {
            self.graph[path.block].rare |= has_both;
            self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
        }
    }

    /// The word that `xt` is likely to be, and a value that equals `xt` only if it is that word as it is now.
    fn guess(&mut self, path: &Path, xt: Value) -> Option<(WordId, Value)> {
        let dictionary = self.program.dictionary;
        let word = dictionary.word_at(self.likely_value(xt)?)?;
        let is_passing = self.program.horizon.is_some_and(|horizon| word >= horizon);
        if is_passing || !self.program.summaries.of(dictionary, word).regular {
            return None;
        }
        if !dictionary[word].can_change() {
            return Some((word, self.graph.number(dictionary.header(word))));
        }
        let cell = self.program.guards.cell(dictionary, self.program.memory, word)?;
        let address = self.graph.number(cell);
        Some((word, self.folder(path).apply(Prim::FETCH, [address][..].into())[0]))
    }

    fn likely_value(&self, value: Value) -> Option<i64> {
        let node = &self.graph[value];
        match node.kind {
            Kind::Constant(number) => Some(number),
            _ if !self.has(Pass::Guess) => None,
            _ if node.access() == Access::Reads(8) => {
                self.program.peek(self.graph.as_constant(node.address()?)?)
            }
            Kind::Parameter => self.likely_value(*self.entered_with.get(&value)?),
            _ => None,
        }
    }
}
