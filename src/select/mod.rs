//! Chooses the cheapest sequence of variants for one definition.
//!
//! A node is (position, cache state). An edge is a variant, a superinstruction or a spill or
//! reload; loop depth scales its cost. The code between two labels or branches is a stretch, whose
//! shortest paths form a matrix from entry state to exit state. `labels` then chooses the states
//! where stretches meet.
//!
//! Promises: all paths into a label agree on its state, and the same body gives the same plan.
//! Knows nothing of: instruction encodings, the dictionary, code addresses.

mod greedy;
mod labels;
pub mod matching;
pub mod offsets;
mod search;
pub mod stretch;

use crate::ir::{Body, loops};
use crate::table::{CACHE_SIZE, Prim, State, Variant};
use matching::Matches;
use serde::{Deserialize, Serialize};

/// What the search may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub max_cached: u8,
    pub superinstructions: bool,
    /// Take the best next variant instead of searching, to show what the search is worth.
    pub greedy: bool,
    /// Floats may stay cached across labels and branches, which makes their search four times the work.
    pub floats_across_labels: bool,
    /// Processor features to do without, as bits.
    pub avoided_features: u8,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            max_cached: CACHE_SIZE as u8,
            superinstructions: true,
            greedy: false,
            floats_across_labels: true,
            avoided_features: 0,
        }
    }
}

impl Limits {
    /// The state in which a canonical call enters and returns.
    pub fn canonical(self) -> State {
        State(self.max_cached.min(1))
    }
}

/// One chosen variant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub variant: Variant,
    /// The first operation that it covers; for a step that covers none, the next one.
    pub at: u32,
    pub before: State,
    pub after: State,
    /// Bytes by which each stack pointer lags behind its stack when the step starts.
    pub lag: [i32; 2],
    /// If not zero, the step covers no operation and moves a stack pointer by this many bytes.
    pub adjustment: i32,
}

impl Step {
    #[inline(always)]
    pub fn covers(&self) -> std::ops::Range<usize> {
        let length = if self.adjustment == 0 { self.variant.pattern().length() } else { 0 };
        self.at as usize..self.at as usize + length
    }
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Where the body's labels and loops are.
    pub labels: Vec<loops::Label>,
    /// The sum of the variants' costs, weighted by loop depth. Pointer adjustments are not counted.
    pub cost: f32,
    /// Labels whose state had to be guessed; with none, no plan is cheaper.
    pub pinned: usize,
}

/// No variant of this primitive runs on this processor.
#[derive(Debug)]
pub struct Unsupported(pub Prim);

/// Keeps its buffers from one definition to the next.
#[derive(Default)]
pub struct Selector {
    matches: Matches,
    stretches: stretch::Stretches,
    cells_at_labels: search::Search<4>,
    floats_at_labels: search::Search<16>,
    settler: offsets::Settler,
    plan: Plan,
}

impl Selector {
    pub fn select(&mut self, body: &Body, entry: State, limits: Limits) -> Result<&Plan, Unsupported> {
        let Selector { matches, stretches, settler, plan, .. } = self;
        loops::find(&body.ops, body.cold, &mut plan.labels);
        matches.find(&body.ops, limits)?;
        stretches.divide(&body.ops, &plan.labels, matches);
        settler.start(&body.ops, plan.labels.len());
        plan.steps.clear();
        let take = &mut |chosen: &[Step]| settler.settle(&body.ops, chosen, &mut plan.steps);
        (plan.cost, plan.pinned) = if limits.greedy {
            let (steps, cost) = greedy::choose(matches, stretches, entry);
            take(&steps);
            (cost, 0)
        } else if limits.floats_across_labels && matches.uses_floats() && stretches.list.len() > 1 {
            self.floats_at_labels.choose(matches, stretches, entry, take)
        } else {
            self.cells_at_labels.choose(matches, stretches, entry, take)
        };
        Ok(plan)
    }
}
