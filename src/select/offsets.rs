//! Batches stack-pointer updates.
//!
//! Variants do not move the stack pointers. Each pointer lags behind its stack by an offset that is
//! known at compile time, and catches up only where a call needs it, or where a path reaches a label
//! with another lag than the label's. A balanced loop therefore never updates it.
//!
//! The search need not price these adjustments, because no choice of variants can add or save one:
//! between two calls the lag changes by what the stack's depth does. But the lag of each label can be
//! chosen. Every path from a label or call to the next asks for a certain difference of their lags,
//! and the wishes are granted in the order of how often their paths run.

use super::plan::{Plan, Step};
use super::stretch::Stretches;
use crate::ir::{Body, Op};
use crate::table::{Bank, Boundary, CACHE_SIZE, OpFlow, Prim, Trie, Variant};

/// In bytes, for each bank.
type Lag = [i32; 2];

/// The points between which lags are related are the labels, and this one, where the lag is zero.
const CAUGHT_UP: usize = 0;

/// A path needs no adjustment if the lag at `to` is that at `from` plus `change`.
struct LagWish {
    from: usize,
    to: usize,
    change: Lag,
    weight: f32,
}

/// Points whose lags are fixed relative to each other form a tree.
#[derive(Clone, Copy)]
struct Point {
    parent: usize,
    above_parent: Lag,
}

#[derive(Default)]
pub struct Settler {
    at_labels: Vec<Option<Lag>>,
    wishes: Vec<LagWish>,
    points: Vec<Point>,
    /// Each with the index of the step that it goes before.
    adjustments: Vec<(usize, Step)>,
    /// The variant that moves each pointer, by the number of cached cells.
    adjusters: [[Option<Variant>; CACHE_SIZE + 1]; 2],
}

#[inline(always)]
fn plus([cells, floats]: Lag, [more_cells, more_floats]: Lag) -> Lag {
    [cells + more_cells, floats + more_floats]
}

#[inline(always)]
fn minus(lag: Lag, [cells, floats]: Lag) -> Lag {
    plus(lag, [-cells, -floats])
}

#[inline(always)]
fn in_bytes([cells, floats]: [i8; 2]) -> Lag {
    [8 * i32::from(cells), 8 * i32::from(floats)]
}

#[inline(always)]
fn goes_on(op: &Op) -> bool {
    !matches!(op.prim.traits.flow, OpFlow::Jump | OpFlow::Leave)
}

impl Settler {
    /// Gives the plan's steps their lags, and puts the adjustments between them.
    pub fn settle(&mut self, body: &Body, stretches: &Stretches, plan: &mut Plan) {
        self.at_labels.clear();
        self.at_labels.resize(plan.labels.len(), None);
        if !plan.labels.is_empty() {
            // A jump table has no room for adjustments.
            for op in body.ops.iter().filter(|op| op.prim == Prim::CASE) {
                self.at_labels[op.argument as usize] = Some([0, 0]);
            }
            // Otherwise each label takes the lag of the first path to it.
            if !body.is_provisional && stretches.weights_differ() {
                self.collect_wishes(&body.ops, &plan.steps, stretches);
                self.grant_wishes();
            }
        }
        self.follow_lags(&body.ops, &mut plan.steps);
        plan.cost_of_adjustments = 0.0;
        for (_, step) in &self.adjustments {
            plan.cost_of_adjustments += f32::from(step.variant.cost) * stretches.weight_at(step.at as usize);
        }
        plan.cost += plan.cost_of_adjustments;
        insert_all(&mut plan.steps, &self.adjustments);
    }

    fn collect_wishes(&mut self, ops: &[Op], steps: &[Step], stretches: &Stretches) {
        self.wishes.clear();
        for (label, _) in self.at_labels.iter().enumerate().filter(|(_, lag)| lag.is_some()) {
            self.wishes.push(LagWish {
                from: CAUGHT_UP,
                to: label + 1,
                change: [0, 0],
                weight: f32::INFINITY,
            });
        }
        let (mut from, mut change, mut reachable) = (CAUGHT_UP, [0, 0], true);
        for step in steps {
            let shape = &*step.variant;
            if step.needs_lag {
                let last = &ops[step.covers().end - 1];
                let is_boundary = last.prim.traits.boundary != Boundary::Anywhere;
                let to = if is_boundary { Some(CAUGHT_UP) } else { last.label().map(|label| label + 1) };
                if let Some(to) = to {
                    if reachable {
                        let weight = stretches.weight_at(step.at as usize);
                        self.wishes.push(LagWish {
                            from,
                            to,
                            change: plus(change, in_bytes(shape.moved_at_exit)),
                            weight,
                        });
                    }
                    (from, change) = (to, minus([0, 0], in_bytes(shape.moved_at_exit)));
                }
                if let Some(label) = last.label().filter(|_| is_boundary) {
                    self.wishes.push(LagWish { from, to: label + 1, change: [0, 0], weight: f32::INFINITY });
                }
                reachable = goes_on(last);
            }
            change = plus(change, in_bytes(shape.moved));
        }
    }

