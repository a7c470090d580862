//! Lays out the slots, and decides where values are stored in them and where the frame is needed.
//!
//! ```text
//! return address | slots that outlast calls | CATCH frames, outermost first | other slots | top
//! ```
//!
//! A call that may lead back to the word gives up what it can of the frame meanwhile, so a
//! recursion takes no more of the return stack than the values that it keeps.

use super::homes::Allocation;
use super::liveness::Liveness;
use super::write::ValueLocation;
use crate::ir::{CATCH_FRAME_CELLS, Op};
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Value};
use crate::table::{Prim, Role, Storage};

#[derive(Default)]
pub struct SlotFrame {
    pub cells: u32,
    /// By block; empty if there is no frame. It is made as late as can be, and lasts until the word is left.
    pub around: Vec<bool>,
}

fn is_slot_store(op: &Op) -> bool {
    op.prim.traits.role == Role::Stores(Storage::Slot)
}

fn uses_slot(op: &Op) -> bool {
    use Role::{Addresses, Fetches, Grows, Stores};
    matches!(op.prim.traits.role, Fetches(storage) | Stores(storage) | Addresses(storage) | Grows(storage) if storage == Storage::Slot)
}

/// The first and last moment at which a value needs its slot. Operations are numbered in the blocks' order.
type Lifetime = (u32, u32);

pub fn place_slots(
    graph: &Graph,
    flow: &Flow,
    liveness: &Liveness,
    allocation: &mut Allocation,
    may_recurse: &dyn Fn(&Op) -> bool,
) -> SlotFrame {
    let slot_ops = allocation.blocks.iter().flatten().filter(|op| uses_slot(op));
    let mut slotted: Vec<_> = slot_ops.map(|op| Value(op.argument as u32)).collect();
    if slotted.is_empty() {
        return SlotFrame::default();
    }
    slotted.sort_unstable();
    slotted.dedup();
    slotted.retain(|value| !graph.catch_frames.as_flattened().contains(value));
    store_at_definitions(graph, flow, &slotted, allocation);
    let lifetimes = find_lifetimes(graph, flow, liveness, &allocation.blocks, may_recurse);
    let slots = Slots::arrange(graph, &slotted, &lifetimes);

    let mut needed = slots.needed_by_calls.iter();
    let mut pending = Vec::new();
    for &block in &flow.order {
        if allocation.blocks[block.index()].iter().any(uses_slot) || graph[graph[block].exit()].is(Prim::TRY)
        {
            pending.push(block);
        }
    }
    let mut around = vec![false; graph.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut around[block.index()], true) {
            pending.extend(&graph[block].successors);
        }
    }
    for &block in &flow.order {
        let ops = &mut allocation.blocks[block.index()];
        for op in std::mem::take(ops) {
            let kept = if may_recurse(&op) { needed.next().copied() } else { None };
            match kept.filter(|&kept| kept < slots.cells && around[block.index()]) {
                Some(kept) => {
                    let spare = 8 * i64::from(slots.cells - kept);
                    let resize = |argument| Op { prim: Prim::FRAME, argument, ..op };
                    ops.extend([resize(-spare), op, resize(spare)]);
                }
                None if uses_slot(&op) => ops.push(Op { argument: slots.argument(&op), ..op }),
                None => ops.push(op),
            }
        }
    }
    SlotFrame { cells: slots.cells, around }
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
                    ValueLocation::Home(home).fetch(origin),
                    ValueLocation::Slot(home.bank, value).store(origin),
                ]);
            }
            // An eviction is a fetch from a home and a store.
            ops.extend(old.get(index).filter(|op| !is_late(op) && !old.get(index + 1).is_some_and(is_late)));
        }
    }
}

/// What the layout of the slots depends on.
struct Lifetimes {
    spans: Vec<Lifetime>,
    /// The values that some landing needs.
    for_landings: Vec<Value>,
    /// The moment of each call that may recurse, and how many regions are then open.
    calls: Vec<(u32, usize)>,
}

/// How many regions are open after `op`, if it opens or closes one.
fn regions_after(graph: &Graph, op: &Op) -> Option<usize> {
    let depth = || graph.catch_frames.iter().position(|frame| frame.contains(&Value(op.argument as u32)));
    match op.prim.traits.role {
        Role::Addresses(Storage::Slot) => Some(depth()? + 1),
        Role::Fetches(Storage::Slot) => depth(),
        _ => None,
    }
}

