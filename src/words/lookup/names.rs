//! Name tokens. A word's name token is its xt, unless it is a synonym.

use crate::forth::source;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::Outcome;

pub static WORDS: WordSet = WordSet {
    name: "Name tokens",
    sources: &[source!("names.fs")],
    prepare: None,
    words: &[
        word("name>string", "( nt -- addr u )", cells(1, 2), "The name of a word.", |forth| {
            let word = forth.pop_xt()?;
            forth.push_bytes(forth.dictionary[word].name)
        }),
        word(
            "name>interpret",
            "( nt -- xt )",
            cells(1, 1),
            "What a word does when it is interpreted.",
            |forth| {
                let name = forth.pop_xt()?;
                forth.push_xt(forth.dictionary.resolve(name))
            },
        ),
        word(
            "name>compile",
            "( nt -- x xt )",
            cells(1, 2),
            "What a word does while compiling: run xt on x.",
            |forth| {
                let name = forth.pop_xt()?;
                let (word, immediate) = forth.compilation(name);
                let action = forth.builtin(if immediate { "execute" } else { "compile," })?;
                forth.push_xt(word).and_then(|()| forth.push_xt(action))
            },
        ),
        word(
            "name>link",
            "( nt1 -- nt2 )",
            cells(1, 1),
            "The previous word of the same list, or 0.",
            |forth| {
                let word = forth.pop_xt()?;
                let previous =
                    forth.dictionary.lists.previous(word).map(|word| forth.ready(word)).transpose()?;
                forth.push_name_token(previous)
            },
        ),
        word(
            "immediate?",
            "( nt -- flag )",
            cells(1, 1),
            "Whether a word runs even while compiling.",
            |forth| {
                let name = forth.pop_xt()?;
                forth.push_flag(forth.compilation(name).1)
            },
        ),
        word(
            "compile-only?",
            "( nt -- flag )",
            cells(1, 1),
            "Whether a word belongs inside definitions only.",
            |forth| {
                let name = forth.pop_xt()?;
                forth.push_flag(forth.dictionary[forth.dictionary.resolve(name)].compile_only)
            },
        ),
        word(
            ">name",
            "( xt -- nt )",
            cells(1, 1),
            "The name token for an xt; 0 if it has no name or is no xt.",
            |forth| {
                let xt = forth.pop()?;
                let word =
                    forth.dictionary.word_at(xt).filter(|&word| !forth.dictionary[word].name.is_empty());
                forth.push(word.map_or(0, |_| xt))
            },
        ),
        word("xt?", "( x -- flag )", cells(1, 1), "Whether x is an xt.", |forth| {
            let xt = forth.pop()?;
            forth.push_flag(forth.dictionary.word_at(xt).is_some())
        }),
        word(
            "latestnt",
            "( -- nt )",
            cells(0, 1),
            "The newest word, even without a name or while it is compiled.",
            |forth| forth.push_name_token(forth.compiler.latest),
        ),
        word(
            "make-latest",
            "( nt -- )",
            cells(1, 0),
            "Make a word the one that IMMEDIATE and the like change.",
            make_latest,
        ),
    ],
};

fn make_latest(forth: &mut System) -> Outcome {
    forth.compiler.latest = Some(forth.pop_xt()?);
    Ok(())
}
