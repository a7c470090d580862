//! EXECUTE of an xt that is known, or can be guessed.
//!
//! A guess is what a DEFER or variable holds now, or where this EXECUTE has usually led. The code
//! tests it each time, so IS takes effect at once; wrong guesses cost a real EXECUTE on a path of its own.

use super::Builder;
use super::join::Odds;
use super::path::Path;
use crate::ir::WordId;
use crate::optimise::graph::{Kind, Value, Values};
use crate::optimise::{ExecuteSite, Pass, Program, Target};
use crate::runtime::{CLOSURE_ACTION, CLOSURE_BODY};
use crate::table::{Access, Prim};

impl Builder<'_, '_> {
    pub(super) fn execute(&mut self, path: Path, xt: Value, site: ExecuteSite) {
        let targets = self.targets(xt, site);
        let mut missed = Some(path);
        for (index, &target) in targets.iter().enumerate() {
            let Some(path) = missed.take() else { break };
            // The guesses share the likelihood, and leave none for a miss.
            missed = self.try_target(path, xt, target, 1.0 / (targets.len() - index) as f32);
        }
        let Some(mut path) = missed else { return };
        if !targets.is_empty() {
            self.watch(&mut path, xt, site);
        }
        self.emit_call(path, Kind::Op(Prim::EXECUTE, 0), [xt][..].into(), None);
    }

    /// The likeliest first.
    fn targets(&mut self, xt: Value, site: ExecuteSite) -> Vec<Target> {
        let dictionary = self.program.dictionary;
        let mut targets = Vec::from_iter(self.likely_value(xt).and_then(|xt| self.target_at(xt)));
        // Where targets lead back to their EXECUTE, each further level would multiply the copies.
        let is_first_level = self.inliner.depth_of(site.word) == 1;
        if self.has(Pass::Guess) && self.graph.as_constant(xt).is_none() && is_first_level {
            let present = targets.first().copied();
            targets
                .extend(self.program.profile.targets(site).iter().filter(|&&target| Some(target) != present));
        }
        targets.retain(|&(Target::Word(word) | Target::Closure(word))| {
            let is_passing = self.program.horizon.is_some_and(|horizon| word >= horizon);
            !is_passing && self.program.summaries.of(dictionary, word).regular
        });
        targets
    }

    fn target_at(&self, xt: i64) -> Option<Target> {
        let Program { dictionary, memory, closure_routine, .. } = *self.program;
        if let Some(word) = dictionary.word_at(xt) {
            return Some(Target::Word(word));
        }
        let closure =
            dictionary.read_closure(memory, closure_routine, xt).filter(|_| self.has(Pass::Guess))?;
        Some(Target::Closure(closure.action))
    }

    /// Calls `target` where `xt` is that, and gives the path on which it is not.
    fn try_target(&mut self, path: Path, xt: Value, target: Target, chance: f32) -> Option<Path> {
        let (Target::Word(word) | Target::Closure(word)) = target;
        let Some(expected) = self.xt_while_unchanged(&path, word) else { return Some(path) };
        self.newest = self.newest.max(word);
        if matches!(target, Target::Word(_)) {
            let [right, wrong] = self.compare(path, [xt, expected], chance);
            right.into_iter().for_each(|path| self.call_word(path, word));
            return wrong;
        }
        let (mut path, routine) = (path, self.graph.number(self.program.closure_routine));
        self.give_back_borrowed(&mut path);
        let code = self.field(&path, xt, 0);
        let [closure, other] = self.compare(path, [code, routine], chance);
        let Some(path) = closure else { return other };
        let action = self.field(&path, xt, CLOSURE_ACTION);
        let [right, wrong] = self.compare(path, [action, expected], chance);
        if let Some(mut path) = right {
            let body = self.field(&path, xt, CLOSURE_BODY);
            self.give(&mut path, &[body], [1, 0, 0]);
            self.call_word(path, word);
        }
        let called = std::mem::replace(&mut self.paths, other.into_iter().chain(wrong).collect());
        self.join();
        std::mem::replace(&mut self.paths, called).pop()
    }

    /// The paths on which two values are equal, and differ.
    fn compare(&mut self, path: Path, values: [Value; 2], chance: f32) -> [Option<Path>; 2] {
        if values[0] == values[1] {
            return [Some(path), None];
        }
        let are_equal = self.folder(&path).apply(Prim::EQUAL, values[..].into())[0];
        let sides = self.branch(path, are_equal, Odds { nonzero: Some(chance), falls_to_zero: false });
        if let [Some(_), Some(differing)] = &sides {
            self.graph[differing.block].rare |= chance == 1.0;
        }
        sides
    }

    fn field(&mut self, path: &Path, address: Value, offset: i64) -> Value {
        let offset = self.graph.number(offset);
        let mut folder = self.folder(path);
        let sum = folder.apply(Prim::ADD, [address, offset][..].into());
        folder.apply(Prim::FETCH, sum)[0]
    }

    /// A value that is the word's xt for only as long as the word stays as it is now.
    fn xt_while_unchanged(&mut self, path: &Path, word: WordId) -> Option<Value> {
        let dictionary = self.program.dictionary;
        if !dictionary[word].can_change() {
            return Some(self.graph.number(dictionary.header(word)));
        }
        let cell = self.program.guards.cell(dictionary, self.program.memory, word)?;
        let address = self.graph.number(cell);
        Some(self.field(path, address, 0))
    }

    /// Has samples taken of the xts that were not guessed.
    fn watch(&mut self, path: &mut Path, xt: Value, site: ExecuteSite) {
        let Some([counter, cell]) = (self.program.watch)(site) else { return };
        self.flush(path);
        let cell = self.graph.number(cell);
        self.append(path, Prim::STORE, 0, [xt, cell][..].into());
        self.append(path, Prim::COUNT, counter, Values::new());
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
