//! Gforth's recognizers, as words: a program can call them, add its own and change their order.

use crate::dictionary::Meaning;
use crate::forth::{self, source};
use crate::interpreter::builtin::{Builtin, VARIES, WordSet, cells, lazy, word};
use crate::interpreter::{DEFAULT_RECOGNIZERS, Mode, Named, System, Translation};
use crate::ir::WordId;
use crate::runtime::{Area, Cell, Outcome, Throw};

/// Declares the word for one of [`DEFAULT_RECOGNIZERS`].
#[track_caller]
const fn recognizer<const INDEX: usize>(doc: &'static str) -> Builtin {
    word(DEFAULT_RECOGNIZERS[INDEX].0, "( addr u -- translation )", VARIES, doc, |forth| {
        let token = forth.pop_bytes()?;
        let translation = DEFAULT_RECOGNIZERS[INDEX].1(forth, token)?;
        forth.push_translation(translation)
    })
}

/// Declares a built-in translation token, which is its own xt.
#[track_caller]
const fn token(name: &'static str, comment: &'static str, doc: &'static str) -> Builtin {
    lazy(name, comment, doc, |forth, word| {
        forth.dictionary[word].meaning = Meaning::Constant(forth.dictionary.header(word));
        forth.xt(word);
        Ok(())
    })
}

pub static WORDS: WordSet = WordSet {
    name: "Recognizers",
    sources: &[source!("recognizers.fs")],
    prepare: Some(|forth| {
        forth.set(Cell::PointMakesDouble, -1);
        Ok(())
    }),
    words: &[
        lazy(
            "rec-forth",
            "( addr u -- translation )",
            "The deferred recognizer that the text interpreter uses.",
            |forth, word| defer_in(forth, word, Cell::Recognizer, "(default-recognizers)"),
        ),
        lazy(
            "(default-recognizers)",
            "( addr u -- translation )",
            "Internal: what REC-FORTH starts as.",
            default_sequence,
        ),
        recognizer::<0>("Recognize a local, or a word in the search order."),
        recognizer::<1>("Recognize `vocabulary:word`."),
        recognizer::<2>("Recognize a single, a double or a character."),
        recognizer::<3>("Recognize a float, such as `1e`, `1.5` or `1k5`."),
        recognizer::<4>("Recognize two floats, as in `1e+2ei`."),
        recognizer::<5>("Recognize the start of a string in quotation marks."),
        recognizer::<6>("Recognize `->name`, `+>name`, `@>name`, `=>name` and `'>name`."),
        recognizer::<7>("Recognize a name after two backquotes, for its name token."),
        recognizer::<8>("Recognize a name after a backquote, for its xt."),
        recognizer::<9>("Recognize `<name>` and `<name+n>`, for an address in a body."),
        recognizer::<10>("Recognize `${NAME}`, for the value of an environment variable."),
        recognizer::<11>("Recognize `name?text` as `rec-name` recognizes the text."),
        word("rec-local", "( addr u -- translation )", VARIES, "Recognize a local.", |forth| {
            let local = forth.find_local(&forth.pop_bytes()?);
            forth.push_translation(
                local.map_or(Translation::None, |local| Translation::Name(Named::Local(local))),
            )
        }),
        word(
            "rec-forth-nt?",
            "( addr u -- nt | 0 )",
            VARIES,
            "The name token that REC-FORTH finds, or 0.",
            |forth| {
                let named = forth.recognize_name(forth.pop_bytes()?)?;
                let name = named.map(|named| forth.name_token(named)).transpose()?;
                forth.push_name_token(name)
            },
        ),
        word(
            "rec-filter",
            "( addr u filter rec -- translation )",
            VARIES,
            "What rec recognizes, if filter ( translation -- translation flag ) accepts it.",
            filter,
        ),
        lazy(
            ".-is-dcell?",
            "( -- flag )",
            "The value that is true if `1.5` is a double, and false if it is a float.",
            |forth, word| value_in(forth, word, Cell::PointMakesDouble, "(flag@)"),
        ),
        word(
            "(rec-sequence)",
            "( addr u stack -- translation )",
            VARIES,
            "Internal: what a sequence runs.",
            |forth| {
                let (stack, token) = (forth.pop()?, forth.pop_bytes()?);
                let translation = forth.run_sequence(stack, token)?;
                forth.push_translation(translation)
            },
        ),
        word(
            "(sequence?)",
            "( xt -- stack | 0 )",
            cells(1, 1),
            "Internal: the stack of a sequence, even behind DEFER.",
            |forth| forth.push(forth.sequence_at(forth.pop()?).unwrap_or(0)),
        ),
        word(
            "(sequence)",
            "( xt -- stack )",
            cells(1, 1),
            "Internal: as (SEQUENCE?), but it must be one.",
            |forth| match forth.sequence_at(forth.pop()?) {
                Some(stack) => forth.push(stack),
                None => Err(forth.fail(Throw::WRONG_TYPE, "this xt is not that of a recognizer sequence")),
            },
        ),
        token("translate-name", "( nt -- translation )", "The translation of a word or a local."),
        token("translate-cell", "( x -- translation )", "The translation that pushes a cell."),
        token("translate-dcell", "( xd -- translation )", "The translation that pushes two cells."),
        token("translate-float", "( -- translation ) ( F: r -- )", "The translation that pushes a float."),
        token(
            "translate-complex",
            "( -- translation ) ( F: r1 r2 -- )",
            "The translation that pushes two floats.",
        ),
        token(
            "translate-string",
            "( addr u -- translation )",
            "The translation that pushes a copy of a string.",
        ),
        token(
            "scan-translate-string",
            "( addr u -- translation )",
            "The translation of the start of a string with escapes, which parses the rest.",
        ),
        token(
            "translate-env",
            "( addr u -- translation )",
            "The translation that gets an environment variable.",
        ),
        token(
            "translate-to",
            "( n xt -- translation )",
            "The translation that does operation n of a word's TO table.",
        ),
        word("interpreting", "( i*x translation -- j*x )", VARIES, "Interpret a translation.", |forth| {
            perform(forth, Mode::Interpreting)
        }),
        word("compiling", "( i*x translation -- j*x )", VARIES, "Compile a translation.", |forth| {
            perform(forth, Mode::Compiling)
        }),
        word("postponing", "( i*x translation -- j*x )", VARIES, "Postpone a translation.", |forth| {
            perform(forth, Mode::Postponing)
        }),
        lazy(
            "before-line",
            "( -- )",
            "The deferred word that runs before each line is interpreted.",
            |forth, word| defer_in(forth, word, Cell::BeforeLine, "noop"),
        ),
        lazy(
            "before-word",
            "( -- )",
            "The deferred word that runs before each token is parsed.",
            |forth, word| defer_in(forth, word, Cell::BeforeWord, "noop"),
        ),
        lazy(
            "line-end-hook",
            "( -- )",
            "The deferred word that runs after each line of a file.",
            |forth, word| defer_in(forth, word, Cell::LineEnd, "noop"),
        ),
    ],
};

