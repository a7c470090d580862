//! The shortest-path search, where junctions can have the first `EXITS` states.
//!
//! Each stretch is swept backward once, for all exit states at a time. When the junctions have
//! their states, a forward walk reads the path off the same distances. A stretch is searched over
//! the four states of the data cache, and over all sixteen only if floats can be cached in it.

use super::Step;
use super::labels::{Graph, Vector, column, relax, scale, spread};
use super::matching::{Choice, Edge, FAR, Matches, Square};
use super::stretch::{Stretch, Stretches};
use crate::table::{Bank, State};
use wide::f32x4;

/// A longer body is swept twice, which takes less than the memory for all its distances would.
const LONGEST_KEPT: usize = 4096;

#[derive(Default)]
pub struct Search<const EXITS: usize> {
    /// For each position of each stretch, from its end to its start, and each state there.
    distances: Vec<Vector<EXITS>>,
    graph: Graph<EXITS>,
    steps: Vec<Step>,
}

/// Applies the costs of one bank in every state of the other.
#[inline(always)]
fn relax_bank<const STATES: usize, const EXITS: usize>(
    best: &mut [Vector<EXITS>; STATES],
    bank: Bank,
    costs: &Square<f32>,
    rest: &[Vector<EXITS>; STATES],
) {
    let (own, other) = if bank == Bank::Data || STATES == 4 { (1, 4) } else { (4, 1) };
    for passing in 0..STATES / 4 {
        let first = passing * other;
        for quarter in 0..EXITS / 4 {
            // Written out, since the build favours size and would not unroll it.
            let a = f32x4::from(rest[first % STATES].as_chunks().0[quarter]);
            let b = f32x4::from(rest[(first + own) % STATES].as_chunks().0[quarter]);
            let c = f32x4::from(rest[(first + 2 * own) % STATES].as_chunks().0[quarter]);
            let d = f32x4::from(rest[(first + 3 * own) % STATES].as_chunks().0[quarter]);
            for (from, costs) in costs.iter().enumerate() {
                let least = (a + spread(costs[0]))
                    .fast_min(b + spread(costs[1]))
                    .fast_min((c + spread(costs[2])).fast_min(d + spread(costs[3])));
                let best = &mut best[(first + from * own) % STATES].as_chunks_mut().0[quarter];
                *best = least.fast_min(f32x4::from(*best)).to_array();
            }
        }
    }
}

/// One stretch, searched over `STATES` states.
struct Sweep<'a, const STATES: usize> {
    matches: &'a Matches,
    stretch: &'a Stretch,
}

impl<const EXITS: usize> Search<EXITS> {
    /// Hands over the cheapest steps, a stretch at a time. Gives their cost and the number of labels pinned.
    pub fn choose(
        &mut self,
        matches: &Matches,
        stretches: &Stretches,
        entry: State,
        take: &mut dyn FnMut(&[Step]),
    ) -> (f32, usize) {
        let only = |allowed: &dyn Fn(State) -> bool| {
            std::array::from_fn(|state| if allowed(State(state as u8)) { 0.0 } else { FAR })
        };
        self.graph.reset(stretches.junctions, only(&|state| matches.allows(state)));
        self.graph.add_costs(0, &only(&|state| state == entry));
        let keeps_all = stretches.list.last().is_some_and(|last| last.ops.end <= LONGEST_KEPT);
        self.distances.clear();
        for stretch in &stretches.list {
            let start = self.sweep(matches, stretch, keeps_all);
            let mut whole: [_; EXITS] = *start.first_chunk().expect("there are as many states as exits");
            whole.iter_mut().for_each(|row| scale(row, stretch.weight));
            match stretch.to {
                Some(to) => self.graph.connect(stretch.from, to, whole),
                None => self.graph.add_costs(stretch.from, &column(&whole, 0)),
            }
        }
        let pinned = self.graph.solve();
        let (mut cost, mut first) = (0.0, 0);
        for stretch in &stretches.list {
            if !keeps_all {
                self.sweep(matches, stretch, false);
                first = 0;
            }
            let ends = (
                State(self.graph.state(stretch.from) as u8),
                stretch.to.map_or(0, |to| self.graph.state(to)),
            );
            let (mut distances, steps) = (&self.distances[first..], &mut self.steps);
            let own = match Self::is_wide(stretch) {
                true => Sweep::<16> { matches, stretch }.walk(&mut distances, ends, steps),
                false => Sweep::<4> { matches, stretch }.walk(&mut distances, ends, steps),
            };
            (cost, first) = (cost + own * stretch.weight, self.distances.len() - distances.len());
            take(steps);
            steps.clear();
        }
        (cost, pinned)
    }

