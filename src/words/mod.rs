//! The built-in words beyond the primitives: a folder for each kind of work, and a file for each word set.

mod compile;
mod define;
mod foreign;
mod lookup;
mod source;
mod task;
mod tools;

use crate::interpreter::builtin::WordSet;

pub use foreign::c::link_again;
pub use foreign::embedded;
pub use source::include::include_file;

pub static WORD_SETS: &[&WordSet] = &[
    &task::core::WORDS,
    &define::defining::WORDS,
    &define::to::WORDS,
    &define::building::WORDS,
    &compile::compiling::WORDS,
    &compile::control::WORDS,
    &source::parsing::WORDS,
    &task::console::WORDS,
    &task::console::KEYBOARD,
    &foreign::embedded::WORDS,
    &foreign::shell::WORDS,
    &foreign::c::WORDS,
    &compile::exception::WORDS,
    &compile::loops::WORDS,
    &compile::locals::WORDS,
    &compile::capture::WORDS,
    &define::values::WORDS,
    &define::structures::WORDS,
    &task::memory::WORDS,
    &task::strings::WORDS,
    &task::xchar::WORDS,
    &task::bits::WORDS,
    &task::double::WORDS,
    &task::float::WORDS,
    &task::float_text::WORDS,
    &compile::conditional::WORDS,
    &lookup::search::WORDS,
    &lookup::names::WORDS,
    &source::recognizers::WORDS,
    &source::recognizers::STACKS,
    &tools::programming::WORDS,
    &task::files::WORDS,
    &source::include::WORDS,
    &source::blocks::WORDS,
    &lookup::environment::WORDS,
    &task::files::DIRECTORIES,
    &task::system_calls::WORDS,
    &task::facility::WORDS,
    &task::process::WORDS,
    &tools::listing::WORDS,
];
