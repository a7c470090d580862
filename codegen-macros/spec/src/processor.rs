//! What the generator needs to know of a processor. `target/` has the answers for each.

use crate::instruction::{Instruction, Operand};
use crate::mistake::{Mistake, SpecPlace};
use crate::model::{Class, Name, Statement};
use crate::table::{Address, Bank, CACHE_SIZE, OperandShape, Register};

/// The words of a processor's machine forms. Sizes are in bytes.
pub struct Syntax {
    /// The word that starts a form.
    pub keyword: &'static str,
    /// What messages call the processor, and what Rust's `target_arch` does.
    pub title: &'static str,
    pub architecture: &'static str,
    /// The classes of literals, each with its least and greatest number.
    pub literals: &'static [(&'static str, i64, i64)],
    /// The least and the greatest offset of an address.
    pub offsets: (i64, i64),
    /// The registers that a form may name, with their sizes.
    pub registers: &'static [(&'static str, Register, u8)],
    /// Those of them that are also classes.
    pub fixed_classes: &'static [&'static str],
    /// What follows a dot to pick a part of an operand.
    pub views: &'static [(&'static str, u8)],
    /// What stands before square brackets.
    pub memory_sizes: &'static [(&'static str, u8)],
    /// What may stand before a mnemonic.
    pub prefixes: &'static [&'static str],
    /// Each condition code beside its opposite.
    pub conditions: &'static [[&'static str; 2]],
    /// The hand-written routines that a form can name as `glue.NAME`.
    pub glue: &'static [&'static str],
    /// How an address is written, for hints.
    pub address_hint: &'static str,
}

impl Syntax {
    pub fn register(&self, name: &str) -> Option<(Register, u8)> {
        let &(_, register, size) = self.registers.iter().find(|entry| entry.0 == name)?;
        Some((register, size))
    }

    pub fn opposite(&self, code: &str) -> Option<&'static str> {
        let &[first, second] = self.conditions.iter().find(|pair| pair.contains(&code))?;
        Some(if code == first { second } else { first })
    }

    /// The classes that this processor adds to those of the language.
    pub fn classes(&self) -> Vec<(&'static str, Class)> {
        let mut classes = Vec::new();
        for &(name, least, greatest) in self.literals {
            classes.push((name, Class::Immediate(least, greatest)));
        }
        for &(name, register, _) in self.registers {
            if self.fixed_classes.contains(&name) {
                classes.push((name, Class::Fixed(register)));
            }
        }
        classes
    }

    /// The classes that put a cell in one certain register, as in "`r0` or `r1`".
    pub fn fixed_cell_classes(&self) -> String {
        let holds_cells =
            |name: &&&str| self.register(name).is_some_and(|found| found.0.bank() == Bank::Data);
        let names: Vec<_> =
            self.fixed_classes.iter().filter(holds_cells).map(|name| format!("`{name}`")).collect();
        names.join(" or ")
    }
}

/// The registers that variants work with, by bank.
pub struct RegisterMap {
    pub scratch: [&'static [u8]; 2],
    pub cache: [[u8; CACHE_SIZE]; 2],
    pub stack_pointers: [u8; 2],
    pub return_pointer: Register,
}

impl RegisterMap {
    /// Slot zero holds the deepest cached item.
    pub fn cache_slot(&self, bank: Bank, slot: u8) -> Register {
        Register::Fixed(bank, self.cache[bank][usize::from(slot)])
    }

    pub fn is_cache(&self, register: Register) -> bool {
        matches!(register, Register::Fixed(bank, number) if self.cache[bank].contains(&number))
    }

    pub fn is_scratch(&self, register: Register) -> bool {
        matches!(register, Register::Fixed(bank, number) if self.scratch[bank].contains(&number))
    }
}

/// How an instruction is encoded.
pub struct Classified {
    pub shapes: Vec<OperandShape>,
    /// What it needs beyond the processor's baseline.
    pub feature: Option<&'static str>,
    /// Its usual length in bytes; the exact one depends on the homes and numbers that it gets.
    pub length: u16,
}

pub trait Processor: Sync {
    fn syntax(&self) -> &'static Syntax;

    fn registers(&self) -> &'static RegisterMap;

    /// Copies one item, and leaves the processor's flags alone. At most one operand is in memory.
    fn copy(&self, bank: Bank, to: Operand, from: Operand, place: SpecPlace) -> Instruction;

    /// Jumps on a condition to the label of the pattern's operation with this index.
    fn jump_if(&self, code: &str, label: u8, place: SpecPlace) -> Instruction;

    /// Turns a condition into a Forth flag in `output`.
    fn materialise(&self, code: &Name, output: &Name) -> Vec<Statement>;

    /// Whether one memory operand can express `address`.
    fn can_address(&self, address: &Address) -> bool;

    /// Whether the instruction only copies between registers, which renaming makes nearly free.
    fn is_register_move(&self, instruction: &Instruction) -> bool;

    fn check_mnemonic(&self, mnemonic: &str, place: SpecPlace) -> Result<(), Mistake>;

    fn classify(&self, instruction: &Instruction) -> Result<Classified, Mistake>;
}
