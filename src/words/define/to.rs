//! Values and deferred words, and TO with its kin.

use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::builtin::{Builtin, Function, VARIES, WordSet, cells, word};
use crate::interpreter::{Executable, Mode, Named, Operation, System};
use crate::ir::WordId;
use crate::runtime::{Area, CLOSURE_BYTES, Outcome, SharedRoutine, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Values and deferred words",
    sources: &[source!("to.fs")],
    prepare: None,
    words: &[
        word(
            "value",
            "( x \"name\" -- )",
            cells(1, 0),
            "Define a word that gives x until TO changes it.",
            |forth| {
                let value = forth.pop()?;
                define_value(forth, "@", "!", &value.to_le_bytes())
            },
        ),
        word(
            "defer",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a word that runs whatever IS gives it.",
            |forth| {
                define_value(forth, "perform", "!", &[0; 8])?;
                let word = forth.latest()?;
                unset(forth, word)
            },
        ),
        word(
            "forward",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a word that runs the next definition of its name in its list.",
            |forth| {
                let (body, action) =
                    (forth.machine.memory.take_aligned(Area::Names, 8)?, forth.builtin("(forward)")?);
                let word = forth.define(Meaning::Created { body, action: Some(action) })?;
                unset(forth, word)
            },
        ),
        word("(unset)", "( xt -- )", cells(1, 0), "Internal: what a new DEFER runs.", |forth| {
            let name = forth.pop_xt().map(|word| forth.dictionary[word].display_name().into_owned())?;
            Err(forth
                .fail(Throw::UNSUPPORTED, format!("the deferred word `{name}` has not been given an action")))
        }),
        word("to", "( i*x \"name\" -- )", VARIES, "Give a value or local a new content.", |forth| {
            now(forth, Operation::To)
        })
        .compiling(&compiler(|forth| later(forth, Operation::To))),
        word("+to", "( i*x \"name\" -- )", VARIES, "Add to a value or local.", |forth| {
            now(forth, Operation::PlusTo)
        })
        .compiling(&compiler(|forth| later(forth, Operation::PlusTo))),
        word("is", "( i*x \"name\" -- )", VARIES, "Make a deferred word run the xt on the stack.", |forth| {
            now(forth, Operation::Is)
        })
        .compiling(&compiler(|forth| later(forth, Operation::Is))),
        word("action-of", "( i*x \"name\" -- xt )", VARIES, "The xt that a deferred word runs.", |forth| {
            now(forth, Operation::ActionOf)
        })
        .compiling(&compiler(|forth| later(forth, Operation::ActionOf))),
        word("addr", "( i*x \"name\" -- addr )", VARIES, "The address of a value's content.", |forth| {
            now(forth, Operation::Address)
        })
        .compiling(&compiler(|forth| later(forth, Operation::Address))),
        word("(defer@)", "( i*x xt1 -- xt2 )", VARIES, "Internal: DEFER@ by a word's TO method.", |forth| {
            through_xt(forth, Operation::ActionOf)
        }),
        word("(defer!)", "( i*x xt2 xt1 -- )", VARIES, "Internal: DEFER! by a word's TO method.", |forth| {
            through_xt(forth, Operation::Is)
        }),
        word(">addr", "( i*x xt -- addr )", VARIES, "As ADDR, for the xt of a value.", |forth| {
            through_xt(forth, Operation::Address)
        }),
        word(
            "n/a",
            "( -- )",
            cells(0, 0),
            "Throw -21; in a TO table, an operation that is not supported.",
            |_| Err(Throw::UNSUPPORTED),
        ),
        word(
            "to-table:",
            "( \"name\" \"words\" -- )",
            cells(0, 0),
            "Define a table of the words for TO, +TO, ACTION-OF, IS and ADDR.",
            to_table,
        ),
        word(
            "to-class:",
            "( xt table \"name\" -- )",
            cells(2, 0),
            "Define a method for SET-TO from a table and an xt ( xt -- addr ).",
            |forth| {
                let (content, action) = (forth.pop_all::<2>()?, forth.builtin("(to-class)")?);
                forth.create(Some(action))?;
                forth.append(bytemuck::bytes_of(&content))
            },
        ),
    ],
};

/// Gives a deferred word the action that throws, with its name.
fn unset(forth: &mut System, word: WordId) -> Outcome {
    let action = forth.builtin("(unset)").map(|action| forth.xt(action))?;
    let closure =
        [forth.machine.shared_routine(SharedRoutine::Closure), forth.dictionary.header(word), action];
    let xt = forth.machine.memory.take_aligned(Area::Names, CLOSURE_BYTES)?;
    forth.machine.memory.write(xt, bytemuck::bytes_of(&closure))?;
    forth.machine.memory.store(forth.body(word)?, xt)
}

const fn compiler(run: Function) -> Builtin {
    word("", "( C: \"name\" -- )", VARIES, "", run)
}

/// Defines a word with `content` as its body, which the named built-in words read and change.
pub fn define_value(forth: &mut System, fetch: &str, store: &str, content: &[u8]) -> Outcome {
    let (fetch, store) = (forth.builtin(fetch)?, forth.builtin(store)?);
    let word = forth.create(Some(fetch))?;
    forth.dictionary[word].to = Some(store);
    forth.append(content)
}

fn now(forth: &mut System, operation: Operation) -> Outcome {
    forth.parse_named().and_then(|target| forth.translate_to(operation, target, Mode::Interpreting))
}

fn later(forth: &mut System, operation: Operation) -> Outcome {
    forth.parse_named().and_then(|target| forth.translate_to(operation, target, Mode::Compiling))
}

fn through_xt(forth: &mut System, operation: Operation) -> Outcome {
    match forth.pop_executable()? {
        Executable::Word(word) => forth.translate_to(operation, Named::Word(word), Mode::Interpreting),
        Executable::Closure(_) => {
            Err(forth.fail(Throw::BAD_NAME, "a closure is neither a value nor deferred"))
        }
    }
}

fn to_table(forth: &mut System) -> Outcome {
    forth.create(None)?;
    for default in ["n/a", "n/a", "n/a", "n/a", "noop"] {
        let is_given = forth.parse_area().iter().any(|&byte| !crate::interpreter::is_blank(byte));
        let word = if is_given { forth.parse_word()? } else { forth.builtin(default)? };
        let xt = forth.xt(word);
        forth.append(&xt.to_le_bytes())?;
    }
    Ok(())
}
