//! The stacks as one variant sees them, and the moves that take them to another cache state.

use crate::instruction::{Instruction, Operand};
use crate::mistake::SpecPlace;
use crate::processor::{Processor, RegisterMap};
use crate::skipped::Skipped;
use crate::table::{Address, Bank, NumberOperand, Register};

/// Where the item `depth` below the top is, with `cached` items in registers.
pub fn item(registers: &RegisterMap, bank: Bank, cached: u8, depth: u8) -> Operand {
    item_after(registers, bank, cached, depth, 0)
}

/// As [`item`], once the stack pointer has moved up by `moved` cells.
pub fn item_after(registers: &RegisterMap, bank: Bank, cached: u8, depth: u8, moved: i8) -> Operand {
    if depth < cached {
        return Operand::whole(registers.cache_slot(bank, cached - 1 - depth));
    }
    let cells = i64::from(depth - cached) + i64::from(moved);
    Operand::cell_at(Address {
        base: Some(Register::Fixed(Bank::Data, registers.stack_pointers[bank])),
        index: None,
        offset: NumberOperand { constant: 8 * cells, argument: None },
        stack: Some(bank),
    })
}

/// One stack's change: `taken` items give way to `results`, and the cache goes `before` to `after`.
pub struct Change<'a> {
    pub bank: Bank,
    pub before: u8,
    pub taken: u8,
    pub results: &'a [Operand],
    pub after: u8,
}

impl Change<'_> {
    /// Cells by which the stack pointer moves up.
    pub fn moved(&self) -> i8 {
        (self.taken + self.after) as i8 - (self.before + self.results.len() as u8) as i8
    }

    /// Pairs of destination and source, which must happen as if at once.
    pub fn copies(&self, registers: &RegisterMap) -> Vec<(Operand, Operand)> {
        let kept = self.before.saturating_sub(self.taken).max(self.after);
        let kept = (0..kept).map(|depth| item(registers, self.bank, self.before, self.taken + depth));
        let sources = self.results.iter().rev().copied().chain(kept);
        let destinations =
            (0..).map(|depth| item_after(registers, self.bank, self.after, depth, self.moved()));
        destinations.zip(sources).collect()
    }
}

/// Orders `copies` so that none overwrites what a later one reads.
pub fn sequence(
    processor: &dyn Processor,
    bank: Bank,
    mut copies: Vec<(Operand, Operand)>,
    place: SpecPlace,
) -> Result<Vec<Instruction>, Skipped> {
    let RegisterMap { scratch, cache, .. } = processor.registers();
    let mut code = Vec::new();
    let mut finished: Vec<_> = copies.extract_if(.., |(to, from)| to == from).map(|(to, _)| to).collect();
    while !copies.is_empty() {
        let is_read = |operand: Operand| copies.iter().any(|&(_, from)| from == operand);
        let is_direct = |to, from| !matches!((to, from), (Operand::Memory(..), Operand::Memory(..)));
        let (to, from) = match copies.iter().position(|&(to, from)| !is_read(to) && is_direct(to, from)) {
            Some(index) => {
                finished.push(copies[index].0);
                copies.remove(index)
            }
            // No instruction copies memory to memory, and a cycle has no first move: take a detour.
            None => {
                let blocked = copies.iter().position(|&(to, _)| !is_read(to)).unwrap_or(0);
                let numbers = scratch[bank].iter().chain(&cache[bank]);
                let mut registers = numbers.map(|&number| Operand::whole(Register::Fixed(bank, number)));
                let spare = registers.find(|&register| !is_read(register) && !finished.contains(&register));
                (spare.ok_or(Skipped::OutOfRegisters)?, copies[blocked].1)
            }
        };
        code.push(processor.copy(bank, to, from, place));
        if matches!(to, Operand::Register(Register::Fixed(..), _)) {
            for copy in copies.iter_mut().filter(|copy| copy.1 == from) {
                copy.1 = to;
            }
        }
    }
    Ok(code)
}
