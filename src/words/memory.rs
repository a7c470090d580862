//! Memory allocation, and access to memory by size and byte order.

use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::runtime::{Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Memory",
    source: Some(("memory.fs", include_str!("memory.fs"))),
    prepare: None,
    words: &[
        word("allocate", "( u -- addr ior )", "Reserve u bytes on the heap.", |forth| {
            let size = forth.pop()?;
            let block = forth.machine.memory.heap.allocate(size as usize);
            push_block(forth, block, 0, Throw::ALLOCATE_FAILED)
        }),
        word("free", "( addr -- ior )", "Give a block back to the heap. Zero is ignored.", |forth| {
            let address = forth.pop()?;
            let freed = forth.machine.memory.heap.free(address as usize).is_some() || address == 0;
            forth.push(if freed { 0 } else { Throw::FREE_FAILED.code })
        }),
        word("resize", "( addr1 u -- addr2 ior )", "Give a block, or zero for none, the size u.", |forth| {
            let ([address, size], heap) = (forth.pop_all()?, &mut forth.machine.memory.heap);
            let block = if address == 0 {
                heap.allocate(size as usize)
            } else {
                heap.resize(address as usize, size as usize)
            };
            push_block(forth, block, address, Throw::RESIZE_FAILED)
        }),
    ],
};

#[inline]
fn push_block(forth: &mut Forth, block: Option<usize>, otherwise: i64, failure: Throw) -> Outcome {
    forth.push_all(block.map_or([otherwise, failure.code], |address| [address as i64, 0]))
}
