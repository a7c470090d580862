//! The shortest paths through one stretch.
//!
//! A *distance* is the least cost from a position and a state to the stretch's end. Since the state
//! at the end is not chosen yet, there is one for each of the `EXITS` states that it could have.
//! They are worked out backward, each from those of the later positions:
//!
//! ```text
//! distance(position, state) = the least, over the variants that start at that position, of
//!     the spills and reloads from `state` to the variant's start + the variant
//!     + distance(position + its length, the state after it)
//! ```
//!
//! Once both ends have their states, a walk forward takes at each position the variant that gave
//! the least. `STATES` is 4 where only cells can be cached, and 16 where floats can be too.

use super::costs::{Costs, FAR, relax};
use super::matching::{Edge, Matches, PatternChoice, Square};
use super::plan::Step;
use super::stretch::Stretch;
use crate::table::{BANKS, Bank, State};

/// The states of one bank: from none of its items cached to all three.
pub const BANK_STATES: usize = 4;
pub const ALL_STATES: usize = BANK_STATES * BANK_STATES;

/// The distances of one position, by state.
type Distances<const STATES: usize, const EXITS: usize> = [Costs<EXITS>; STATES];

pub struct Sweep<'a, const STATES: usize, const EXITS: usize> {
    pub matches: &'a Matches,
    pub stretch: &'a Stretch,
}

/// One way to go on from a position: a variant, and the state to which spills and reloads must lead first.
struct WayOn<'a> {
    distance: f32,
    edge: &'a Edge,
    start: State,
}

impl<'a, const STATES: usize, const EXITS: usize> Sweep<'a, STATES, EXITS> {
    /// Appends the distances of every position, from the stretch's end back to its start.
    pub fn measure(&self, all: &mut Vec<Costs<EXITS>>) {
        let (ops, first) = (self.stretch.ops.clone(), all.len());
        all.resize(first + (ops.len() + 1) * STATES, [FAR; EXITS]);
        let (measured, _) = all[first..].as_chunks_mut();
        measured[0] = self.distances_at_end();
        for (done, position) in (1..).zip(ops.rev()) {
            measured[done] = self.distances_at(position, &measured[..done]);
        }
    }

    #[inline(always)]
    fn distances_at_end(&self) -> Distances<STATES, EXITS> {
        let mut distances = [[FAR; EXITS]; STATES];
        for (state, by_exit) in distances.iter_mut().enumerate() {
            if self.stretch.to.is_none() {
                // Control has left the word, so any state will do. Exit 0 stands for them all.
                by_exit[0] = 0.0;
            } else if state < EXITS {
                by_exit[state] = 0.0;
            }
        }
        if self.stretch.falls_into_label { self.with_transitions(distances) } else { distances }
    }

    /// `later` ends with the distances of the next position.
    #[inline(always)]
    fn distances_at(&self, position: usize, later: &[Distances<STATES, EXITS>]) -> Distances<STATES, EXITS> {
        let mut best = [[FAR; EXITS]; STATES];
        let mut from_exact_state = None;
        for choice in self.matches.choices_at(position) {
            let rest = &later[later.len() - choice.length];
            if let Some(bank) = self.only_bank(choice, position) {
                relax_bank(&mut best, bank, &choice.costs, rest);
                continue;
            }
            let exact = from_exact_state.get_or_insert([[FAR; EXITS]; STATES]);
            for edge in self.matches.edges(choice) {
                for (start, next) in edge.passages() {
                    relax(&mut exact[start.index()], edge.cost, &rest[next.index()]);
                }
            }
        }
        if let Some(exact) = from_exact_state {
            for (best, other) in best.iter_mut().zip(&self.with_transitions(exact)) {
                relax(best, 0.0, other);
            }
        }
        best
    }

    /// The one bank that matters to a choice, if there is one. Its square of costs then says all, since
    /// the other bank's spills and reloads can wait until later. After a last branch there is no later.
    #[inline(always)]
    fn only_bank(&self, choice: &PatternChoice, position: usize) -> Option<Bank> {
        if STATES == BANK_STATES {
            return Some(Bank::Data);
        }
        let is_last = position + choice.length == self.stretch.ops.end && !self.stretch.falls_into_label;
        if is_last { None } else { choice.bank }
    }

    /// The distances when spills and reloads may come first.
    #[inline(always)]
    fn with_transitions(&self, mut distances: Distances<STATES, EXITS>) -> Distances<STATES, EXITS> {
        let banks = if STATES == BANK_STATES { &[Bank::Data][..] } else { &BANKS };
        for &bank in banks {
            let without = distances;
            relax_bank(&mut distances, bank, self.matches.transition_costs(bank), &without);
        }
        distances
    }

