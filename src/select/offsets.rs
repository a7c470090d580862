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
use crate::table::{BANKS, Bank, Boundary, Flow, Prim, Trie};

/// In bytes, for each bank.
type Lag = [i32; 2];

/// The points between which lags are related are the labels, and this one, where the lag is zero.
const CAUGHT_UP: usize = 0;

/// A path needs no adjustment if the lag at `to` is that at `from` plus `change`.
struct Wish {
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
    wishes: Vec<Wish>,
    points: Vec<Point>,
    chosen: Vec<Step>,
}

#[inline(always)]
fn plus(lag: Lag, cells: [i8; 2]) -> Lag {
    BANKS.map(|bank| lag[bank] + 8 * i32::from(cells[bank]))
}

fn minus(a: Lag, b: Lag) -> Lag {
    BANKS.map(|bank| a[bank] - b[bank])
}

fn goes_on(op: &Op) -> bool {
    !matches!(op.prim.traits.flow, Flow::Jump | Flow::Leave)
}

impl Settler {
    /// Gives the plan's steps their lags, and puts the adjustments between them.
    pub fn settle(&mut self, body: &Body, stretches: &Stretches, plan: &mut Plan) {
        std::mem::swap(&mut self.chosen, &mut plan.steps);
        plan.steps.clear();
        plan.steps.reserve(self.chosen.len() + 4);
        self.at_labels.clear();
        self.at_labels.resize(plan.labels.len(), None);
        if !plan.labels.is_empty() {
            // A jump table has no room for adjustments.
            for op in body.ops.iter().filter(|op| op.prim == Prim::CASE) {
                self.at_labels[op.argument as usize] = Some([0, 0]);
            }
            // Otherwise each label takes the lag of the first path to it.
            if !body.is_provisional && stretches.weights_differ() {
                self.collect_wishes(&body.ops, stretches);
                self.grant_wishes();
            }
        }
        self.insert_adjustments(&body.ops, stretches, plan);
    }

    fn collect_wishes(&mut self, ops: &[Op], stretches: &Stretches) {
        self.wishes.clear();
        for (label, _) in self.at_labels.iter().enumerate().filter(|(_, lag)| lag.is_some()) {
            self.wishes.push(Wish { from: CAUGHT_UP, to: label + 1, change: [0, 0], weight: f32::INFINITY });
        }
        let (mut from, mut change, mut reachable) = (CAUGHT_UP, [0, 0], true);
        for step in &self.chosen {
            let shape = *step.variant;
            if let Some(last) = ops[step.covers()].last() {
                let is_boundary = last.prim.traits.boundary != Boundary::Anywhere;
                let to = if is_boundary { Some(CAUGHT_UP) } else { last.label().map(|label| label + 1) };
                if let Some(to) = to {
                    if reachable {
                        let weight = stretches.weight_at(step.at as usize);
                        self.wishes.push(Wish {
                            from,
                            to,
                            change: plus(change, shape.moved_at_exit),
                            weight,
                        });
                    }
                    (from, change) = (to, minus([0, 0], plus([0, 0], shape.moved_at_exit)));
                }
                if let Some(label) = last.label().filter(|_| is_boundary) {
                    self.wishes.push(Wish { from, to: label + 1, change: [0, 0], weight: f32::INFINITY });
                }
                reachable = goes_on(last);
            }
            change = plus(change, shape.moved);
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

    fn insert_adjustments(&mut self, ops: &[Op], stretches: &Stretches, plan: &mut Plan) {
        let (mut lag, mut reachable) = ([0, 0], true);
        plan.cost_of_adjustments = 0.0;
        for &step in &self.chosen {
            let shape = &*step.variant;
            if let Some(last) = ops[step.covers()].last() {
                let at_exit = plus(lag, shape.moved_at_exit);
                let mut wanted =
                    if last.prim.traits.boundary == Boundary::Anywhere { at_exit } else { [0, 0] };
                if let Some(label) = last.label() {
                    wanted = *self.at_labels[label].get_or_insert(wanted);
                }
                if wanted != at_exit {
                    let excess = minus(at_exit, wanted);
                    for bank in BANKS.into_iter().filter(|&bank| reachable && excess[bank] != 0) {
                        let adjustment = adjustment(bank, excess[bank], step);
                        plan.cost_of_adjustments +=
                            f32::from(adjustment.variant.cost) * stretches.weight_at(step.at as usize);
                        plan.steps.push(adjustment);
                    }
                    lag = minus(lag, excess);
                }
                reachable = goes_on(last);
            }
            plan.steps.push(Step { lag, ..step });
            lag = plus(lag, shape.moved);
        }
        plan.cost += plan.cost_of_adjustments;
    }
}

/// The root of a point's tree, and the point's lag above the root's. Halves the path on its way.
fn root_of(points: &mut [Point], mut point: usize) -> (usize, Lag) {
    let mut lag = [0, 0];
    while points[point].parent != point {
        let (own, parent) = (points[point], points[points[point].parent]);
        let above_parent = BANKS.map(|bank| own.above_parent[bank] + parent.above_parent[bank]);
        points[point] = Point { parent: parent.parent, above_parent };
        lag = BANKS.map(|bank| lag[bank] + above_parent[bank]);
        point = parent.parent;
    }
    (point, lag)
}

/// The step that moves one bank's pointer before `next`.
fn adjustment(bank: Bank, bytes: i32, next: Step) -> Step {
    let prim = [Prim::ADJUST_DATA, Prim::ADJUST_FLOAT][bank];
    let mut variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
    let cached = next.before.cached(Bank::Data);
    let (variant, _) = variants.find(|(_, shape)| shape.before == cached).expect("it exists in every state");
    Step { variant, length: 0, adjustment: bytes, after: next.before, ..next }
}
