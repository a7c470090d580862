//! The built-in words beyond the primitives, one file for each word set.

mod bits;
mod building;
mod c;
mod capture;
mod compiling;
mod conditional;
mod control;
mod copies;
mod core;
mod defining;
mod double;
pub mod embedded;
mod environment;
mod exception;
mod facility;
mod file;
mod float;
mod float_text;
mod keyboard;
mod listing;
mod locals;
mod loops;
mod memory;
mod names;
mod output;
mod parsing;
mod process;
mod search;
mod strings;
mod structures;
mod to;
mod tools;
mod values;
mod xchar;

use crate::interpreter::builtin::WordSet;

pub use c::link_again;
pub use file::include::include_file;

pub static WORD_SETS: &[&WordSet] = &[
    &core::WORDS,
    &defining::WORDS,
    &to::WORDS,
    &building::WORDS,
    &compiling::WORDS,
    &control::WORDS,
    &parsing::WORDS,
    &output::WORDS,
    &keyboard::WORDS,
    &embedded::WORDS,
    &c::WORDS,
    &exception::WORDS,
    &loops::WORDS,
    &locals::WORDS,
    &capture::WORDS,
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
    &search::WORDS,
    &names::WORDS,
    &tools::WORDS,
    &file::WORDS,
    &file::include::WORDS,
    &file::block::WORDS,
    &environment::WORDS,
    &file::directory::WORDS,
    &file::redirect::WORDS,
    &facility::WORDS,
    &process::WORDS,
    &listing::WORDS,
];
