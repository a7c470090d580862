//! Words that the Rust program around the system defines while it runs.

use crate::dictionary::Meaning;
use crate::interpreter::builtin::{VARIES, WordSet, word};
use crate::interpreter::{RustClosure, System};
use crate::runtime::{Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Rust closures",
    sources: &[],
    prepare: None,
    words: &[word(
        "(embedded)",
        "( i*x number -- j*x )",
        VARIES,
        "Internal: what a Rust closure's word runs.",
        |forth| {
            let number = forth.pop()? as usize;
            forth.foreign.closures.get(number).cloned().ok_or(Throw::BAD_ADDRESS)?(forth)
        },
    )],
};

pub fn define(forth: &mut System, name: &str, closure: RustClosure) -> Outcome {
    let (number, action) = (forth.foreign.closures.len(), forth.builtin("(embedded)")?);
    forth.foreign.closures.push(closure);
    forth.compiler.next_name = Some(name.into());
    forth.define(Meaning::Created { body: number as i64, action: Some(action) }).map(drop)
}
