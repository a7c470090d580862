//! Memory allocation, and access to memory by size and byte order.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::Throw;

pub static WORDS: WordSet = WordSet {
    name: "Memory",
    sources: &[forth::MEMORY],
    prepare: None,
    words: &[word(
        "resize",
        "( addr1 u -- addr2 ior )",
        cells(2, 2),
        "Give a block, or zero for none, the size u.",
        |forth| {
            let ([address, size], mut heap) = (forth.pop_all()?, forth.machine.memory.heap());
            let block = if address == 0 {
                heap.allocate(size as usize)
            } else {
                heap.resize(address as usize, size as usize)
            };
            forth.push_all(block.map_or([address, Throw::RESIZE_FAILED.code], |moved| [moved as i64, 0]))
        },
    )],
};
