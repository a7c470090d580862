//! Writes out a counted loop that is known to run a few times.
//!
//! The index becomes a constant in each round, and a loop that leaves items needs no real stack.

use super::path::Path;
use super::{Builder, Frame};
use crate::optimise::Pass;
use crate::table::Role;
use std::ops::Range;

const MOST_ROUNDS: u64 = 8;
const HEAVIEST: u64 = 200;

impl Builder<'_, '_> {
    /// Gives the paths that have left the loop. Any that are still current must go round again.
    pub(super) fn unroll(&mut self, frame: &mut Frame, label: usize, extent: Range<usize>) -> Vec<Path> {
        let mut left = Vec::new();
        let Some(rounds) = self.rounds(frame, extent.clone()) else { return left };
        for _ in 0..rounds {
            self.translate(frame, extent.start + 1..extent.end);
            left.append(&mut self.paths);
            self.paths.append(&mut frame.waiting[label]);
            frame.forget_heads(extent.clone());
        }
        left
    }

    /// An estimate, so that a loop which changes its own index is still right.
    fn rounds(&self, frame: &Frame, extent: Range<usize>) -> Option<u64> {
        let [.., limit, start] = self.paths.first()?.returns[..] else { return None };
        let distance = self.graph.as_constant(limit)?.checked_sub(self.graph.as_constant(start)?)?;
        let body = &frame.ops[extent];
        let step = match body {
            [.., last] if last.prim.inputs == [0, 0, 2] => 1,
            [.., step, last] if last.prim.inputs == [1, 0, 2] && step.prim.traits.role == Role::Literal => {
                step.argument
            }
            _ => return None,
        };
        // Counting down includes the limit.
        let last_round = distance
            .checked_sub((step > 0).into())?
            .checked_div(step)
            .filter(|_| (step > 0) == (distance > 0))?;
        let rounds = u64::try_from(last_round).ok()? + 1;
        let pays = rounds <= MOST_ROUNDS
            && rounds * u64::from(self.weigh(body)) <= HEAVIEST
            && self.inliner.has_room();
        (pays && self.has(Pass::Unroll) && self.has(Pass::Fold)).then_some(rounds)
    }
}
