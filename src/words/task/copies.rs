//! Hands text that Rust holds to the program.

use crate::interpreter::{Plain, System};
use crate::runtime::{Area, Bytes, Outcome, Throw};
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// How much of the system area lasting copies may use.
const SHARED_BYTES: usize = 4 << 20;

/// Lasting copies by their hash, so that one asked for in a loop is made once.
#[derive(Default, Serialize, Deserialize)]
struct Shared(std::collections::HashMap<u64, Bytes, foldhash::fast::FixedState>);

impl Plain for Shared {}

/// Pushes a copy that the program may change and FREE.
pub fn push_on_heap(forth: &mut System, text: &[u8]) -> Outcome {
    let address = forth.machine.memory.heap().allocate(text.len()).ok_or(Throw::ALLOCATE_FAILED)? as i64;
    forth.machine.memory.write(address, text)?;
    forth.push_all([address, text.len() as i64])
}

/// Pushes a copy that stays valid, and that may be given out again.
pub fn push_lasting(forth: &mut System, text: &[u8]) -> Outcome {
    let (Shared(shared), memory, _) = forth.state_with_input();
    let hash = shared.hasher().hash_one(text);
    let copy = match shared.get(&hash) {
        Some(&copy) if *copy == *text => copy,
        _ if memory.used(Area::System) + text.len() > SHARED_BYTES => return push_on_heap(forth, text),
        _ => *shared.entry(hash).insert_entry(memory.keep(Area::System, text)?).get(),
    };
    forth.push_bytes(copy)
}
