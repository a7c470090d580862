//! Writes trees as postfix, in the order that the table's superinstructions expect: what needs the
//! cache first, then what can be an operand.

use super::registers::{Home, HomeContents};
use super::trees::Trees;
use crate::ir::Op;
use crate::optimise::graph::{Graph, Kind, Origin, Value};
use crate::runtime::{Area, Memory};
use crate::table::{Access, Bank, FOLDS_FETCHES, INDEX_SHIFTS, Prim};
use serde::{Deserialize, Serialize};

const MOST_POOLED: usize = 1 << 14;

/// Float constants kept in memory, where an instruction can use them as they are.
#[derive(Default, Serialize, Deserialize)]
pub struct FloatPool(foldhash::HashMap<i64, i64>);

impl FloatPool {
    fn address_of(&mut self, memory: &Memory, bits: i64) -> Option<i64> {
        if bits != 0 && self.0.len() < MOST_POOLED && !self.0.contains_key(&bits) {
            let address = memory.take_aligned(Area::System, 8).ok()?;
            memory.store(address, bits).ok()?;
            self.0.insert(bits, address);
        }
        self.0.get(&bits).copied()
    }
}

/// Until the frame is laid out, a slot is named by its value.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ValueLocation {
    Home(Home),
    Slot(Bank, Value),
}

impl ValueLocation {
    pub fn of(graph: &Graph, registers: &HomeContents, value: Value) -> ValueLocation {
        let bank = graph[value].bank;
        registers.home_of(bank, value).map_or(ValueLocation::Slot(bank, value), ValueLocation::Home)
    }

    fn op(self, origin: Origin, homes: [Prim; 2], slots: [Prim; 2]) -> Op {
        match self {
            ValueLocation::Home(home) => origin.op(homes[home.bank as usize], home.number.into()),
            ValueLocation::Slot(bank, value) => origin.op(slots[bank as usize], value.0.into()),
        }
    }

    pub fn fetch(self, origin: Origin) -> Op {
        self.op(
            origin,
            [Prim::HOME_FETCH, Prim::FLOAT_HOME_FETCH],
            [Prim::SLOT_FETCH, Prim::FLOAT_SLOT_FETCH],
        )
    }

    pub fn store(self, origin: Origin) -> Op {
        self.op(
            origin,
            [Prim::HOME_STORE, Prim::FLOAT_HOME_STORE],
            [Prim::SLOT_STORE, Prim::FLOAT_SLOT_STORE],
        )
    }
}

pub struct Writer<'a> {
    pub graph: &'a Graph,
    pub trees: &'a Trees,
    pub floats: &'a mut FloatPool,
    pub memory: &'a Memory,
}

impl Writer<'_> {
    /// Pushes `value`.
    pub fn value(&mut self, out: &mut Vec<Op>, registers: &HomeContents, value: Value, origin: Origin) {
        let node = &self.graph[value];
        match (node.kind, node.bank) {
            (Kind::Constant(number), Bank::Data) => out.push(origin.op(Prim::LIT, number)),
            (Kind::Constant(bits), Bank::Float) => match self.floats.address_of(self.memory, bits) {
                Some(address) => out.extend([origin.op(Prim::LIT, address), origin.op(Prim::FLOAT_FETCH, 0)]),
                None => out.push(origin.op(Prim::FLOAT_LIT, bits)),
            },
            _ if self.trees.is_inner(value) => self.node(out, registers, value),
            _ => out.push(ValueLocation::of(self.graph, registers, value).fetch(origin)),
        }
    }

    /// Pushes a node's operands and runs it.
    pub fn node(&mut self, out: &mut Vec<Op>, registers: &HomeContents, value: Value) {
        self.operands(out, registers, value);
        out.extend(self.graph[value].op());
    }

    pub fn operands(&mut self, out: &mut Vec<Op>, registers: &HomeContents, value: Value) {
        let node = &self.graph[value];
        let (&[first, second], Some(prim)) =
            (&node.operands[..], node.prim().filter(|prim| prim.has_meaning))
        else {
            return node
                .operands
                .iter()
                .for_each(|&operand| self.value(out, registers, operand, node.origin));
        };
        let second_is_address = node.address() == Some(second);
        let (first_is_operand, second_is_operand) = match (prim, second_is_address) {
            _ if node.address() == Some(first) && prim.uses_floats() => (true, self.is_leaf(second)),
            (_, true) => (self.is_leaf(first), self.is_address(second)),
            (Prim::ADD, _) => (
                self.is_operand(first) || self.is_scaled(first),
                self.is_operand(second) || self.is_scaled(second),
            ),
            _ => (self.is_operand(first), self.is_operand(second)),
        };
        let scales_last = prim == Prim::ADD && self.is_scaled(first) && self.is_leaf(second);
        let reversed = (first_is_operand && !second_is_operand) || scales_last;
        for operand in if reversed { [second, first] } else { [first, second] } {
            self.value(out, registers, operand, node.origin);
        }
        let bank = self.graph[first].bank;
        if reversed && !prim.traits.commutative && bank == self.graph[second].bank {
            out.push(node.origin.op([Prim::SWAP, Prim::FLOAT_SWAP][bank as usize], 0));
        }
    }

    fn is_leaf(&self, value: Value) -> bool {
        !self.trees.is_inner(value)
    }

    fn inner(&self, value: Value, prim: Prim) -> Option<&[Value]> {
        (self.trees.is_inner(value) && self.graph[value].is(prim)).then(|| &self.graph[value].operands[..])
    }

    /// A leaf times a scale that an address can have.
    fn is_scaled(&self, value: Value) -> bool {
        self.inner(value, Prim::SHIFT_LEFT).is_some_and(|operands| {
            self.is_leaf(operands[0])
                && self.graph.as_constant(operands[1]).is_some_and(|shift| INDEX_SHIFTS.contains(&shift))
        })
    }

    /// A sum of leaves, which needs no cache.
    fn is_address(&self, value: Value) -> bool {
        let sum = self.inner(value, Prim::ADD);
        self.is_leaf(value)
            || self.is_scaled(value)
            || sum.is_some_and(|operands| operands.iter().all(|&operand| self.is_address(operand)))
    }

    /// A leaf, or a fetch from a leaf and an offset.
    fn is_operand(&self, value: Value) -> bool {
        let node = &self.graph[value];
        let fetched_from =
            node.address().filter(|_| self.trees.is_inner(value) && node.access() == Access::Reads(8));
        let is_simple = |address: Value| {
            self.is_leaf(address)
                || self.graph.split_address(address).0.is_some_and(|base| self.is_leaf(base))
        };
        self.is_leaf(value) || (FOLDS_FETCHES && fetched_from.is_some_and(is_simple))
    }
}
