//! Memory: the heap, blocks of bytes, and access by size and byte order.

use crate::forth;
use crate::interpreter::builtin::{WordSet, variable, writing_leaf};
use crate::runtime::{Cell, FreeLists, Task, Throw, result_or_code};

pub static WORDS: WordSet = WordSet {
    name: "Memory",
    sources: &[forth::MOVING, forth::HEAP, forth::MEMORY],
    prepare: None,
    words: &[
        writing_leaf(
            "(move-long)",
            "( from to u -- ior )",
            3,
            "Internal: MOVE any number of bytes.",
            move_long,
        ),
        writing_leaf(
            "(fill-long)",
            "( addr u c -- ior )",
            3,
            "Internal: FILL any number of bytes.",
            fill_long,
        ),
        variable("(heap-start)", Cell::HeapStart, "Internal: where the blocks start."),
        variable("(heap-granules)", Cell::HeapGranules, "Internal: how many tags there are."),
        variable("(heap-tags)", Cell::HeapTags, "Internal: where the tags start."),
        variable("(heap-wiping)", Cell::HeapWiping, "Internal: true if what is freed must be erased."),
        writing_leaf(
            "(refill-list)",
            "( class lists -- addr )",
            2,
            "Internal: fill a list, and give a block or zero.",
            refill_list,
        ),
        writing_leaf(
            "(trim-lists)",
            "( addr lists -- x )",
            2,
            "Internal: hand back the lists, after this block or zero.",
            trim_lists,
        ),
        writing_leaf(
            "(allocate-pages)",
            "( u -- addr )",
            1,
            "Internal: a large block, or zero.",
            allocate_pages,
        ),
        writing_leaf("(free-pages)", "( addr -- ior )", 1, "Internal: FREE a large block.", free_pages),
        writing_leaf(
            "(resize-pages)",
            "( addr1 u -- addr2 )",
            2,
            "Internal: RESIZE a large block; zero if that fails.",
            resize_pages,
        ),
        writing_leaf(
            "(capacity)",
            "( addr -- u )",
            1,
            "Internal: the size of a block; zero if it is none.",
            capacity,
        ),
    ],
};

extern "C" fn move_long(task: &mut Task, from: i64, to: i64, length: i64) -> i64 {
    let memory = &task.memory;
    result_or_code(memory.bytes(from, length).and_then(|from| memory.copy(from, to)).map(|()| 0))
}

extern "C" fn fill_long(task: &mut Task, address: i64, length: i64, byte: i64) -> i64 {
    result_or_code(task.memory.bytes_mut(address, length).map(|bytes| bytes.fill(byte as u8)).map(|()| 0))
}

fn free_lists(task: &Task, address: i64) -> &mut FreeLists {
    let bytes = task.memory.bytes_mut(address, size_of::<FreeLists>() as i64);
    bytemuck::from_bytes_mut(bytes.expect("they lie in the user area"))
}

fn is_wiping(task: &Task) -> bool {
    task.memory.get(Cell::HeapWiping) != 0
}

extern "C" fn refill_list(task: &mut Task, class: i64, lists: i64, _: i64) -> i64 {
    task.memory.with_heap(|heap| heap.refill(free_lists(task, lists), class as u8)).unwrap_or(0) as i64
}

extern "C" fn trim_lists(task: &mut Task, freed: i64, lists: i64, _: i64) -> i64 {
    let lists = free_lists(task, lists);
    task.memory.with_heap(|heap| {
        if freed == 0 {
            heap.trim(lists);
            heap.return_free_pages();
        } else if is_wiping(task) {
            heap.wipe_listed(lists, freed as usize);
        } else {
            heap.trim(lists);
        }
        Some(0)
    });
    0
}

extern "C" fn allocate_pages(task: &mut Task, size: i64, _: i64, _: i64) -> i64 {
    task.memory.with_heap(|heap| heap.allocate_pages(size as usize)).unwrap_or(0) as i64
}

extern "C" fn free_pages(task: &mut Task, address: i64, _: i64, _: i64) -> i64 {
    let freed = task.memory.with_heap(|heap| {
        heap.free_pages(address as usize)?;
        if is_wiping(task) {
            heap.return_free_pages();
        }
        Some(0)
    });
    freed.unwrap_or(Throw::FREE_FAILED.code)
}

extern "C" fn resize_pages(task: &mut Task, address: i64, size: i64, _: i64) -> i64 {
    let moved = task.memory.with_heap(|heap| {
        let moved = heap.resize_pages(address as usize, size as usize, is_wiping(task))?;
        if is_wiping(task) {
            heap.return_free_pages();
        }
        Some(moved)
    });
    moved.unwrap_or(0) as i64
}

extern "C" fn capacity(task: &mut Task, address: i64, _: i64, _: i64) -> i64 {
    task.memory.with_heap(|heap| heap.capacity(address as usize)).unwrap_or(0) as i64
}
