//! Core: words that define words.

use super::values::define_with_copy;
use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::System;
use crate::interpreter::builtin::{VARIES, WordSet, cells, word};
use crate::interpreter::number::Number;
use crate::ir::WordId;
use crate::runtime::{Cell, Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Defining words",
    sources: &[source!("defining.fs")],
    prepare: None,
    words: &[
        word(":", "( \"name\" -- )", cells(0, 0), "Start a colon definition.", |forth| {
            forth.define_hidden(Meaning::Unfinished).and_then(|word| forth.open_definition(word))
        }),
        word(":noname", "( -- xt )", cells(0, 1), "Start a colon definition without a name.", |forth| {
            let word = forth.add_nameless(Meaning::Unfinished)?;
            forth.compiler.latest = Some(word);
            forth.open_definition(word)?;
            forth.push_xt(word)
        }),
        word(";", "( C: -- )", VARIES, "End a colon definition, and make it findable.", |forth| {
            if forth.is_in_quotation() {
                return Err(forth.fail(Throw::UNSTRUCTURED, "the definition ends with `[:` still open"));
            }
            let word = forth.close_definition()?;
            forth.set(Cell::State, 0);
            forth.reveal(word)?;
            let Some((_, sequel, number)) = forth.compiler.sequel.take_if(|(each, ..)| *each == word) else {
                return Ok(());
            };
            forth.push_xt(word).and_then(|()| forth.push(number)).and_then(|()| forth.execute(sequel))
        })
        .compile_only(),
        word("immediate", "( -- )", cells(0, 0), "Make the latest word run even while compiling.", |forth| {
            forth.change_latest(|word| word.immediate = true)
        }),
        word(
            "create",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a word that gives the address HERE has now.",
            |forth| forth.create(None).map(drop),
        ),
        word("variable", "( \"name\" -- )", cells(0, 0), "Define a variable that holds zero.", |forth| {
            forth.create(None)?;
            forth.append(&[0; 8])
        }),
        word("constant", "( x \"name\" -- )", cells(1, 0), "Define a word that gives x.", |forth| {
            let value = forth.pop()?;
            define_with_copy(forth, Meaning::Constant(value), &[value]).map(drop)
        }),
        word(
            "does>",
            "( C: -- )",
            VARIES,
            "Make the rest of the definition the action of the latest word.",
            does,
        )
        .immediate(),
        word(
            "const-does>",
            "( i*x ncells nfloats \"name\" -- )",
            VARIES,
            "Define a word that pushes these items and runs the rest.",
            |forth| {
                let part = forth.add_nameless(Meaning::Unfinished)?;
                hand_over(forth, part, "(const-does>)")
            },
        )
        .compile_only(),
        word(
            "(const-does>)",
            "( i*x ncells nfloats xt -- )",
            VARIES,
            "Internal: what CONST-DOES> compiles.",
            const_does,
        ),
        word("synonym", "( \"new\" \"old\" -- )", cells(0, 0), "Give a word a second name.", |forth| {
            let synonym = forth.define_hidden(Meaning::Unfinished)?;
            let old = forth.parse_name_token()?;
            let (word, immediate) = (forth.dictionary.resolve(old), forth.dictionary[old].immediate);
            let entry = &mut forth.dictionary[synonym];
            (entry.meaning, entry.immediate) = (Meaning::Synonym(word), immediate);
            forth.reveal(synonym)
        }),
        word(
            "alias",
            "( xt \"name\" -- )",
            cells(1, 0),
            "Define a word that runs xt, and is not immediate.",
            |forth| {
                let word = forth.pop_xt().map(|name| forth.dictionary.resolve(name))?;
                if forth.compilation(word).1 {
                    forth.define_colon(|forth| forth.compile_plainly(word)).map(drop)
                } else {
                    forth.define(Meaning::Synonym(word)).map(drop)
                }
            },
        ),
        word(
            "marker",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a word that removes itself and all later words.",
            |forth| {
                let (mark, action) = (forth.mark()?, forth.builtin("(marker)")?);
                let marker = forth.define(Meaning::Created { body: mark as i64, action: Some(action) })?;
                forth.set_body(marker, 0)
            },
        ),
        word("(marker)", "( number -- )", cells(1, 0), "Internal: what a marker runs.", |forth| {
            let mark = forth.pop()?;
            forth.return_to_mark(mark as usize)
        }),
    ],
};

/// Outside a definition it starts the action of the latest word at once, as in Gforth.
fn does(forth: &mut System) -> Outcome {
    let part = forth.add_nameless(Meaning::Unfinished)?;
    if !forth.compiler.is_open() {
        forth.set_does(part)?;
        return forth.open_definition(part);
    }
    hand_over(forth, part, "set-does>")
}

/// Ends the code so far by giving `part` to the named word, and compiles the rest into `part`.
fn hand_over(forth: &mut System, part: WordId, receiver: &str) -> Outcome {
    forth.compile_literal(forth.dictionary.header(part))?;
    forth.compile_builtin(receiver)?;
    forth.continue_definition_in(part)
}

fn const_does(forth: &mut System) -> Outcome {
    let (part, [cells, floats]) = (forth.pop_xt()?, forth.pop_all()?);
    let mut items = (0..cells).map(|_| forth.pop().map(Number::Single)).collect::<Outcome<Vec<_>>>()?;
    for _ in 0..floats {
        items.push(Number::Float(forth.pop_float()?));
    }
    let compile = |forth: &mut System| {
        items.into_iter().rev().try_for_each(|item| forth.compile_number(item))?;
        forth.compile_plainly(part)
    };
    forth.define_colon(compile).map(drop)
}
