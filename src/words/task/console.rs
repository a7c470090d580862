//! The console: text and numbers on the output, and lines and keys from standard input.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, task_word, user_variable, variable, word, writing_leaf};
use crate::runtime::{Cell, Task, Throw, User, terminal};
use std::io;

pub static WORDS: WordSet = WordSet {
    name: "Input and output",
    sources: &[forth::STREAMS, forth::CONSOLE, forth::PICTURES, forth::PRINTING, forth::REDIRECTION],
    prepare: None,
    words: &[
        variable("(input-started)", Cell::InputStarted, "Internal: true once standard input has been read."),
        variable(
            "(output-waiting)",
            Cell::OutputWaiting,
            "Internal: true while the buffer of standard output may hold something.",
        ),
        user_variable("(diversion)", User::Diversion, "Internal: true if the host takes standard output."),
        task_word(
            "(hand-over)",
            "( addr u -- n )",
            cells(2, 1),
            "Internal: write to the host, which answers as the kernel would.",
            |task| {
                let text = task.pop_bytes().inspect_err(|_| task.set_user(User::Busy, 0))?;
                let written = task.diversion().write(&text);
                task.push(as_from_the_kernel(written))
            },
        ),
        task_word(
            "(flush-diversion)",
            "( -- n )",
            cells(0, 1),
            "Internal: have the host write out what it holds.",
            |task| {
                let flushed = task.diversion().flush();
                task.push(as_from_the_kernel(flushed.map(|()| 0)))
            },
        ),
        word(
            "(output-failed)",
            "( addr u ior -- )",
            cells(3, 0),
            "Internal: throw for a stream of this name that has no ior to give.",
            |forth| {
                let (cause, name) = (Throw::new(forth.pop()?).description(), forth.pop_bytes()?);
                let name = if name.is_empty() {
                    String::new()
                } else {
                    format!("{}: ", String::from_utf8_lossy(&name))
                };
                Err(forth.fail(Throw::OUTPUT_ERROR, format!("input or output failed: {name}{cause}")))
            },
        ),
        writing_leaf(
            "(restore-terminal)",
            "( -- x )",
            0,
            "Internal: have the terminal edit lines.",
            restore_terminal,
        ),
        writing_leaf(
            "(raw-terminal)",
            "( -- x )",
            0,
            "Internal: have the terminal send each key at once.",
            raw_terminal,
        ),
    ],
};

pub static KEYBOARD: WordSet =
    WordSet { name: "Keyboard", sources: &[forth::KEYBOARD], prepare: None, words: &[] };

fn as_from_the_kernel(written: io::Result<usize>) -> i64 {
    written.map_or_else(|error| -i64::from(error.raw_os_error().unwrap_or(libc::EIO)), |count| count as i64)
}

extern "C" fn restore_terminal(_: &mut Task, _: i64, _: i64, _: i64) -> i64 {
    terminal::restore();
    0
}

extern "C" fn raw_terminal(_: &mut Task, _: i64, _: i64, _: i64) -> i64 {
    terminal::make_raw();
    0
}
