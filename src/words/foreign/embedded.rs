//! Words that the Rust program around the system defines while it runs.

use crate::dictionary::Meaning;
use crate::interpreter::builtin::{VARIES, WordSet, word};
use crate::interpreter::{Extension, System};
use crate::runtime::{Outcome, Throw};
use std::rc::Rc;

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
            forth.state::<Closures>().0.get(number).cloned().ok_or(Throw::BAD_ADDRESS)?(forth)
        },
    )],
};

pub type Closure = Rc<dyn Fn(&mut System) -> Outcome>;

#[derive(Default)]
struct Closures(Vec<Closure>);

impl Extension for Closures {
    fn save(&self) -> std::io::Result<Vec<u8>> {
        Err(std::io::Error::other("a Rust closure cannot be saved"))
    }
}

pub fn define(forth: &mut System, name: &str, closure: Closure) -> Outcome {
    let (number, action) = (forth.state::<Closures>().0.len(), forth.builtin("(embedded)")?);
    forth.state::<Closures>().0.push(closure);
    forth.compiler.next_name = Some(name.into());
    forth.define(Meaning::Created { body: number as i64, action: Some(action) }).map(drop)
}
