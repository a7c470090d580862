//! What a program can ask about the system.

use crate::dictionary::ListId;
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, cells_and_floats, word};
use crate::interpreter::{LARGEST_FRAME, LONGEST_ORDER, System};
use crate::runtime::Outcome;

/// Gforth pads its numbers, so that COMPARE puts its versions in order.
const GFORTH_VERSION: &[u8] = b"000.007.009_20260819";

/// Each is present with its extensions.
#[rustfmt::skip]
const WORD_SETS: [&str; 12] = [
    "block", "double", "exception", "facility", "file", "floating", "locals", "memory-alloc", "search-order",
    "string", "tools", "xchar",
];

/// The proposals that became Forth 2012, which programs ask for as `X:name`.
#[rustfmt::skip]
const PROPOSALS: [&str; 23] = [
    "2value", "buffer", "deferred", "defined", "ekeys", "escaped-strings", "extension-query", "fp-stack", "ftrunc",
    "fvalue", "locals", "n-to-r", "number-prefixes", "parse-name", "required", "s-escape-quote", "s-to-f",
    "structures", "synonym", "text-substitution", "throw-iors", "traverse-wordlist", "xchar",
];

pub static WORDS: WordSet = WordSet {
    name: "Environment queries",
    sources: &[source!("environment.fs")],
    prepare: None,
    words: &[
        word("environment?", "( addr u -- false | i*x true )", VARIES, "Ask about the system.", ask),
        word("/counted-string", "( -- n )", cells(0, 1), "Query: the longest counted string.", |forth| {
            forth.push(255)
        }),
        word("max-char", "( -- n )", cells(0, 1), "Query: the greatest character.", |forth| forth.push(255)),
        word("/hold", "( -- n )", cells(0, 1), "Query: the room for pictured output.", |forth| {
            forth.push(512)
        }),
        word("/pad", "( -- n )", cells(0, 1), "Query: the room at PAD.", |forth| forth.push(4096)),
        word("address-unit-bits", "( -- n )", cells(0, 1), "Query: the bits of an address unit.", |forth| {
            forth.push(8)
        }),
        word("floored", "( -- n )", cells(0, 1), "Query: whether division is floored.", |forth| {
            forth.push(-1)
        }),
        word("core", "( -- n )", cells(0, 1), "Query: whether the Core words are there.", |forth| {
            forth.push(-1)
        }),
        word("core-ext", "( -- n )", cells(0, 1), "Query: whether their extensions are there.", |forth| {
            forth.push(-1)
        }),
        word("max-n", "( -- n )", cells(0, 1), "Query: the greatest signed cell.", |forth| {
            forth.push(i64::MAX)
        }),
        word("max-u", "( -- n )", cells(0, 1), "Query: the greatest unsigned cell.", |forth| forth.push(-1)),
        word("max-d", "( -- d )", cells(0, 2), "Query: the greatest signed double.", |forth| {
            forth.push_double(i128::MAX)
        }),
        word("max-ud", "( -- ud )", cells(0, 2), "Query: the greatest unsigned double.", |forth| {
            forth.push_double(-1)
        }),
        word(
            "max-float",
            "( F: -- r )",
            cells_and_floats([0, 0], [0, 1]),
            "Query: the greatest finite float.",
            |forth| forth.push_float(f64::MAX),
        ),
        word("max-xchar", "( -- n )", cells(0, 1), "Query: the greatest extended character.", |forth| {
            forth.push(char::MAX as i64)
        }),
        word("xchar-maxmem", "( -- n )", cells(0, 1), "Query: the most bytes of one.", |forth| forth.push(4)),
        word("#locals", "( -- n )", cells(0, 1), "Query: the most locals of a word.", |forth| {
            forth.push(LARGEST_FRAME / 8)
        }),
        word("wordlists", "( -- n )", cells(0, 1), "Query: the longest search order.", |forth| {
            forth.push(LONGEST_ORDER as i64)
        }),
        word("stack-cells", "( -- n )", cells(0, 1), "Query: the size of the data stack.", |forth| {
            forth.push(forth.data().capacity() as i64)
        }),
        word(
            "return-stack-cells",
            "( -- n )",
            cells(0, 1),
            "Query: the size of the return stack.",
            |forth| forth.push(forth.returns().capacity() as i64),
        ),
        word("floating-stack", "( -- n )", cells(0, 1), "Query: the size of the float stack.", |forth| {
            forth.push(forth.floats().capacity() as i64)
        }),
        word("xchar-encoding", "( -- addr u )", cells(0, 2), "Query: how characters are encoded.", |forth| {
            forth.push_lasting(b"UTF-8")
        }),
        word("os-class", "( -- addr u )", cells(0, 2), "Query: the kind of operating system.", |forth| {
            forth.push_lasting(b"unix")
        }),
        word("os-type", "( -- addr u )", cells(0, 2), "Query: the operating system.", |forth| {
            forth.push_lasting(b"linux-gnu")
        }),
        word("pathforth", "( -- addr u )", cells(0, 2), "Query: the version of this system.", |forth| {
            forth.push_lasting(env!("CARGO_PKG_VERSION").as_bytes())
        }),
        word(
            "gforth",
            "( -- addr u )",
            cells(0, 2),
            "Query: the version of Gforth that it follows.",
            |forth| forth.push_lasting(GFORTH_VERSION),
        ),
    ],
};

fn ask(forth: &mut System) -> Outcome {
    let query = forth.pop_bytes()?;
    if let Some(word) = forth.find_name_in(ListId::ENVIRONMENT, &query)? {
        forth.execute(forth.dictionary.resolve(word))?;
        return forth.push_flag(true);
    }
    let among =
        |names: &[&str], name: &[u8]| names.iter().any(|each| name.eq_ignore_ascii_case(each.as_bytes()));
    match &*query {
        [b'x' | b'X', b':', name @ ..] => forth.push_flag(among(&PROPOSALS, name)),
        [name @ .., b'-', b'e' | b'E', b'x' | b'X', b't' | b'T'] | name if among(&WORD_SETS, name) => {
            forth.push_all([-1, -1])
        }
        _ => forth.push_flag(false),
    }
}
