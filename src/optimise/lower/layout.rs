//! Puts the blocks in a row, with the labels, jumps and frame that they then need.

use super::frame::SlotFrame;
use crate::ir::{Body, Op};
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Kind, Origin};
use crate::optimise::{Pass, Passes};
use crate::table::{Prim, Role};

/// A block this short is copied in place of a jump to it, if it ends in a branch or leaves.
const LONGEST_COPY: usize = 10;

struct BlockLayout<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    blocks: Vec<Vec<Op>>,
    rotates: bool,
    /// For each block, where a jump to it goes: past it, if it is empty.
    destinations: Vec<BlockId>,
    out: Vec<Op>,
}

pub fn lay_out(
    graph: &Graph,
    flow: &Flow,
    mut blocks: Vec<Vec<Op>>,
    frame: &SlotFrame,
    passes: Passes,
) -> Body {
    if frame.cells > 0 {
        flow.order.iter().for_each(|&block| add_frame(graph, flow, frame, block, &mut blocks[block.index()]));
    }
    let capacity = blocks.iter().map(Vec::len).sum::<usize>() + 3 * flow.order.len();
    let destinations = (0..graph.blocks.len() as u32).map(BlockId).collect();
    let mut layout = BlockLayout {
        graph,
        flow,
        blocks,
        rotates: passes.has(Pass::Rotate),
        destinations,
        out: Vec::with_capacity(capacity),
    };
    layout.skip_empty_blocks();
    let mut row: Vec<_> =
        flow.order.iter().copied().filter(|&block| layout.destinations[block.index()] == block).collect();
    row.sort_by_key(|&block| flow[block].rare);
    for (index, &block) in row.iter().enumerate() {
        layout.out.push(layout.origin(block).op(Prim::LABEL, block.0.into()));
        layout.write(block, row.get(index + 1).copied(), true);
    }
    let first_rare = row.iter().find(|&&block| flow[block].rare);
    let (ops, starts) = number_labels(layout.out, graph.blocks.len() + graph.tables.len());
    let cold = first_rare.map_or(0, |block| ops.len() - starts[block.index()] as usize);
    let frequencies = row.iter().map(|&block| (starts[block.index()], flow[block].frequency)).collect();
    Body {
        ops,
        inlined: graph.inlined.clone(),
        cold,
        frame_cells: frame.cells,
        frequencies,
        ..Body::default()
    }
}

fn add_frame(graph: &Graph, flow: &Flow, frame: &SlotFrame, block: BlockId, ops: &mut Vec<Op>) {
    let (exit, bytes) = (&graph[graph[block].exit()], 8 * i64::from(frame.cells));
    if !frame.around[block.index()] {
        let is_shared = |next: &BlockId| frame.around[next.index()] && flow[*next].predecessors.len() > 1;
        return ops.extend(
            graph[block]
                .successors
                .first()
                .filter(|next| is_shared(next))
                .map(|_| exit.origin.op(Prim::FRAME, bytes)),
        );
    }
    let is_first = match flow[block].predecessors[..] {
        [] => true,
        [only] => !frame.around[only.index()],
        _ => false,
    };
    ops.iter_mut().for_each(|op| op.context = op.context.with_frame(true));
    if is_first {
        ops.insert(0, exit.origin.op(Prim::FRAME, bytes));
    }
    if graph[block].successors.is_empty() && exit.role() != Role::Throws {
        ops.insert(ops.len() - 1, exit.origin.op(Prim::FRAME, -bytes));
    }
}

