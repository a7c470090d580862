//! EXECUTE of an xt that is known, or can be guessed.
//!
//! A guess is what a DEFER or variable holds now. The code tests it each time, so IS takes effect
//! at once; a wrong guess costs a real EXECUTE on a path of its own.

use super::Builder;
use super::join::Odds;
use super::path::Path;
use crate::dictionary::Meaning;
use crate::ir::WordId;
use crate::optimise::Pass;
use crate::optimise::graph::{Kind, Value};
use crate::table::Prim;

impl Builder<'_, '_> {
    pub(super) fn execute(&mut self, path: Path, xt: Value) {
        let Some(word) = self.likely_value(xt).and_then(|likely| self.callable(likely)) else {
            return self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
        };
        self.newest = self.newest.max(word);
        if self.graph.as_constant(xt).is_some() {
            return self.call_word(path, word);
        }
        let guess = self.graph.number(self.program.dictionary.header(word));
        let is_right = self.folder(&path).apply(Prim::EQUAL, [xt, guess][..].into())[0];
        let [right, wrong] = self.branch(path, is_right, Odds { nonzero: Some(1.0), falls_to_zero: false });
        let has_both = right.is_some();
        right.into_iter().for_each(|path| self.call_word(path, word));
        if let Some(path) = wrong {
            self.graph[path.block].rare |= has_both;
            self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
        }
    }

    fn likely_value(&self, value: Value) -> Option<i64> {
        let node = &self.graph[value];
        match node.kind {
            Kind::Constant(number) => Some(number),
            _ if !self.has(Pass::Guess) => None,
            Kind::Op(Prim::FETCH, _) => self.program.peek(self.graph.as_constant(node.operands[0])?),
            Kind::Parameter => self.likely_value(*self.entered_with.get(&value)?),
            _ => None,
        }
    }

    /// The word at `xt`, if a call of it will always mean what it does now.
    fn callable(&mut self, xt: i64) -> Option<WordId> {
        let dictionary = self.program.dictionary;
        let word = dictionary.word_at(xt)?;
        // DOES> can still change the latest definition.
        let is_latest =
            (word.0 + 1..dictionary.count() as u32).all(|later| dictionary[WordId(later)].name.is_empty());
        let may_change = is_latest && matches!(dictionary[word].meaning, Meaning::Created { .. });
        let summary = self.program.summaries.of(dictionary, word);
        (summary.regular && !may_change).then_some(word)
    }
}
