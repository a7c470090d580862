//! Core: words that add to the current definition.

use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{Mode, System};
use crate::runtime::{Cell, Outcome, Throw};
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Compiling words",
    sources: &[source!("compiling.fs")],
    prepare: Some(|forth| {
        for (name, optimizer) in [("pick", "(pick,)"), ("roll", "(roll,)")] {
            let word = forth.dictionary.find(name.as_bytes()).expect("it is built in");
            forth.dictionary[word].optimizer = Some(forth.builtin(optimizer)?);
        }
        Ok(())
    }),
    words: &[
        variable("state", Cell::State, "The variable that is true while compiling."),
        word("[", "( -- )", cells(0, 0), "Start interpreting.", |forth| set_state(forth, 0)).immediate(),
        word("]", "( -- )", cells(0, 0), "Start compiling.", |forth| set_state(forth, -1)),
        word("literal", "( x -- )", cells(1, 0), "Compile code that pushes x.", |forth| {
            let value = forth.pop()?;
            forth.compile_literal(value)
        })
        .compile_only(),
        word("compile,", "( ... xt -- ... )", VARIES, "Compile code that runs xt.", |forth| {
            forth.translate_xt(forth.pop()?, Mode::Compiling)
        }),
        word("'", "( \"name\" -- xt )", cells(0, 1), "The xt of a word.", |forth| {
            let xt = forth.parse_word().map(|word| forth.named_xt(word))?;
            forth.push(xt)
        }),
        word("[']", "( \"name\" -- )", cells(0, 0), "Compile code that pushes the xt of a word.", |forth| {
            let xt = forth.parse_word().map(|word| forth.named_xt(word))?;
            forth.compile_literal(xt)
        })
        .compile_only(),
        word(
            "postpone",
            "( C: \"name\" -- )",
            VARIES,
            "Compile what the word would do while compiling.",
            |forth| {
                let name = forth.expect_name()?;
                forth.translate_token(name, Mode::Postponing)
            },
        )
        .compile_only(),
        word("]]", "( C: \"names\" -- )", VARIES, "Postpone every word up to `[[`.", |forth| {
            let start = forth.input.source.token;
            while let Some(name) = forth.next_name()? {
                if *name == *b"[[" {
                    return Ok(());
                }
                forth.translate_token(name, Mode::Postponing)?;
            }
            Err(forth.fail_at(Throw::END_OF_FILE, "the input ends before this has its `[[`", start))
        })
        .compile_only(),
        word("(')", "( \"name\" -- nt )", cells(0, 1), "The name token of a word.", |forth| {
            let word = forth.parse_name_token()?;
            forth.push_xt(word)
        }),
        word(
            "[:",
            "( -- )",
            cells(0, 0),
            "Start a quotation: a nameless definition, which may lie in another.",
            System::open_quotation,
        )
        .immediate(),
        word(";]", "( -- xt ) ( C: -- )", VARIES, "End a quotation.", super::capture::close).compile_only(),
        word("[compile]", "( C: \"name\" -- )", VARIES, "Compile a word even if it is immediate.", |forth| {
            let name = forth.parse_name_token()?;
            forth.compile_word(forth.compilation(name).0)
        })
        .compile_only(),
        word("recurse", "( C: -- )", VARIES, "Compile a call to the current definition.", |forth| {
            let word = forth.compiler.defining().ok_or(Throw::COMPILE_ONLY)?;
            forth.compile_plainly(word)
        })
        .compile_only(),
        word("(pick,)", "( ... xt -- ... )", VARIES, "Internal: compile PICK.", |forth| {
            counted_shuffle(forth, &[Prim::DUP, Prim::OVER, Prim::THIRD, Prim::FOURTH].map(Some))
        }),
        word("(roll,)", "( ... xt -- ... )", VARIES, "Internal: compile ROLL.", |forth| {
            counted_shuffle(forth, &[None, Some(Prim::SWAP), Some(Prim::ROT)])
        }),
    ],
};

fn set_state(forth: &mut System, state: i64) -> Outcome {
    forth.set(Cell::State, state);
    Ok(())
}

/// Beyond this, shuffling through the return stack is slower than the word itself.
const DEEPEST_SHUFFLE: usize = 12;

/// PICK or ROLL after a literal is a shuffle, whose stack effect the optimiser can see.
fn counted_shuffle(forth: &mut System, shallow: &[Option<Prim>]) -> Outcome {
    let word = forth.pop_xt()?;
    let literal =
        forth.compiler.ops().last().filter(|op| op.prim == Prim::LIT).map(|op| op.argument as usize);
    let Some(count) = literal.filter(|&count| count <= DEEPEST_SHUFFLE) else {
        return forth.compile_plainly(word);
    };
    forth.compiler.retract(1);
    let aside = count.saturating_sub(shallow.len() - 1);
    let back = std::iter::repeat_n([Prim::R_FROM, Prim::SWAP], aside).flatten();
    let mut prims = std::iter::repeat_n(Prim::TO_R, aside).chain(shallow[count - aside]).chain(back);
    prims.try_for_each(|prim| forth.compile(prim, 0))
}
