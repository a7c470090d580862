//! Words that read source text.

pub mod blocks;
mod delimiters;
pub mod include;
mod library;
pub mod parsing;
mod path;
pub mod recognizers;
