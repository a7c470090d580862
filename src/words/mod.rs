//! The built-in words beyond the primitives, one file for each word set.

pub mod closures;
mod compiling;
mod conditional;
mod control;
mod core;
mod defining;
mod exception;
mod include;
mod keyboard;
mod listing;
mod output;
mod parsing;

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
    &conditional::WORDS,
    &include::WORDS,
    &listing::WORDS,
];
