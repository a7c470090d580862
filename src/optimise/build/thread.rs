//! Jump threading. Paths are joined as late as possible: while only shuffles lie between them and a
//! branch, each takes that branch on its own, and one that knows its flag takes no branch at all.

use super::Builder;
use super::path::Path;
use crate::ir::Op;
use crate::optimise::Pass;
use crate::optimise::graph::Value;
use crate::table::{Flow, Prim, Role};

const MOST_PATHS: usize = 12;
const LOOKAHEAD: usize = 6;

impl Builder<'_, '_> {
    /// Whether `value` is other than zero on this path, if that is known.
    pub(super) fn known_truth(&self, path: &Path, value: Value) -> Option<bool> {
        let tested = path.tested.filter(|&(tested, _)| tested == value && self.has(Pass::Thread));
        tested.map(|(_, truth)| truth).or(self.graph.as_constant(value).map(|number| number != 0))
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
                Flow::Jump | Flow::Leave => true,
                Flow::JumpIfZero | Flow::JumpIfNonzero => self.paths.iter().any(gains),
                _ => false,
            }
    }
}
