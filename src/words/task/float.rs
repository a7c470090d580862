//! Floating point: conversions.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells_and_floats, word};
use crate::interpreter::number::Number;

pub static WORDS: WordSet = WordSet {
    name: "Floating point",
    sources: &[forth::FLOAT],
    prepare: None,
    words: &[
        word("fdepth", "( ... -- ... n )", VARIES, "The number of items on the float stack.", |forth| {
            forth.push(forth.task.floats().depth())
        }),
        word("fclearstack", "( F: ... -- )", VARIES, "Empty the float stack.", |forth| {
            forth.task.floats().clear();
            Ok(())
        }),
        word(
            "fliteral",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Compile code that pushes a float.",
            |forth| {
                let value = forth.pop_float()?;
                forth.compile_number(Number::Float(value))
            },
        )
        .compile_only(),
        word(
            "(d>f)",
            "( d -- ) ( F: -- r )",
            cells_and_floats([2, 0], [0, 1]),
            "Internal: convert any double.",
            |forth| {
                let value = forth.pop_double()?;
                forth.push_float(value as f64)
            },
        ),
        word(
            "(f>d)",
            "( -- d ) ( F: r -- )",
            cells_and_floats([0, 2], [1, 0]),
            "Internal: convert any float.",
            |forth| {
                let value = forth.pop_float()?;
                forth.push_double(value as i128)
            },
        ),
    ],
};
