//! The types that cross between Forth and C.

use serde::{Deserialize, Serialize};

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
    #[inline]
    pub fn stack(self) -> usize {
        usize::from(matches!(self, CType::Float | CType::Double))
    }

    /// The cell, or the bits of the float, for what C left in a register. Unused bits may hold anything.
    #[inline]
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

    #[inline]
    pub fn to_c(self, item: i64) -> i64 {
        match self {
            CType::Bool => (item != 0).into(),
            CType::Float => (f64::from_bits(item as u64) as f32).to_bits().into(),
            CType::Integer { .. } | CType::Double => self.to_forth(item),
        }
    }
}

/// The further arguments of a variadic function are among the parameters, already promoted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<CType>,
    pub result: Option<CType>,
}

impl Signature {
    /// How many arguments come from the data stack and from the float stack.
    pub fn inputs(&self) -> [u8; 2] {
        [0, 1].map(|stack| self.parameters.iter().filter(|kind| kind.stack() == stack).count() as u8)
    }

    pub fn outputs(&self) -> [u8; 2] {
        [0, 1].map(|stack| self.result.is_some_and(|kind| kind.stack() == stack).into())
    }
}
