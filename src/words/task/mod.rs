//! The word sets of the run-time library, and the Rust beneath them.

pub mod bits;
pub mod console;
pub mod core;
pub mod double;
pub mod facility;
pub mod files;
pub mod float;
pub mod float_text;
pub mod memory;
pub mod process;
pub mod strings;
pub mod system_calls;
pub mod xchar;
