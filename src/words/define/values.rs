//! Constants and values beyond the single cell.

use super::to::define_value;
use crate::dictionary::Meaning;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, cells_and_floats, word};
use crate::ir::WordId;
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
                define_wide_constant(forth, "2@", "(2constant,)", &[pair[1], pair[0]])
            },
        ),
        word(
            "fconstant",
            "( \"name\" -- ) ( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Define a word that gives a float.",
            |forth| {
                let bits = forth.pop_float()?.to_bits();
                define_wide_constant(forth, "f@", "(fconstant,)", &[bits as i64])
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
        word("(2constant,)", "( xt -- )", cells(1, 0), "Internal: compile a 2CONSTANT.", |forth| {
            compile_content(forth, Prim::LIT, 2)
        }),
        word("(fconstant,)", "( xt -- )", cells(1, 0), "Internal: compile an FCONSTANT.", |forth| {
            compile_content(forth, Prim::FLOAT_LIT, 1)
        }),
    ],
};

/// Defines a word that fetches its content when it runs, and compiles that as literals.
fn define_wide_constant(forth: &mut System, fetch: &str, optimizer: &str, content: &[i64]) -> Outcome {
    let (fetch, optimizer) = (forth.builtin(fetch)?, forth.builtin(optimizer)?);
    let word = forth.create(Some(fetch))?;
    forth.dictionary[word].optimizer = Some(optimizer);
    forth.append(bytemuck::cast_slice(content))
}

fn compile_content(forth: &mut System, literal: Prim, cells: i64) -> Outcome {
    let body = forth.pop_xt().and_then(|word| forth.body(word))?;
    (0..cells).rev().try_for_each(|cell| forth.compile(literal, forth.machine.memory.fetch(body + 8 * cell)?))
}

/// Defines a word whose meaning holds `values`, with a copy where >BODY finds it, as in Gforth.
pub fn define_with_copy(forth: &mut System, meaning: Meaning, values: &[i64]) -> Outcome<WordId> {
    let (word, body) = (forth.define(meaning)?, forth.align()?);
    forth.set_body(word, body)?;
    values.iter().rev().try_for_each(|value| forth.append(&value.to_le_bytes()))?;
    Ok(word)
}
