//! The command line, the environment, and other processes.

use super::file::{flush_files, ior, pop_path};
use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, variable, word};
use crate::interpreter::{Leaving, System};
use crate::runtime::{Bytes, Cell, Outcome, os};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

pub static WORDS: WordSet = WordSet {
    name: "The operating system",
    sources: &[forth::PROCESS],
    prepare: None,
    words: &[
        variable("argc", Cell::Argc, "The variable that counts the arguments left, with the program's name."),
        variable("argv", Cell::Argv, "The variable that points to the arguments, as an array of C strings."),
        word("arg", "( n -- addr u )", cells(1, 2), "Argument n; 0 0 if there is none.", |forth| {
            let index = forth.pop()?;
            forth.push_bytes(forth.argument(index)?.unwrap_or(Bytes::EMPTY))
        }),
        word(
            "next-arg",
            "( -- addr u )",
            cells(0, 2),
            "Take the next argument; 0 0 if there is none.",
            |forth| {
                let argument = forth.next_argument()?;
                forth.push_bytes(argument.unwrap_or(Bytes::EMPTY))
            },
        ),
        word(
            "cstring>sstring",
            "( addr -- addr u )",
            cells(1, 2),
            "Measure a zero-terminated string.",
            |forth| {
                let address = forth.pop()?;
                forth.push_bytes(if address == 0 { Bytes::EMPTY } else { forth.c_string(address)? })
            },
        ),
        word("(bye)", "( n -- )", cells(1, 0), "End the program with status n.", |forth| {
            let status = forth.pop()?;
            Err(forth.leave(Leaving::Bye(status as i32)))
        }),
        word(
            "getenv",
            "( addr1 u1 -- addr2 u2 )",
            cells(2, 2),
            "An environment variable; 0 0 if it is not set.",
            |forth| match std::env::var_os(pop_path(forth)?) {
                Some(value) => forth.push_lasting(value.as_bytes()),
                None => forth.push_bytes(Bytes::EMPTY),
            },
        ),
        word(
            "syscall",
            "( x1 x2 x3 x4 x5 x6 number -- n )",
            cells(7, 1),
            "Call the kernel, which ignores the arguments it does not need; an error gives minus its number.",
            |forth| {
                let (number, arguments) = (forth.pop()?, forth.pop_all()?);
                forth.flush_output()?;
                forth.push(os::system_call(number, arguments))
            },
        ),
    ],
};

/// A shell command, which will see everything that has been written so far.
pub fn shell(forth: &mut System, text: &[u8]) -> Outcome<Command> {
    flush_files(forth)?;
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(OsStr::from_bytes(text));
    Ok(command)
}

/// Keeps how a command ended for `$?`, and gives that.
pub fn note_status(forth: &mut System, status: std::io::Result<ExitStatus>) -> Outcome<i64> {
    let status = status.map_err(|error| forth.fail(ior(&error), format!("cannot run the shell: {error}")))?;
    forth.set(Cell::CommandStatus, status.into_raw().into());
    Ok(status.into_raw().into())
}
