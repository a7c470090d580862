//! The table as the compiler reads it: flat arrays without pointers, which cost nothing to load.

use bytemuck::{Pod, Zeroable};

/// Stands for "no operation" and "no register".
pub const NONE: u8 = u8::MAX;
/// Register codes from here on are homes: add the index of the operation that names the home.
pub const DATA_HOME: u8 = 32;
pub const FLOAT_HOME: u8 = 64;
/// Target codes from here on are glue routines; those below are indices of operations.
pub const GLUE_TARGET: u8 = 64;

pub const NO_PARENT: u16 = u16::MAX;

/// A node of the trie over all patterns. Node `n` is the root of those that start with primitive `n`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TrieNode {
    pub parent: u16,
    /// Its child for a primitive is at this plus the primitive's number, if it is that node's parent.
    pub children: u16,
    pub first_pattern: u16,
    pub patterns: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedPattern {
    pub first_variant: u32,
    pub first_token: u32,
    pub origin: u16,
    /// The tokens whose argument must lie in a range, as bits.
    pub guarded: u16,
    pub variants: u8,
    pub tokens: u8,
    /// The bits of a state that the variants state; the others pass through.
    pub state_mask: u8,
    /// Nonzero if it must end in the state agreed for calls.
    pub canonical: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct PackedToken {
    pub primitive: u16,
    pub range: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedVariant {
    /// Little-endian, so that a variant takes six bytes.
    pub first_row: [u8; 4],
    pub shape: u16,
}

/// What the selector needs of a variant; many variants agree in all of it.
///
/// States hold the cached cells in their low two bits and the cached floats above.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct VariantShape {
    pub cost: u16,
    pub same_home: u16,
    pub other_home: u16,
    pub before: u8,
    pub after: u8,
    pub rows: u8,
    pub features: u8,
    pub moved: [i8; 2],
    pub moved_at_exit: [i8; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedRow {
    /// Indices into the table of numbers.
    pub immediate: u8,
    pub offset: u8,
    pub encoding: u16,
    pub registers: [u8; 4],
    pub base: u8,
    pub index: u8,
    pub immediate_argument: u8,
    pub offset_argument: u8,
    pub target: u8,
    /// The bank whose pending stack offset is added to the address.
    pub stack: u8,
}

impl PackedRow {
    #[inline(always)]
    pub fn names_homes(&self) -> bool {
        let [a, b, c, d] = self.registers;
        a | b | c | d | self.base | self.index >= DATA_HOME
    }
}

/// A sequence without a variant, and why. Only `pathforth table` reads these.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedOmission {
    pub first_token: [u8; 4],
    pub tokens: u8,
    /// The state in which no variant starts, or [`NONE`] for every state.
    pub before: u8,
    /// The number of a line of the reasons.
    pub reason: u8,
}
