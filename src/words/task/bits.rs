//! Further arithmetic and bit words, and random numbers.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word};
use std::hash::{BuildHasher, RandomState};

pub static WORDS: WordSet = WordSet {
    name: "Bits, division and random numbers",
    sources: &[forth::BITS],
    prepare: None,
    words: &[word(
        "(entropy)",
        "( -- x )",
        cells(0, 1),
        "Internal: a number that differs from run to run.",
        |forth| forth.push(RandomState::new().hash_one(()) as i64),
    )],
};
