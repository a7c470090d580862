//! Chooses a state for every junction, so that the sum of all stretches is least.
//!
//! This is PBQP. A junction with at most two neighbours is removed exactly, by folding its costs
//! into theirs, and parallel stretches are added. Where no junction is that simple, one is pinned
//! to the state that looks best from there.

use super::costs::{CostMatrix, Costs, FAR, add, cheapest, column, least_row, sum, transpose};
use smallvec::SmallVec;

struct Junction<const N: usize> {
    costs: Costs<N>,
    links: SmallVec<[u32; 4]>,
    degree: u32,
    removed: bool,
    state: usize,
}

struct JunctionLink<const N: usize> {
    ends: [usize; 2],
    /// By the state of the first end, then of the second.
    costs: CostMatrix<N>,
    removed: bool,
}

#[derive(Default)]
pub struct JunctionGraph<const N: usize> {
    junctions: Vec<Junction<N>>,
    links: Vec<JunctionLink<N>>,
    simple: Vec<usize>,
    removals: Vec<usize>,
}

impl<const N: usize> JunctionGraph<N> {
    pub fn reset(&mut self, junctions: usize, costs: Costs<N>) {
        self.junctions.clear();
        self.links.clear();
        self.junctions.resize_with(junctions, || Junction {
            costs,
            links: SmallVec::new(),
            degree: 0,
            removed: false,
            state: 0,
        });
    }

    pub fn state(&self, junction: usize) -> usize {
        self.junctions[junction].state
    }

    pub fn add_costs(&mut self, junction: usize, costs: &Costs<N>) {
        add(&mut self.junctions[junction].costs, costs);
    }

    pub fn connect(&mut self, from: usize, to: usize, costs: CostMatrix<N>) {
        if from == to {
            return self.add_costs(from, &std::array::from_fn(|state| costs[state][state]));
        }
        // Searching the end with fewer neighbours keeps a label with thousands of branches linear.
        let fewer = if self.junctions[from].degree <= self.junctions[to].degree { from } else { to };
        self.prune(fewer);
        let joins =
            |&link: &usize| self.links[link].ends == [from, to] || self.links[link].ends == [to, from];
        if let Some(link) = self.junctions[fewer].links.iter().map(|&link| link as usize).find(joins) {
            let link = &mut self.links[link];
            let costs = if link.ends[0] == from { costs } else { transpose(&costs) };
            link.costs.iter_mut().zip(&costs).for_each(|(total, more)| add(total, more));
            return;
        }
        for end in [from, to] {
            self.junctions[end].links.push(self.links.len() as u32);
            self.junctions[end].degree += 1;
        }
        self.links.push(JunctionLink { ends: [from, to], costs, removed: false });
    }

    fn prune(&mut self, junction: usize) {
        self.junctions[junction].links.retain(|link| !self.links[*link as usize].removed);
    }

    /// The other end of a link, and its costs by this junction's state, then the other's.
    fn seen_from(&self, junction: usize, link: u32) -> (usize, CostMatrix<N>) {
        let JunctionLink { ends, costs, .. } = &self.links[link as usize];
        if ends[0] == junction { (ends[1], *costs) } else { (ends[0], transpose(costs)) }
    }

    /// Gives every junction its state, and counts those that were pinned.
    pub fn solve(&mut self) -> usize {
        let (mut pinned, mut next_to_pin) = (0, 0);
        self.removals.clear();
        self.simple.clear();
        self.simple.extend(0..self.junctions.len());
        while self.removals.len() < self.junctions.len() {
            let junction = self.simple.pop().unwrap_or_else(|| {
                next_to_pin += self.junctions[next_to_pin..].iter().take_while(|each| each.removed).count();
                pinned += 1;
                self.pin(next_to_pin);
                next_to_pin
            });
            if !self.junctions[junction].removed && self.junctions[junction].degree <= 2 {
                self.remove(junction);
            }
        }
        for index in (0..self.removals.len()).rev() {
            let junction = self.removals[index];
            let Junction { costs, links, .. } = &self.junctions[junction];
            let total = links.iter().fold(*costs, |total, &link| {
                let JunctionLink { ends: [from, to], costs, .. } = &self.links[link as usize];
                sum(
                    &total,
                    &if *from == junction {
                        column(costs, self.state(*to))
                    } else {
                        costs[self.state(*from)]
                    },
                )
            });
            self.junctions[junction].state = cheapest(&total);
        }
        pinned
    }

    fn unlink(&mut self, junction: usize, link: u32) -> (usize, CostMatrix<N>) {
        let (other, costs) = self.seen_from(junction, link);
        self.links[link as usize].removed = true;
        self.junctions[junction].degree -= 1;
        self.junctions[other].degree -= 1;
        self.simple.push(other);
        (other, costs)
    }

    /// Folds a junction into its neighbours. It keeps its links, to find its state from theirs.
    fn remove(&mut self, junction: usize) {
        self.prune(junction);
        self.junctions[junction].removed = true;
        self.removals.push(junction);
        let own = self.junctions[junction].costs;
        match self.junctions[junction].links[..] {
            [only] => {
                let (other, costs) = self.unlink(junction, only);
                self.add_costs(other, &least_row(&own, &costs));
            }
            [first, second] => {
                let ((left, to_left), (right, to_right)) =
                    (self.unlink(junction, first), self.unlink(junction, second));
                let mut joined = transpose(&to_left);
                joined.iter_mut().for_each(|row| *row = least_row(&sum(&own, row), &to_right));
                self.connect(left, right, joined);
            }
            _ => {}
        }
    }

    fn pin(&mut self, junction: usize) {
        self.prune(junction);
        let links = std::mem::take(&mut self.junctions[junction].links);
        let outlook = links.iter().fold(self.junctions[junction].costs, |total, &link| {
            let (other, costs) = self.seen_from(junction, link);
            sum(&total, &least_row(&self.junctions[other].costs, &transpose(&costs)))
        });
        let state = cheapest(&outlook);
        self.junctions[junction].costs = std::array::from_fn(|each| if each == state { 0.0 } else { FAR });
        for link in links {
            let (other, costs) = self.unlink(junction, link);
            self.add_costs(other, &costs[state]);
        }
    }
}
