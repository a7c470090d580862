//! Words that add to the definition that is being compiled.

pub mod capture;
pub mod compiling;
pub mod conditional;
pub mod control;
pub mod exception;
pub mod locals;
pub mod loops;
