//! Lays out the slots, and decides where values are stored in them and where the frame is needed.

use super::homes::Allocation;
use super::liveness::Liveness;
use super::write::Location;
use crate::ir::Op;
use crate::optimise::flow::Flow;
use crate::optimise::graph::{Graph, Value};
use crate::table::Prim;

#[derive(Default)]
pub struct Frame {
    pub cells: u32,
    /// By block; empty if there is no frame. It is made as late as can be, and lasts until the word is left.
    pub around: Vec<bool>,
}

fn is_slot_store(op: &Op) -> bool {
    matches!(op.prim, Prim::SLOT_STORE | Prim::FLOAT_SLOT_STORE)
}

fn uses_slot(op: &Op) -> bool {
    is_slot_store(op) || matches!(op.prim, Prim::SLOT_FETCH | Prim::FLOAT_SLOT_FETCH)
}

pub fn place_slots(graph: &Graph, flow: &Flow, liveness: &Liveness, allocation: &mut Allocation) -> Frame {
    let mut slotted: Vec<_> = allocation
        .blocks
        .iter()
        .flatten()
        .filter(|op| uses_slot(op))
        .map(|op| Value(op.argument as u32))
        .collect();
    if slotted.is_empty() {
        return Frame::default();
    }
    slotted.sort_by_key(|value| value.0);
    slotted.dedup();
    store_at_definitions(graph, flow, &slotted, allocation);
    let (slots, cells) = share_slots(graph, flow, liveness, &slotted, &allocation.blocks);

    let mut around = vec![false; graph.blocks.len()];
    let mut pending = Vec::new();
    for &block in &flow.order {
        for op in allocation.blocks[block.index()].iter_mut().filter(|op| uses_slot(op)) {
            op.argument = 8 * i64::from(slots[op.argument as usize]);
            pending.push(block);
        }
    }
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut around[block.index()], true) {
            pending.extend(&graph[block].successors);
        }
    }
    Frame { cells, around }
}

/// A value is stored once, where it is made, unless its evictions run less often than that.
fn store_at_definitions(graph: &Graph, flow: &Flow, slotted: &[Value], allocation: &mut Allocation) {
    let mut early = vec![false; graph.nodes.len()];
    let mut stores = Vec::new();
    for &value in slotted {
        let spill = allocation.spills[value.index()];
        if let Some((block, index, home)) =
            spill.defined.filter(|&(block, ..)| flow[block].frequency < spill.frequency)
        {
            early[value.index()] = true;
            stores.push((block, index, home, value));
        }
    }
    stores.sort_by_key(|&(block, index, ..)| (block, index));
    let mut stores = stores.into_iter().peekable();
    for (number, ops) in allocation.blocks.iter_mut().enumerate() {
        let is_late = |op: &Op| is_slot_store(op) && early[op.argument as usize];
        if stores.peek().is_none_or(|store| store.0.index() != number) && !ops.iter().any(is_late) {
            continue;
        }
        let old = std::mem::take(ops);
        for index in 0..=old.len() {
            while let Some((block, _, home, value)) =
                stores.next_if(|store| (store.0.index(), store.1 as usize) == (number, index))
            {
                let origin = graph[graph[block].code[0]].origin;
                ops.extend([
                    Location::Home(home).fetch(origin),
                    Location::Slot(home.bank, value).store(origin),
                ]);
            }
            // An eviction is a fetch from a home and a store.
            ops.extend(old.get(index).filter(|op| !is_late(op) && !old.get(index + 1).is_some_and(is_late)));
        }
    }
}

/// Values whose slots are never needed in the same blocks share one. Gives each value's, and how many.
fn share_slots(
    graph: &Graph,
    flow: &Flow,
    liveness: &Liveness,
    slotted: &[Value],
    blocks: &[Vec<Op>],
) -> (Vec<u32>, u32) {
    let mut spans = vec![(u32::MAX, 0); graph.nodes.len()];
    let mut time = 0;
    for &block in &flow.order {
        let mut extend =
            |value: usize, time: u32| spans[value] = (spans[value].0.min(time), spans[value].1.max(time));
        let ops = &blocks[block.index()];
        let at_start = liveness.live_in[block.index()].iter().chain(&graph[block].parameters);
        at_start.for_each(|value| extend(value.index(), time));
        (time + 1..)
            .zip(ops)
            .filter(|(_, op)| uses_slot(op))
            .for_each(|(time, op)| extend(op.argument as usize, time));
        time += ops.len() as u32 + 1;
        let at_end = graph[block]
            .successors
            .iter()
            .flat_map(|&next| liveness.live_in[next.index()].iter().chain(&graph[next].parameters));
        at_end.for_each(|value| extend(value.index(), time));
    }
    let mut by_start = slotted.to_vec();
    by_start.sort_by_key(|value| spans[value.index()].0);
    let (mut slots, mut free_from) = (vec![0; graph.nodes.len()], Vec::new());
    for value in by_start {
        let (start, end) = spans[value.index()];
        let slot = free_from.iter().position(|&free| free < start).unwrap_or(free_from.len());
        free_from.resize(free_from.len().max(slot + 1), 0);
        (free_from[slot], slots[value.index()]) = (end, slot as u32);
    }
    (slots, free_from.len() as u32)
}
