//! Gives values homes, in one walk through the blocks, and writes each block's operations.
//!
//! When the homes run out, the value whose next use is furthest goes to its slot. `edges` decides
//! what the homes hold where paths meet, and writes the moves that bring each path into line.

use super::liveness::{AFTER_LOOP, Liveness};
use super::moves::Moves;
use super::registers::{Home, Registers, Tenant};
use super::write::{Location, Writer};
use crate::ir::Op;
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Origin, Value, Values};
use crate::table::{Bank, Prim};
use smallvec::SmallVec;

/// How a value gets into its slot.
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

#[derive(Clone, Copy, Default)]
pub enum Wish {
    #[default]
    None,
    Home(Home),
    /// Whatever this value has or wishes for.
    Like(Value),
}

pub struct Allocator<'a> {
    pub graph: &'a Graph,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness,
    pub writer: Writer<'a>,
    pub made: Allocation,
    pub wishes: Vec<Wish>,
    pub at_starts: Vec<Registers>,
    pub at_ends: Vec<Registers>,
    /// Each block that ends in the test of a loop, where that test starts, and the homes there.
    pub tests: Vec<(BlockId, usize, Registers)>,
    pub registers: Registers,
    pub block: BlockId,
    pub position: u32,
    /// For each value used in this block, the last position there; beyond it if it lives on.
    last_use: Vec<u32>,
    out: Vec<Op>,
    /// The value that the last operation stored, if that could as well stay in the cache.
    just_stored: Option<Value>,
}

pub fn allocate<'a>(writer: Writer<'a>, flow: &'a Flow, liveness: &'a Liveness) -> Allocation {
    let graph = writer.graph;
    let (values, blocks) = (graph.nodes.len(), graph.blocks.len());
    let mut allocator = Allocator {
        graph,
        flow,
        liveness,
        writer,
        made: Allocation { blocks: vec![Vec::new(); blocks], spills: vec![Spill::default(); values] },
        wishes: vec![Wish::None; values],
        at_starts: vec![Registers::default(); blocks],
        at_ends: vec![Registers::default(); blocks],
        tests: Vec::new(),
        registers: Registers::default(),
        block: BlockId::ENTRY,
        position: 0,
        last_use: vec![0; values],
        out: Vec::new(),
        just_stored: None,
    };
    allocator.collect_wishes();
    flow.order.iter().for_each(|&block| allocator.walk(block));
    flow.order.iter().for_each(|&block| allocator.write_jump(block));
    allocator.made
}

/// The homes in which a direct call passes these values.
pub fn conventional<'a>(
    graph: &'a Graph,
    values: impl Iterator<Item = Value> + 'a,
) -> impl Iterator<Item = (Home, Value)> + 'a {
    let mut counts = [0, 0];
    values.map(move |value| {
        let bank = graph[value].bank;
        counts[bank as usize] += 1;
        (Home { bank, number: counts[bank as usize] - 1 }, value)
    })
}

fn passes_in_homes(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].prim(), Some(Prim::CALL_DIRECT | Prim::TAIL_DIRECT | Prim::RETURN))
}

