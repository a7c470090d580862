//! Gives values homes, in one walk through the blocks, and writes each block's operations.
//!
//! A block is a list of *roots*: nodes that are written with their trees of operands. The *leaves* of
//! a tree are the values that it reads from homes or slots. The walk knows what every home holds, and
//! takes the same steps for each root, in [`HomeAllocator::root`]. With the roots `c = a b +`, a call,
//! and `c c *`:
//!
//! ```text
//!                    homes
//!                    a b
//! h0@ h1@ + h0!      c -     `a` and `b` are used up, so `c` takes the place of `a`
//! h0@ slot! call     - -     a call overwrites the homes, and `c` is needed after it
//! slot@ slot@ *      - -     this is its last use, so it is not worth a home again
//! ```
//!
//! When the homes run out, the value whose next use is furthest goes to its slot. `edges` decides
//! what the homes hold where paths meet, and writes the moves that bring each path into line.
//!
//! Promises: a live value is in a home, in its slot, or in both. Slots are named by their values.

use super::liveness::{AFTER_LOOP, Liveness};
use super::moves::Moves;
use super::registers::{Home, HomeContents, Tenant, conventional};
use super::wishes::Wishes;
use super::write::{ValueLocation, Writer};
use crate::ir::Op;
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Origin, Value, Values};
use crate::table::{Bank, Prim};
use smallvec::SmallVec;

/// What `frame` needs in order to decide where a value is best stored in its slot.
#[derive(Clone, Copy, Default)]
pub struct Spill {
    /// Where it got its first home: the block, and the index of the next operation.
    pub defined: Option<(BlockId, u32, Home)>,
    /// How often the stores that evict it run.
    pub frequency: f32,
}

pub struct Allocation {
    /// Without the jumps between blocks.
    pub blocks: Vec<Vec<Op>>,
    pub spills: Vec<Spill>,
}

/// The test at the end of a loop, before which the moves for the next round may go.
#[derive(Clone, Copy)]
pub struct LoopTest {
    pub block: BlockId,
    /// The index of its first operation, and what the homes hold there.
    pub start: usize,
    pub registers: HomeContents,
}

pub struct HomeAllocator<'a> {
    pub graph: &'a Graph,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness,
    pub writer: Writer<'a>,
    pub wishes: Wishes,

    // What the walk has made so far.
    pub made: Allocation,
    pub at_starts: Vec<HomeContents>,
    pub at_ends: Vec<HomeContents>,
    pub loop_tests: Vec<LoopTest>,

    // Where it stands.
    pub block: BlockId,
    pub position: u32,
    pub registers: HomeContents,
    origin: Origin,
    /// For each value used in this block, the last position there; beyond it if it lives on.
    last_use: Vec<u32>,
    /// This block's operations.
    out: Vec<Op>,
    /// The value that the last operation stored, if that could as well stay in the cache.
    just_stored: Option<Value>,
}

pub fn allocate<'a>(writer: Writer<'a>, flow: &'a Flow, liveness: &'a Liveness) -> Allocation {
    let graph = writer.graph;
    let (values, blocks) = (graph.nodes.len(), graph.blocks.len());
    let mut allocator = HomeAllocator {
        graph,
        flow,
        liveness,
        wishes: Wishes::collect(graph, flow, writer.trees),
        writer,
        made: Allocation { blocks: vec![Vec::new(); blocks], spills: vec![Spill::default(); values] },
        at_starts: vec![HomeContents::default(); blocks],
        at_ends: vec![HomeContents::default(); blocks],
        loop_tests: Vec::new(),
        block: BlockId::ENTRY,
        position: 0,
        registers: HomeContents::default(),
        origin: Origin::default(),
        last_use: vec![0; values],
        out: Vec::new(),
        just_stored: None,
    };
    for &block in &flow.order {
        allocator.walk(block);
    }
    // Only now is it known what each jump's target expects.
    for &block in &flow.order {
        allocator.write_jump(block);
    }
    allocator.made
}

