//! Exception. The glue that unwinds knows the layout of the frame that CATCH pushes.

use super::control::then;
use super::parsing::parse_string;
use crate::interpreter::builtin::{WordSet, variable, word};
use crate::runtime::{Cell, Throw};
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Exception",
    source: Some(("exception.fs", include_str!("exception.fs"))),
    prepare: Some(|forth| forth.set_variable("assert-level", 1)),
    words: &[
        variable("(handler)", Cell::Handler, "Internal: the innermost CATCH frame."),
        variable("(messages)", Cell::Messages, "Internal: the string that holds the messages of EXCEPTION."),
        word("nothrow", "( -- )", "Say that the last error is dealt with, so the next is new.", |forth| {
            forth.forget_error();
            Ok(())
        }),
        word(
            "abort\"",
            "( flag -- ) ( C: \"text\" -- )",
            "If the flag is true, throw -2 with this message.",
            |forth| {
                let message = parse_string(forth)?;
                forth.branch_forward(Prim::BRANCH_IF_ZERO)?;
                forth.compile_string(&message)?;
                forth.compile_builtin("(abort-text)")?;
                forth.compile_builtin("2!")?;
                forth.compile_literal(Throw::ABORT_MESSAGE.code)?;
                forth.compile(Prim::THROW, 0)?;
                then(forth)
            },
        )
        .compile_only(),
        variable("(abort-text)", Cell::AbortLength, "Internal: the text of the last ABORT\"."),
    ],
};
