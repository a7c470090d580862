//! Constants and values beyond the single cell.

use super::to::define_value;
use crate::dictionary::Meaning;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, cells_and_floats, word};
use crate::ir::{Op, WordId};
use crate::runtime::Outcome;
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Constants and values",
    sources: &[],
    prepare: None,
    words: &[
        word(
            "2constant",
            "( x1 x2 \"name\" -- )",
            cells(2, 0),
            "Define a word that gives a pair.",
            |forth| {
                let pair = forth.pop_all::<2>()?;
                define_literals(forth, Prim::LIT, &pair)
            },
        ),
        word(
            "fconstant",
            "( \"name\" -- ) ( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Define a word that gives a float.",
            |forth| {
                let bits = forth.pop_float()?.to_bits();
                define_literals(forth, Prim::FLOAT_LIT, &[bits as i64])
            },
        ),
        word(
            "2value",
            "( x1 x2 \"name\" -- )",
            cells(2, 0),
            "Define a word that gives a pair until TO changes it.",
            |forth| {
                let [second, top] = forth.pop_all()?;
                define_value(forth, "2@", "2!", bytemuck::bytes_of(&[top, second]))
            },
        ),
        word(
            "fvalue",
            "( \"name\" -- ) ( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Define a word that gives a float until TO changes it.",
            |forth| {
                let value = forth.pop_float()?;
                define_value(forth, "f@", "f!", &value.to_le_bytes())
            },
        ),
    ],
};

/// Defines a word that pushes `values` by `literal`. Its body holds a copy, the top one first.
fn define_literals(forth: &mut System, literal: Prim, values: &[i64]) -> Outcome {
    let ops = values.iter().map(|&value| Op::new(literal, value)).chain([Op::new(Prim::EXIT, 0)]);
    let position = forth.input.source.token;
    define_with_copy(forth, Meaning::Colon(ops.map(|op| op.at(position)).collect()), values).map(drop)
}

/// Defines a word whose meaning holds `values`, with a copy where >BODY finds it, as in Gforth.
pub fn define_with_copy(forth: &mut System, meaning: Meaning, values: &[i64]) -> Outcome<WordId> {
    let (word, body) = (forth.define(meaning)?, forth.align()?);
    forth.set_body(word, body)?;
    values.iter().rev().try_for_each(|value| forth.append(&value.to_le_bytes()))?;
    Ok(word)
}