/// A recognizer sequence is one of these.
pub static STACKS: WordSet =
    WordSet { name: "Stacks of the program's own", sources: &[forth::STACKS], prepare: None, words: &[] };

/// Makes `word` a value whose content is one of the system's cells.
fn value_in(forth: &mut System, word: WordId, cell: Cell, fetch: &str) -> Outcome {
    let (body, fetch, store) =
        (forth.machine.memory.address_of(cell), forth.builtin(fetch)?, forth.builtin("!")?);
    forth.dictionary[word].to = Some(store);
    forth.make_child(word, body, fetch)
}

fn defer_in(forth: &mut System, word: WordId, cell: Cell, first_action: &str) -> Outcome {
    let xt = forth.builtin(first_action).map(|action| forth.xt(action))?;
    forth.set(cell, xt);
    value_in(forth, word, cell, "perform")
}

fn default_sequence(forth: &mut System, word: WordId) -> Outcome {
    let (stack, append) = (forth.machine.memory.take_aligned(Area::System, 8)?, forth.builtin(">back")?);
    for (name, _) in DEFAULT_RECOGNIZERS {
        let recognizer = forth.builtin(name).map(|recognizer| forth.xt(recognizer))?;
        forth.push_all([recognizer, stack])?;
        forth.execute(append)?;
    }
    let action = forth.builtin("(rec-sequence)")?;
    forth.make_child(word, stack, action)
}

fn perform(forth: &mut System, mode: Mode) -> Outcome {
    let translation = forth.pop_translation()?;
    forth.translate(translation, mode)
}

fn filter(forth: &mut System) -> Outcome {
    let ([filter, recognizer], token) = (forth.pop_all()?, forth.pop_bytes()?);
    let pointers = forth.stack_pointers();
    let translation = forth.run_recognizer(recognizer, token)?;
    forth.push_translation(translation)?;
    forth.execute_xt(filter)?;
    if forth.pop()? != 0 {
        return Ok(());
    }
    forth.set_stack_pointers(pointers);
    forth.push_translation(Translation::None)
}
