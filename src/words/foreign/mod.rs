//! Words that reach other languages: C, and the Rust program around the system.

pub mod c;
pub mod embedded;
pub mod shell;