impl HomeAllocator<'_> {
    pub fn next_use(&self, value: Value) -> u32 {
        self.liveness.next_use(self.flow, (self.block, self.position), value)
    }

    pub fn is_used_before_call(&self, value: Value) -> bool {
        self.liveness.is_used_before_call(self.flow, (self.block, self.position), value)
    }

    /// Whether a value should have one of the homes that Rust and C leave alone.
    pub fn needs_shelter(&self, value: Value) -> bool {
        self.graph[value].bank == Bank::Data && self.liveness.spans_host_call(self.position, value)
    }

    /// Whether a value is needed after the present root.
    fn lives_on(&self, value: Value) -> bool {
        self.last_use[value.index()] > self.position
    }

    fn walk(&mut self, block: BlockId) {
        let (graph, trees) = (self.graph, self.writer.trees);
        let positions = self.liveness.positions[block.index()].clone();
        (self.block, self.position, self.just_stored) = (block, positions.start, None);
        self.enter();

        let roots = graph[block].code.iter().copied().filter(|&node| !trees.is_inner(node));
        let roots = roots.zip(positions.start + 1..);
        for (node, position) in roots.clone() {
            trees.operand_leaves(graph, node, &mut |leaf| self.last_use[leaf.index()] = position);
        }
        for next in &graph[block].successors {
            for value in &self.liveness.live_in[next.index()] {
                self.last_use[value.index()] = positions.end;
            }
        }
        self.registers.retain(|value| self.last_use[value.index()] > positions.start);

        self.out = Vec::with_capacity(4 * positions.len());
        for (node, position) in roots {
            (self.position, self.origin) = (position, graph[node].origin);
            // A jump's arguments are left to `edges`.
            if !graph[node].is(Prim::BRANCH) {
                self.root(node);
            }
        }
        self.at_ends[block.index()] = self.registers;
        self.made.blocks[block.index()] = std::mem::take(&mut self.out);
    }

    fn root(&mut self, node: Value) {
        let graph = self.graph;
        let mut leaves = Values::new();
        self.writer.trees.operand_leaves(graph, node, &mut |leaf| leaves.push(leaf));

        // 1. Move values to where they are best kept while the node runs.
        if graph[node].calls_host() {
            self.move_to_shelters();
        } else if !graph[node].is_call() {
            for &leaf in &leaves {
                self.reload_if_it_pays(leaf, &leaves);
            }
        }
        // 2. The leaves are read from where they are now, while `self.registers` moves on to what follows.
        let before = self.registers;
        for &leaf in &leaves {
            if let Some(home) = before.home_of(graph[leaf].bank, leaf)
                && !self.lives_on(leaf)
            {
                self.registers[home] = None;
            }
        }
        // 3. Save what a call would overwrite.
        if graph[node].is_call() {
            for (home, _) in before.tenants() {
                if !(graph[node].calls_host() && home.survives_host_call()) {
                    self.evict(home);
                }
            }
        }
        // 4. Write the node, and store its results.
        if graph[node].passes_in_homes() {
            self.write_direct(node, &before);
        } else {
            self.write_on_stack(node, &before, &leaves);
        }
    }

    /// Writes a direct call or return, whose items come and go in fixed homes.
    fn write_direct(&mut self, node: Value, before: &HomeContents) {
        let graph = self.graph;
        let arguments = conventional(graph, graph[node].operands.iter().copied());
        let moves: Moves = arguments.map(|(home, value)| (ValueLocation::Home(home), value)).collect();
        self.writer.move_all(&mut self.out, before, moves, self.origin);
        self.out.extend(graph[node].op());
        for (home, value) in conventional(graph, graph.results(node)) {
            self.registers[home] = self.lives_on(value).then_some(Tenant { value, saved: false });
            self.note_definition(value, home);
        }
        self.just_stored = None;
    }

    /// Writes any other node, which takes its operands from the stack and leaves its results there.
    fn write_on_stack(&mut self, node: Value, before: &HomeContents, leaves: &[Value]) {
        let graph = self.graph;
        // Finding a place may evict a value, whose store must come before the node.
        let mut results = SmallVec::<[(Value, Option<ValueLocation>); 2]>::new();
        for result in graph.results(node).rev() {
            let place = self.lives_on(result).then(|| self.find_place(result, before, leaves));
            results.push((result, place));
        }

        let start = self.out.len();
        if graph[node].is_exit() && !graph[self.block].successors.is_empty() {
            // `layout` writes the branch itself, once it knows which block comes next.
            self.writer.operands(&mut self.out, before, node);
        } else {
            self.writer.node(&mut self.out, before, node);
        }
        if self.is_loop_test(node) {
            self.loop_tests.push(LoopTest { block: self.block, start, registers: *before });
        } else {
            self.keep_in_cache(start, before);
        }

        for (result, place) in results {
            self.out.push(match place {
                Some(place) => place.store(self.origin),
                None => self.origin.op([Prim::DROP, Prim::FLOAT_DROP][graph[result].bank as usize], 0),
            });
            // A pure value with one use is a root only because it had better not move down to that use.
            self.just_stored = (!graph[node].is_pure()).then_some(result);
            if let Some(ValueLocation::Home(home)) = place {
                self.note_definition(result, home);
            }
        }
    }

    fn is_loop_test(&self, node: Value) -> bool {
        let graph = self.graph;
        let goes_back =
            |&side: &BlockId| graph[side].successors.iter().any(|&to| self.flow.goes_back(side, to));
        graph[node].is(Prim::BRANCH_IF_NONZERO) && graph[self.block].successors.iter().any(goes_back)
    }

    fn note_definition(&mut self, value: Value, home: Home) {
        self.made.spills[value.index()].defined = Some((self.block, self.out.len() as u32, home));
    }

    /// Drops a store just before `start` and the fetch at `start`, if that is the value's only use.
    fn keep_in_cache(&mut self, start: usize, before: &HomeContents) {
        let Some(value) = self.just_stored.take() else { return };
        if self.writer.trees.uses[value.index()] != 1 || self.lives_on(value) {
            return;
        }
        let place = ValueLocation::of(self.graph, before, value);
        let is = |index: usize, wanted: Op| {
            self.out.get(index).is_some_and(|op| (op.prim, op.argument) == (wanted.prim, wanted.argument))
        };
        if is(start - 1, place.store(self.origin)) && is(start, place.fetch(self.origin)) {
            self.out.drain(start - 1..=start);
        }
    }

    fn copy(&mut self, from: ValueLocation, to: ValueLocation) {
        self.out.extend([from.fetch(self.origin), to.store(self.origin)]);
    }

    /// Empties a home. Its value goes to its slot, unless it is there already.
    fn evict(&mut self, home: Home) {
        if let Some(Tenant { value, saved: false }) = self.registers[home].take() {
            self.copy(ValueLocation::Home(home), ValueLocation::Slot(home.bank, value));
            self.made.spills[value.index()].frequency += self.flow[self.block].frequency;
        }
    }

    /// Before a call of Rust or C, moves values to the free homes that it leaves alone.
    fn move_to_shelters(&mut self) {
        for from in Home::all(Bank::Data) {
            let is_needed = self.registers[from].is_some_and(|tenant| self.lives_on(tenant.value));
            if from.survives_host_call() || !is_needed {
                continue;
            }
            let Some(to) = self.registers.free(Bank::Data).find(|home| home.survives_host_call()) else {
                return;
            };
            self.copy(ValueLocation::Home(from), ValueLocation::Home(to));
            self.registers[to] = self.registers[from].take();
        }
    }

    /// A free home, or else the one whose value is needed last, if that is later than `needed_in`.
    pub fn free_or_least_needed(
        &self,
        bank: Bank,
        needed_in: u32,
        is_spared: impl Fn(Value) -> bool,
    ) -> Option<Home> {
        if let Some(home) = self.registers.free(bank).next() {
            return Some(home);
        }
        let candidates = self.registers.tenants_of(bank).filter(|(_, tenant)| !is_spared(tenant.value));
        // Of two that are needed equally late, one that is saved goes without a store.
        let (home, tenant) =
            candidates.max_by_key(|(_, tenant)| (self.next_use(tenant.value), tenant.saved))?;
        (self.next_use(tenant.value) > needed_in).then_some(home)
    }

    /// A value in its slot can be an operand, so it gets a home only if it will be used again.
    fn reload_if_it_pays(&mut self, value: Value, leaves: &[Value]) {
        let bank = self.graph[value].bank;
        let is_in_slot = self.registers.home_of(bank, value).is_none();
        if !is_in_slot || !self.lives_on(value) || !self.is_used_before_call(value) {
            return;
        }
        // Exchanging two values costs a store and a fetch, so the other must be needed much later.
        let much_later = self.next_use(value).saturating_mul(2).min(AFTER_LOOP);
        let Some(home) = self.free_or_least_needed(bank, much_later, |other| leaves.contains(&other)) else {
            return;
        };
        self.evict(home);
        self.copy(ValueLocation::Slot(bank, value), ValueLocation::Home(home));
        self.registers[home] = Some(Tenant { value, saved: true });
    }

    /// Finds a place for a new value: the home that it wishes for, that of a leaf, any home, or its slot.
    fn find_place(&mut self, value: Value, before: &HomeContents, leaves: &[Value]) -> ValueLocation {
        let (graph, bank) = (self.graph, self.graph[value].bank);
        let needs_shelter = self.needs_shelter(value);
        let suits = |home: &Home| {
            home.bank == bank
                && self.registers[*home].is_none()
                && (!needs_shelter || home.survives_host_call())
        };
        let homes_of_leaves = leaves.iter().filter_map(|&leaf| before.home_of(bank, leaf));
        let preferred = self.wishes.home_for(value).into_iter().chain(homes_of_leaves).find(suits);
        // Another result of the same node is not in its home yet, so it cannot be evicted.
        let is_sibling = |other| graph.definer(other) == graph.definer(value);
        let Some(home) =
            preferred.or_else(|| self.free_or_least_needed(bank, self.next_use(value), is_sibling))
        else {
            return ValueLocation::Slot(bank, value);
        };
        self.evict(home);
        self.registers[home] = Some(Tenant { value, saved: false });
        self.wishes.lead(value, home);
        ValueLocation::Home(home)
    }
}
