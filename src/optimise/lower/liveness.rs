//! Where each value that needs a home is live, and how soon it is used.
//!
//! Positions number the roots of all blocks in order, with one more at the start of each block.

use super::trees::Trees;
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Value};
use smallvec::SmallVec;
use std::ops::Range;

/// Added to the distance of a use that comes only after the present loop.
pub const AFTER_LOOP: u32 = 1 << 20;
pub const NEVER: u32 = u32::MAX;

pub struct Liveness {
    pub live_in: Vec<SmallVec<[Value; 8]>>,
    pub positions: Vec<Range<u32>>,
    pub loop_positions: Vec<Range<u32>>,
    /// The positions of each value's uses on usual paths, in order.
    uses: Vec<u32>,
    first_use: Vec<u32>,
    /// Usual calls that overwrite every home, and those that run Rust.
    calls: Vec<u32>,
    host_calls: Vec<u32>,
}

impl Liveness {
    pub fn of(graph: &Graph, flow: &Flow, trees: &Trees) -> Liveness {
        let (mut positions, mut calls, mut host_calls) =
            (vec![0..0; graph.blocks.len()], Vec::new(), Vec::new());
        let (mut all_uses, mut position) = (Vec::with_capacity(graph.nodes.len()), 0);
        for &block in &flow.order {
            let start = position;
            for &node in graph[block].code.iter().filter(|&&node| !trees.is_inner(node)) {
                position += 1;
                trees.operand_leaves(graph, node, &mut |leaf| all_uses.push((leaf, position, block)));
                if graph[node].is_call() && !flow[block].rare {
                    if graph[node].calls_host() { &mut host_calls } else { &mut calls }.push(position);
                }
            }
            position += 1;
            positions[block.index()] = start..position;
        }
        all_uses.sort_by_key(|(value, ..)| value.0);

        let mut live_in = vec![SmallVec::new(); graph.blocks.len()];
        let (mut uses, mut first_use, mut pending) =
            (Vec::with_capacity(all_uses.len()), Vec::with_capacity(graph.nodes.len() + 1), Vec::new());
        for (value, position, block) in all_uses {
            first_use.resize(value.index() + 1, uses.len() as u32);
            uses.extend((!flow[block].rare).then_some(position));
            let defined_in = graph.block_of(value);
            pending.push(block);
            // Values come in order, so a block that has this one has it last.
            while let Some(block) = pending.pop() {
                if block != defined_in && live_in[block.index()].last() != Some(&value) {
                    live_in[block.index()].push(value);
                    pending.extend(&flow[block].predecessors);
                }
            }
        }
        first_use.resize(graph.nodes.len() + 1, uses.len() as u32);
        let of_rank = |rank: usize| &positions[flow.order[rank].index()];
        let loop_positions = flow
            .loops
            .iter()
            .map(|each| of_rank(each.ranks.start).start..of_rank(each.ranks.end - 1).end)
            .collect();
        Liveness { live_in, positions, loop_positions, uses, first_use, calls, host_calls }
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.live_in[block.index()].binary_search(&value).is_ok()
    }

    fn uses_of(&self, value: Value) -> &[u32] {
        &self.uses[self.first_use[value.index()] as usize..self.first_use[value.index() + 1] as usize]
    }

    /// How far from `position`, in `block`, the next of `events` is, going round its loop if that `repeats`.
    fn distance(
        &self,
        flow: &Flow,
        (block, position): (BlockId, u32),
        events: &[u32],
        repeats: impl Fn(usize) -> bool,
    ) -> u32 {
        let after = |position: u32| events.get(events.partition_point(|&event| event <= position)).copied();
        let (next, mut penalty) = (after(position), 0);
        for index in flow.loops_around(block) {
            let Range { start, end } = self.loop_positions[index];
            if next.is_some_and(|next| next < end) {
                break;
            }
            if let Some(again) = after(start).filter(|&again| again < end && repeats(index)) {
                return penalty + (end - position) + (again - start);
            }
            penalty += AFTER_LOOP;
        }
        next.map_or(NEVER, |next| penalty + next - position)
    }

    pub fn next_use(&self, flow: &Flow, at: (BlockId, u32), value: Value) -> u32 {
        self.distance(flow, at, self.uses_of(value), |index| self.is_live_in(flow.loops[index].head, value))
    }

    /// Whether a home would still hold `value` when it is next used.
    pub fn is_used_before_call(&self, flow: &Flow, at: (BlockId, u32), value: Value) -> bool {
        let next = self.next_use(flow, at, value);
        next != NEVER && next <= self.distance(flow, at, &self.calls, |_| true)
    }

    pub fn has_call_in(&self, index: usize) -> bool {
        let Range { start, end } = self.loop_positions[index];
        self.calls.get(self.calls.partition_point(|&call| call < start)).is_some_and(|&call| call < end)
    }

    /// Whether Rust is called between `position` and the value's last use.
    pub fn spans_host_call(&self, position: u32, value: Value) -> bool {
        let next = self.host_calls.get(self.host_calls.partition_point(|&call| call <= position));
        next.zip(self.uses_of(value).last()).is_some_and(|(call, last)| call < last)
    }
}
