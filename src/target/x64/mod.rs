//! x86-64.

pub mod disassembler;
pub mod layout;

pub use pathforth_table::target::x64 as registers;
