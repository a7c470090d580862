//! Facility: the screen and the clock.

use crate::forth;
use crate::interpreter::builtin::{WordSet, reading_leaf, writing_leaf};
use crate::runtime::{Task, os, result_or_code};
use std::time::SystemTime;

pub static WORDS: WordSet = WordSet {
    name: "Facility",
    sources: &[forth::FACILITY],
    prepare: None,
    words: &[
        reading_leaf("(now)", "( -- u )", 0, "Internal: nanoseconds since 1970.", now),
        writing_leaf(
            "(local-time)",
            "( addr -- ior )",
            1,
            "Internal: store the six cells of TIME&DATE.",
            local_time,
        ),
    ],
};

extern "C" fn now(_: &mut Task, _: i64, _: i64, _: i64) -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64
}

extern "C" fn local_time(task: &mut Task, address: i64, _: i64, _: i64) -> i64 {
    let time = os::local_time().map(i64::from);
    result_or_code(task.memory.write(address, bytemuck::bytes_of(&time)).map(|()| 0))
}
