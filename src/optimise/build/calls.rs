//! Calls that stay calls.

use super::Builder;
use super::path::Path;
use crate::dictionary::{Effect, Meaning};
use crate::ir::{Entry, HOLDS_ITEMS, Op, WordId};
use crate::optimise::graph::{BlockId, Kind, Values};
use crate::runtime::Throw;
use crate::table::{Bank, Prim};

impl Builder<'_, '_> {
    pub(super) fn call(&mut self, op: Op) {
        self.join();
        let Some(mut path) = self.paths.pop() else { return };
        match op.prim {
            Prim::EXECUTE => {
                let xt = self.pop(&mut path, Bank::Data);
                self.execute(path, xt);
            }
            Prim::HOST => {
                let effect =
                    match self.program.dictionary.get(WordId(op.argument as u32)).map(|word| &word.meaning) {
                        Some(&Meaning::Host(_, effect)) => effect,
                        _ => None,
                    };
                let argument = op.argument + effect.map_or(0, |_| HOLDS_ITEMS);
                self.emit_call(path, Kind::Op(Prim::HOST, argument), Values::new(), effect);
            }
            _ => self.call_word(path, Entry::from_argument(op.argument).word),
        }
    }

    pub(super) fn call_word(&mut self, path: Path, word: WordId) {
        let summary = self.program.summaries.known(word);
        if self.should_inline(&path, word, summary) {
            return self.inline(path, word);
        }
        if self.program.dictionary[word].seldom && path.block != BlockId::ENTRY {
            self.graph[path.block].rare = true;
        }
        let direct = summary.direct().is_some();
        let kind =
            Kind::Op(if direct { Prim::CALL_DIRECT } else { Prim::CALL }, Entry { word, direct }.argument());
        self.emit_call(path, kind, Values::new(), summary.direct());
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
