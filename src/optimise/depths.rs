//! Follows the depths of the three stacks along every path through some operations.

use crate::ir::Op;
use crate::table::{Flow, Prim};
use smallvec::SmallVec;
use std::ops::Range;

/// Of the data, float and return stacks, relative to the start.
pub type Depth = [i32; 3];

/// What one operation does to them.
#[derive(Clone, Copy)]
pub struct Step {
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
    /// Where each label stands, and the depths with which it was first reached.
    pub labels: SmallVec<[(Option<u32>, Option<Depth>); 8]>,
}

impl Depths {
    fn meet(&mut self, earlier: Depth, later: Depth) {
        self.fixed &= earlier[..2] == later[..2];
        self.returns_agree &= earlier[2] == later[2];
    }
}

/// Walks from the start of `range`, and ignores paths that leave it.
pub fn walk(ops: &[Op], range: Range<usize>, mut step: impl FnMut(&Op) -> Step) -> Depths {
    let mut depths =
        Depths { lowest: [0; 3], exit: None, fixed: true, returns_agree: true, labels: SmallVec::new() };
    for (index, op) in ops[..range.end].iter().enumerate().skip(range.start) {
        if let Some(label) = op.label() {
            depths.labels.resize(depths.labels.len().max(label + 1), (None, None));
            depths.labels[label].0 =
                depths.labels[label].0.or((op.prim == Prim::LABEL).then_some(index as u32));
        }
    }
    let mut pending: SmallVec<[(usize, Depth); 8]> = smallvec::smallvec![(range.start, [0; 3])];
    while let Some((start, mut depth)) = pending.pop() {
        for op in &ops[start..range.end] {
            if op.prim == Prim::LABEL {
                match depths.labels[op.argument as usize].1 {
                    Some(earlier) => {
                        depths.meet(earlier, depth);
                        break;
                    }
                    None => depths.labels[op.argument as usize].1 = Some(depth),
                }
                continue;
            }
            let Step { inputs, outputs, known, returns } = step(op);
            depths.fixed &= known;
            for stack in 0..3 {
                depths.lowest[stack] = depths.lowest[stack].min(depth[stack] - i32::from(inputs[stack]));
                depth[stack] += i32::from(outputs[stack]) - i32::from(inputs[stack]);
            }
            if op.prim == Prim::EXIT {
                let earlier = *depths.exit.get_or_insert(depth);
                depths.meet(earlier, depth);
            }
            pending.extend(op.target().and_then(|label| Some((depths.labels[label].0? as usize, depth))));
            if !returns || matches!(op.prim.traits.flow, Flow::Jump | Flow::Leave) {
                break;
            }
        }
    }
    depths
}
