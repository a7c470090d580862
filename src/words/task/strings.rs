//! Strings, and the searches through long ones.
//!
//! A search reads no further than it must, so it goes through memory piece by piece.

use crate::forth;
use crate::interpreter::builtin::{WordSet, reading_leaf};
use crate::runtime::{Outcome, Task, result_or_code};

/// How much of a text is checked and searched at a time, unless what is sought is longer.
const SEARCH_WINDOW: u64 = 64 << 10;

pub static WORDS: WordSet = WordSet {
    name: "Strings",
    sources: &[forth::SCANNING, forth::STRINGS, forth::SUBSTITUTION],
    prepare: None,
    words: &[
        reading_leaf(
            "(scan-long)",
            "( addr u c -- n )",
            3,
            "Internal: where the first c is, or u, or an error.",
            scan_long,
        ),
        reading_leaf(
            "(line-length-long)",
            "( addr u1 -- u2 )",
            2,
            "Internal: where the first LF or CR of a buffer is, or u1.",
            line_length_long,
        ),
        reading_leaf(
            "(line-feeds)",
            "( addr u1 -- u2 )",
            2,
            "Internal: how many LFs a buffer has.",
            line_feeds,
        ),
        reading_leaf(
            "(order-long)",
            "( addr1 addr2 u -- n )",
            3,
            "Internal: 0, 1 or 2 for before, equal or after, or an error.",
            order_long,
        ),
        reading_leaf(
            "(search-long)",
            "( addr1 u addr2 -- n )",
            3,
            "Internal: where the string whose pair is at addr2 is, or u, or an error.",
            search_long,
        ),
    ],
};

extern "C" fn scan_long(task: &mut Task, address: i64, length: i64, byte: i64) -> i64 {
    let scan = || {
        let mut done = 0;
        while done != length {
            let piece = task.memory.leading_bytes(address.wrapping_add(done), length.wrapping_sub(done))?;
            if let Some(found) = memchr::memchr(byte as u8, &piece) {
                return Ok(done + found as i64);
            }
            done += piece.len() as i64;
        }
        Ok(length)
    };
    result_or_code(scan())
}

extern "C" fn line_length_long(task: &mut Task, address: i64, length: i64, _: i64) -> i64 {
    let end = task.memory.bytes(address, length).ok().and_then(|text| memchr::memchr2(b'\n', b'\r', &text));
    end.map_or(length, |end| end as i64)
}

extern "C" fn line_feeds(task: &mut Task, address: i64, length: i64, _: i64) -> i64 {
    task.memory.bytes(address, length).map_or(0, |text| memchr::memchr_iter(b'\n', &text).count() as i64)
}

extern "C" fn order_long(task: &mut Task, first: i64, second: i64, length: i64) -> i64 {
    let order = || {
        let mut done = 0;
        while done != length {
            let one = task.memory.leading_bytes(first.wrapping_add(done), length.wrapping_sub(done))?;
            let other = task.memory.leading_bytes(second.wrapping_add(done), one.len() as i64)?;
            let order = one[..other.len()].cmp(&other);
            if order.is_ne() {
                return Ok(order as i64 + 1);
            }
            done += other.len() as i64;
        }
        Ok(1)
    };
    result_or_code(order())
}

extern "C" fn search_long(task: &mut Task, address: i64, length: i64, sought: i64) -> i64 {
    result_or_code(search(task, address, length as u64, sought))
}

fn search(task: &Task, address: i64, length: u64, sought: i64) -> Outcome<i64> {
    let memory = &task.memory;
    let part = memory.bytes(memory.fetch(sought + 8)?, memory.fetch(sought)?)?;
    let (finder, overlap) = (memchr::memmem::Finder::new(&*part), part.len() as u64);
    let (step, mut done) = (SEARCH_WINDOW.max(overlap), 0);
    while done < length {
        let window =
            memory.bytes(address.wrapping_add(done as i64), (length - done).min(step + overlap) as i64)?;
        if let Some(found) = finder.find(&window) {
            return Ok(done as i64 + found as i64);
        }
        done += step;
    }
    Ok(length as i64)
}
