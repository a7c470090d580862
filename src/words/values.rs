//! Constants and values beyond the single cell, and more ways to change a value.

use super::defining::{define_value, parse_changeable};
use crate::dictionary::Meaning;
use crate::interpreter::builtin::{WordSet, word};
use crate::interpreter::{Forth, Local, LocalKind};
use crate::ir::{Op, WordId};
use crate::runtime::Outcome;
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Constants and values",
    source: None,
    prepare: None,
    words: &[
        word("2constant", "( x1 x2 \"name\" -- )", "Define a word that gives a pair.", |forth| {
            let pair = forth.pop_all::<2>()?;
            define_literals(forth, Prim::LIT, &pair)
        }),
        word("fconstant", "( \"name\" -- ) ( F: r -- )", "Define a word that gives a float.", |forth| {
            let bits = forth.pop_float()?.to_bits();
            define_literals(forth, Prim::FLOAT_LIT, &[bits as i64])
        }),
        word(
            "2value",
            "( x1 x2 \"name\" -- )",
            "Define a word that gives a pair until TO changes it.",
            |forth| {
                let [second, top] = forth.pop_all()?;
                define_value(forth, "2@", "2!", bytemuck::bytes_of(&[top, second]))
            },
        ),
        word(
            "fvalue",
            "( \"name\" -- ) ( F: r -- )",
            "Define a word that gives a float until TO changes it.",
            |forth| {
                let value = forth.pop_float()?;
                define_value(forth, "f@", "f!", &value.to_le_bytes())
            },
        ),
        word("+to", "( i*x \"name\" -- )", "Add to a value or local.", |forth| {
            let (body, store) = parse_changeable(forth)?;
            let add = adding_store(forth, store)?;
            forth.push(body)?;
            forth.execute(add)
        })
        .compiling(&word("", "( C: \"name\" -- )", "", |forth| {
            if let Some(local) = forth.parse_local()? {
                return add_to_local(forth, local);
            }
            let (body, store) = parse_changeable(forth)?;
            let add = adding_store(forth, store)?;
            forth.compile_literal(body)?;
            forth.compile_word(add)
        })),
        word("addr", "( \"name\" -- addr )", "The address where a value or local is kept.", |forth| {
            let (body, _) = parse_changeable(forth)?;
            forth.push(body)
        })
        .compiling(&word("", "( C: \"name\" -- )", "", |forth| match forth.parse_local()? {
            Some(local) => forth.compile_local_address(local),
            None => parse_changeable(forth).and_then(|(body, _)| forth.compile_literal(body)),
        })),
    ],
};

/// Defines a word that pushes `values` by `literal`. Its body holds a copy, the top one first.
fn define_literals(forth: &mut Forth, literal: Prim, values: &[i64]) -> Outcome {
    let ops = values.iter().map(|&value| Op::new(literal, value)).chain([Op::new(Prim::EXIT, 0)]);
    let position = forth.input.source.token;
    define_with_copy(forth, Meaning::Colon(ops.map(|op| op.at(position)).collect()), values).map(drop)
}

/// Defines a word whose meaning holds `values`, with a copy where >BODY finds it, as in Gforth.
pub fn define_with_copy(forth: &mut Forth, meaning: Meaning, values: &[i64]) -> Outcome<WordId> {
    let (word, body) = (forth.define(meaning)?, forth.align()?);
    forth.set_body(word, body)?;
    values.iter().rev().try_for_each(|value| forth.append(&value.to_le_bytes()))?;
    Ok(word)
}

/// The word that adds to what `store` stores.
fn adding_store(forth: &mut Forth, store: WordId) -> Outcome<WordId> {
    let adds = [("f!", "f+!"), ("2!", "2+!")];
    let found = adds.iter().find(|(name, _)| forth.builtin(name) == Ok(store));
    forth.builtin(found.map_or("+!", |(_, add)| add))
}

fn add_to_local(forth: &mut Forth, local: Local) -> Outcome {
    let (kind, add) = match local.kind {
        LocalKind::Float => (local.kind, "f+"),
        LocalKind::Double => (local.kind, "d+"),
        _ => (LocalKind::Cell, "+"),
    };
    forth.compile_local_fetch(Local { kind, ..local })?;
    forth.compile_builtin(add)?;
    forth.compile_local_store(local)
}