    /// Kruskal's algorithm: a wish is granted unless heavier ones have tied its two ends already.
    fn grant_wishes(&mut self) {
        self.wishes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.points.clear();
        self.points.extend((0..=self.at_labels.len()).map(|parent| Point { parent, above_parent: [0, 0] }));
        for wish in &self.wishes {
            let (from_root, from_lag) = root_of(&mut self.points, wish.from);
            let (to_root, to_lag) = root_of(&mut self.points, wish.to);
            let roots_apart = minus(wish.change, minus(to_lag, from_lag));
            // The lower point stays a root, so `CAUGHT_UP` always is one.
            if from_root < to_root {
                self.points[to_root] = Point { parent: from_root, above_parent: roots_apart };
            } else if to_root < from_root {
                self.points[from_root] = Point { parent: to_root, above_parent: minus([0, 0], roots_apart) };
            }
        }
        for (label, lag) in self.at_labels.iter_mut().enumerate() {
            *lag = Some(root_of(&mut self.points, label + 1).1);
        }
    }

    /// Gives each step its lag, and finds where that needs an adjustment.
    fn follow_lags(&mut self, ops: &[Op], steps: &mut [Step]) {
        let (mut lag, mut reachable) = ([0, 0], true);
        self.adjustments.clear();
        for (index, step) in steps.iter_mut().enumerate() {
            let shape = *step.variant;
            if step.needs_lag {
                let (last, at_exit) = (&ops[step.covers().end - 1], plus(lag, in_bytes(shape.moved_at_exit)));
                let mut wanted =
                    if last.prim.traits.boundary == Boundary::Anywhere { at_exit } else { [0, 0] };
                if let Some(label) = last.label() {
                    wanted = *self.at_labels[label].get_or_insert(wanted);
                }
                let excess = minus(at_exit, wanted);
                for bank in [Bank::Data, Bank::Float] {
                    if excess[bank] != 0 && reachable {
                        let variant = self.adjuster(bank, step.before.cached(Bank::Data));
                        let (at, before, adjustment) = (step.at, step.before, excess[bank]);
                        let step = Step { variant, at, before, after: before, adjustment, ..Step::default() };
                        self.adjustments.push((index, step));
                    }
                }
                (lag, reachable) = (minus(lag, excess), goes_on(last));
            } else if step.length > 0 {
                reachable = true;
            }
            (step.lag, lag) = (lag, plus(lag, in_bytes(shape.moved)));
        }
    }

    #[inline]
    fn adjuster(&mut self, bank: Bank, cached: u8) -> Variant {
        *self.adjusters[bank][usize::from(cached)].get_or_insert_with(|| {
            let prim = [Prim::ADJUST_DATA, Prim::ADJUST_FLOAT][bank];
            let mut variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
            variants.find(|(_, shape)| shape.before == cached).expect("it exists in every state").0
        })
    }
}

/// Puts each of `added` before the step with its index. Going from the back, each step moves once.
fn insert_all(steps: &mut Vec<Step>, added: &[(usize, Step)]) {
    let mut unmoved = steps.len();
    steps.resize(unmoved + added.len(), Step::default());
    for (earlier, &(index, step)) in added.iter().enumerate().rev() {
        steps.copy_within(index..unmoved, index + earlier + 1);
        steps[index + earlier] = step;
        unmoved = index;
    }
}

/// The root of a point's tree, and the point's lag above the root's. Halves the path on its way.
fn root_of(points: &mut [Point], mut point: usize) -> (usize, Lag) {
    let mut lag = [0, 0];
    while points[point].parent != point {
        let (own, parent) = (points[point], points[points[point].parent]);
        let above_parent = plus(own.above_parent, parent.above_parent);
        points[point] = Point { parent: parent.parent, above_parent };
        lag = plus(lag, above_parent);
        point = parent.parent;
    }
    (point, lag)
}
