//! The shortest-path search over `N` cache states.
//!
//! Each stretch is swept backward once, for all exit states at a time. When the junctions have
//! their states, a forward walk reads the path off the same distances.

use super::Step;
use super::labels::{Graph, Matrix, Vector};
use super::matching::{Edge, Matches};
use super::stretch::{Stretch, Stretches};
use crate::table::{Bank, State};

const FAR: f32 = f32::INFINITY;

#[derive(Default)]
pub struct Search<const N: usize> {
    /// For each position of each stretch: from each state there to each state at its end.
    distances: Vec<Matrix<N>>,
    graph: Graph<N>,
}

/// Lowers each of `best` to `cost` plus the same lane of `rest`.
#[inline(always)]
fn relax<const N: usize>(best: &mut Vector<N>, cost: f32, rest: &Vector<N>) {
    for (best, rest) in best.iter_mut().zip(rest) {
        let through = cost + rest;
        *best = if through < *best { through } else { *best };
    }
}

/// Applies `edge` in every state that it starts from.
#[inline(always)]
fn relax_edge<const N: usize>(best: &mut Matrix<N>, edge: &Edge, rest: &Matrix<N>) {
    let (count, stride) = match edge.mask {
        0b0011 => (N / 4, 4),
        0b1100 if N > 4 => (4, 1),
        0b1100 => return (0..4).for_each(|state| relax(&mut best[state], edge.cost, &rest[state])),
        _ => (1, 0),
    };
    for passing in (0..count).map(|index| index * stride) {
        relax(
            &mut best[(usize::from(edge.before) + passing) % N],
            edge.cost,
            &rest[(usize::from(edge.after) + passing) % N],
        );
    }
}

impl<const N: usize> Search<N> {
    fn banks() -> &'static [Bank] {
        if N > 4 { &[Bank::Data, Bank::Float] } else { &[Bank::Data] }
    }

    /// Appends the cheapest steps, and gives their cost and the number of labels pinned.
    pub fn choose(
        &mut self,
        matches: &Matches,
        stretches: &Stretches,
        entry: State,
        steps: &mut Vec<Step>,
    ) -> (f32, usize) {
        let allowed = |only: &dyn Fn(State) -> bool| {
            std::array::from_fn(|state| if only(State(state as u8)) { 0.0 } else { FAR })
        };
        self.graph.reset(stretches.junctions, allowed(&|state| matches.allows(state)));
        self.graph.add_costs(0, &allowed(&|state| state == entry));
        self.distances.clear();
        for stretch in &stretches.list {
            let whole = self.sweep(matches, stretch).map(|row| row.map(|cost| cost * stretch.weight));
            match stretch.to {
                Some(to) => self.graph.connect(stretch.from, to, whole),
                None => self.graph.add_costs(stretch.from, &whole.map(|row| row[0])),
            }
        }
        let pinned = self.graph.solve();
        let (mut cost, mut first) = (0.0, 0);
        for stretch in &stretches.list {
            let distances = &self.distances[first..=first + stretch.ops.len()];
            let (from, exit) =
                (self.graph.state(stretch.from), stretch.to.map_or(0, |to| self.graph.state(to)));
            cost += distances[stretch.ops.len()][from][exit] * stretch.weight;
            Self::walk(matches, stretch, distances, (State(from as u8), exit), steps);
            first += distances.len();
        }
        (cost, pinned)
    }

    /// Pushes the stretch's distances, from its end to its start, and gives the last.
    fn sweep(&mut self, matches: &Matches, stretch: &Stretch) -> Matrix<N> {
        let mut best: Matrix<N> = std::array::from_fn(|state| {
            std::array::from_fn(|exit| if exit == stretch.to.map_or(0, |_| state) { 0.0 } else { FAR })
        });
        if stretch.falls_into_label {
            Self::allow_transitions(matches, &mut best);
        }
        self.distances.push(best);
        for position in stretch.ops.clone().rev() {
            best = [[FAR; N]; N];
            for edge in matches.at(position) {
                relax_edge(&mut best, edge, &self.distances[self.distances.len() - usize::from(edge.length)]);
            }
            Self::allow_transitions(matches, &mut best);
            self.distances.push(best);
        }
        best
    }

    #[inline(always)]
    fn allow_transitions(matches: &Matches, best: &mut Matrix<N>) {
        for &bank in Self::banks() {
            let without = *best;
            matches.transitions(bank).iter().for_each(|edge| relax_edge(best, edge, &without));
        }
    }

    fn walk(
        matches: &Matches,
        stretch: &Stretch,
        distances: &[Matrix<N>],
        (mut state, exit): (State, usize),
        steps: &mut Vec<Step>,
    ) {
        let (mut position, end) = (stretch.ops.start, stretch.ops.end);
        if stretch.labelled {
            let label = matches.at(position - 1).iter().find(|edge| edge.follow(state).is_some());
            steps.extend(label.map(|edge| edge.step(position - 1, state)));
        }
        while position < end || (stretch.falls_into_label && usize::from(state.0) != exit) {
            let through = |edge: &Edge| {
                let next = edge.follow(state)?;
                Some(
                    edge.cost
                        + distances[end - position - usize::from(edge.length)][usize::from(next.0) % N][exit],
                )
            };
            // Of equal edges the longest wins, and it is listed last. A transition is the last resort.
            let shortest = distances[end - position][usize::from(state.0) % N][exit];
            let variants = if position < end { matches.at(position) } else { &[] };
            let edge = variants.iter().rfind(|edge| through(edge) == Some(shortest)).or_else(|| {
                let transitions = Self::banks().iter().flat_map(|&bank| matches.transitions(bank));
                let priced =
                    variants.iter().chain(transitions).filter_map(|edge| Some((edge, through(edge)?)));
                priced.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(edge, _)| edge)
            });
            let edge = edge.expect("the spec checker proves every primitive reachable from every state");
            let step = edge.step(position, state);
            (position, state) = (position + usize::from(edge.length), step.after);
            steps.push(step);
        }
    }
}
