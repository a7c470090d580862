//! Words that show a program to its author.

pub mod listing;
pub mod programming;
