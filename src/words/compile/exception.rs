//! Exception. The glue that unwinds knows the layout of the frame that CATCH pushes.

use super::control::then;
use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, user_variable, variable, word, writing_leaf};
use crate::runtime::{Cell, Task, Throw, User};
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Exception",
    sources: &[forth::EXCEPTION],
    prepare: Some(|forth| forth.set_variable("assert-level", 1)),
    words: &[
        user_variable("(handler)", User::Handler, "Internal: the innermost CATCH frame."),
        word(
            "(unless-thrown)",
            "( C: -- orig )",
            VARIES,
            "Internal: begin a CATCH frame whose THROW goes to the matching THEN.",
            |forth| forth.branch_forward(Prim::TRY),
        )
        .compile_only(),
        variable("(messages)", Cell::Messages, "Internal: the string that holds the messages of EXCEPTION."),
        writing_leaf(
            "(forget-caught)",
            "( -- 0 )",
            0,
            "Internal: forget what has been caught.",
            forget_caught,
        ),
        word(
            "abort\"",
            "( flag -- ) ( C: \"text\" -- )",
            VARIES,
            "If the flag is true, throw -2 with this message.",
            |forth| {
                let message = forth.parse_string()?;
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
        user_variable("(abort-text)", User::AbortLength, "Internal: the text of the last ABORT\"."),
    ],
};

extern "C" fn forget_caught(task: &mut Task, _: i64, _: i64, _: i64) -> i64 {
    task.caught().clear();
    0
}
