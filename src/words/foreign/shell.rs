//! Running shell commands.

use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, variable, word};
use crate::runtime::{self, Cell, Outcome, Throw, shell};
use crate::words::task::file::flush_files;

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
        variable("(command-status)", Cell::CommandStatus, "Internal: what `$?` gives."),
    ],
};

fn run_command(forth: &mut System) -> Outcome {
    let command = forth.pop_bytes()?.to_vec();
    // The command sees everything that has been written so far.
    flush_files(forth)?;
    let status = shell::run(&command);
    runtime::check_interrupt()?;
    let status = status
        .map_err(|error| forth.fail(Throw::of_os_error(&error), format!("cannot run the shell: {error}")))?;
    forth.set(Cell::CommandStatus, status.into());
    Ok(())
}
