//! Jump threading. Paths are joined as late as possible: while only shuffles lie between them and a
//! branch, each takes that branch on its own, and one that knows its flag takes no branch at all.

use super::Builder;
use super::inline::TINY;
use super::path::Path;
use crate::dictionary::Meaning;
use crate::ir::{Op, WordId};
use crate::optimise::Pass;
use crate::optimise::graph::Value;
use crate::optimise::summary::callee;
use crate::table::{OpFlow, Prim, Role};

const MOST_PATHS: usize = 12;
const LOOKAHEAD: usize = 6;

impl Builder<'_, '_> {
    /// Whether `value` is other than zero on this path, if that is known.
    pub(super) fn known_truth(&self, path: &Path, value: Value) -> Option<bool> {
        let tested = path.tested.filter(|&(tested, _)| tested == value && self.has(Pass::Thread));
        tested.map(|(_, truth)| truth).or(self.graph.as_constant(value).map(|number| number != 0))
    }

    /// The operations of a word such as THROW, which is always inlined and begins by testing its input.
    fn tiny_body(&self, word: WordId) -> Option<&[Op]> {
        let Meaning::Colon(ops) = &self.program.dictionary.get(word)?.meaning else { return None };
        let summary = self.program.summaries.known(word);
        let is_tiny =
            summary.regular && summary.weight <= TINY && self.has(Pass::Inline) && self.inliner.has_room();
        let branches = ops.iter().any(|op| op.target().is_some());
        (is_tiny && branches && ops.iter().all(|op| callee(op).is_none())).then_some(ops)
    }

    pub(super) fn keeps_paths_apart(&self, ahead: &[Op]) -> bool {
        let is_free = |op: &&Op| {
            let costs = |prim: Prim| {
                prim.shuffle.is_none()
                    && prim != Prim::LABEL
                    && !matches!(prim.traits.role, Role::Literal | Role::Grows(_))
            };
            let tests_top =
                op.prim.inputs == [1, 0, 0] && op.prim.outputs == [1, 0, 0] && op.has(|prim| prim.gives_flag);
            !op.has(costs) || tests_top
        };
        let Some(next) =
            ahead.iter().take(LOOKAHEAD).find(|op| !is_free(op)).filter(|op| op.prim.phrase.is_none())
        else {
            return false;
        };
        if let Some(word) = callee(next) {
            return self.tiny_body(word).is_some_and(|ops| self.keeps_paths_apart(ops));
        }
        let gains = |path: &Path| {
            let decides = |&top: &Value| {
                let is_tested = |value: &Value| self.known_truth(path, *value).is_some();
                is_tested(&top) || self.graph[top].prim().is_some_and(|prim| prim.gives_flag)
            };
            path.items[0].last().is_some_and(decides) || path.counts() != self.paths[0].counts()
        };
        self.has(Pass::Thread)
            && self.paths.len() <= MOST_PATHS
            && match next.prim.traits.flow {
                OpFlow::Jump | OpFlow::Leave => true,
                OpFlow::JumpIfZero | OpFlow::JumpIfNonzero => self.paths.iter().any(gains),
                _ => false,
            }
    }
}
