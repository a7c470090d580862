//! Parsing up to a delimiter, which may be an extended character or a string.

use crate::interpreter::{System, is_blank};
use crate::runtime::{Bytes, Cell, Outcome, Throw};
use std::ops::Range;

/// Where a character first occurs in a text. A space stands for any blank.
#[inline]
fn find(text: &[u8], delimiter: i64) -> Option<Range<usize>> {
    let start = match delimiter {
        32 => text.iter().position(|&byte| is_blank(byte)),
        0..128 => memchr::memchr(delimiter as u8, text),
        _ => return find_extended(text, delimiter),
    };
    start.map(|start| start..start + 1)
}

/// As with CHAR, a byte that is part of no UTF-8 character stands for itself.
fn find_extended(text: &[u8], delimiter: i64) -> Option<Range<usize>> {
    let character = char::from_u32(u32::try_from(delimiter).ok()?)?;
    let start = memchr::memmem::find(text, character.encode_utf8(&mut [0; 4]).as_bytes());
    let mut passed = 0;
    for chunk in text[..start.unwrap_or(text.len())].utf8_chunks() {
        passed += chunk.valid().len();
        if let Some(index) = chunk.invalid().iter().position(|&byte| i64::from(byte) == delimiter) {
            return Some(passed + index..passed + index + 1);
        }
        passed += chunk.invalid().len();
    }
    start.map(|start| start..start + character.len_utf8())
}

/// Takes the input up to the end of a delimiter in it, or with none all of it. Gives what came before.
#[inline]
fn take_through(forth: &mut System, area: Bytes, delimiter: Option<Range<usize>>) -> Bytes {
    let Range { start, end } = delimiter.unwrap_or(area.len()..area.len());
    forth.set(Cell::ToIn, (forth.input.source.line.len() - area.len() + end) as i64);
    area.part(0..start)
}

pub fn parse(forth: &mut System) -> Outcome {
    let (delimiter, area) = (forth.pop()?, forth.parse_area());
    let text = take_through(forth, area, find(&area, delimiter));
    forth.push_bytes(text)
}

pub fn parse_to_string(forth: &mut System) -> Outcome {
    let (delimiter, area) = (forth.pop_bytes()?, forth.parse_area());
    let found = memchr::memmem::find(&area, &delimiter).map(|start| start..start + delimiter.len());
    let text = take_through(forth, area, found);
    forth.push_bytes(text)
}

/// Skips any delimiters, and parses up to the next.
pub fn parse_word(forth: &mut System, delimiter: i64) -> Bytes {
    if delimiter == i64::from(b' ') {
        return forth.parse_name();
    }
    loop {
        let area = forth.parse_area();
        let text = take_through(forth, area, find(&area, delimiter));
        if !text.is_empty() || area.is_empty() {
            return text;
        }
    }
}

/// As in Gforth, the result lies at HERE, and a space follows it.
pub fn counted_word(forth: &mut System) -> Outcome {
    let delimiter = forth.pop()?;
    let (text, here) = (parse_word(forth, delimiter), forth.get(Cell::Here));
    let length = u8::try_from(text.len()).map_err(|_| Throw::STRING_OVERFLOW)?;
    // The text may itself lie at HERE.
    forth.machine.memory.copy(text, here.wrapping_add(1))?;
    forth.machine.memory.write(here, &[length])?;
    forth.machine.memory.write(here + 1 + i64::from(length), b" ")?;
    forth.push(here)
}
