//! Chooses the cheapest sequence of variants for one definition.
//!
//! A node is (position, cache state). An edge is a variant, a superinstruction or a spill or
//! reload, and its cost is scaled by how often it runs. `matching` finds the edges, `stretch` divides
//! the body at its labels and branches, `search` finds the path, and `offsets` then places the moves
//! of the stack pointers.
//!
//! Promises: all paths into a label agree on its state, and the same body gives the same plan.
//! Knows nothing of: instruction encodings, the dictionary, code addresses.

mod costs;
mod greedy;
mod labels;
pub mod matching;
mod offsets;
mod plan;
mod search;
pub mod stretch;
mod sweep;

pub use plan::{Limits, Plan, Step, Unsupported};

use crate::ir::Body;
use crate::table::State;
use matching::Matches;

/// Keeps its buffers from one definition to the next.
#[derive(Default)]
pub struct Selector {
    matches: Matches,
    stretches: stretch::Stretches,
    cells_at_labels: search::Search<{ sweep::BANK_STATES }>,
    floats_at_labels: search::Search<{ sweep::ALL_STATES }>,
    settler: offsets::Settler,
    plan: Plan,
}

impl Selector {
    pub fn select(&mut self, body: &Body, entry: State, limits: Limits) -> Result<&Plan, Unsupported> {
        let Selector { matches, stretches, settler, plan, .. } = self;
        matches.find(&body.ops, limits)?;
        stretches.divide(body, &mut plan.labels, matches);
        plan.steps.clear();
        plan.steps.reserve(body.ops.len());
        if limits.greedy {
            greedy::choose(matches, stretches, entry, plan);
        } else if limits.floats_across_labels && matches.uses_floats() && stretches.list.len() > 1 {
            self.floats_at_labels.choose(matches, stretches, entry, plan);
        } else {
            self.cells_at_labels.choose(matches, stretches, entry, plan);
        }
        settler.settle(body, stretches, plan);
        Ok(plan)
    }
}
