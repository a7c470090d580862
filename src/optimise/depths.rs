//! Follows the depths of the three stacks along every path through some operations.

use crate::ir::Op;
use crate::table::{OpFlow, Prim, Role};
use smallvec::SmallVec;
use std::ops::Range;

/// Of the data, float and return stacks, relative to the start.
pub type Depth = [i32; 3];

/// What one operation does to them.
#[derive(Clone, Copy)]
pub struct DepthStep {
    pub inputs: [u8; 3],
    pub outputs: [u8; 3],
    /// False if it may also do anything else to the data and float stacks.
    pub known: bool,
    pub returns: bool,
}

pub struct Depths {
    pub lowest: Depth,
    /// At the first EXIT that was reached.
    pub exit: Option<Depth>,
    /// Every step was known, and paths agree on the data and float stacks wherever they meet.
    pub fixed: bool,
    pub returns_agree: bool,
    /// The greatest depth of the return stack.
    pub most_returns: i32,
}

impl Depths {
    /// Whether the return stack ends as it began, and nothing beneath that was used.
    pub fn is_balanced(&self) -> bool {
        self.returns_agree && self.lowest[2] == 0 && self.exit.is_none_or(|exit| exit[2] == 0)
    }

    fn meet(&mut self, earlier: Depth, later: Depth) {
        self.fixed &= earlier[..2] == later[..2];
        self.returns_agree &= earlier[2] == later[2];
    }
}

/// Walks from the start of `range`, and ignores paths that leave it.
pub fn walk(ops: &[Op], range: Range<usize>, mut step: impl FnMut(&Op) -> DepthStep) -> Depths {
    let ops = &ops[range];
    let mut depths = Depths { lowest: [0; 3], exit: None, fixed: true, returns_agree: true, most_returns: 0 };
    // Each label's number, where it stands, and the depths with which it was first reached.
    let placed = ops.iter().enumerate().filter(|(_, op)| op.prim == Prim::LABEL);
    let mut labels: SmallVec<[(i64, usize, Option<Depth>); 8]> =
        placed.map(|(index, op)| (op.argument, index, None)).collect();
    labels.sort_unstable_by_key(|label| label.0);

    let mut pending: SmallVec<[(usize, Depth); 8]> = smallvec::smallvec![(0, [0; 3])];
    while let Some((start, mut depth)) = pending.pop() {
        for op in &ops[start..] {
            let label =
                op.label().and_then(|_| labels.binary_search_by_key(&op.argument, |label| label.0).ok());
            if let Some(label) = label.filter(|_| op.prim == Prim::LABEL) {
                if let Some(earlier) = labels[label].2 {
                    depths.meet(earlier, depth);
                    break;
                }
                labels[label].2 = Some(depth);
                continue;
            }
            let (before, DepthStep { inputs, outputs, known, returns }) = (depth, step(op));
            depths.fixed &= known;
            for stack in 0..3 {
                depths.lowest[stack] = depths.lowest[stack].min(depth[stack] - i32::from(inputs[stack]));
                depth[stack] += i32::from(outputs[stack]) - i32::from(inputs[stack]);
            }
            depths.most_returns = depths.most_returns.max(depth[2]);
            if op.prim.traits.role == Role::Returns {
                let earlier = *depths.exit.get_or_insert(depth);
                depths.meet(earlier, depth);
            }
            if let Some(label) = label {
                // A THROW removes the frame that TRY begins.
                pending.push((labels[label].1, if op.prim == Prim::TRY { before } else { depth }));
            }
            if !returns || matches!(op.prim.traits.flow, OpFlow::Jump | OpFlow::Leave) {
                break;
            }
        }
    }
    depths
}
