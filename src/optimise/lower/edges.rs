//! What the homes hold at the start of a block, and the moves on the edges that lead there.

use super::homes::{HomeAllocator, LoopTest};
use super::liveness::AFTER_LOOP;
use super::moves::Moves;
use super::registers::{Home, HomeContents, Tenant, conventional};
use super::write::ValueLocation;
use crate::ir::Op;
use crate::optimise::graph::{BlockId, Value, Values};
use crate::table::{Bank, Prim, Role, Storage};
use smallvec::SmallVec;

impl HomeAllocator<'_> {
    /// Sets the registers for the start of the current block, from its most frequent predecessor.
    pub fn enter(&mut self) {
        let (graph, flow, block) = (self.graph, self.flow, self.block);
        let forward =
            || flow[block].predecessors.iter().copied().filter(|&from| !flow.goes_back(from, block));
        let model = forward().max_by(|&a, &b| flow[a].frequency.total_cmp(&flow[b].frequency));
        self.registers = model.map(|from| self.at_ends[from.index()]).unwrap_or_default();
        match model {
            None => {
                let parameters = conventional(graph, graph[block].parameters.iter().copied());
                parameters
                    .for_each(|(home, value)| self.registers[home] = Some(Tenant { value, saved: false }));
            }
            Some(model) if graph[graph[model].exit()].is(Prim::BRANCH) => {
                self.registers.retain(|value| self.liveness.is_live_in(block, value));
                forward().filter(|&from| from != model).for_each(|from| self.agree_with(from));
                let incoming =
                    flow.loop_headed_by(block).map(|index| self.prepare_loop(index)).unwrap_or_default();
                self.place_parameters(model);
                for value in incoming {
                    let free = self.registers.free(graph[value].bank).next();
                    free.into_iter()
                        .for_each(|home| self.registers[home] = Some(Tenant { value, saved: true }));
                }
            }
            Some(_) => {}
        }
        for &parameter in &graph[block].parameters {
            if let Some(home) = self.registers.home_of(graph[parameter].bank, parameter) {
                self.made.spills[parameter.index()].defined = Some((block, 0, home));
                self.wishes.fix(parameter, home);
            }
        }
        self.at_starts[block.index()] = self.registers;
    }

    /// A value that another usual path has in its slot is reloaded there only if that will be of use.
    fn agree_with(&mut self, from: BlockId) {
        let (ours, theirs) = (self.registers, &self.at_ends[from.index()]);
        for (home, Tenant { value, saved }) in ours.tenants() {
            self.registers[home] = match theirs.home_of(home.bank, value).and_then(|home| theirs[home]) {
                Some(other) => Some(Tenant { value, saved: saved && other.saved }),
                None if self.flow[from].rare || self.is_used_before_call(value) => {
                    Some(Tenant { value, saved })
                }
                None => None,
            };
        }
    }

    /// Clears the homes that the loop can put to better use, and gives the values to load for it.
    fn prepare_loop(&mut self, index: usize) -> Values {
        let (graph, live_in) = (self.graph, &self.liveness.live_in[self.block.index()]);
        let mut incoming = Values::new();
        for bank in [Bank::Data, Bank::Float] {
            let of_bank =
                |values: &[Value]| values.iter().filter(|&&value| graph[value].bank == bank).count();
            let mut by_need: SmallVec<[(u32, Value); 16]> = live_in
                .iter()
                .filter(|&&value| graph[value].bank == bank)
                .map(|&value| (self.next_use(value), value))
                .collect();
            by_need.sort_by_key(|&(distance, _)| distance);
            let usual = self.flow.blocks_of(index).filter(|&block| !self.flow[block].rare);
            let busiest = usual
                .map(|block| {
                    of_bank(&self.liveness.live_in[block.index()]) + of_bank(&graph[block].parameters)
                })
                .max();
            // What the loop makes itself comes first, with some room for values within a block.
            let own = busiest.unwrap_or(0).saturating_sub(by_need.len());
            let homes = Home::all(bank).len();
            for (rank, &(distance, value)) in by_need.iter().enumerate() {
                let room = if distance < AFTER_LOOP { 1 } else { 2 };
                let deserves = rank + own + room <= homes && self.survives_to_use(index, value, distance);
                match self.registers.home_of(bank, value) {
                    Some(home) if !deserves => self.registers[home] = None,
                    None if deserves && distance < AFTER_LOOP => incoming.push(value),
                    _ => {}
                }
            }
        }
        incoming
    }

    fn survives_to_use(&self, index: usize, value: Value, distance: u32) -> bool {
        if distance < AFTER_LOOP {
            self.is_used_before_call(value)
        } else {
            !self.liveness.has_call_in(index)
        }
    }

    /// A parameter stays where its argument is, if that home is free, and else takes the next best.
    fn place_parameters(&mut self, model: BlockId) {
        let (graph, flow, block) = (self.graph, self.flow, self.block);
        let mut unplaced = SmallVec::<[(u32, Value); 8]>::new();
        for (index, &value) in graph[block].parameters.iter().enumerate() {
            let argument = |from: BlockId| graph[graph[from].exit()].operands[index];
            let arrives_in = |home: &Home| {
                flow[block].predecessors.iter().any(|&from| {
                    let is_usual = !flow.goes_back(from, block) && !flow[from].rare;
                    is_usual
                        && self.at_ends[from.index()][*home]
                            .is_some_and(|tenant| tenant.value == argument(from))
                })
            };
            let source = self.writer.trees.source(graph, argument(model));
            let held =
                source.and_then(|source| self.at_ends[model.index()].home_of(graph[value].bank, source));
            match self.free_wished_home(value).filter(arrives_in).or(held) {
                Some(home)
                    if self.registers[home].is_none()
                        && (home.survives_host_call() || !self.needs_shelter(value)) =>
                {
                    self.registers[home] = Some(Tenant { value, saved: false })
                }
                _ => unplaced.push((self.next_use(value), value)),
            }
        }
        unplaced.sort_by_key(|&(distance, _)| distance);
        for (distance, value) in unplaced {
            let any = || self.free_or_least_needed(graph[value].bank, distance, |_| false);
            if let Some(home) = self.free_wished_home(value).or_else(any) {
                self.registers[home] = Some(Tenant { value, saved: false });
            }
        }
    }

    fn free_wished_home(&self, value: Value) -> Option<Home> {
        let home = self.wishes.home_for(value)?;
        (home.bank == self.graph[value].bank && self.registers[home].is_none()).then_some(home)
    }

    /// Appends to a block that ends in a jump whatever its target expects to have been done.
    pub fn write_jump(&mut self, block: BlockId) {
        let (graph, jump) = (self.graph, &self.graph[self.graph[block].exit()]);
        if !jump.is(Prim::BRANCH) {
            return;
        }
        let target = graph[block].successors[0];
        let (ours, theirs): (&HomeContents, &HomeContents) =
            (&self.at_ends[block.index()], &self.at_starts[target.index()]);
        let out = &mut self.made.blocks[block.index()];
        let stays = |value: Value| self.liveness.is_live_in(target, value);
        for (home, Tenant { value, .. }) in
            ours.tenants().filter(|(_, tenant)| !tenant.saved && stays(tenant.value))
        {
            if theirs
                .home_of(home.bank, value)
                .and_then(|home| theirs[home])
                .is_none_or(|tenant| tenant.saved)
            {
                out.extend([
                    ValueLocation::Home(home).fetch(jump.origin),
                    ValueLocation::Slot(home.bank, value).store(jump.origin),
                ]);
                self.made.spills[value.index()].frequency += self.flow[block].frequency;
            }
        }
        let kept = theirs
            .tenants()
            .filter(|(_, tenant)| stays(tenant.value))
            .map(|(home, tenant)| (ValueLocation::Home(home), tenant.value));
        let parameters =
            graph[target].parameters.iter().map(|&parameter| ValueLocation::of(graph, theirs, parameter));
        let moves: Moves = kept.chain(parameters.zip(jump.operands.iter().copied())).collect();
        self.writer.move_all(out, ours, moves, jump.origin);
        if self.flow.goes_back(block, target) && graph[block].code.len() == 1 {
            self.move_before_branch(block);
        }
    }

    /// Moves on the edge back to a loop's head cost a second jump, unless they can precede the loop's test.
    fn move_before_branch(&mut self, edge: BlockId) {
        let (graph, moves) = (self.graph, &self.made.blocks[edge.index()]);
        let [latch] = self.flow[edge].predecessors[..] else { return };
        let [a, b] = graph[latch].successors[..] else { return };
        let (other, test) = (if a == edge { b } else { a }, graph[latch].exit());
        let mut needed = Values::from_slice(&self.liveness.live_in[other.index()]);
        self.writer.trees.operand_leaves(graph, test, &mut |leaf| needed.push(leaf));
        let Some(found) = self.loop_tests.iter().position(|test| test.block == latch) else { return };
        let LoopTest { start, registers: before, .. } = self.loop_tests[found];
        let is_harmless = |op: &Op| match op.prim.traits.role {
            Role::Stores(Storage::Home) => {
                let bank = if op.prim.uses_floats() { Bank::Float } else { Bank::Data };
                before[Home { bank, number: op.argument as u8 }]
                    .is_none_or(|tenant| !needed.contains(&tenant.value))
            }
            role => matches!(role, Role::Fetches(Storage::Home) | Role::Literal),
        };
        if moves.iter().all(is_harmless) {
            let moves = std::mem::take(&mut self.made.blocks[edge.index()]);
            self.made.blocks[latch.index()].splice(start..start, moves);
            // If the other way leads back too, its moves would overwrite these.
            self.loop_tests.swap_remove(found);
        }
    }
}
