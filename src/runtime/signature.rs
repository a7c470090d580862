//! The types that cross between Forth and C, and where the System V ABI puts each argument.

use serde::{Deserialize, Serialize};

/// rdi, rsi, rdx, rcx, r8 and r9.
pub const INTEGER_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];
pub const FLOAT_REGISTERS: usize = 8;

/// A pointer is an integer of eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CType {
    Bool,
    Integer { bytes: u8, signed: bool },
    Float,
    Double,
}

impl CType {
    pub const POINTER: CType = CType::Integer { bytes: 8, signed: false };

    /// Which of Forth's stacks holds it: 0 for data, 1 for floats.
    pub fn stack(self) -> usize {
        usize::from(matches!(self, CType::Float | CType::Double))
    }

    /// The cell, or the bits of the float, for what C left in a register. Unused bits may hold anything.
    pub fn to_forth(self, bits: i64) -> i64 {
        match self {
            CType::Bool => bits & 1,
            CType::Integer { bytes, signed } => {
                let unused = 64 - 8 * u32::from(bytes);
                if signed { bits << unused >> unused } else { ((bits as u64) << unused >> unused) as i64 }
            }
            CType::Float => f64::from(f32::from_bits(bits as u32)).to_bits() as i64,
            CType::Double => bits,
        }
    }

    pub fn to_c(self, item: i64) -> i64 {
        match self {
            CType::Bool => (item != 0).into(),
            CType::Float => (f64::from_bits(item as u64) as f32).to_bits().into(),
            CType::Integer { .. } | CType::Double => self.to_forth(item),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    /// Counted within the registers of its own kind.
    Register(usize),
    Stack(usize),
}

/// The further arguments of a variadic function travel like any others, once they are promoted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<CType>,
    pub result: Option<CType>,
}

impl Signature {
    pub fn places(&self) -> impl Iterator<Item = (CType, Place)> {
        let (mut seen, mut on_stack) = ([0; 2], 0..);
        self.parameters.iter().map(move |&kind| {
            let index = seen[kind.stack()];
            seen[kind.stack()] += 1;
            let fits = index < [INTEGER_REGISTERS.len(), FLOAT_REGISTERS][kind.stack()];
            (kind, if fits { Place::Register(index) } else { Place::Stack(on_stack.next().unwrap_or(0)) })
        })
    }

    /// How many arguments come from the data stack and from the float stack.
    pub fn inputs(&self) -> [u8; 2] {
        [0, 1].map(|stack| self.parameters.iter().filter(|kind| kind.stack() == stack).count() as u8)
    }

    pub fn outputs(&self) -> [u8; 2] {
        [0, 1].map(|stack| self.result.is_some_and(|kind| kind.stack() == stack).into())
    }
}
