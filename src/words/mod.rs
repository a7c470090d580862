//! The built-in words beyond the primitives, one file for each word set.

mod bits;
pub mod closures;
mod compiling;
mod conditional;
mod control;
mod core;
mod defining;
mod double;
mod exception;
mod float;
mod float_text;
mod include;
mod keyboard;
mod listing;
mod locals;
mod loops;
mod memory;
mod output;
mod parsing;
mod strings;
mod structures;
mod values;
mod xchar;

use crate::interpreter::builtin::WordSet;

pub use include::include_file_argument;

pub static WORD_SETS: &[&WordSet] = &[
    &core::WORDS,
    &defining::WORDS,
    &compiling::WORDS,
    &control::WORDS,
    &parsing::WORDS,
    &output::WORDS,
    &keyboard::WORDS,
    &closures::WORDS,
    &exception::WORDS,
    &loops::WORDS,
    &locals::WORDS,
    &values::WORDS,
    &structures::WORDS,
    &memory::WORDS,
    &strings::WORDS,
    &xchar::WORDS,
    &bits::WORDS,
    &double::WORDS,
    &float::WORDS,
    &float_text::WORDS,
    &conditional::WORDS,
    &include::WORDS,
    &listing::WORDS,
];
