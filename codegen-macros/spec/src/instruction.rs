//! Machine instructions whose operands have been placed.

use crate::mistake::SpecPlace;
use crate::table::{Address, JumpOperand, NumberOperand, Register};

#[derive(Clone)]
pub struct Instruction {
    pub prefix: Option<&'static str>,
    pub mnemonic: String,
    pub operands: Vec<Operand>,
    pub place: SpecPlace,
}

/// Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register, u8),
    Memory(Address, Option<u8>),
    /// A number and the most bytes that it can need.
    Immediate(NumberOperand, u8),
    Target(JumpOperand),
    TargetAddress(JumpOperand),
}

impl Operand {
    pub fn whole(register: Register) -> Operand {
        Operand::Register(register, 8)
    }

    pub fn cell_at(address: Address) -> Operand {
        Operand::Memory(address, Some(8))
    }

    /// A number known to lie in `range`.
    pub fn immediate(number: NumberOperand, range: (i64, i64)) -> Operand {
        let narrow = i32::try_from(range.0).is_ok() && i32::try_from(range.1).is_ok();
        Operand::Immediate(number, if narrow { 4 } else { 8 })
    }

    pub fn registers(self) -> impl Iterator<Item = Register> {
        let registers = match self {
            Operand::Register(register, _) => [Some(register), None],
            Operand::Memory(address, _) => [address.base, address.index.map(|(index, _)| index)],
            _ => [None, None],
        };
        registers.into_iter().flatten()
    }
}

impl Instruction {
    pub fn uses(&self, register: Register) -> bool {
        self.operands.iter().any(|operand| operand.registers().any(|each| each == register))
    }
}
