//! Finds loops in a flat list of operations: a loop runs from a label to the last branch back to it.

use super::Op;
use crate::table::Prim;

/// Where a label stands, and where its loop ends.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub at: Option<u32>,
    pub last_branch_back: Option<u32>,
}

/// Describes every label of `ops` in `labels`. The last `cold` operations close no loops.
pub fn find(ops: &[Op], cold: usize, labels: &mut Vec<Label>) {
    labels.clear();
    for (index, op) in ops.iter().enumerate() {
        let Some(number) = op.label() else { continue };
        if number >= labels.len() {
            labels.resize(number + 1, Label::default());
        }
        let label = &mut labels[number];
        if op.prim == Prim::LABEL {
            label.at = Some(index as u32);
        } else if label.at.is_some() && index + cold < ops.len() {
            label.last_branch_back = Some(index as u32);
        }
    }
}

/// The most loops that lie around any one operation.
pub fn deepest_nest(ops: &[Op]) -> usize {
    let mut labels = Vec::new();
    find(ops, 0, &mut labels);
    let (mut depth, mut deepest) = (0, 0);
    for (index, op) in ops.iter().enumerate() {
        match op.label().and_then(|label| labels[label].last_branch_back) {
            Some(_) if op.prim == Prim::LABEL => depth += 1,
            Some(end) if end as usize == index => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
