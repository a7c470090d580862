//! Words that show what the compiler chose.

use crate::inspect::listing::{self, Detail};
use crate::inspect::{blocks, see, source};
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{Executable, System};
use crate::ir::WordId;
use crate::runtime::Outcome;

pub static WORDS: WordSet = WordSet {
    name: "Listings",
    sources: &[],
    prepare: None,
    words: &[
        word(
            "see",
            "( \"name\" -- )",
            cells(0, 0),
            "Show a word as Forth, with its inferred stack effect.",
            |forth| forth.parse_name_token().and_then(|word| show(forth, word)),
        ),
        word("xt-see", "( xt -- )", cells(1, 0), "As SEE, for an xt.", show_token),
        word("name-see", "( nt -- )", cells(1, 0), "As SEE, for a name token.", show_token),
        word(
            "locate",
            "( \"name\" -- )",
            cells(0, 0),
            "Show where a word was defined, and its source.",
            |forth| {
                let word = forth.parse_name_token()?;
                let text = match source::excerpt(forth, word) {
                    Some(lines) => format!("\n{}\n{lines}", source::place(forth, word)),
                    None => format!("\n{}", see::documented(forth, word)),
                };
                forth.print(text)
            },
        ),
        word(
            "simple-see",
            "( \"name\" -- )",
            cells(0, 0),
            "List the variants chosen for a word, with states and costs.",
            |forth| list(forth, Detail::Variants),
        ),
        word(
            "see-code",
            "( \"name\" -- )",
            cells(0, 0),
            "List a word's variants and their machine code.",
            |forth| list(forth, Detail::Instructions),
        ),
        word(
            "xsee",
            "( \"name\" -- )",
            cells(0, 0),
            "List a word's IR as basic blocks, before and after optimising.",
            show_blocks,
        ),
    ],
};

fn show_token(forth: &mut System) -> Outcome {
    match forth.pop_executable()? {
        Executable::Word(word) => show(forth, word),
        Executable::Closure(closure) => forth.print(format!("\n{}", see::render_closure(forth, closure))),
    }
}

fn show(forth: &mut System, word: WordId) -> Outcome {
    let text = forth.ready(word).map(|word| see::render(forth, word))?;
    forth.print(format_args!("\n{text}"))
}

fn list(forth: &mut System, detail: Detail) -> Outcome {
    let word = forth.parse_word()?;
    let text = listing::with_final_code(forth, word, &mut |_, _, _| {}, |compiled, dictionary| {
        listing::render(compiled, dictionary, detail)
    })?;
    forth.print(text)
}

fn show_blocks(forth: &mut System) -> Outcome {
    let word = forth.parse_word()?;
    let text = listing::with_final_code(forth, word, &mut |_, _, _| {}, |compiled, dictionary| {
        let [before, after] = [&dictionary.body(word).unwrap_or_default()[..], &compiled.body.ops]
            .map(|ops| blocks::stack_ir(ops, dictionary));
        format!("\n\\ before optimising\n{before}\n\\ after optimising\n{after}")
    })?;
    forth.print(text)
}