    fn is_wide(stretch: &Stretch) -> bool {
        EXITS > 4 || stretch.uses_floats
    }

    /// Gives the distances from the stretch's start.
    fn sweep(&mut self, matches: &Matches, stretch: &Stretch, keeps_earlier: bool) -> &[Vector<EXITS>] {
        self.distances.truncate(if keeps_earlier { usize::MAX } else { 0 });
        let states = match Self::is_wide(stretch) {
            true => Sweep::<16> { matches, stretch }.sweep(&mut self.distances),
            false => Sweep::<4> { matches, stretch }.sweep(&mut self.distances),
        };
        &self.distances[self.distances.len() - states..]
    }
}

impl<const STATES: usize> Sweep<'_, STATES> {
    /// The bank by whose square a choice at `position` can be priced, leaving the other's transitions
    /// for later. After a stretch's last branch there is no later.
    #[inline(always)]
    fn square_bank(&self, choice: &Choice, position: usize) -> Option<Bank> {
        let is_last = position + choice.length == self.stretch.ops.end && !self.stretch.falls_into_label;
        if STATES == 4 { Some(Bank::Data) } else { choice.bank.filter(|_| !is_last) }
    }

    #[inline(always)]
    fn with_transitions<const EXITS: usize>(
        &self,
        mut rest: [Vector<EXITS>; STATES],
    ) -> [Vector<EXITS>; STATES] {
        for &bank in &[Bank::Data, Bank::Float][..1 + usize::from(STATES > 4)] {
            let without = rest;
            relax_bank(&mut rest, bank, self.matches.transition_costs(bank), &without);
        }
        rest
    }

    /// Pushes the stretch's distances, and gives the number of states.
    fn sweep<const EXITS: usize>(&self, distances: &mut Vec<Vector<EXITS>>) -> usize {
        let Sweep { matches, stretch } = *self;
        let mut end = [[FAR; EXITS]; STATES];
        match stretch.to {
            Some(_) => end.iter_mut().enumerate().take(EXITS).for_each(|(state, exits)| exits[state] = 0.0),
            None => end.iter_mut().for_each(|exits| exits[0] = 0.0),
        }
        distances.reserve((stretch.ops.len() + 1) * STATES);
        distances.extend_from_slice(&if stretch.falls_into_label { self.with_transitions(end) } else { end });
        for position in stretch.ops.clone().rev() {
            let mut best = [[FAR; EXITS]; STATES];
            let mut untransitioned = None;
            for choice in matches.choices_at(position) {
                let rest = distances[distances.len() - choice.length * STATES..]
                    .first_chunk()
                    .expect("it lies within the stretch");
                match self.square_bank(choice, position) {
                    Some(bank) => relax_bank(&mut best, bank, &choice.costs, rest),
                    None => {
                        let direct = untransitioned.get_or_insert([[FAR; EXITS]; STATES]);
                        for (state, next, edge) in choice.edges.iter().flat_map(passages) {
                            relax(&mut direct[state % STATES], edge.cost, &rest[next % STATES]);
                        }
                    }
                }
            }
            if let Some(direct) = untransitioned {
                best.iter_mut()
                    .zip(&self.with_transitions(direct))
                    .for_each(|(best, other)| relax(best, 0.0, other));
            }
            distances.extend_from_slice(&best);
        }
        STATES
    }

    /// Takes the stretch's distances off the front of `all`, appends its steps and gives their cost.
    fn walk<const EXITS: usize>(
        &self,
        all: &mut &[Vector<EXITS>],
        (mut state, exit): (State, usize),
        steps: &mut Vec<Step>,
    ) -> f32 {
        let (matches, std::ops::Range { start: mut position, end }) =
            (self.matches, self.stretch.ops.clone());
        let distances = all.split_off(..(end - position + 1) * STATES).expect("the sweep pushed them");
        let distance = |position: usize, state: u8| {
            distances[(end - position) * STATES + usize::from(state)][exit % EXITS]
        };
        let whole = distance(position, state.0);
        if self.stretch.labelled {
            let cached = usize::from(state.cached(Bank::Data));
            for label in matches.choices_at(position - 1) {
                steps.push(label.edges[usize::from(label.best[cached][cached])].step(position - 1, state));
            }
        }
        while position < end {
            // Of equal choices the longest wins.
            let mut best: (f32, Option<(&Edge, u8)>) = (FAR, None);
            for choice in matches.choices_at(position).rev() {
                let mut consider = |cost: f32, edge, start: u8| {
                    best = if cost < best.0 { (cost, Some((edge, start))) } else { best }
                };
                if let Some(bank) = self.square_bank(choice, position) {
                    let (from, shift) = (usize::from(state.cached(bank)), 2 * bank as u8);
                    let (mut least, mut to) = (FAR, 0);
                    for (after, own) in (0..).zip(choice.costs[from]) {
                        let cost = own
                            + distance(position + choice.length, state.0 & !(3 << shift) | after << shift);
                        (least, to) = if cost <= least { (cost, usize::from(after)) } else { (least, to) };
                    }
                    let edge = &choice.edges[usize::from(choice.best[from][to])];
                    consider(least, edge, state.0 & !edge.mask | edge.before);
                    continue;
                }
                for (start, next, edge) in choice.edges.iter().flat_map(passages) {
                    let detour = |bank: Bank| {
                        matches.transition_costs(bank)[usize::from(state.cached(bank))]
                            [usize::from(State(start as u8).cached(bank))]
                    };
                    consider(
                        detour(Bank::Data)
                            + detour(Bank::Float)
                            + edge.cost
                            + distance(position + choice.length, next as u8),
                        edge,
                        start as u8,
                    );
                }
            }
            let (edge, start) =
                best.1.expect("the spec checker proves every primitive reachable from every state");
            if start != state.0 {
                self.go_to(State(start), position, &mut state, steps);
            }
            let step = edge.step(position, state);
            (position, state) = (position + usize::from(edge.length), step.after);
            steps.push(step);
        }
        if self.stretch.falls_into_label {
            self.go_to(State(exit as u8), end, &mut state, steps);
        }
        whole
    }

    fn go_to(&self, wanted: State, position: usize, state: &mut State, steps: &mut Vec<Step>) {
        for bank in [Bank::Data, Bank::Float] {
            if let Some(step) = self.matches.transition(bank, position, *state, wanted.cached(bank)) {
                *state = step.after;
                steps.push(step);
            }
        }
    }
}

/// Each of the sixteen states that an edge starts from, with the one that it leads to.
fn passages(edge: &Edge) -> impl Iterator<Item = (usize, usize, &Edge)> {
    let (count, stride) = match edge.mask {
        0b0011 => (4, 4),
        0b1100 => (4, 1),
        _ => (1, 0),
    };
    (0..count).map(move |index| {
        (usize::from(edge.before) + index * stride, usize::from(edge.after) + index * stride, edge)
    })
}
