//! Views of what the compiler did, drawn from the data that it used.

pub mod glossary;
pub mod listing;
