//! Divides a body into stretches: runs of operations with no label or branch inside.

use super::matching::Matches;
use crate::ir::{
    Body,
    loops::{self, Label},
};
use crate::table::{LONGEST_PATTERN, OpFlow, Prim};
use std::ops::Range;

/// In code that has no frequencies, each level of loop nesting is taken to run this many times as often, up to a depth.
const LOOP_WEIGHT: f32 = 8.0;
const DEEPEST_WEIGHED: i32 = 5;
/// Frequencies are kept within this factor of one, so that rounding does not lose the rare paths.
const WEIGHT_RANGE: f32 = 32768.0;
/// A longer stretch is cut where no pattern spans the cut, which bounds the memory of a sweep.
const LONGEST: usize = 1024;

/// Stretches meet at junctions, each of which has one cache state.
///
/// Junction 0 is the entry and junction `n + 1` is label `n`. A branch's fall-through shares its
/// target's junction, since nothing can run between the two.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub ops: Range<usize>,
    pub from: usize,
    /// None after a primitive that leaves the word.
    pub to: Option<usize>,
    /// It does not end in a branch, so the state can still change at its end.
    pub falls_into_label: bool,
    /// The operation before it is a label.
    pub labelled: bool,
    pub uses_floats: bool,
    pub weight: f32,
}

#[derive(Default)]
pub struct Stretches {
    pub list: Vec<Stretch>,
    pub junctions: usize,
}

impl Stretches {
    /// The weight of the stretch that holds an operation. A label counts with the stretch before it.
    #[inline]
    pub fn weight_at(&self, position: usize) -> f32 {
        let following = self.list.partition_point(|stretch| stretch.ops.start <= position);
        self.list[following.saturating_sub(1)].weight
    }

    pub fn weights_differ(&self) -> bool {
        self.list.iter().any(|stretch| stretch.weight != self.list[0].weight)
    }

    /// Also finds the labels.
    pub fn divide(&mut self, body: &Body, labels: &mut Vec<Label>, matches: &Matches) {
        let ops = &body.ops;
        self.list.clear();
        // Most words run straight to their end.
        if matches.turns() == 1 && ops.len() < LONGEST && ops[ops.len() - 1].prim.traits.flow == OpFlow::Leave
        {
            labels.clear();
            self.junctions = 1;
            return self.list.push(Stretch {
                ops: 0..ops.len(),
                from: 0,
                to: None,
                falls_into_label: false,
                labelled: false,
                uses_floats: matches.uses_floats(),
                weight: 1.0,
            });
        }
        loops::find(ops, body.cold, labels);
        self.junctions = labels.len() + 1;
        let (mut start, mut from, mut depth, mut uses_floats) = (0, Some(0), 0, false);
        for (index, op) in ops.iter().enumerate() {
            let (is_label, flow) = (op.prim == Prim::LABEL, op.prim.traits.flow);
            uses_floats |= matches.uses_floats() && op.prim.uses_floats();
            let is_straight = !is_label && flow == OpFlow::Next;
            if is_straight && (index - start < LONGEST || is_spanned(matches, index + 1)) {
                continue;
            }
            self.junctions += usize::from(is_straight);
            let to = if is_straight { Some(self.junctions - 1) } else { op.label().map(|label| label + 1) };
            let range = start..index + usize::from(!is_label);
            if from.is_some() || !range.is_empty() {
                // Code that nothing leads to starts at a junction of its own.
                let from = from.unwrap_or_else(|| {
                    self.junctions += 1;
                    self.junctions - 1
                });
                let labelled = start > 0 && ops[start - 1].prim == Prim::LABEL;
                let weight = match body.frequency_at(start) {
                    Some(frequency) => frequency.clamp(1.0 / WEIGHT_RANGE, WEIGHT_RANGE),
                    None => (0..depth.min(DEEPEST_WEIGHED)).fold(1.0, |weight, _| weight * LOOP_WEIGHT),
                };
                self.list.push(Stretch {
                    ops: range,
                    from,
                    to,
                    falls_into_label: is_label || is_straight,
                    labelled,
                    uses_floats,
                    weight,
                });
            }
            match op.label().and_then(|label| labels[label].last_branch_back) {
                Some(_) if is_label => depth += 1,
                Some(end) if end as usize == index => depth -= 1,
                _ => {}
            }
            (start, from, uses_floats) = (index + 1, to.filter(|_| flow != OpFlow::Jump), false);
        }
    }
}

/// Whether a pattern covers both the operation at `position` and the one before it.
fn is_spanned(matches: &Matches, position: usize) -> bool {
    let starts = position - LONGEST_PATTERN..position;
    starts.into_iter().any(|start| matches.choices_at(start).any(|choice| start + choice.length > position))
}
