//! The word sets of the run-time library, and the Rust beneath them.

pub mod bits;
pub mod core;
pub mod double;
pub mod facility;
pub mod file;
pub mod float;
pub mod float_text;
pub mod keyboard;
pub mod memory;
pub mod output;
pub mod process;
pub mod strings;
pub mod xchar;
