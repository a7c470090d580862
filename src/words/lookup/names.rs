//! Name tokens. A word's name token is its xt, unless it is a synonym.
//!
//! The usual questions are answered in Forth, from a word's details. The rest come here.

use crate::dictionary::FLAGS;
use crate::forth::source;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{Executable, System};
use crate::ir::WordId;
use crate::runtime::{Area, HEADER_BYTES, Outcome};

pub static WORDS: WordSet = WordSet {
    name: "Name tokens",
    sources: &[source!("names.fs")],
    prepare: Some(|forth| {
        let headers = forth.machine.memory.area(Area::Headers);
        forth.set_constant("(first-header)", headers.start as i64)?;
        forth.set_constant("(most-words)", (headers.len() / HEADER_BYTES) as i64)?;
        forth.set_constant("(details-offset)", forth.machine.memory.details_offset())?;
        FLAGS.into_iter().try_for_each(|(name, bit)| forth.set_constant(name, bit.into()))
    }),
    words: &[
        word("(name>string)", "( nt -- addr u )", cells(1, 2), "Internal: NAME>STRING of any xt.", |forth| {
            match pop_name(forth)? {
                (_, Some(word)) => forth.push_bytes(forth.dictionary[word].name),
                (closure, None) => forth.push_all([closure, 0]),
            }
        }),
        word(
            "(name>interpret)",
            "( nt -- xt )",
            cells(1, 1),
            "Internal: NAME>INTERPRET of any xt.",
            |forth| match pop_name(forth)? {
                (_, Some(name)) => forth.push_xt(forth.dictionary.resolve(name)),
                (closure, None) => forth.push(closure),
            },
        ),
        word(
            "(compilation)",
            "( nt -- xt flag )",
            cells(1, 2),
            "Internal: the word that compiling a name runs if the flag is true, and compiles if not.",
            |forth| match pop_name(forth)? {
                (_, Some(name)) => {
                    let (word, immediate) = forth.compilation(name);
                    forth.push_xt(word).and_then(|()| forth.push_flag(immediate))
                }
                (closure, None) => forth.push_all([closure, 0]),
            },
        ),
        word("(name>link)", "( nt1 -- nt2 )", cells(1, 1), "Internal: NAME>LINK of any xt.", |forth| {
            let previous = pop_name(forth)?.1.and_then(|word| forth.dictionary.lists.previous(word));
            let previous = previous.map(|word| forth.ready(word)).transpose()?;
            forth.push_name_token(previous)
        }),
        word("(>does-code)", "( xt1 -- xt2 )", cells(1, 1), "Internal: >DOES-CODE of any xt.", |forth| {
            let action = match forth.pop_executable()? {
                Executable::Word(word) => forth.dictionary.call(word).1,
                Executable::Closure(closure) => Some(closure.action),
            };
            forth.push_name_token(action)
        }),
        word(
            "compile-only?",
            "( nt -- flag )",
            cells(1, 1),
            "Whether a word belongs inside definitions only.",
            |forth| {
                let (name, words) = (pop_name(forth)?.1, &forth.dictionary);
                forth.push_flag(name.is_some_and(|name| words[words.resolve(name)].compile_only))
            },
        ),
        word(
            ">name",
            "( xt -- nt )",
            cells(1, 1),
            "The name token for an xt; 0 if it has no name or is no xt.",
            |forth| {
                let word = forth.dictionary.word_at(forth.pop()?);
                push_if_named(forth, word)
            },
        ),
        word("xt?", "( x -- flag )", cells(1, 1), "Whether x is an xt.", |forth| {
            let (xt, words) = (forth.pop()?, &forth.dictionary);
            forth.push_flag(words.word_at(xt).is_some() || words.closure_at(&forth.machine, xt).is_some())
        }),
        word(
            "latestnt",
            "( -- nt )",
            cells(0, 1),
            "The newest word, even without a name or while it is compiled.",
            |forth| forth.push_name_token(forth.compiler.latest),
        ),
        word(
            "latestxt",
            "( -- xt )",
            cells(0, 1),
            "The xt of the newest word, even while it is compiled.",
            |forth| forth.push_name_token(forth.compiler.latest.map(|name| forth.dictionary.resolve(name))),
        ),
        word("latest", "( -- nt )", cells(0, 1), "The newest word, or 0 if it has no name.", |forth| {
            push_if_named(forth, forth.compiler.latest)
        }),
        word(
            "make-latest",
            "( nt -- )",
            cells(1, 0),
            "Make a word the one that IMMEDIATE and the like change.",
            |forth| {
                forth.compiler.latest = Some(forth.pop_xt()?);
                Ok(())
            },
        ),
    ],
};

/// A token, and its word unless it is a closure.
fn pop_name(forth: &mut System) -> Outcome<(i64, Option<WordId>)> {
    let token = forth.pop()?;
    Ok(match forth.executable_at(token)? {
        Executable::Word(word) => (token, Some(word)),
        Executable::Closure(_) => (token, None),
    })
}

fn push_if_named(forth: &mut System, word: Option<WordId>) -> Outcome {
    forth.push_name_token(word.filter(|&word| !forth.dictionary[word].name.is_empty()))
}
