//! The machine that compiled code runs on: its memory, its stacks, and the ways in and out.
//!
//! All of the crate's `unsafe` for running Forth is in this folder and in the target's signal context.

mod code_space;
mod entry;
mod foreign;
mod heap;
mod image;
mod layout;
mod leaves;
mod machine;
mod mapping;
mod memory;
pub mod os;
mod registers;
mod rust_stack;
pub mod sampler;
mod signals;
mod stack;
mod task;
pub mod terminal;
mod throw;

pub use code_space::CodeSpace;
pub use entry::{Host, Thrown, Unwind};
pub use foreign::{CStdout, Library};
pub use image::{ImageReader, ImageWriter, damaged};
pub use leaves::{CellFunction, Leaf, math, result_or_code};
pub use machine::{Machine, Sizes};
pub use mapping::Mapping;
pub use memory::{
    Area, Bytes, CLOSURE_BYTES, Cell, Details, HEADER_BYTES, MOST_WORDS, Memory, SharedRoutine, User,
};
pub use rust_stack::rust_stack_is_low;
pub use signals::{catch_interrupts, take_interrupt};
pub use stack::Stack;
pub use task::Task;
pub use throw::{Outcome, Throw};
