//! Core: control structures.

use crate::forth::source;
use crate::interpreter::builtin::{Builtin, Function, VARIES, WordSet, word};
use crate::interpreter::{Control, System};
use crate::runtime::Outcome;
use crate::table::Prim;

#[track_caller]
pub const fn structure(
    name: &'static str,
    effect: &'static str,
    doc: &'static str,
    run: Function,
) -> Builtin {
    word(name, effect, VARIES, doc, run).compile_only()
}

pub static WORDS: WordSet = WordSet {
    name: "Control structures",
    sources: &[source!("control.fs")],
    prepare: None,
    words: &[
        structure(
            "if",
            "( flag -- ) ( C: -- orig )",
            "Go on after ELSE or THEN if the flag is zero.",
            |forth| forth.branch_forward(Prim::BRANCH_IF_ZERO),
        ),
        structure(
            "else",
            "( C: orig1 -- orig2 )",
            "Start the part that runs when IF's flag is zero.",
            |forth| {
                let label = forth.pop_control(Control::Origin)?;
                forth.branch_forward(Prim::BRANCH)?;
                forth.place_label(label)
            },
        ),
        structure("then", "( C: orig -- )", "End an IF.", then),
        structure("ahead", "( C: -- orig )", "Go on after THEN.", |forth| forth.branch_forward(Prim::BRANCH)),
        structure("begin", "( C: -- dest )", "Start a loop.", |forth| {
            let label = forth.new_label()?;
            forth.place_label(label)?;
            forth.push_control(Control::Destination, label)
        }),
        structure("until", "( flag -- ) ( C: dest -- )", "Go back to BEGIN if the flag is zero.", |forth| {
            branch_back(forth, Prim::BRANCH_IF_ZERO)
        }),
        structure("again", "( C: dest -- )", "Go back to BEGIN.", |forth| branch_back(forth, Prim::BRANCH)),
        structure(
            "while",
            "( flag -- ) ( C: dest -- orig dest )",
            "Leave the loop if the flag is zero.",
            |forth| {
                let start = forth.pop_control(Control::Destination)?;
                forth.branch_forward(Prim::BRANCH_IF_ZERO)?;
                forth.push_control(Control::Destination, start)
            },
        ),
        structure("repeat", "( C: orig dest -- )", "Go back to BEGIN; WHILE leaves to here.", |forth| {
            branch_back(forth, Prim::BRANCH)?;
            then(forth)
        }),
        structure("do", "( limit start -- ) ( C: -- do-sys )", "Start a counted loop.", |forth| {
            forth.open_loop(|forth, _| forth.compile(Prim::DO, 0))
        }),
        structure(
            "?do",
            "( limit start -- ) ( C: -- do-sys )",
            "Start a counted loop, unless it is empty.",
            |forth| forth.open_loop(|forth, exit| forth.compile_branch(Prim::DO_UNLESS_EQUAL, exit)),
        ),
        structure(
            "loop",
            "( C: do-sys -- )",
            "Add one to the index, and repeat until it reaches the limit.",
            |forth| {
                forth.close_loop(|forth, start| match *forth.loop_stride(start)? {
                    None => forth.compile_branch(Prim::LOOP, start),
                    Some(stride) => forth
                        .compile_local_fetch(stride)
                        .and_then(|()| forth.compile_branch(Prim::PLUS_LOOP, start)),
                })
            },
        ),
        structure(
            "+loop",
            "( n -- ) ( C: do-sys -- )",
            "Add n to the index, and repeat until it crosses the limit.",
            |forth| forth.close_loop(|forth, start| forth.compile_branch(Prim::PLUS_LOOP, start)),
        ),
        structure("leave", "( C: -- )", "Leave the innermost counted loop.", |forth| {
            let exit = forth.loop_exit()?;
            forth.compile_branch(Prim::BRANCH, exit)
        }),
        structure("case", "( C: -- case-sys )", "Start a choice by the top item.", |forth| {
            // The label after the end is the start, for CONTOF and NEXT-CASE.
            let (end, start) = (forth.new_label()?, forth.new_label()?);
            forth.place_label(start)?;
            forth.push_control(Control::Case, end)
        }),
        structure(
            "of",
            "( x1 x2 -- | x1 ) ( C: -- orig )",
            "Run the part up to ENDOF if x1 equals x2.",
            |forth| {
                forth.compile(Prim::OVER, 0)?;
                forth.compile(Prim::EQUAL, 0)?;
                forth.branch_forward(Prim::BRANCH_IF_ZERO)?;
                forth.compile(Prim::DROP, 0)
            },
        ),
        structure("endof", "( C: case-sys orig -- case-sys )", "Go on after ENDCASE.", |forth| {
            end_of(forth, false)
        }),
        structure(
            "endcase",
            "( x -- ) ( C: case-sys -- )",
            "End a CASE, dropping the item that no OF took.",
            |forth| {
                let end = forth.pop_control(Control::Case)?;
                forth.compile(Prim::DROP, 0)?;
                forth.place_label(end)
            },
        ),
    ],
};

pub fn then(forth: &mut System) -> Outcome {
    let label = forth.pop_control(Control::Origin)?;
    forth.place_label(label)
}

/// Ends the part after an OF with a branch to the end of the CASE, or to its start.
pub fn end_of(forth: &mut System, again: bool) -> Outcome {
    let (next, end) = (forth.pop_control(Control::Origin)?, forth.pop_control(Control::Case)?);
    forth.compile_branch(Prim::BRANCH, end + usize::from(again))?;
    forth.place_label(next)?;
    forth.push_control(Control::Case, end)
}

fn branch_back(forth: &mut System, prim: Prim) -> Outcome {
    let label = forth.pop_control(Control::Destination)?;
    forth.compile_branch(prim, label)
}
