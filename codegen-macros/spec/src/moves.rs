//! The stacks as one variant sees them, and the moves that take them to another cache state.

use crate::instruction::{Instruction, Operand};
use crate::mistake::Place;
use crate::table::{Address, Bank, Number, Register};
use crate::x64;

pub fn cache_register(bank: Bank, slot: usize) -> Register {
    Register::Fixed(bank, x64::CACHE[bank as usize][slot])
}

/// The cell that lies `cells` above where the stack pointer stands when the variant starts.
fn stack_cell(bank: Bank, cells: isize) -> Operand {
    Operand::cell_at(Address {
        base: Some(Register::Fixed(Bank::Data, x64::STACK_POINTERS[bank as usize])),
        index: None,
        offset: Number { constant: cells as i64 * 8, argument: None },
        stack: Some(bank),
    })
}

/// Where the item `depth` below the top is, with `cached` items in registers.
pub fn item(bank: Bank, cached: u8, depth: u8) -> Operand {
    item_after(bank, cached, depth, 0)
}

/// As [`item`], once the stack pointer has moved up by `moved` cells.
pub fn item_after(bank: Bank, cached: u8, depth: u8, moved: i8) -> Operand {
    match cached.checked_sub(depth + 1) {
        Some(slot) => Operand::whole(cache_register(bank, slot.into())),
        None => stack_cell(bank, isize::from(depth - cached) + isize::from(moved)),
    }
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
    pub fn copies(&self) -> Vec<(Operand, Operand)> {
        let kept = self.before.saturating_sub(self.taken).max(self.after);
        let kept = (0..kept).map(|depth| item(self.bank, self.before, self.taken + depth));
        let sources = self.results.iter().rev().copied().chain(kept);
        let destinations = (0..).map(|depth| item_after(self.bank, self.after, depth, self.moved()));
        destinations.zip(sources).collect()
    }
}

/// Orders `copies` so that none overwrites what a later one reads.
pub fn sequence(bank: Bank, mut copies: Vec<(Operand, Operand)>, place: Place) -> Option<Vec<Instruction>> {
    let mut code = Vec::new();
    let mut finished: Vec<_> = copies.extract_if(.., |(to, from)| to == from).map(|(to, _)| to).collect();
    let in_memory = |operand: Operand| matches!(operand, Operand::Memory(..));
    while !copies.is_empty() {
        let is_read = |operand: Operand| copies.iter().any(|&(_, from)| from == operand);
        let spare = (x64::SCRATCH[bank as usize].iter().chain(&x64::CACHE[bank as usize]))
            .map(|&number| Operand::whole(Register::Fixed(bank, number)))
            .find(|&register| !is_read(register) && !finished.contains(&register));
        let ready = |through_memory: bool| {
            copies
                .iter()
                .position(|&(to, from)| !is_read(to) && (in_memory(to) && in_memory(from)) == through_memory)
        };
        let (to, from) = match (ready(false), ready(true)) {
            (Some(index), _) => {
                finished.push(copies[index].0);
                copies.remove(index)
            }
            // No instruction copies memory to memory, and a cycle has no first move: take a detour.
            (None, index) => (spare?, copies[index.unwrap_or(0)].1),
        };
        code.push(x64::copy(bank, to, from, place));
        if matches!(to, Operand::Register(Register::Fixed(..), _)) {
            copies.iter_mut().filter(|copy| copy.1 == from).for_each(|copy| copy.1 = to);
        }
    }
    Some(code)
}
