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
                forth.compiler.next_name = Some(forth.pop_bytes()?.try_to_vec()?);
                Ok(())
            },
        ),
        word(
            "noname",
            "( -- )",
            cells(0, 0),
            "Make the next definition nameless; LATESTXT gives its xt.",
            |forth| {
                forth.compiler.next_name = Some(Vec::new());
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
            let word = forth
                .dictionary
                .word_with_body(&forth.machine, body)
                .ok_or_else(|| forth.fail(Throw::NOT_CREATED, format!("{body} is not the body of a word")))?;
            forth.push_xt(word)
        }),
        word("reveal!", "( nt wid -- )", cells(2, 0), "Make a word findable in a list.", reveal_in),
        word("in-colon-def?", "( -- flag )", cells(0, 1), "Whether a definition is open.", |forth| {
            forth.push_flag(forth.compiler.is_open())
        }),
    ],
};

/// A word that is in a list already gets a synonym.
fn reveal_in(forth: &mut System) -> Outcome {
    let (list, mut word) = (forth.pop_list()?, forth.pop_xt()?);
    if forth.dictionary.lists.is_revealed(word) {
        let Word { name, immediate, .. } = forth.dictionary[word];
        word = forth.add_nameless(Meaning::Synonym(forth.dictionary.resolve(word)))?;
        (forth.dictionary[word].name, forth.dictionary[word].immediate) = (name, immediate);
    }
    forth.dictionary[word].list = list;
    forth.reveal(word)
}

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
