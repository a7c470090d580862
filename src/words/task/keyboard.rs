//! Single keys: at once and unechoed from a terminal, and plain bytes from anything else.

use crate::forth;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::{Outcome, Throw, terminal};

pub static WORDS: WordSet = WordSet {
    name: "Keyboard",
    sources: &[forth::KEYBOARD],
    prepare: None,
    words: &[
        word("key", "( -- c )", cells(0, 1), "Read one byte of standard input.", |forth| {
            let byte = wait_for_key(forth)?[0];
            forth.consume_input(1);
            forth.push(byte.into())
        }),
        word("key?", "( -- flag )", cells(0, 1), "Can KEY give a byte without waiting?", key_is_ready),
        word(
            "ekey",
            "( -- x )",
            cells(0, 1),
            "Read a character, or the code of a special key such as K-LEFT.",
            |forth| {
                let event = read_event(forth)?;
                forth.push(event)
            },
        ),
        word("ekey?", "( -- flag )", cells(0, 1), "Can EKEY give an event without waiting?", key_is_ready),
        word("emit?", "( -- flag )", cells(0, 1), "Can EMIT print without waiting?", |forth| {
            let ready = terminal::can_write().map_err(|error| forth.output_failed(error))?;
            forth.push_flag(ready)
        }),
    ],
};

const ESCAPE: u8 = 27;
/// How long the rest of a key's bytes may take; an Escape with nothing after it is that key.
const PATIENCE_MILLISECONDS: i32 = 50;
const LONGEST_SEQUENCE: usize = 16;

/// Special keys count up from here, in the order of `keyboard.fs`.
const K_LEFT: i64 = 0x8000_0000;
const F1: i64 = 11;
/// Terminals number Shift, Alt and Ctrl in the order of the masks.
const MODIFIER_SHIFT: u32 = 28;

fn wait_for_key(forth: &mut System) -> Outcome<&[u8]> {
    terminal::make_raw();
    Some(forth.peek_input()?).filter(|bytes| !bytes.is_empty()).ok_or(Throw::END_OF_FILE)
}

/// The next byte, if it comes in time.
fn peek(forth: &mut System, milliseconds: i32) -> Outcome<Option<u8>> {
    let ready = forth.console.has_input()
        || (forth.console.flush())
            .and_then(|()| terminal::can_read(milliseconds))
            .map_err(|error| forth.output_failed(error))?;
    Ok(if ready { forth.peek_input()?.first().copied() } else { None })
}

/// Takes the next byte, if it comes in time and is of the wanted kind.
fn take_if(forth: &mut System, wanted: impl Fn(&u8) -> bool) -> Outcome<Option<u8>> {
    Ok(peek(forth, PATIENCE_MILLISECONDS)?.filter(wanted).inspect(|_| forth.consume_input(1)))
}

fn key_is_ready(forth: &mut System) -> Outcome {
    terminal::make_raw();
    let ready = peek(forth, 0)?.is_some();
    forth.push_flag(ready)
}

fn read_event(forth: &mut System) -> Outcome<i64> {
    let first = wait_for_key(forth)?[0];
    forth.consume_input(1);
    if first == ESCAPE {
        return Ok(read_special_key(forth)?.unwrap_or(ESCAPE.into()));
    }
    let mut bytes = vec![first];
    while bytes.len() < first.leading_ones().min(4) as usize
        && let Some(byte) = take_if(forth, |byte| byte.leading_ones() == 1)?
    {
        bytes.push(byte);
    }
    Ok(str::from_utf8(&bytes)
        .ok()
        .and_then(|text| text.chars().next())
        .map_or(first.into(), |each| each as i64))
}

/// Reads what follows an Escape: `[` or `O`, numbers with `;` between them, and a last letter or `~`.
fn read_special_key(forth: &mut System) -> Outcome<Option<i64>> {
    if take_if(forth, |byte| b"[O".contains(byte))?.is_none() {
        return Ok(None);
    }
    // The Linux console sends `[[A` to `[[E` for F1 to F5.
    if take_if(forth, |&byte| byte == b'[')?.is_some() {
        let letter = take_if(forth, |byte| (b'A'..=b'E').contains(byte))?;
        return Ok(letter.map(|letter| K_LEFT + F1 + i64::from(letter - b'A')));
    }
    let mut numbers = String::new();
    while numbers.len() < LONGEST_SEQUENCE
        && let Some(byte) = take_if(forth, |byte| (b'0'..=b';').contains(byte))?
    {
        numbers.push(byte.into());
    }
    let last = take_if(forth, |byte| (b'@'..=b'~').contains(byte))?;
    let mut numbers = numbers.split(';').map(|number| number.parse().unwrap_or(1));
    let key = last.and_then(|last| special_key(last, numbers.next()?));
    let modifiers = (numbers.next().unwrap_or(1) - 1) & 7;
    Ok(key.map(|key| (K_LEFT + key) | modifiers << MODIFIER_SHIFT))
}

fn special_key(last: u8, number: i64) -> Option<i64> {
    Some(match (last, number) {
        (b'D', _) => 0,
        (b'C', _) => 1,
        (b'A', _) => 2,
        (b'B', _) => 3,
        (b'H', _) | (b'~', 1 | 7) => 4,
        (b'F', _) | (b'~', 4 | 8) => 5,
        (b'~', 5 | 6) => number + 1,
        (b'~', 2 | 3) => number + 6,
        (b'P'..=b'S', _) => F1 + i64::from(last - b'P'),
        (b'~', 11..=15) => F1 + number - 11,
        (b'~', 17..=21) => F1 + number - 12,
        (b'~', 23 | 24) => F1 + number - 13,
        _ => return None,
    })
}