    /// Appends the steps of the shortest path from `state` to `exit`, and gives its cost.
    ///
    /// `measured` is what [`Sweep::measure`] appended.
    pub fn walk(
        &self,
        measured: &[Costs<EXITS>],
        mut state: State,
        exit: State,
        steps: &mut Vec<Step>,
    ) -> f32 {
        let (mut position, end) = (self.stretch.ops.start, self.stretch.ops.end);
        let measured: &[Distances<STATES, EXITS>] = measured.as_chunks().0;
        let distance = |position: usize, state: State| measured[end - position][state.index()][exit.index()];
        let whole = distance(position, state);
        if self.stretch.labelled {
            steps.push(self.label_step(state));
        }
        while position < end {
            let WayOn { edge, start, .. } = self.best_way(position, state, distance);
            self.add_transitions(position, state, start, steps);
            let step = edge.step(position, start);
            (position, state) = (position + usize::from(edge.length), step.after);
            steps.push(step);
        }
        if self.stretch.falls_into_label {
            self.add_transitions(end, state, exit, steps);
        }
        whole
    }

    /// The label before the stretch has a variant without code in every state.
    fn label_step(&self, state: State) -> Step {
        let (position, cached) = (self.stretch.ops.start - 1, state.cached(Bank::Data));
        let choice = self.matches.choices_at(position).next().expect("every operation has a choice");
        self.matches.best_edge(choice, cached, cached).step(position, state)
    }

    #[inline(always)]
    fn best_way(&self, position: usize, state: State, distance: impl Fn(usize, State) -> f32) -> WayOn<'a> {
        let mut best: Option<WayOn> = None;
        // The longest choice comes first, and so wins a tie.
        for choice in self.matches.choices_at(position).rev() {
            let rest = |next: State| distance(position + choice.length, next);
            let limit = best.as_ref().map_or(FAR, |way| way.distance);
            let better = match self.only_bank(choice, position) {
                Some(bank) => self.way_within_bank(choice, bank, state, limit, rest),
                None => self.way_through_both_banks(choice, state, limit, rest),
            };
            best = better.or(best);
        }
        best.expect("the spec checker proves every primitive reachable from every state")
    }

    /// A choice's best way, if its distance is below `limit`.
    #[inline(always)]
    fn way_within_bank(
        &self,
        choice: &PatternChoice,
        bank: Bank,
        state: State,
        limit: f32,
        rest: impl Fn(State) -> f32,
    ) -> Option<WayOn<'a>> {
        let from = state.cached(bank);
        let (mut least, mut best_after) = (FAR, 0);
        for after in 0..BANK_STATES as u8 {
            // Of equal ways, the one that keeps the most in registers wins.
            let distance =
                choice.costs[usize::from(from)][usize::from(after)] + rest(state.with(bank, after));
            if distance <= least {
                (least, best_after) = (distance, after);
            }
        }
        if least >= limit {
            return None;
        }
        let edge = self.matches.best_edge(choice, from, best_after);
        Some(WayOn { distance: least, edge, start: State(state.0 & !edge.mask | edge.before) })
    }

    fn way_through_both_banks(
        &self,
        choice: &PatternChoice,
        state: State,
        mut limit: f32,
        rest: impl Fn(State) -> f32,
    ) -> Option<WayOn<'a>> {
        let mut best = None;
        for edge in self.matches.edges(choice) {
            for (start, next) in edge.passages() {
                let distance = self.matches.cost_between(state, start) + edge.cost + rest(next);
                if distance < limit {
                    (limit, best) = (distance, Some(WayOn { distance, edge, start }));
                }
            }
        }
        best
    }

    #[inline(always)]
    fn add_transitions(&self, position: usize, from: State, to: State, steps: &mut Vec<Step>) {
        if from != to {
            steps.extend(self.matches.steps_between(position, from, to));
        }
    }
}

/// Lowers `best` by a step that changes one bank at these `costs`, in every state of the other bank.
#[inline(always)]
fn relax_bank<const STATES: usize, const EXITS: usize>(
    best: &mut Distances<STATES, EXITS>,
    bank: Bank,
    costs: &Square<f32>,
    rest: &Distances<STATES, EXITS>,
) {
    let (own_stride, other_stride) = if bank == Bank::Data { (1, BANK_STATES) } else { (BANK_STATES, 1) };
    for other in 0..STATES / BANK_STATES {
        let state = |cached: usize| cached * own_stride + other * other_stride;
        for before in 0..BANK_STATES {
            for after in 0..BANK_STATES {
                relax(&mut best[state(before)], costs[before][after], &rest[state(after)]);
            }
        }
    }
}
