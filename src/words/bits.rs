//! Further arithmetic and bit words, and random numbers.

use crate::interpreter::builtin::{WordSet, word};
use std::hash::{BuildHasher, RandomState};

pub static WORDS: WordSet = WordSet {
    name: "Bits, division and random numbers",
    source: Some(("bits.fs", include_str!("bits.fs"))),
    prepare: None,
    words: &[word("(entropy)", "( -- x )", "Internal: a number that differs from run to run.", |forth| {
        forth.push(RandomState::new().hash_one(()) as i64)
    })],
};