impl BlockLayout<'_> {
    fn origin(&self, block: BlockId) -> Origin {
        self.graph[self.graph[block].exit()].origin
    }

    fn is_jump(&self, block: BlockId) -> bool {
        self.graph[self.graph[block].exit()].is(Prim::BRANCH)
    }

    fn skip_empty_blocks(&mut self) {
        let resolve = |destinations: &[BlockId], mut block: BlockId| {
            while destinations[block.index()] != block {
                block = destinations[block.index()];
            }
            block
        };
        for &block in self.flow.order[1..].iter().rev() {
            if self.is_jump(block) && self.blocks[block.index()].is_empty() {
                self.destinations[block.index()] =
                    resolve(&self.destinations, self.graph[block].successors[0]);
            }
        }
        for &block in &self.flow.order {
            self.destinations[block.index()] = resolve(&self.destinations, block);
        }
    }

    fn successor(&self, block: BlockId, index: usize) -> BlockId {
        self.destinations[self.graph[block].successors[index].index()]
    }

    /// Writes a block, where `next` is the one that follows it.
    fn write(&mut self, block: BlockId, next: Option<BlockId>, may_copy: bool) {
        let (origin, kind) = (self.origin(block), self.graph[self.graph[block].exit()].kind);
        self.out.extend_from_slice(&self.blocks[block.index()]);
        match kind {
            Kind::Op(Prim::BRANCH, _) => self.jump(origin, block, self.successor(block, 0), next, may_copy),
            Kind::Op(Prim::BRANCH_IF_NONZERO, _) => {
                let [nonzero, zero] = [0, 1].map(|side| self.successor(block, side));
                let likelihood = |side: usize| self.flow[self.graph[block].successors[side]].frequency;
                let branches_on_zero =
                    Some(nonzero) == next || (Some(zero) != next && likelihood(1) > likelihood(0));
                let (prim, taken, other) = if branches_on_zero {
                    (Prim::BRANCH_IF_ZERO, zero, nonzero)
                } else {
                    (Prim::BRANCH_IF_NONZERO, nonzero, zero)
                };
                self.out.push(origin.op(prim, taken.0.into()));
                self.jump(origin, block, other, next, false);
            }
            Kind::Op(Prim::TRY, _) => {
                self.out.push(origin.op(Prim::TRY, self.successor(block, 1).0.into()));
                self.jump(origin, block, self.successor(block, 0), next, false);
            }
            Kind::Op(Prim::SWITCH, table) => {
                let label = self.graph.blocks.len() as i64 + table;
                self.out.extend([origin.op(Prim::SWITCH, label), origin.op(Prim::LABEL, label)]);
                for &entry in &self.graph.tables[table as usize] {
                    self.out.push(origin.op(Prim::CASE, self.successor(block, entry as usize).0.into()));
                }
                // Never reached, but nothing may fall out of a table.
                self.out.push(origin.op(Prim::BRANCH, self.successor(block, 0).0.into()));
            }
            _ => self.share_ending(block, next),
        }
    }

    fn jump(&mut self, origin: Origin, from: BlockId, to: BlockId, next: Option<BlockId>, may_copy: bool) {
        if Some(to) == next {
            return;
        }
        let worth_copying = match self.graph[to].successors.len() {
            0 => true,
            2 => self.flow.goes_back(from, to) && (0..2).any(|side| Some(self.successor(to, side)) == next),
            _ => false,
        };
        let owns_label = matches!(self.graph[self.graph[to].exit()].prim(), Some(Prim::SWITCH | Prim::TRY));
        if may_copy
            && self.rotates
            && worth_copying
            && !owns_label
            && self.blocks[to.index()].len() <= LONGEST_COPY
        {
            self.write(to, next, false);
        } else {
            self.out.push(origin.op(Prim::BRANCH, to.0.into()));
        }
    }

    /// If the next block is nothing but this one's ending, falls into it.
    fn share_ending(&mut self, block: BlockId, next: Option<BlockId>) {
        let Some(ending) = next
            .filter(|&next| self.graph[next].successors.is_empty())
            .map(|next| &self.blocks[next.index()])
        else {
            return;
        };
        let own = &self.blocks[block.index()];
        let only_moves = ending.iter().all(|op| {
            op.prim.traits.role == Role::Returns
                || (op.prim.traits.internal && op.prim.traits.role != Role::Throws)
        });
        let alike = |(a, b): (&Op, &Op)| {
            (a.prim, a.argument, a.context.has_frame()) == (b.prim, b.argument, b.context.has_frame())
        };
        if only_moves
            && ending.len() <= own.len().min(LONGEST_COPY)
            && own.iter().rev().zip(ending.iter().rev()).all(alike)
        {
            self.out.truncate(self.out.len() - ending.len());
        }
    }
}

/// Drops the labels that nothing branches to and numbers the rest. Also gives where each one was.
fn number_labels(mut ops: Vec<Op>, labels: usize) -> (Vec<Op>, Vec<u32>) {
    let mut numbers = vec![None; labels];
    ops.iter().filter_map(|op| op.target()).for_each(|label| numbers[label] = Some(0));
    let (mut count, mut kept, mut starts) = (0, 0, vec![0; labels]);
    ops.retain(|op| {
        let number = (op.prim == Prim::LABEL).then(|| &mut numbers[op.argument as usize]);
        if number.is_some() {
            starts[op.argument as usize] = kept;
        }
        let keep = number.is_none_or(|number| {
            *number = number.map(|_| count);
            count += i64::from(number.is_some());
            number.is_some()
        });
        kept += u32::from(keep);
        keep
    });
    for op in &mut ops {
        op.argument = op.label().and_then(|label| numbers[label]).unwrap_or(op.argument);
    }
    (ops, starts)
}
