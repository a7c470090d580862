//! Calls that stay calls.

use super::Builder;
use super::path::Path;
use crate::dictionary::Effect;
use crate::ir::{Entry, HOLDS_ITEMS, Op, WordId};
use crate::optimise::ExecuteSite;
use crate::optimise::graph::{BlockId, Kind, Values};
use crate::optimise::summary::{callee, host_effect};
use crate::runtime::Throw;
use crate::table::{Bank, Callee, Prim};

impl Builder<'_, '_> {
    pub(super) fn call(&mut self, op: Op, callee: Callee, site: ExecuteSite) {
        if callee != Callee::Word {
            self.join();
        }
        // Several paths get here only to take the first branch of a tiny word, each on its own.
        for path in std::mem::take(&mut self.paths) {
            self.call_on(path, op, callee, site);
        }
    }

    fn call_on(&mut self, mut path: Path, op: Op, callee: Callee, site: ExecuteSite) {
        let dictionary = self.program.dictionary;
        match callee {
            Callee::Xt => {
                let xt = self.pop(&mut path, Bank::Data);
                self.execute(path, xt, site);
            }
            Callee::Host => {
                let effect = host_effect(dictionary, &op).filter(|_| self.program.exposed_stacks.is_none());
                let argument = op.argument + effect.map_or(0, |_| HOLDS_ITEMS);
                self.emit_call(path, Kind::Op(op.prim, argument), Values::new(), effect);
            }
            Callee::Leaf | Callee::ReadingLeaf => {
                let operands = self.take(&mut path, op.prim.inputs);
                if self.program.exposed_stacks.is_some() {
                    self.flush(&mut path);
                }
                self.give_back_borrowed(&mut path);
                let results = self.append(&path, op.prim, op.argument, operands);
                self.give(&mut path, &results, op.prim.outputs);
                self.paths.push(path);
            }
            Callee::Word | Callee::Direct => {
                let word = Entry::from_argument(op.argument).word;
                if dictionary.get(word).is_some_and(|word| word.can_change()) {
                    let xt = self.graph.number(dictionary.header(word));
                    return self.execute(path, xt, site);
                }
                self.call_word(path, word);
            }
        }
    }

    /// A cheaper call for the first operation, if those after it only ask whether its result is zero.
    pub(super) fn as_zero_test(&mut self, ops: &[Op]) -> Option<Op> {
        let [call, next, rest @ ..] = ops else { return None };
        let dictionary = self.program.dictionary;
        let test = dictionary.get(callee(call)?)?.zero_test?;
        let is_tested = match next.prim {
            Prim::ZERO_EQUAL | Prim::ZERO_NOT_EQUAL | Prim::BRANCH_IF_ZERO | Prim::BRANCH_IF_NONZERO => true,
            Prim::LIT => next.argument == 0 && rest.first().is_some_and(|op| op.prim == Prim::EQUAL),
            _ => false,
        };
        if !is_tested {
            return None;
        }
        self.program.summaries.of(dictionary, test);
        Some(Op::new(Prim::CALL, Entry::canonical(test).argument()).at(call.position))
    }

    pub(super) fn call_word(&mut self, path: Path, word: WordId) {
        let summary = self.program.summaries.known(word);
        if self.should_inline(&path, word, summary) {
            return self.inline(path, word);
        }
        if self.program.dictionary.get(word).is_some_and(|word| word.seldom) && path.block != BlockId::ENTRY {
            self.graph[path.block].rare = true;
        }
        let effect = summary.direct().filter(|_| self.program.exposed_stacks.is_none());
        let direct = effect.is_some();
        let kind =
            Kind::Op(if direct { Prim::CALL_DIRECT } else { Prim::CALL }, Entry { word, direct }.argument());
        self.emit_call(path, kind, Values::new(), effect);
        if let Some(mut path) = self.paths.pop_if(|_| !summary.returns) {
            path.items[0].push(self.graph.number(Throw::BAD_ADDRESS.code));
            self.throw(path);
        }
    }

    /// With an unknown effect the callee finds all items on the real stack, and leaves its own there.
    pub(super) fn emit_call(
        &mut self,
        mut path: Path,
        kind: Kind,
        mut operands: Values,
        effect: Option<Effect>,
    ) {
        if effect.is_none() {
            self.flush(&mut path);
        }
        let Effect { inputs, outputs } = effect.unwrap_or_default();
        operands.extend(self.take(&mut path, [inputs[0], inputs[1], 0]));
        self.give_back_borrowed(&mut path);
        let node = self.graph.append(self.at(&path), kind, operands, outputs);
        let results: Values = self.graph.results(node).collect();
        self.give(&mut path, &results, [outputs[0], outputs[1], 0]);
        self.paths.push(path);
    }
}
