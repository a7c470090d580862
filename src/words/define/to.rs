//! Values and deferred words, and TO with its kin.

use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::builtin::{Builtin, Function, VARIES, WordSet, cells, word};
use crate::interpreter::{Local, LocalKind, System};
use crate::ir::WordId;
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;

/// Numbered as the methods of `set-to` expect.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    To,
    PlusTo,
    ActionOf,
    Is,
    Address,
}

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
                let (word, action) = (forth.latest()?, Some(forth.builtin("(unset)")?));
                let unset =
                    forth.add_nameless(Meaning::Created { body: forth.dictionary.header(word), action })?;
                forth.machine.memory.store(forth.body(word)?, forth.dictionary.header(unset))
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
            forth.pop_xt().and_then(|word| operate(forth, word, Operation::ActionOf, false))
        }),
        word("(defer!)", "( i*x xt2 xt1 -- )", VARIES, "Internal: DEFER! by a word's TO method.", |forth| {
            forth.pop_xt().and_then(|word| operate(forth, word, Operation::Is, false))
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
    forth.parse_word().and_then(|word| operate(forth, word, operation, false))
}

fn later(forth: &mut System, operation: Operation) -> Outcome {
    let Some(local) = forth.parse_local()? else {
        return forth.parse_word().and_then(|word| operate(forth, word, operation, true));
    };
    match operation {
        Operation::To | Operation::Is => forth.compile_local_store(local),
        Operation::ActionOf => forth.compile(Prim::LOCAL_FETCH, local.offset),
        Operation::Address => forth.compile_local_address(local),
        Operation::PlusTo => {
            let (kind, add) = match local.kind {
                LocalKind::Float => (local.kind, "f+"),
                LocalKind::Double => (local.kind, "d+"),
                _ => (LocalKind::Cell, "+"),
            };
            forth.compile_local_fetch(Local { kind, ..local })?;
            forth.compile_builtin(add)?;
            forth.compile_local_store(local)
        }
    }
}

fn operate(forth: &mut System, name: WordId, operation: Operation, compiling: bool) -> Outcome {
    let (literals, actions) = plan(forth, forth.dictionary.resolve(name), operation)?;
    let literal =
        |forth: &mut System, value| if compiling { forth.compile_literal(value) } else { forth.push(value) };
    let action = if compiling { System::compile_word } else { System::execute };
    literals.into_iter().flatten().try_for_each(|value| literal(forth, value))?;
    actions.into_iter().flatten().try_for_each(|word| action(forth, word))
}

/// Numbers to push, then words to run.
type Plan = ([Option<i64>; 2], [Option<WordId>; 2]);

fn plan(forth: &mut System, word: WordId, operation: Operation) -> Outcome<Plan> {
    if let Some(method) = forth.dictionary[word].to_method {
        return plan_method(forth, word, method, operation);
    }
    let Some(store) = forth.dictionary[word].to else {
        let name = forth.dictionary[word].display_name();
        return Err(forth.fail(Throw::BAD_NAME, format!("`{name}` is neither a value nor deferred")));
    };
    let action = match (operation, &*forth.dictionary[store].name) {
        (Operation::To | Operation::Is, _) => store,
        (Operation::PlusTo, b"!") => forth.builtin("+!")?,
        (Operation::PlusTo, b"f!") => forth.builtin("f+!")?,
        (Operation::PlusTo, b"2!") => forth.builtin("2+!")?,
        (Operation::ActionOf, b"!") => forth.builtin("@")?,
        (Operation::Address, _) => forth.builtin("noop")?,
        _ => return Err(Throw::UNSUPPORTED),
    };
    Ok(([Some(forth.body(word)?), None], [Some(action), None]))
}

/// A class's table is read now, so that compiled code does no look-up.
fn plan_method(forth: &mut System, word: WordId, method: WordId, operation: Operation) -> Outcome<Plan> {
    let (xt, class) = (forth.xt(word), Some(forth.builtin("(to-class)")?));
    let body = match forth.dictionary[method].meaning {
        Meaning::Created { body, action } if action == class => body,
        _ => return Ok(([Some(operation as i64), Some(xt)], [Some(method), None])),
    };
    let memory = &forth.machine.memory;
    let (locate, entry) = (memory.fetch(body)?, memory.fetch(body + 8)?.wrapping_add(8 * operation as i64));
    let (action, locate) = (forth.word_at(memory.fetch(entry)?)?, forth.word_at(locate)?);
    if action == forth.builtin("n/a")? {
        return Err(Throw::UNSUPPORTED);
    }
    if locate == forth.builtin(">body")? {
        return Ok(([Some(forth.body(word)?), None], [Some(action), None]));
    }
    Ok(([Some(xt), None], [Some(locate), Some(action)]))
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
