//! A native-code Forth compiler for x86-64 Linux.
//!
//! ```text
//! source ─▶ interpreter ─▶ dictionary (stack IR) ─▶ optimise ─▶ select ─▶ emit ─▶ runtime
//! ```
//!
//! Each module imports only those listed before it.

pub mod table;

pub mod ir;

pub mod select;

pub mod emit;

pub mod runtime;

pub mod dictionary;

pub mod native;

pub mod interpreter;

pub mod inspect;

pub mod words;
