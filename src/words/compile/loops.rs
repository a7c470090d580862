//! Gforth's further control structures.

use super::control::{end_of, structure, then};
use crate::forth::source;
use crate::interpreter::builtin::WordSet;
use crate::interpreter::{Control, LocalKind, System};
use crate::runtime::Outcome;
use crate::table::Prim;

const DO_EFFECT: &str = "( limit start -- ) ( C: -- do-sys )";
const MEMORY_EFFECT: &str = "( addr u stride -- ) ( C: -- do-sys )";

pub static WORDS: WordSet = WordSet {
    name: "More control structures",
    sources: &[source!("loops.fs")],
    prepare: None,
    words: &[
        structure("+do", DO_EFFECT, "Start a counted loop if start is less than limit.", |forth| {
            open(forth, Prim::DO_UP)
        }),
        structure("u+do", DO_EFFECT, "As +DO, unsigned.", |forth| open(forth, Prim::DO_UP_UNSIGNED)),
        structure("-do", DO_EFFECT, "Start a loop for -LOOP if start is greater than limit.", |forth| {
            open(forth, Prim::DO_DOWN)
        }),
        structure("u-do", DO_EFFECT, "As -DO, unsigned.", |forth| open(forth, Prim::DO_DOWN_UNSIGNED)),
        structure("-[do", DO_EFFECT, "Start a loop down to and with limit, unless start is less.", |forth| {
            open(forth, Prim::DO_DOWN_TO)
        }),
        structure("u-[do", DO_EFFECT, "As -[DO, unsigned.", |forth| open(forth, Prim::DO_DOWN_TO_UNSIGNED)),
        structure(
            "-loop",
            "( u -- ) ( C: do-sys -- )",
            "Subtract u from the index, and repeat while it is above the limit.",
            |forth| close(forth, Prim::MINUS_LOOP),
        ),
        structure(
            "for",
            "( u -- ) ( C: -- do-sys )",
            "Start a loop from u down to and with zero.",
            |forth| {
                forth.open_loop(|forth, _| {
                    forth.compile_literal(0)?;
                    forth.compile(Prim::SWAP, 0)?;
                    forth.compile(Prim::DO, 0)
                })
            },
        ),
        structure("mem+do", MEMORY_EFFECT, "Start a loop whose LOOP steps up through u bytes.", |forth| {
            open_strided(forth, "(upward)", Prim::DO_UP_UNSIGNED)
        }),
        structure("mem-do", MEMORY_EFFECT, "Start a loop whose LOOP steps down through u bytes.", |forth| {
            open_strided(forth, "(downward)", Prim::DO_DOWN_TO_UNSIGNED)
        }),
        structure("next", "( C: do-sys -- )", "End a FOR loop.", |forth| close(forth, Prim::NEXT)),
        structure(
            "?leave",
            "( flag -- ) ( C: -- )",
            "Leave the innermost counted loop unless the flag is zero.",
            |forth| {
                let exit = forth.loop_exit()?;
                forth.compile_branch(Prim::BRANCH_IF_NONZERO, exit)
            },
        ),
        structure(
            "?exit",
            "( flag -- ) ( C: -- )",
            "Return from the definition unless the flag is zero.",
            |forth| {
                forth.branch_forward(Prim::BRANCH_IF_ZERO)?;
                forth.compile(Prim::EXIT, 0)?;
                then(forth)
            },
        ),
        structure("endif", "( C: orig -- )", "End an IF, as THEN does.", then),
        structure("?dup-if", "( x -- x | ) ( C: -- orig )", "The same as ?DUP IF.", |forth| {
            branch_after(forth, &["?dup"])
        }),
        structure("?dup-0=-if", "( x -- x | ) ( C: -- orig )", "The same as ?DUP 0= IF.", |forth| {
            branch_after(forth, &["?dup", "0="])
        }),
        structure(
            "?of",
            "( flag -- ) ( C: -- orig )",
            "Run the part up to ENDOF unless the flag is zero.",
            |forth| branch_after(forth, &[]),
        ),
        structure(
            "contof",
            "( C: case-sys orig -- case-sys )",
            "End the part after OF by going back to CASE.",
            |forth| end_of(forth, true),
        ),
        structure("next-case", "( C: case-sys -- )", "End a CASE by going back to its start.", |forth| {
            let end = forth.pop_control(Control::Case)?;
            forth.compile_branch(Prim::BRANCH, end + 1)?;
            forth.place_label(end)
        }),
    ],
};

fn open(forth: &mut System, enter: Prim) -> Outcome {
    forth.open_loop(|forth, exit| forth.compile_branch(enter, exit))
}

/// The word named `parameters` turns a range and a stride into the limit, start and step.
fn open_strided(forth: &mut System, parameters: &str, enter: Prim) -> Outcome {
    let stride = forth.reserve_local(LocalKind::Cell)?;
    forth.compile_builtin(parameters)?;
    forth.compile_local_store(stride)?;
    open(forth, enter)?;
    let start = forth.pop_control(Control::Loop)?;
    *forth.loop_stride(start)? = Some(stride);
    forth.push_control(Control::Loop, start)
}

fn close(forth: &mut System, repeat: Prim) -> Outcome {
    forth.close_loop(|forth, start| forth.compile_branch(repeat, start))
}

fn branch_after(forth: &mut System, words: &[&str]) -> Outcome {
    words.iter().try_for_each(|name| forth.compile_builtin(name))?;
    forth.branch_forward(Prim::BRANCH_IF_ZERO)
}
