//! The command line, the environment, and other processes.

use crate::forth;
use crate::interpreter::Leaving;
use crate::interpreter::builtin::{WordSet, cells, variable, word};
use crate::runtime::{Bytes, Cell, os, terminal};
use crate::target;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

pub static WORDS: WordSet = WordSet {
    name: "The operating system",
    sources: &[forth::PROCESS],
    prepare: None,
    words: &[
        variable("argc", Cell::Argc, "The variable that counts the arguments left, with the program's name."),
        variable("argv", Cell::Argv, "The variable that points to the arguments, as an array of C strings."),
        word("(bye)", "( n -- )", cells(1, 0), "End the program with status n.", |forth| {
            let status = forth.pop()?;
            Err(forth.leave(Leaving::Bye(status as i32)))
        }),
        word(
            "getenv",
            "( addr1 u1 -- addr2 u2 )",
            cells(2, 2),
            "An environment variable; 0 0 if it is not set.",
            |forth| {
                // Looking a name up copies it, and the kernel passes on no variable that is this long.
                let name = Some(forth.pop_bytes()?).filter(|name| name.len() < os::longest_argument());
                match name.and_then(|name| std::env::var_os(OsStr::from_bytes(&name))) {
                    Some(value) => forth.push_lasting(value.as_bytes()),
                    None => forth.push_bytes(Bytes::EMPTY),
                }
            },
        ),
        word(
            "syscall",
            "( x1 x2 x3 x4 x5 x6 number -- n )",
            cells(7, 1),
            "Call the kernel, which ignores the arguments it does not need; an error gives minus its number.",
            |forth| {
                let (number, arguments) = (forth.pop()?, forth.pop_all()?);
                match number {
                    libc::SYS_exit | libc::SYS_exit_group | libc::SYS_execve | libc::SYS_execveat => {
                        forth.finish()?;
                        terminal::restore();
                    }
                    _ if target::FORK_CALLS.contains(&number) => forth.flush_files()?,
                    _ => forth.flush_output()?,
                }
                forth.push(os::system_call(number, arguments))
            },
        ),
    ],
};
