//! EXECUTE of an xt that is known, or can be guessed.
//!
//! A guess is what a DEFER or variable holds now. The code tests it each time, so IS takes effect
//! at once; a wrong guess costs a real EXECUTE on a path of its own.

use super::Builder;
use super::join::Odds;
use super::path::Path;
use crate::dictionary::Closure;
use crate::ir::WordId;
use crate::optimise::graph::{Kind, Value};
use crate::optimise::{Pass, Program};
use crate::runtime::HEADER_BYTES;
use crate::table::{Access, Prim};

impl Builder<'_, '_> {
    pub(super) fn execute(&mut self, path: Path, xt: Value) {
        if let Some(action) = self.likely_closure_action(xt) {
            return self.execute_closure(path, xt, action);
        }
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

    /// Runs `action` for any closure that has it, and so for all from one place in the source.
    fn execute_closure(&mut self, mut path: Path, xt: Value, action: WordId) {
        self.newest = self.newest.max(action);
        let mut wrong = Vec::new();
        let header = [
            (0, self.program.closure_routine),
            (HEADER_BYTES as i64, self.program.dictionary.header(action)),
        ];
        for (offset, expected) in header {
            let (cell, expected) = (self.fetch_from(&path, xt, offset), self.graph.number(expected));
            let is_right = self.folder(&path).apply(Prim::EQUAL, [cell, expected][..].into())[0];
            let [right, other] =
                self.branch(path, is_right, Odds { nonzero: Some(1.0), falls_to_zero: false });
            wrong.extend(other);
            match right {
                Some(right) => path = right,
                None => return self.execute_unknown(wrong, xt),
            }
        }
        let body = self.fetch_from(&path, xt, 8);
        path.items[0].push(body);
        self.call_word(path, action);
        wrong.iter().for_each(|path| self.graph[path.block].rare = true);
        self.execute_unknown(wrong, xt);
    }

    fn execute_unknown(&mut self, paths: Vec<Path>, xt: Value) {
        for path in paths {
            self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
        }
    }

    fn fetch_from(&mut self, path: &Path, base: Value, offset: i64) -> Value {
        let offset = self.graph.number(offset);
        let address = self.folder(path).apply(Prim::ADD, [base, offset][..].into())[0];
        self.folder(path).apply(Prim::FETCH, [address][..].into())[0]
    }

    fn likely_closure_action(&mut self, xt: Value) -> Option<WordId> {
        let likely = self.likely_value(xt).filter(|_| self.has(Pass::Guess))?;
        let Program { dictionary, memory, closure_routine, .. } = *self.program;
        let Closure { action, .. } = dictionary.read_closure(memory, closure_routine, likely)?;
        (self.may_take_in(action) && !dictionary[action].can_change()).then_some(action)
    }

    fn may_take_in(&mut self, word: WordId) -> bool {
        let is_passing = self.program.horizon.is_some_and(|horizon| word >= horizon);
        !is_passing && self.program.summaries.of(self.program.dictionary, word).regular
    }

    /// The word that `xt` is likely to be, and a value that equals `xt` only if it is that word as it is now.
    fn guess(&mut self, path: &Path, xt: Value) -> Option<(WordId, Value)> {
        let dictionary = self.program.dictionary;
        let word = dictionary.word_at(self.likely_value(xt)?)?;
        if !self.may_take_in(word) {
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
