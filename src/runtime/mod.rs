//! The machine that compiled code runs on: its memory, its stacks, and the ways in and out.
//!
//! All of the crate's `unsafe` for running Forth is in this folder and in the target's signal context.

mod allocator;
mod budget;
mod c_stdout;
mod callbacks;
mod caught;
mod cells;
mod code_space;
mod entry;
mod faults;
mod heap;
mod image;
mod interrupts;
mod last_resort;
mod layout;
mod leaves;
mod libraries;
mod machine;
mod mapping;
mod memory;
pub mod os;
mod pending;
mod registers;
mod rust_stack;
pub mod sampler;
pub mod shell;
mod signals;
mod stack;
mod task;
pub mod terminal;
mod throw;
mod timer;

pub use allocator::Allocator;
pub use c_stdout::CStdout;
pub use cells::{Cell, User};
pub use code_space::CodeSpace;
pub use entry::{Host, Thrown, Unwind};
pub use heap::FreeLists;
pub use image::{ImageReader, ImageWriter, damaged};
pub use interrupts::{
    begin_writing_out, end_by_signal, exit_with_failure, signals_are_ours, take_over_signals,
};
pub use last_resort::write_out_on_abort;
pub use leaves::{CellFunction, Leaf, math, result_or_code};
pub use libraries::Library;
pub use machine::{Filled, Machine, Sizes};
pub use mapping::{Mapping, prefault};
pub use memory::{
    Area, Bytes, CLOSURE_ACTION, CLOSURE_BODY, CLOSURE_BYTES, Details, HEADER_BYTES, MOST_WORDS, Memory,
    SharedRoutine,
};
pub use pending::{check_interrupt, ending_signal};
pub use rust_stack::rust_stack_is_low;
pub use stack::Stack;
pub use task::Task;
pub use throw::{Outcome, Throw, ThrowPlace};
