//! Translates a callee's body in place of a call to it.
//!
//! What one word may take in is bounded, so compile time stays linear in the number of hot words.

use super::Builder;
use super::path::Path;
use crate::ir::{Context, Inlined, Op, WordId};
use crate::optimise::Pass;
use crate::optimise::summary::{LIGHT, Summary, callee, weight};

/// No more than the call itself would take.
pub const TINY: u32 = 6;
const HEAVIEST_IN_LOOP: u32 = 300;
const HEAVIEST_RECURSIVE: u32 = 500;
const DEEPEST_RECURSION: u32 = 6;
const DEEPEST: usize = 24;
/// Operations translated, after which only tiny words are inlined, and then none.
const BUDGET: usize = 3000;
const LAST_RESORT: usize = 2 * BUDGET;

pub struct Inliner {
    open: Vec<WordId>,
    translated: usize,
}

impl Inliner {
    pub fn new(word: WordId) -> Inliner {
        Inliner { open: vec![word], translated: 0 }
    }

    /// The word's own operations are free, so that a long word still gets its helpers inlined.
    pub fn note_progress(&mut self, op: &Op) {
        let steps_loop = op.label().is_some() && op.prim.inputs[2] > 0;
        self.translated += usize::from(self.open.len() > 1 || steps_loop);
    }

    /// How many of the words being translated are this one.
    pub fn depth_of(&self, word: WordId) -> usize {
        self.open.iter().filter(|&&each| each == word).count()
    }

    pub fn has_room(&self) -> bool {
        self.translated < BUDGET
    }
}

impl Builder<'_, '_> {
    pub(super) fn weigh(&self, ops: &[Op]) -> u32 {
        let called = |op: &Op| callee(op).map(|word| self.program.summaries.known(word));
        ops.iter().map(|op| weight(op, called(op))).sum()
    }

    pub(super) fn should_inline(&self, path: &Path, word: WordId, summary: Summary) -> bool {
        let Inliner { open, translated } = &self.inliner;
        // Code that is seldom reached is not worth the time to compile it again.
        let by_share = |heaviest: u32| ((heaviest as f32 * path.share) as u32).max(TINY);
        let heaviest = match self.inliner.depth_of(word) as u32 {
            DEEPEST_RECURSION.. => return false,
            _ if *translated >= BUDGET || self.graph[path.block].rare || !summary.returns => TINY,
            0 => by_share(if self.loop_depth > 0 { HEAVIEST_IN_LOOP } else { LIGHT }),
            // Each level multiplies the copies by the number of recursive calls.
            depth => HEAVIEST_RECURSIVE / u32::from(summary.recursive_calls).max(2).saturating_pow(depth),
        };
        let has_room = open.len() < DEEPEST
            && *translated < LAST_RESORT
            && self.graph.inlined.len() < Context::MOST_INLINED;
        self.has(Pass::Inline) && summary.regular && summary.weight <= heaviest && has_room
    }

    /// The paths that leave the callee are added to the current ones.
    pub(super) fn inline(&mut self, path: Path, word: WordId) {
        let ops = self.program.dictionary.body(word).expect("a regular word has a body");
        let (caller, others) = (self.origin, std::mem::replace(&mut self.paths, vec![path]));
        self.graph.inlined.push(Inlined { word, call: caller.position, caller: caller.context });
        self.inliner.open.push(word);
        let mut frame = self.open_frame(word, &ops, Context::inside(self.graph.inlined.len() - 1));
        self.translate(&mut frame, 0..ops.len());
        self.local_banks.truncate(frame.locals.first);
        self.inliner.open.pop();
        (self.origin, self.paths) = (caller, frame.exits);
        self.paths.extend(others);
    }
}
