//! Core: text and numbers on standard output, and lines from standard input.

use crate::forth;
use crate::interpreter::System;
use crate::interpreter::builtin::{VARIES, WordSet, cells, word};
use crate::interpreter::number::Digits;
use crate::runtime::{Outcome, Throw, User};

pub static WORDS: WordSet = WordSet {
    name: "Input and output",
    sources: &[forth::OUTPUT],
    prepare: None,
    words: &[
        word("emit", "( c -- )", cells(1, 0), "Print one byte.", |forth| {
            let byte = forth.pop()?;
            forth.write(&[byte as u8])
        }),
        word("type", "( addr u -- )", cells(2, 0), "Print a string.", |forth| {
            let text = forth.pop_bytes()?;
            forth.write(&text)
        }),
        word("cr", "( -- )", cells(0, 0), "Start a new line.", |forth| forth.write(b"\n")),
        word("space", "( -- )", cells(0, 0), "Print a space.", |forth| forth.write(b" ")),
        word("spaces", "( n -- )", cells(1, 0), "Print n spaces.", |forth| {
            let count = forth.pop()?;
            spaces(forth, count)
        }),
        word(
            ".\"",
            "( \"text\" -- )",
            cells(0, 0),
            "Print the text up to the next quotation mark.",
            |forth| {
                let text = forth.parse_string()?;
                forth.write(&text)
            },
        )
        .compiling(&word("", "( C: \"text\" -- )", VARIES, "", |forth| {
            let text = forth.parse_string()?;
            forth.compile_string(&text)?;
            forth.compile_builtin("type")
        })),
        word(
            ".(",
            "( \"text\" -- )",
            cells(0, 0),
            "Print the text up to the next closing parenthesis, at once.",
            |forth| {
                let (text, _) = forth.parse(b')');
                forth.write(&text)
            },
        )
        .immediate(),
        word(".", "( n -- )", cells(1, 0), "Print a number and a space.", |forth| {
            let value = forth.pop()?;
            print_number(forth, value.into(), None)
        }),
        word("u.", "( u -- )", cells(1, 0), "Print an unsigned number and a space.", |forth| {
            let value = forth.pop()? as u64;
            print_number(forth, value.into(), None)
        }),
        word(".r", "( n width -- )", cells(2, 0), "Print a number at the right of a field.", |forth| {
            let [value, width] = forth.pop_all()?;
            print_number(forth, value.into(), Some(width))
        }),
        word(
            "u.r",
            "( u width -- )",
            cells(2, 0),
            "Print an unsigned number at the right of a field.",
            |forth| {
                let [value, width] = forth.pop_all()?;
                print_number(forth, (value as u64).into(), Some(width))
            },
        ),
        word(
            "accept",
            "( addr n1 -- n2 )",
            cells(2, 1),
            "Read a line of at most n1 bytes, and give its length.",
            |forth| {
                let ([address, most], mut line) = (forth.pop_all()?, Vec::new());
                forth.read_line(&mut line, most.max(0) as usize)?;
                forth.machine.memory.write(address, &line)?;
                forth.push(line.len() as i64)
            },
        ),
    ],
};

fn spaces(forth: &mut System, count: i64) -> Outcome {
    (0..count).try_for_each(|_| crate::runtime::check_interrupt().and_then(|()| forth.write(b" ")))
}

/// Prints at the right of a field of some width, or else with a space after it.
#[inline]
pub fn print_number(forth: &mut System, value: i128, width: Option<i64>) -> Outcome {
    print_magnitude(forth, value.unsigned_abs(), value < 0, width)
}

#[inline]
pub fn print_magnitude(forth: &mut System, magnitude: u128, negative: bool, width: Option<i64>) -> Outcome {
    let base = forth.user(User::Base);
    if base < 2 {
        return Err(forth.fail(Throw::BAD_NUMBER, format!("numbers cannot be printed in base {base}")));
    }
    let digits = Digits::new(magnitude, negative, base as u64);
    match width {
        Some(width) => spaces(forth, width.saturating_sub(digits.bare().len() as i64))
            .and_then(|()| forth.write(digits.bare())),
        None => forth.write(digits.with_space()),
    }
}
