//! Gforth's interface for building words piece by piece. Most of it changes the latest word.

use crate::dictionary::{Meaning, Word};
use crate::forth::source;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, variable, word};
use crate::ir::WordId;
use crate::runtime::{Cell, Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Building words",
    sources: &[source!("building.fs")],
    prepare: None,
    words: &[
        variable("warnings", Cell::Warnings, "The variable that, unless zero, has redefinitions reported."),
        word(
            "nextname",
            "( addr u -- )",
            cells(2, 0),
            "Give the name for the next definition, which then parses none.",
            |forth| {
                forth.compiler.next_name = Some(forth.pop_bytes()?.to_vec());
                Ok(())
            },
        ),
        word(
            "(:then)",
            "( x xt -- )",
            cells(2, 0),
            "Internal: start a nameless definition, whose `;` runs xt ( xt x -- ).",
            |forth| {
                let (sequel, number, word) =
                    (forth.pop_xt()?, forth.pop()?, forth.add_nameless(Meaning::Unfinished)?);
                (forth.compiler.latest, forth.compiler.sequel) = (Some(word), Some((word, sequel, number)));
                forth.open_definition(word)
            },
        ),
        word("reveal", "( -- )", cells(0, 0), "Make the latest word findable.", |forth| {
            forth.latest().and_then(|word| forth.reveal(word))
        }),
        word(
            "compile-only",
            "( -- )",
            cells(0, 0),
            "Make the latest word an error outside definitions.",
            |forth| forth.change_latest(|word| word.compile_only = true),
        ),
        word(
            "set-does>",
            "( xt -- )",
            cells(1, 0),
            "Make the latest word push its body and run xt.",
            |forth| {
                let action = forth.pop_xt()?;
                forth.set_does(action)
            },
        ),
        word(
            "set-optimizer",
            "( xt -- )",
            cells(1, 0),
            "Make COMPILE, of the latest word run xt ( xt -- ) instead.",
            |forth| attach(forth, |word| &mut word.optimizer),
        ),
        word(
            "set-compsem",
            "( xt -- )",
            cells(1, 0),
            "Make the latest word run xt when it is met while compiling.",
            |forth| attach(forth, |word| &mut word.compilation),
        ),
        word(
            "set-to",
            "( xt -- )",
            cells(1, 0),
            "Make TO and its kin run xt ( i*x operation xt -- j*x ) for the latest word.",
            |forth| attach(forth, |word| &mut word.to_method),
        ),
        word(
            "create-from",
            "( nt \"name\" -- )",
            cells(1, 0),
            "Start a word that behaves like one that CREATE made; REVEAL it.",
            create_from,
        ),
        word(
            "interpret/compile:",
            "( xt1 xt2 \"name\" -- )",
            cells(2, 0),
            "Define a word that runs xt1 when interpreted, and xt2 while compiling.",
            |forth| {
                let (compilation, interpretation) = (forth.pop_xt()?, forth.pop_xt()?);
                forth.define_colon(|forth| forth.compile_plainly(interpretation))?;
                forth.change_latest(|word| word.compilation = Some(compilation))
            },
        ),
        word("body>", "( addr -- xt )", cells(1, 1), "The word whose data is at an address.", |forth| {
            let body = forth.pop()?;
            let mut words = (0..forth.dictionary.count() as u32).rev().map(WordId);
            let word = words.find(|&word| body != 0 && forth.body(word) == Ok(body));
            let word = word
                .ok_or_else(|| forth.fail(Throw::NOT_CREATED, format!("{body} is not the body of a word")))?;
            forth.push_xt(word)
        }),
    ],
};

fn attach(forth: &mut System, slot: fn(&mut Word) -> &mut Option<WordId>) -> Outcome {
    let action = forth.pop_xt()?;
    forth.latest().map(|word| forth.note_patch(word, action))?;
    forth.change_latest(|word| *slot(word) = Some(action))
}

fn create_from(forth: &mut System) -> Outcome {
    let model = forth.pop_xt()?;
    let model = forth.dictionary[forth.dictionary.resolve(model)].clone();
    let action = match model.meaning {
        Meaning::Created { action, .. } => action,
        Meaning::Constant(_) => Some(forth.builtin("@")?),
        _ => {
            return Err(
                forth.fail(Throw::NOT_CREATED, format!("CREATE did not make `{}`", model.display_name()))
            );
        }
    };
    let body = forth.align()?;
    forth.define_hidden(Meaning::Created { body, action })?;
    forth.change_latest(|word| {
        let Word { name, position, list, .. } = *word;
        *word = Word { name, position, list, meaning: word.meaning.clone(), taken: false, ..model };
    })
}
