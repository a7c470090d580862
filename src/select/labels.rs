//! Chooses a state for every junction, so that the sum of all stretches is least.
//!
//! This is PBQP. A junction with at most two neighbours is removed exactly, by folding its costs
//! into theirs, and parallel stretches are added. Where no junction is that simple, one is pinned
//! to the state that looks best from there.

use smallvec::SmallVec;
use wide::f32x4;

pub type Vector<const N: usize> = [f32; N];
pub type Matrix<const N: usize> = [Vector<N>; N];

struct Junction<const N: usize> {
    costs: Vector<N>,
    links: SmallVec<[u32; 4]>,
    degree: u32,
    removed: bool,
    state: usize,
}

struct Link<const N: usize> {
    ends: [usize; 2],
    /// By the state of the first end, then of the second.
    costs: Matrix<N>,
    removed: bool,
}

#[derive(Default)]
pub struct Graph<const N: usize> {
    junctions: Vec<Junction<N>>,
    links: Vec<Link<N>>,
    simple: Vec<usize>,
    removals: Vec<usize>,
}

#[inline(always)]
fn lanes<const N: usize>(vector: &Vector<N>) -> impl Iterator<Item = f32x4> {
    vector.as_chunks().0.iter().map(|&chunk| f32x4::from(chunk))
}

/// `f32x4::splat` is a loop in a build that favours size.
#[inline(always)]
pub fn spread(value: f32) -> f32x4 {
    f32x4::from([value, value, value, value])
}

/// Lowers each of `best` to `cost` plus the same lane of `rest`.
#[inline(always)]
pub fn relax<const N: usize>(best: &mut Vector<N>, cost: f32, rest: &Vector<N>) {
    for (best, rest) in best.as_chunks_mut().0.iter_mut().zip(lanes(rest)) {
        *best = f32x4::from(*best).fast_min(spread(cost) + rest).to_array();
    }
}

#[inline(always)]
pub fn scale<const N: usize>(vector: &mut Vector<N>, factor: f32) {
    vector
        .as_chunks_mut()
        .0
        .iter_mut()
        .for_each(|chunk| *chunk = (f32x4::from(*chunk) * spread(factor)).to_array());
}

#[inline(always)]
fn add<const N: usize>(total: &mut Vector<N>, more: &Vector<N>) {
    for (total, more) in total.as_chunks_mut().0.iter_mut().zip(lanes(more)) {
        *total = (f32x4::from(*total) + more).to_array();
    }
}

#[inline(always)]
fn sum<const N: usize>(a: &Vector<N>, b: &Vector<N>) -> Vector<N> {
    let mut total = *a;
    add(&mut total, b);
    total
}

#[inline(always)]
pub fn column<const N: usize>(matrix: &Matrix<N>, index: usize) -> Vector<N> {
    let mut column = [0.0; N];
    column.iter_mut().zip(matrix).for_each(|(cell, row)| *cell = row[index]);
    column
}

fn transpose<const N: usize>(matrix: &Matrix<N>) -> Matrix<N> {
    let mut transposed = *matrix;
    for (row, quarter) in (0..N).step_by(4).flat_map(|row| (0..N / 4).map(move |quarter| (row, quarter))) {
        let read = |offset: usize| f32x4::from(matrix[row + offset].as_chunks().0[quarter]);
        for (offset, lanes) in f32x4::transpose([read(0), read(1), read(2), read(3)]).into_iter().enumerate()
        {
            transposed[4 * quarter + offset].as_chunks_mut().0[row / 4] = lanes.to_array();
        }
    }
    transposed
}

/// The least, over all rows, of the row plus its weight.
#[inline(always)]
fn least_row<const N: usize>(weights: &Vector<N>, rows: &Matrix<N>) -> Vector<N> {
    let mut least = [f32::INFINITY; N];
    weights.iter().zip(rows).for_each(|(&weight, row)| relax(&mut least, weight, row));
    least
}

fn cheapest<const N: usize>(costs: &Vector<N>) -> usize {
    (1..N).fold(0, |best, state| if costs[state] < costs[best] { state } else { best })
}

impl<const N: usize> Graph<N> {
    pub fn reset(&mut self, junctions: usize, costs: Vector<N>) {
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

    pub fn add_costs(&mut self, junction: usize, costs: &Vector<N>) {
        add(&mut self.junctions[junction].costs, costs);
    }

    pub fn connect(&mut self, from: usize, to: usize, costs: Matrix<N>) {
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
        self.links.push(Link { ends: [from, to], costs, removed: false });
    }

    fn prune(&mut self, junction: usize) {
        self.junctions[junction].links.retain(|link| !self.links[*link as usize].removed);
    }

    /// The other end of a link, and its costs by this junction's state, then the other's.
    fn seen_from(&self, junction: usize, link: u32) -> (usize, Matrix<N>) {
        let Link { ends, costs, .. } = &self.links[link as usize];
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
                let Link { ends: [from, to], costs, .. } = &self.links[link as usize];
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

    fn unlink(&mut self, junction: usize, link: u32) -> (usize, Matrix<N>) {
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
        self.junctions[junction].costs =
            std::array::from_fn(|each| if each == state { 0.0 } else { f32::INFINITY });
        for link in links {
            let (other, costs) = self.unlink(junction, link);
            self.add_costs(other, &costs[state]);
        }
    }
}
