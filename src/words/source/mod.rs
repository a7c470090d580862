//! Words that read source text.

pub mod blocks;
pub mod include;
mod library;
pub mod parsing;
mod path;
pub mod recognizers;
