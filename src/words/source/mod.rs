//! Words that read source text.

pub mod parsing;
pub mod recognizers;
