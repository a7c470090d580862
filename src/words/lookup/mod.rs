//! Words that find words, and answers about the system.

pub mod environment;
pub mod names;
pub mod search;
