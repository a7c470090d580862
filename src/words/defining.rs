//! Core: words that define words.

use crate::dictionary::Meaning;
use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::ir::WordId;
use crate::runtime::{Cell, Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Defining words",
    source: Some(("defining.fs", include_str!("defining.fs"))),
    prepare: None,
    words: &[
        word(":", "( \"name\" -- )", "Start a colon definition.", |forth| {
            forth.define_hidden(Meaning::Unfinished).map(|word| forth.open_definition(word))
        }),
        word(":noname", "( -- xt )", "Start a colon definition without a name.", |forth| {
            let word = forth.add_nameless(Meaning::Unfinished)?;
            forth.compiler.latest = Some(word);
            forth.open_definition(word);
            forth.push_xt(word)
        }),
        word(";", "( C: -- )", "End a colon definition, and make it findable.", |forth| {
            let word = forth.close_definition()?;
            forth.dictionary.reveal(word);
            forth.set(Cell::State, 0);
            Ok(())
        })
        .compile_only(),
        word("immediate", "( -- )", "Make the latest word run even while compiling.", |forth| {
            forth.latest().map(|word| forth.dictionary[word].immediate = true)
        }),
        word("create", "( \"name\" -- )", "Define a word that gives the address HERE has now.", |forth| {
            forth.create(None).map(drop)
        }),
        word("variable", "( \"name\" -- )", "Define a variable that holds zero.", |forth| {
            forth.create(None)?;
            forth.append(&[0; 8])
        }),
        word("constant", "( x \"name\" -- )", "Define a word that gives x.", |forth| {
            let value = forth.pop()?;
            forth.define(Meaning::Constant(value)).map(drop)
        }),
        word("value", "( x \"name\" -- )", "Define a word that gives x until TO changes it.", |forth| {
            let value = forth.pop()?;
            define_value(forth, "@", "!", &value.to_le_bytes())
        }),
        word("defer", "( \"name\" -- )", "Define a word that runs whatever IS gives it.", |forth| {
            let unset = forth.builtin("(unset)")?;
            define_value(forth, "perform", "!", &forth.dictionary.header(unset).to_le_bytes())
        }),
        word("(unset)", "( -- )", "Internal: what a new DEFER runs.", |forth| {
            Err(forth.fail(Throw::UNSUPPORTED, "a deferred word ran before IS gave it an action"))
        }),
        word("does>", "( C: -- )", "Make the rest of the definition the action of the latest word.", does)
            .immediate(),
        word("set-does>", "( xt -- )", "Make the latest word push its body and run xt.", |forth| {
            let action = forth.pop_xt()?;
            forth.set_does(action)
        }),
        word("to", "( i*x \"name\" -- )", "Give a value or local a new content.", to).compiling(&COMPILE_TO),
        word("is", "( i*x \"name\" -- )", "Make a deferred word run the xt on the stack.", to)
            .compiling(&COMPILE_TO),
        word("action-of", "( \"name\" -- xt )", "The xt that a deferred word runs.", |forth| {
            let (body, _) = parse_changeable(forth)?;
            forth.push(forth.machine.memory.fetch(body)?)
        })
        .compiling(&word("", "( C: \"name\" -- )", "", |forth| {
            if let Some(local) = forth.parse_local()? {
                return forth.compile(crate::table::Prim::LOCAL_FETCH, local.offset);
            }
            let (body, _) = parse_changeable(forth)?;
            forth.compile_literal(body)?;
            forth.compile_builtin("@")
        })),
        word(
            "marker",
            "( \"name\" -- )",
            "Define a word that removes itself and all later words.",
            |forth| {
                let (mark, action) = (forth.mark(), forth.builtin("(marker)")?);
                forth.define(Meaning::Created { body: mark as i64, action: Some(action) }).map(drop)
            },
        ),
        word("(marker)", "( number -- )", "Internal: what a marker runs.", |forth| {
            let mark = forth.pop()?;
            forth.return_to_mark(mark as usize)
        }),
    ],
};

static COMPILE_TO: crate::interpreter::builtin::Builtin = word("", "( C: \"name\" -- )", "", |forth| {
    if let Some(local) = forth.parse_local()? {
        return forth.compile_local_store(local);
    }
    let (body, store) = parse_changeable(forth)?;
    forth.compile_literal(body)?;
    forth.compile_word(store)
});

/// Defines a word with `content` as its body, which the named built-in words read and change.
pub fn define_value(forth: &mut Forth, fetch: &str, store: &str, content: &[u8]) -> Outcome {
    let (fetch, store) = (forth.builtin(fetch)?, forth.builtin(store)?);
    let word = forth.create(Some(fetch))?;
    forth.dictionary[word].to = Some(store);
    forth.append(content)
}

/// Parses the name of a value or deferred word, and gives its body and the word that stores there.
pub fn parse_changeable(forth: &mut Forth) -> Outcome<(i64, WordId)> {
    let word = forth.parse_word()?;
    let word = &forth.dictionary[word];
    if let (&Meaning::Created { body, .. }, Some(store)) = (&word.meaning, word.to) {
        return Ok((body, store));
    }
    Err(forth.fail(Throw::BAD_NAME, format!("`{}` is neither a value nor deferred", word.display_name())))
}

fn to(forth: &mut Forth) -> Outcome {
    let (body, store) = parse_changeable(forth)?;
    forth.push(body)?;
    forth.execute(store)
}

/// Outside a definition it starts the action of the latest word at once, as in Gforth.
fn does(forth: &mut Forth) -> Outcome {
    let part = forth.add_nameless(Meaning::Unfinished)?;
    if !forth.compiler.is_open() {
        forth.set_does(part)?;
        forth.open_definition(part);
        return Ok(());
    }
    forth.compile_literal(forth.dictionary.header(part))?;
    forth.compile_builtin("set-does>")?;
    forth.continue_definition_in(part)
}
