//! Addresses in the data and float stacks, as `sp@` gives them.
//!
//! Compiled code keeps items in registers, where no address reaches them. So a word that fetches or
//! stores through such an address first puts its items in memory. And once a word can run that lets
//! the address out of its sight, the stacks are *exposed*: all words do so from then on.

use super::Native;
use crate::dictionary::Dictionary;
use crate::ir::{Body, Op, WordId};
use crate::optimise::{callee, keeps_to_own_cells, shows_stack};
use crate::runtime::{Machine, Task};
use crate::table::{Access, Prim};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum ExposureFinding {
    #[default]
    Unchecked,
    Harmless,
    LooksAtStack,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exposure {
    stacks: Range<i64>,
    is_exposed: bool,
    /// By word. Those that it calls have been checked too.
    findings: Vec<ExposureFinding>,
    /// Some checked word may reach beneath its own cells of the return stack. Until then none needs a summary.
    pub any_may_reach: bool,
}

impl Exposure {
    pub fn new(task: &Task) -> Exposure {
        let [data, floats] = [task.data().range(), task.floats().range()];
        let stacks = data.start.min(floats.start) as i64..data.end.max(floats.end) as i64;
        Exposure { stacks, is_exposed: false, findings: Vec::new(), any_may_reach: false }
    }

    pub fn exposed_stacks(&self) -> Option<Range<i64>> {
        self.is_exposed.then(|| self.stacks.clone())
    }

    pub fn invalidate(&mut self, word: WordId) {
        if let Some(finding) = self.findings.get_mut(word.index()) {
            *finding = ExposureFinding::Unchecked;
        }
    }

    pub fn forget(&mut self, first: WordId) {
        self.findings.truncate(first.index());
    }

    /// Makes unoptimised code of a checked word put all items in memory wherever an address may reach them.
    pub fn protect(&self, machine: &Machine, word: WordId, body: &mut Body) {
        if !self.is_exposed && self.findings.get(word.index()) != Some(&ExposureFinding::LooksAtStack) {
            return;
        }
        let dictionary = machine.memory.shared_range();
        let is_variable = |op: &Op| op.prim == Prim::LIT && dictionary.contains(&(op.argument as usize));
        for op in std::mem::take(&mut body.ops) {
            if op.prim.traits.access == Access::None || body.ops.last().is_some_and(is_variable) {
                body.ops.push(op);
            } else {
                // The second one leaves the selector no reason to load other items before a store.
                let flush = Op { prim: Prim::FLUSH, argument: 0, ..op };
                body.ops.extend([flush, op, flush]);
            }
        }
    }
}

impl Native {
    /// Exposes the stacks if `root`, or a word that it calls, lets an address in them out of sight.
    pub(super) fn check_exposure(&mut self, dictionary: &Dictionary, machine: &mut Machine, root: WordId) {
        let mut pending = smallvec::SmallVec::<[WordId; 16]>::from_slice(&[root]);
        while let Some(word) = pending.pop() {
            let findings = &mut self.exposure.findings;
            findings.resize(findings.len().max(word.index() + 1), ExposureFinding::Unchecked);
            if findings[word.index()] != ExposureFinding::Unchecked {
                continue;
            }
            let Some(ops) = dictionary.body(word) else {
                self.summaries.await_definition(word);
                continue;
            };
            findings[word.index()] = ExposureFinding::Harmless;
            let (mut uses_returns, mut has_address) = (false, false);
            for op in ops.iter() {
                pending.extend(callee(op));
                uses_returns |= op.prim.may_reach_callers() || op.prim == Prim::FRAME_VARIABLE;
                has_address |= op.has(shows_stack);
            }
            if uses_returns && !self.exposure.any_may_reach {
                self.exposure.any_may_reach = !keeps_to_own_cells(&ops);
            }
            if !has_address {
                continue;
            }
            let summary = self.summaries.of(dictionary, word);
            if summary.looks_at_stack {
                findings[word.index()] = ExposureFinding::LooksAtStack;
            }
            if summary.exposes_stack && !self.exposure.is_exposed {
                self.exposure.is_exposed = true;
                self.drop_code(dictionary, machine, |_, _| true);
            }
        }
    }
}
