//! Further arithmetic and bit words, and random numbers.

use crate::forth;
use crate::interpreter::builtin::{WordSet, reading_leaf};
use crate::runtime::Task;
use std::hash::{BuildHasher, RandomState};

pub static WORDS: WordSet = WordSet {
    name: "Bits, division and random numbers",
    sources: &[forth::BITS],
    prepare: None,
    words: &[reading_leaf(
        "(entropy)",
        "( -- x )",
        0,
        "Internal: a number that differs from run to run.",
        entropy,
    )],
};

extern "C" fn entropy(_: &mut Task, _: i64, _: i64, _: i64) -> i64 {
    RandomState::new().hash_one(()) as i64
}
