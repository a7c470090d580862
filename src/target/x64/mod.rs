//! x86-64.

pub mod c_calls;
pub mod context;
pub mod disassembler;
pub mod encoding;
pub mod glue;
pub mod layout;
pub mod platform;

pub use pathforth_table::target::x64 as registers;
