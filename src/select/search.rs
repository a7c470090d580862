//! The shortest path through a whole body, in three steps:
//!
//! 1. `sweep` measures each stretch, from every state at its start to every state at its end.
//! 2. `labels` chooses the states where stretches meet, so that their weighted sum is least.
//! 3. `sweep` walks through each stretch between the two states that it was given.
//!
//! ```text
//! : f   dup if  1+  then  2* ;        entry ── dup 0branch ──▶ L0 ── 2* exit ──▶
//!                                                           ↺ 1+
//! ```
//!
//! Here the branch, its fall-through and its target share the junction L0, since nothing can run
//! between them. If `1+` is cheapest with two cells cached, all three stretches must pay for that.
//!
//! A junction can have the first `EXITS` states: 4 if floats are in memory there, and otherwise 16.

use super::costs::{CostMatrix, Costs, FAR, column, scale};
use super::labels::JunctionGraph;
use super::matching::Matches;
use super::plan::{Plan, Step};
use super::stretch::{Stretch, Stretches};
use super::sweep::{ALL_STATES, BANK_STATES, Sweep};
use crate::table::State;

/// A longer body is measured twice, which takes less than the memory for all its distances would.
const LONGEST_KEPT: usize = 4096;

#[derive(Default)]
pub struct Search<const EXITS: usize> {
    /// Those of one stretch after another.
    distances: Vec<Costs<EXITS>>,
    junctions: JunctionGraph<EXITS>,
}

impl<const EXITS: usize> Search<EXITS> {
    /// Fills in the plan's steps, its cost, and the number of labels pinned.
    pub fn choose(&mut self, matches: &Matches, stretches: &Stretches, entry: State, plan: &mut Plan) {
        if let [only @ Stretch { to: None, .. }] = &stretches.list[..] {
            // Most words have no branch, and so nothing to choose at junctions.
            self.distances.clear();
            self.measure(matches, only);
            let cost = Self::walk(matches, only, &self.distances, (entry, State(0)), &mut plan.steps);
            (plan.cost, plan.pinned) = (only.weight * cost, 0);
            return;
        }
        let keeps_distances = stretches.list.last().is_some_and(|last| last.ops.end <= LONGEST_KEPT);
        self.distances.clear();
        self.junctions.reset(stretches.junctions, free_where(|state| matches.allows(state)));
        self.junctions.add_costs(0, &free_where(|state| state == entry));
        for stretch in &stretches.list {
            if !keeps_distances {
                self.distances.clear();
            }
            self.measure(matches, stretch);
            self.add_to_junctions(stretch);
        }

        plan.pinned = self.junctions.solve();

        plan.cost = 0.0;
        let mut first = 0;
        for stretch in &stretches.list {
            if !keeps_distances {
                self.distances.clear();
                self.measure(matches, stretch);
                first = 0;
            }
            let count = (stretch.ops.len() + 1) * Self::states_in(stretch);
            let distances = &self.distances[first..first + count];
            let state_at = |junction| State(self.junctions.state(junction) as u8);
            let ends = (state_at(stretch.from), stretch.to.map_or(State(0), state_at));
            plan.cost += stretch.weight * Self::walk(matches, stretch, distances, ends, &mut plan.steps);
            first += count;
        }
    }

    /// Within a stretch floats can be cached, even where they cannot be at its ends.
    fn states_in(stretch: &Stretch) -> usize {
        if stretch.uses_floats { ALL_STATES } else { EXITS }
    }

    fn measure(&mut self, matches: &Matches, stretch: &Stretch) {
        match Self::states_in(stretch) {
            ALL_STATES => Sweep::<ALL_STATES, EXITS> { matches, stretch }.measure(&mut self.distances),
            _ => Sweep::<BANK_STATES, EXITS> { matches, stretch }.measure(&mut self.distances),
        }
    }

    /// Adds the stretch that was measured last. The distances from its start come last.
    fn add_to_junctions(&mut self, stretch: &Stretch) {
        let from_start = &self.distances[self.distances.len() - Self::states_in(stretch)..];
        let mut costs: CostMatrix<EXITS> = *from_start.first_chunk().expect("every exit is a state");
        for row in &mut costs {
            scale(row, stretch.weight);
        }
        match stretch.to {
            Some(to) => self.junctions.connect(stretch.from, to, costs),
            None => self.junctions.add_costs(stretch.from, &column(&costs, 0)),
        }
    }

    fn walk(
        matches: &Matches,
        stretch: &Stretch,
        distances: &[Costs<EXITS>],
        (start, exit): (State, State),
        steps: &mut Vec<Step>,
    ) -> f32 {
        match Self::states_in(stretch) {
            ALL_STATES => Sweep::<ALL_STATES, EXITS> { matches, stretch }.walk(distances, start, exit, steps),
            _ => Sweep::<BANK_STATES, EXITS> { matches, stretch }.walk(distances, start, exit, steps),
        }
    }
}

/// Costs that allow some states and rule out the others.
fn free_where<const EXITS: usize>(is_allowed: impl Fn(State) -> bool) -> Costs<EXITS> {
    let mut costs = [FAR; EXITS];
    for (state, cost) in costs.iter_mut().enumerate() {
        if is_allowed(State(state as u8)) {
            *cost = 0.0;
        }
    }
    costs
}
