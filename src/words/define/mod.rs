//! Words that define words.

pub mod building;
pub mod defining;
pub mod structures;
pub mod to;
pub mod values;
