//! Hands text that Rust holds to the program, as blocks on the heap.
//!
//! Nobody need free an interpreted string or the answer to a query, so a text that comes again and
//! again gets the block that it got before, as long as the program has neither freed nor changed that.

use super::{SourceKind, System};
use crate::runtime::{Bytes, Cell, Outcome, Throw};
use std::hash::BuildHasher;

/// As in Gforth, each string from a file is the program's own. That holds until they have taken this much,
const OWN_BYTES: usize = 1 << 20;
/// and after that until the same text has come this often.
const OWN_REPEATS: u32 = 16;
/// About what a block takes besides its text.
const BLOCK_OVERHEAD: usize = 16;

#[derive(Default)]
pub(super) struct Copies {
    interpreted_bytes: usize,
    /// By the hash of a text: its newest copy, and how many were made before that.
    newest: std::collections::HashMap<u64, (Bytes, u32), foldhash::fast::FixedState>,
    /// While an executable is being built: the length and the hash of every copy, by its address.
    all: Option<std::collections::BTreeMap<usize, (usize, u64)>>,
}

impl System {
    fn copy_to_heap(&mut self, text: &[u8]) -> Outcome<Bytes> {
        // A spare byte tells the address of its end from that of the next block.
        let size = text.len() + usize::from(self.is_for_image());
        let [address, 0] = self.call_library("allocate", [size as i64])? else {
            return Err(Throw::ALLOCATE_FAILED);
        };
        let memory = &self.machine.memory;
        memory.write(address, text)?;
        if let Some(all) = &mut self.copies.all {
            all.insert(address as usize, (text.len(), self.copies.newest.hasher().hash_one(text)));
        }
        memory.bytes(address, text.len() as i64)
    }

    /// Pushes a copy that the program may change and FREE.
    pub fn push_on_heap(&mut self, text: &[u8]) -> Outcome {
        let copy = self.copy_to_heap(text)?;
        self.push_bytes(copy)
    }

    /// Pushes a copy that stays valid, and that may be given out again.
    pub fn push_lasting(&mut self, text: &[u8]) -> Outcome {
        self.push_shared_after(0, text)
    }

    pub(super) fn push_interpreted(&mut self, text: &[u8]) -> Outcome {
        if self.input.source.kind == SourceKind::Text {
            return self.push_lasting(text);
        }
        self.copies.interpreted_bytes += text.len() + BLOCK_OVERHEAD;
        if self.copies.interpreted_bytes <= OWN_BYTES {
            return self.push_on_heap(text);
        }
        self.push_shared_after(OWN_REPEATS, text)
    }

    fn push_shared_after(&mut self, repeats: u32, text: &[u8]) -> Outcome {
        let hash = self.copies.newest.hasher().hash_one(text);
        let earlier =
            self.copies.newest.get(&hash).filter(|(copy, _)| self.is_allocated(*copy) && **copy == *text);
        let made = match earlier {
            Some(&(copy, made)) if made >= repeats => return self.push_bytes(copy),
            Some(&(_, made)) => made + 1,
            None => 0,
        };
        self.copies.newest.try_reserve(1).map_err(|_| Throw::ALLOCATE_FAILED)?;
        let copy = self.copy_to_heap(text)?;
        self.copies.newest.insert(hash, (copy, made));
        self.push_bytes(copy)
    }

    /// From now on, erases what is freed, and keeps track of what [`System::scrub`] may have to erase.
    pub fn prepare_for_image(&mut self) {
        self.copies.all = Some(Default::default());
        self.set(Cell::HeapWiping, -1);
    }

    pub(super) fn is_for_image(&self) -> bool {
        self.copies.all.is_some()
    }

    /// The copies that the program has neither freed nor made its own by changing them, lowest first.
    pub(super) fn unchanged_copies(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.copies.all.iter().flatten().filter_map(|(&address, &(length, hash))| {
            let copy = self.machine.memory.bytes(address as i64, length as i64).ok()?;
            let is_unchanged =
                self.is_allocated(copy) && self.copies.newest.hasher().hash_one(&*copy) == hash;
            is_unchanged.then_some(address..address + length)
        })
    }

    fn is_allocated(&self, copy: Bytes) -> bool {
        self.machine
            .memory
            .with_heap(|heap| heap.capacity(copy.address() as usize))
            .is_some_and(|capacity| capacity >= copy.len())
    }
}
