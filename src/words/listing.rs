//! Words that show what the compiler chose.

use crate::inspect::listing::{self, Detail};
use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::runtime::Outcome;

pub static WORDS: WordSet = WordSet {
    name: "Listings",
    source: None,
    prepare: None,
    words: &[
        word(
            "simple-see",
            "( \"name\" -- )",
            "List the variants chosen for a word, with states and costs.",
            |forth| list(forth, Detail::Variants),
        ),
        word("see-code", "( \"name\" -- )", "List a word's variants and their machine code.", |forth| {
            list(forth, Detail::Instructions)
        }),
    ],
};

fn list(forth: &mut Forth, detail: Detail) -> Outcome {
    let word = forth.parse_word()?;
    let entry = forth.native.final_entry(&forth.dictionary, word);
    let compiled = forth.native.compile(&forth.dictionary, &mut forth.machine, entry, &mut |_, _| {});
    match compiled.map(|compiled| listing::render(&compiled, &forth.dictionary, detail)) {
        Ok(text) => forth.print(text),
        Err(refusal) => Err(forth.fail(refusal.throw, refusal.message)),
    }
}