fn find_lifetimes(
    graph: &Graph,
    flow: &Flow,
    liveness: &Liveness,
    blocks: &[Vec<Op>],
    may_recurse: &dyn Fn(&Op) -> bool,
) -> Lifetimes {
    let (mut spans, mut calls) = (vec![(u32::MAX, 0); graph.nodes.len()], Vec::new());
    let extend = |span: &mut Lifetime, time: u32| *span = (span.0.min(time), span.1.max(time));
    let arriving = |block: BlockId| liveness.live_in[block.index()].iter().chain(&graph[block].parameters);
    // By depth: when some region is open, and the values that the landings of such regions need.
    let mut regions = vec![((u32::MAX, 0), Vec::new()); graph.catch_frames.len()];
    let (mut open_at_start, mut time) = (vec![0; graph.blocks.len()], 0);
    for &block in &flow.order {
        let mut open = open_at_start[block.index()];
        arriving(block).for_each(|value| extend(&mut spans[value.index()], time));
        regions[..open].iter_mut().for_each(|region| extend(&mut region.0, time));
        for op in &blocks[block.index()] {
            time += 1;
            regions[..open].iter_mut().for_each(|region| extend(&mut region.0, time));
            if uses_slot(op) {
                extend(&mut spans[op.argument as usize], time);
                open = regions_after(graph, op).unwrap_or(open);
            } else if may_recurse(op) {
                calls.push((time, open));
            }
        }
        time += 1;
        regions[..open].iter_mut().for_each(|region| extend(&mut region.0, time));
        for &next in &graph[block].successors {
            arriving(next).for_each(|value| extend(&mut spans[value.index()], time));
            open_at_start[next.index()] = open;
        }
        if graph[graph[block].exit()].is(Prim::TRY) {
            regions[open].1.extend(arriving(graph[block].successors[1]));
        }
    }
    // A THROW can come from anywhere in the region.
    let mut for_landings = Vec::new();
    for ((start, end), values) in regions {
        for &value in &values {
            let span = &mut spans[Value::index(value)];
            *span = (span.0.min(start), span.1.max(end));
        }
        for_landings.extend(values);
    }
    for_landings.sort_unstable();
    Lifetimes { spans, for_landings, calls }
}

struct Slots {
    cells: u32,
    /// For each value, how many cells lie between its slot and the return address.
    depths: Vec<u32>,
    /// For each call that may recurse, how many cells must stay.
    needed_by_calls: Vec<u32>,
}

impl Slots {
    fn arrange(
        graph: &Graph,
        slotted: &[Value],
        Lifetimes { spans, for_landings, calls }: &Lifetimes,
    ) -> Slots {
        let calls_during = |value: &Value| {
            let (start, end) = spans[value.index()];
            calls.partition_point(|call| call.0 < start)..calls.partition_point(|call| call.0 < end)
        };
        let mut groups = share_slots(slotted, spans);
        let lasts = |group: &Vec<Value>| {
            let is_for_landing = group.iter().any(|value| for_landings.binary_search(value).is_ok());
            usize::from(is_for_landing) + group.iter().map(|value| calls_during(value).len()).sum::<usize>()
        };
        groups.sort_by_cached_key(|group| std::cmp::Reverse(lasts(group)));
        let lasting = groups.partition_point(|group| lasts(group) > 0);

        let for_regions =
            |open: usize| if open > 0 { (lasting + CATCH_FRAME_CELLS * open) as u32 } else { 0 };
        let needed_by_calls = calls.iter().map(|&(_, open)| for_regions(open)).collect();
        let mut slots = Slots { cells: 0, depths: vec![0; graph.nodes.len()], needed_by_calls };
        for group in &groups[..lasting] {
            slots.add(group);
            for call in group.iter().flat_map(calls_during) {
                slots.needed_by_calls[call] = slots.needed_by_calls[call].max(slots.cells);
            }
        }
        for &cell in graph.catch_frames.iter().flat_map(|frame| frame.iter().rev()) {
            slots.add(&[cell]);
        }
        groups[lasting..].iter().for_each(|group| slots.add(group));
        slots
    }

    fn add(&mut self, values: &[Value]) {
        values.iter().for_each(|value| self.depths[value.index()] = self.cells);
        self.cells += 1;
    }

    /// The bytes that take the place of an operation's value.
    fn argument(&self, op: &Op) -> i64 {
        let offset = 8 * i64::from(self.cells - 1 - self.depths[op.argument as usize]);
        // A THROW leaves the return stack just beneath its landing's cell, so the frame must grow again.
        if op.prim == Prim::FRAME { offset + 8 } else { offset }
    }
}

/// Groups of values that never need their slots at the same time.
fn share_slots(slotted: &[Value], spans: &[Lifetime]) -> Vec<Vec<Value>> {
    let mut by_start = slotted.to_vec();
    by_start.sort_by_key(|value| spans[value.index()].0);
    let mut groups: Vec<Vec<Value>> = Vec::new();
    for value in by_start {
        let is_free =
            |group: &&mut Vec<Value>| spans[group[group.len() - 1].index()].1 < spans[value.index()].0;
        match groups.iter_mut().find(is_free) {
            Some(group) => group.push(value),
            None => groups.push(vec![value]),
        }
    }
    groups
}
