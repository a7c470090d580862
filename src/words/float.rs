//! Floating point: conversions.

use crate::interpreter::builtin::{WordSet, word};
use crate::interpreter::number::Number;

pub static WORDS: WordSet = WordSet {
    name: "Floating point",
    source: Some(("float.fs", include_str!("float.fs"))),
    prepare: None,
    words: &[
        word("fdepth", "( ... -- ... n )", "The number of items on the float stack.", |forth| {
            forth.push(forth.machine.floats().depth())
        }),
        word("fclearstack", "( F: ... -- )", "Empty the float stack.", |forth| {
            forth.machine.floats().clear();
            Ok(())
        }),
        word("fliteral", "( F: r -- )", "Compile code that pushes a float.", |forth| {
            let value = forth.pop_float()?;
            forth.compile_number(Number::Float(value))
        })
        .compile_only(),
        word("(d>f)", "( d -- ) ( F: -- r )", "Internal: convert any double.", |forth| {
            let value = forth.pop_double()?;
            forth.push_float(value as f64)
        }),
        word("(f>d)", "( -- d ) ( F: r -- )", "Internal: convert any float.", |forth| {
            let value = forth.pop_float()?;
            forth.push_double(value as i128)
        }),
    ],
};
