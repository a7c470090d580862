//! One variant that is asked for, and what follows from the question alone.

use crate::derive::{Atom, Fusion, Sink};
use crate::instruction::Operand;
use crate::model::{Form, SpecEntry};
use crate::moves;
use crate::processor::Processor;
use crate::table::{BANKS, Register};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub processor: &'a dyn Processor,
    pub entry: &'a SpecEntry,
    pub form: &'a Form,
    pub fusion: &'a Fusion,
    /// The cached items of each bank.
    pub before: [u8; 2],
    pub after: [u8; 2],
    /// Exchange the inputs of a commutative primitive.
    pub commuted: bool,
    /// Assume that the result's home is the home of the input that the form overwrites.
    pub in_place: bool,
}

impl Request<'_> {
    /// Where an atom is when the variant starts.
    pub fn locate(&self, atom: Atom) -> Operand {
        let registers = self.processor.registers();
        match atom {
            Atom::Taken(bank, index) => {
                let depth = self.fusion.taken[bank] - 1 - index;
                moves::item(registers, bank, self.before[bank], depth)
            }
            Atom::Copied(bank, depth) => moves::item(registers, bank, self.before[bank], depth),
            Atom::Home(bank, index) => Operand::whole(Register::Home(bank, index)),
            Atom::ReturnPointer => Operand::whole(registers.return_pointer),
        }
    }

    /// The register in which an output must be when the variant ends; none if it goes to memory.
    pub fn final_register(&self, output: &str) -> Option<Register> {
        if let Sink::Home(bank, index) = self.fusion.sink {
            return Some(Register::Home(bank, index));
        }
        for bank in BANKS {
            let depth = self.entry.outputs[bank].iter().rev().position(|name| name.text == output);
            if let Some(depth) = depth
                && depth < usize::from(self.after[bank])
            {
                let slot = self.after[bank] - 1 - depth as u8;
                return Some(self.processor.registers().cache_slot(bank, slot));
            }
        }
        None
    }
}
