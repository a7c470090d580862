//! Vectors and matrices of costs, with one element for each cache state. Paths add, and choices take
//! the least. The sizes are multiples of four, so that four states are worked on at once.

#![allow(clippy::needless_range_loop, reason = "counted loops are unrolled in every build profile")]

use wide::f32x4;

/// The cost of what cannot be done.
pub const FAR: f32 = f32::INFINITY;

pub type Costs<const N: usize> = [f32; N];
pub type CostMatrix<const N: usize> = [Costs<N>; N];

#[inline(always)]
fn in_fours<const N: usize>(costs: &mut Costs<N>, other: &Costs<N>, combine: impl Fn(f32x4, f32x4) -> f32x4) {
    for index in 0..N / 4 {
        let (four, others) = (&mut costs.as_chunks_mut().0[index], other.as_chunks().0[index]);
        *four = combine(f32x4::from(*four), f32x4::from(others)).to_array();
    }
}

/// Lowers each of `best` to `cost` plus the same element of `rest`, where that is less.
#[inline(always)]
pub fn relax<const N: usize>(best: &mut Costs<N>, cost: f32, rest: &Costs<N>) {
    in_fours(best, rest, |best, rest| best.fast_min(f32x4::splat(cost) + rest));
}

#[inline(always)]
pub fn add<const N: usize>(total: &mut Costs<N>, more: &Costs<N>) {
    in_fours(total, more, |total, more| total + more);
}

#[inline(always)]
pub fn scale<const N: usize>(costs: &mut Costs<N>, factor: f32) {
    in_fours(costs, &[factor; N], |costs, factor| costs * factor);
}

#[inline(always)]
pub fn sum<const N: usize>(a: &Costs<N>, b: &Costs<N>) -> Costs<N> {
    let mut total = *a;
    add(&mut total, b);
    total
}

#[inline(always)]
pub fn column<const N: usize>(matrix: &CostMatrix<N>, index: usize) -> Costs<N> {
    let mut column = [0.0; N];
    for row in 0..N {
        column[row] = matrix[row][index];
    }
    column
}

#[inline(always)]
pub fn transpose<const N: usize>(matrix: &CostMatrix<N>) -> CostMatrix<N> {
    let mut transposed = *matrix;
    for index in 0..N {
        transposed[index] = column(matrix, index);
    }
    transposed
}

/// The least, over all rows, of the row plus its own cost.
#[inline(always)]
pub fn least_row<const N: usize>(own_costs: &Costs<N>, rows: &CostMatrix<N>) -> Costs<N> {
    let mut least = [FAR; N];
    for row in 0..N {
        relax(&mut least, own_costs[row], &rows[row]);
    }
    least
}

/// The first of the cheapest states.
#[inline(always)]
pub fn cheapest<const N: usize>(costs: &Costs<N>) -> usize {
    let mut best = 0;
    for state in 1..N {
        if costs[state] < costs[best] {
            best = state;
        }
    }
    best
}
