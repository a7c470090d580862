//! Running shell commands.

use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::{self, Cell, Outcome, Throw, shell};
use std::os::fd::IntoRawFd;

pub static WORDS: WordSet = WordSet {
    name: "Shell commands",
    sources: &[],
    prepare: None,
    words: &[
        word("system", "( addr u -- )", cells(2, 0), "Run a shell command, and wait for it.", run_command),
        word(
            "$?",
            "( -- n )",
            cells(0, 1),
            "The wait status of the last command: its exit status times 256.",
            |forth| forth.push(forth.get(Cell::CommandStatus)),
        ),
        word(
            "(start-piped)",
            "( addr u flag -- process descriptor )",
            cells(3, 2),
            "Internal: start a command, to write to if the flag is true; an error gives minus its number.",
            start_piped,
        ),
        word("(wait-for)", "( process -- status )", cells(1, 1), "Internal: wait for a command.", |forth| {
            let status = shell::wait(forth.pop()? as i32).map_err(|error| Throw::of_os_error(&error))?;
            forth.set(Cell::CommandStatus, status.into());
            forth.push(status.into())
        }),
    ],
};

fn run_command(forth: &mut System) -> Outcome {
    let command = forth.pop_bytes()?.try_to_vec()?;
    // The command sees everything that has been written so far.
    forth.flush_files()?;
    let status = shell::run(&command);
    runtime::check_interrupt()?;
    let status = status
        .map_err(|error| forth.fail(Throw::of_os_error(&error), format!("cannot run the shell: {error}")))?;
    forth.set(Cell::CommandStatus, status.into());
    Ok(())
}

fn start_piped(forth: &mut System) -> Outcome {
    let pipe = if forth.pop()? == 0 { shell::Pipe::FromCommand } else { shell::Pipe::ToCommand };
    let command = forth.pop_bytes()?.try_to_vec()?;
    forth.flush_files()?;
    forth.push_all(match shell::start(&command, Some(pipe)) {
        Ok(child) => [child.id, child.pipe.expect("it was asked for").into_raw_fd()].map(i64::from),
        Err(error) => [0, -i64::from(error.raw_os_error().unwrap_or(libc::EIO))],
    })
}