impl Allocator<'_> {
    /// A value would like the home that its user needs it in, and passes that wish to its own operand.
    fn collect_wishes(&mut self) {
        let (graph, trees) = (self.graph, self.writer.trees);
        for &block in self.flow.order.iter().rev() {
            for &node in graph[block].code.iter().rev().filter(|&&node| !trees.is_inner(node)) {
                let operands = graph[node].operands.iter().copied();
                let mut wish = |value: Value, wish: Wish| {
                    let leaf =
                        if trees.is_inner(value) { trees.first_leaf(graph, value) } else { Some(value) };
                    if let Some(leaf) = leaf.filter(|leaf| {
                        !self.flow[block].rare || matches!(self.wishes[leaf.index()], Wish::None)
                    }) {
                        self.wishes[leaf.index()] = wish;
                    }
                };
                if passes_in_homes(graph, node) {
                    conventional(graph, operands).for_each(|(home, value)| wish(value, Wish::Home(home)));
                } else if graph[node].is(Prim::BRANCH) {
                    let parameters = &graph[graph[block].successors[0]].parameters;
                    operands
                        .zip(parameters)
                        .for_each(|(value, &parameter)| wish(value, Wish::Like(parameter)));
                } else if let Some(leaf) = trees
                    .first_leaf(graph, node)
                    .filter(|leaf| matches!(self.wishes[leaf.index()], Wish::None))
                {
                    self.wishes[leaf.index()] = Wish::Like(node);
                }
            }
        }
    }

    pub fn wished(&self, mut value: Value) -> Option<Home> {
        for _ in 0..6 {
            match self.wishes[value.index()] {
                Wish::None => return None,
                Wish::Home(home) => return Some(home),
                Wish::Like(other) => value = other,
            }
        }
        None
    }

    pub fn next_use(&self, value: Value) -> u32 {
        self.liveness.next_use(self.flow, (self.block, self.position), value)
    }

    pub fn is_used_before_call(&self, value: Value) -> bool {
        self.liveness.is_used_before_call(self.flow, (self.block, self.position), value)
    }

    fn lives_on(&self, value: Value) -> bool {
        self.last_use[value.index()] > self.position
    }

    fn walk(&mut self, block: BlockId) {
        let (graph, trees) = (self.graph, self.writer.trees);
        let positions = self.liveness.positions[block.index()].clone();
        (self.block, self.position, self.just_stored) = (block, positions.start, None);
        self.enter();
        let roots = || {
            graph[block].code.iter().copied().filter(|&node| !trees.is_inner(node)).zip(positions.start + 1..)
        };
        for (node, position) in roots() {
            trees.operand_leaves(graph, node, &mut |leaf| self.last_use[leaf.index()] = position);
        }
        let live_out = graph[block].successors.iter().flat_map(|next| &self.liveness.live_in[next.index()]);
        live_out.for_each(|value| self.last_use[value.index()] = positions.end);
        self.registers.retain(|value| self.last_use[value.index()] > positions.start);
        self.out = Vec::with_capacity(4 * positions.len());
        for (node, position) in roots() {
            self.position = position;
            self.root(node);
        }
        self.at_ends[block.index()] = self.registers;
        self.made.blocks[block.index()] = std::mem::take(&mut self.out);
    }

    fn root(&mut self, node: Value) {
        let (graph, origin) = (self.graph, self.graph[node].origin);
        if graph[node].is(Prim::BRANCH) {
            return;
        }
        let mut leaves = Values::new();
        self.writer.trees.operand_leaves(graph, node, &mut |leaf| leaves.push(leaf));
        if !graph[node].is_call() {
            leaves.iter().for_each(|&leaf| self.reload(leaf, &leaves, origin));
        }
        if graph[node].calls_host() {
            self.shelter_from_host_call(origin);
        }
        // Operands are read where they are now, while `self.registers` moves on to what follows.
        let before = self.registers;
        for &leaf in &leaves {
            if let Some(home) = before.home_of(graph[leaf].bank, leaf).filter(|_| !self.lives_on(leaf)) {
                self.registers[home] = None;
            }
        }
        if graph[node].is_call() {
            let registers = self.registers;
            let lost = registers
                .tenants()
                .filter(|(home, _)| !(graph[node].calls_host() && home.survives_host_call()));
            lost.for_each(|(home, _)| self.evict(home, origin));
        }
        if passes_in_homes(graph, node) {
            return self.pass_in_homes(node, &before);
        }
        let results = graph.results(node).rev().map(|result| {
            (result, self.lives_on(result).then(|| self.settle(result, &before, &leaves, origin)))
        });
        let results: SmallVec<[_; 2]> = results.collect();
        let start = self.out.len();
        match graph[node].prim() {
            Some(Prim::BRANCH_IF_NONZERO | Prim::SWITCH | Prim::TRY) => {
                self.writer.operands(&mut self.out, &before, node)
            }
            _ => self.writer.node(&mut self.out, &before, node),
        }
        let goes_back =
            |&next: &BlockId| graph[next].successors.iter().any(|&to| self.flow.goes_back(next, to));
        if graph[node].is(Prim::BRANCH_IF_NONZERO) && graph[self.block].successors.iter().any(goes_back) {
            self.tests.push((self.block, start, before));
        } else {
            self.keep_in_cache(start, &before);
        }
        for (result, location) in results {
            let drop = [Prim::DROP, Prim::FLOAT_DROP][graph[result].bank as usize];
            self.out.push(location.map_or(origin.op(drop, 0), |location| location.store(origin)));
            self.just_stored = Some(result).filter(|_| !graph[node].is_pure());
            if let Some(Location::Home(home)) = location {
                self.made.spills[result.index()].defined = Some((self.block, self.out.len() as u32, home));
            }
        }
    }

    /// Drops a store to a home and the fetch from it that follows at once, if that is its only use.
    fn keep_in_cache(&mut self, start: usize, before: &Registers) {
        let Some(value) = self
            .just_stored
            .take()
            .filter(|value| self.writer.trees.uses[value.index()] == 1 && !self.lives_on(*value))
        else {
            return;
        };
        let (location, bare) = (Location::of(self.graph, before, value), |op: &Op| (op.prim, op.argument));
        let wanted = [location.store(Origin::default()), location.fetch(Origin::default())];
        if self
            .out
            .get(start - 1..=start)
            .is_some_and(|pair| pair.iter().map(bare).eq(wanted.iter().map(bare)))
        {
            self.out.drain(start - 1..=start);
        }
    }

    fn pass_in_homes(&mut self, node: Value, before: &Registers) {
        let (graph, origin) = (self.graph, self.graph[node].origin);
        let arguments = conventional(graph, graph[node].operands.iter().copied());
        let moves: Moves = arguments.map(|(home, value)| (Location::Home(home), value)).collect();
        self.writer.move_all(&mut self.out, before, moves, origin);
        self.out.extend(graph[node].op());
        for (home, value) in conventional(graph, graph.results(node)) {
            self.registers[home] = self.lives_on(value).then_some(Tenant { value, saved: false });
            self.made.spills[value.index()].defined = Some((self.block, self.out.len() as u32, home));
        }
        self.just_stored = None;
    }

    fn evict(&mut self, home: Home, origin: Origin) {
        if let Some(Tenant { value, saved: false }) = self.registers[home].take() {
            self.out
                .extend([Location::Home(home).fetch(origin), Location::Slot(home.bank, value).store(origin)]);
            self.made.spills[value.index()].frequency += self.flow[self.block].frequency;
        }
    }

    fn shelter_from_host_call(&mut self, origin: Origin) {
        for from in Home::all(Bank::Data).filter(|home| !home.survives_host_call()) {
            let shelter = self.registers.free(Bank::Data).find(|home| home.survives_host_call());
            if let (Some(to), true) =
                (shelter, self.registers[from].is_some_and(|tenant| self.lives_on(tenant.value)))
            {
                self.out.extend([Location::Home(from).fetch(origin), Location::Home(to).store(origin)]);
                self.registers[to] = self.registers[from].take();
            }
        }
    }

    /// The home whose value can best do without it, if that is needed later than `needed_in`.
    pub fn victim(&self, bank: Bank, needed_in: u32, spared: impl Fn(Value) -> bool) -> Option<Home> {
        let tenants = self.registers.tenants_of(bank).filter(|(_, tenant)| !spared(tenant.value));
        let (distance, _, home) = tenants
            .map(|(home, tenant)| (self.next_use(tenant.value), tenant.saved, home))
            .max_by_key(|each| (each.0, each.1))?;
        (distance > needed_in).then_some(home)
    }

    /// A value in its slot can be an operand, so it gets a home only if it will be used again.
    fn reload(&mut self, value: Value, leaves: &[Value], origin: Origin) {
        let bank = self.graph[value].bank;
        if self.registers.home_of(bank, value).is_some()
            || !self.lives_on(value)
            || !self.is_used_before_call(value)
        {
            return;
        }
        let needed_in = self.next_use(value);
        let free = self.registers.free(bank).next();
        let Some(home) = free.or_else(|| {
            self.victim(bank, needed_in.saturating_mul(2).min(AFTER_LOOP), |other| leaves.contains(&other))
        }) else {
            return;
        };
        self.evict(home, origin);
        self.out.extend([Location::Slot(bank, value).fetch(origin), Location::Home(home).store(origin)]);
        self.registers[home] = Some(Tenant { value, saved: true });
    }

    /// Finds a place for a new value.
    fn settle(&mut self, value: Value, before: &Registers, leaves: &[Value], origin: Origin) -> Location {
        let (graph, bank) = (self.graph, self.graph[value].bank);
        let node = graph.definer(value);
        let needs_shelter = bank == Bank::Data && self.liveness.spans_host_call(self.position, value);
        let vacated = leaves.iter().filter_map(|&leaf| before.home_of(bank, leaf));
        let mut choices = self
            .wished(value)
            .into_iter()
            .chain(vacated)
            .filter(|&home| !needs_shelter || home.survives_host_call());
        let free = choices
            .find(|&home| home.bank == bank && self.registers[home].is_none())
            .or(self.registers.free(bank).next());
        let Some(home) =
            free.or_else(|| self.victim(bank, self.next_use(value), |other| graph.definer(other) == node))
        else {
            return Location::Slot(bank, value);
        };
        self.evict(home, origin);
        self.registers[home] = Some(Tenant { value, saved: false });
        // The other arguments for the same parameter should follow this one.
        if let (Wish::Like(parameter), None) = (self.wishes[value.index()], self.wished(value)) {
            self.wishes[parameter.index()] = Wish::Home(home);
        }
        Location::Home(home)
    }
}
