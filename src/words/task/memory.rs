//! Memory allocation, and access to memory by size and byte order.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word, writing_leaf};
use crate::runtime::{Task, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Memory",
    sources: &[forth::MEMORY],
    prepare: None,
    words: &[
        writing_leaf("(allocate)", "( u -- addr )", 1, "Internal: a new block, or zero.", allocate),
        writing_leaf("(free)", "( addr -- flag )", 1, "Internal: free a block; true if there is none.", free),
        word(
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
        ),
    ],
};

extern "C" fn allocate(task: &mut Task, size: i64, _: i64, _: i64) -> i64 {
    task.memory.heap().allocate(size as usize).unwrap_or(0) as i64
}

extern "C" fn free(task: &mut Task, address: i64, _: i64, _: i64) -> i64 {
    -i64::from(task.memory.heap().free(address as usize).is_none() && address != 0)
}
