//! What the selector is told, and what it answers.

use crate::ir::loops;
use crate::table::{CACHE_SIZE, Prim, State, Variant};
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
    /// The number of operations that it covers.
    pub length: u8,
    /// Its last operation is a label, a branch or a call, or otherwise needs a certain lag.
    pub needs_lag: bool,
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
        self.at as usize..self.at as usize + usize::from(self.length)
    }
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Where the body's labels and loops are.
    pub labels: Vec<loops::Label>,
    /// The sum of the steps' costs, each weighted by how often it runs.
    pub cost: f32,
    /// The part of that which is spent on moving the stack pointers.
    pub cost_of_adjustments: f32,
    /// Labels whose state had to be guessed; with none, no plan is cheaper.
    pub pinned: usize,
}

/// No variant of this primitive runs on this processor.
#[derive(Debug)]
pub struct Unsupported(pub Prim);
