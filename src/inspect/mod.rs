//! Views of what the compiler did, drawn from the data that it used.

pub mod blocks;
pub mod check;
pub mod effects;
pub mod explain;
pub mod glossary;
pub mod listing;
pub mod profile;
pub mod record;
pub mod see;
pub mod source;
pub mod stats;
pub mod table;
