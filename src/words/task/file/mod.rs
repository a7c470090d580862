//! File: reading and writing.

pub mod block;
pub mod directory;
pub mod include;
mod library;
mod path;
pub mod redirect;
mod stream;
mod table;

use super::process::{note_status, shell};
use crate::forth::source;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::{Outcome, Throw};
use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use stream::Stream;
use table::{Files, STANDARD_ERROR, STANDARD_INPUT, STANDARD_OUTPUT, read_into, with_stream};
pub use table::{flush_files, ior};

// The access methods have Gforth's values. BIN sets the lowest bit, and +FMODE those from the fourth.
const READ_ONLY: i64 = 0;
const READ_WRITE: i64 = 2;
const WRITE_ONLY: i64 = 4;
const ACCESS: i64 = 6;

pub static WORDS: WordSet = WordSet {
    name: "Files",
    sources: &[source!("file.fs")],
    prepare: None,
    words: &[
        word("stdin", "( -- fileid )", cells(0, 1), "Standard input.", |forth| forth.push(STANDARD_INPUT)),
        word("stdout", "( -- fileid )", cells(0, 1), "Standard output.", |forth| forth.push(STANDARD_OUTPUT)),
        word("stderr", "( -- fileid )", cells(0, 1), "Standard error.", |forth| forth.push(STANDARD_ERROR)),
        word("open-file", "( addr u fam -- fileid ior )", cells(3, 2), "Open a file that exists.", |forth| {
            open(forth, false)
        }),
        word(
            "create-file",
            "( addr u fam -- fileid ior )",
            cells(3, 2),
            "Make a file, or empty it, and open it.",
            |forth| open(forth, true),
        ),
        word(
            "close-file",
            "( fileid -- ior )",
            cells(1, 1),
            "Write out a file's buffer and close it.",
            |forth| {
                let closed = match forth.pop()? {
                    STANDARD_INPUT..=STANDARD_ERROR => forth.console.flush(),
                    id => forth.state::<Files>().remove(id).and_then(|mut stream| stream.flush()),
                };
                push_ior(forth, closed)
            },
        ),
        word(
            "read-file",
            "( addr u1 fileid -- u2 ior )",
            cells(3, 2),
            "Read u1 bytes, or u2 if the file ends first.",
            |forth| {
                let arguments = forth.pop_all()?;
                let count = read_into(forth, arguments, |reader, buffer| stream::read_fully(reader, buffer));
                push_results(forth, count.map(|count| [count as i64]))
            },
        ),
        word(
            "read-line",
            "( addr u1 fileid -- u2 flag ior )",
            cells(3, 3),
            "Read at most u1 bytes of a line; the flag is false at the end of the file.",
            |forth| {
                let arguments = forth.pop_all()?;
                let line = read_into(forth, arguments, |reader, buffer| stream::read_line(reader, buffer));
                forth.console.lines_read +=
                    usize::from(arguments[2] == STANDARD_INPUT && matches!(line, Ok(Some(_))));
                push_results(forth, line.map(|line| line.map_or([0, 0], |length| [length as i64, -1])))
            },
        ),
        word(
            "key-file",
            "( fileid -- c )",
            cells(1, 1),
            "Read one byte; -1 at the end of the file.",
            |forth| {
                let byte = next_byte(forth, 1)?;
                forth.push(byte.map_or(-1, i64::from))
            },
        ),
        word("file-eof?", "( fileid -- flag )", cells(1, 1), "Whether nothing is left to read.", |forth| {
            let byte = next_byte(forth, 0)?;
            forth.push_flag(byte.is_none())
        }),
        word("write-file", "( addr u fileid -- ior )", cells(3, 1), "Write a string.", |forth| {
            let (id, text) = (forth.pop()?, forth.pop_bytes()?);
            let written = table::write(forth, id, [&text])?;
            push_ior(forth, written)
        }),
        word(
            "write-line",
            "( addr u fileid -- ior )",
            cells(3, 1),
            "Write a string and a line feed.",
            |forth| {
                let (id, text) = (forth.pop()?, forth.pop_bytes()?);
                let written = table::write(forth, id, [&text, b"\n"])?;
                push_ior(forth, written)
            },
        ),
        word("emit-file", "( c fileid -- ior )", cells(2, 1), "Write one byte.", |forth| {
            let [byte, id] = forth.pop_all()?;
            let written = table::write(forth, id, [&[byte as u8]])?;
            push_ior(forth, written)
        }),
        word("flush-file", "( fileid -- ior )", cells(1, 1), "Write out a file's buffer.", |forth| {
            let flushed = match forth.pop()? {
                STANDARD_INPUT..=STANDARD_ERROR => forth.console.flush(),
                id => with_stream(forth, id, |stream, _| stream.flush()),
            };
            push_ior(forth, flushed)
        }),
        word(
            "file-position",
            "( fileid -- ud ior )",
            cells(1, 3),
            "Where the next byte is read or written.",
            |forth| measure(forth, Stream::position),
        ),
        word("file-size", "( fileid -- ud ior )", cells(1, 3), "The bytes in a file.", |forth| {
            measure(forth, |stream| Ok(stream.file()?.metadata()?.len()))
        }),
        word(
            "reposition-file",
            "( ud fileid -- ior )",
            cells(3, 1),
            "Choose where the next byte is read or written.",
            |forth| adjust(forth, Stream::reposition),
        ),
        word(
            "resize-file",
            "( ud fileid -- ior )",
            cells(3, 1),
            "Cut a file short, or fill it up with zeros.",
            |forth| adjust(forth, Stream::resize),
        ),
        word("delete-file", "( addr u -- ior )", cells(2, 1), "Remove a file.", |forth| {
            let removed = fs::remove_file(pop_path(forth)?);
            push_ior(forth, removed)
        }),
        word(
            "rename-file",
            "( addr1 u1 addr2 u2 -- ior )",
            cells(4, 1),
            "Give the first file the second name.",
            |forth| {
                let (to, from) = (pop_path(forth)?, pop_path(forth)?);
                push_ior(forth, fs::rename(from, to))
            },
        ),
        word(
            "file-status",
            "( addr u -- fam ior )",
            cells(2, 2),
            "Whether a file exists, and how it can be opened.",
            |forth| {
                let status = fs::metadata(pop_path(forth)?);
                push_results(
                    forth,
                    status.map(|file| [if file.permissions().readonly() { READ_ONLY } else { READ_WRITE }]),
                )
            },
        ),
        word(
            "slurp-fid",
            "( fileid -- addr u )",
            cells(1, 2),
            "Read the rest of a file into the heap.",
            |forth| {
                let id = forth.pop()?;
                let text = table::read_to_end(forth, id).map_err(|error| ior(&error))?;
                forth.push_on_heap(&text)
            },
        ),
        word(
            "slurp-file",
            "( addr1 u1 -- addr2 u2 )",
            cells(2, 2),
            "Read a whole file into the heap.",
            |forth| {
                let path = pop_path(forth)?;
                let mut text = Vec::new();
                File::open(&path)
                    .and_then(|file| Stream::new(path.clone(), file, false).read_to_end(&mut text))
                    .map_err(|error| cannot_read(forth, &path, &error))?;
                forth.push_on_heap(&text)
            },
        ),
        word(
            "open-pipe",
            "( addr u fam -- fileid ior )",
            cells(3, 2),
            "Start a shell command, to read from or write to.",
            open_pipe,
        ),
        word(
            "close-pipe",
            "( fileid -- status ior )",
            cells(1, 2),
            "Close a pipe, and wait for its command.",
            |forth| {
                let id = forth.pop()?;
                let closed =
                    forth.state::<Files>().remove(id).map(|mut stream| (stream.flush(), stream.child));
                match closed {
                    Ok((flushed, Some(mut child))) => {
                        let status = note_status(forth, child.wait())?;
                        push_results(forth, flushed.map(|()| [status]))
                    }
                    _ => push_results::<1>(forth, Err(table::not_open())),
                }
            },
        ),
    ],
};

/// `~/` stands for the home directory, and `~+/` for the working directory.
fn path_of(name: &[u8]) -> PathBuf {
    let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
    match name {
        [b'~'] | [b'~', b'/', ..] => {
            std::env::home_dir().unwrap_or_default().join(path(name.get(2..).unwrap_or_default()))
        }
        b"~+" => ".".into(),
        [b'~', b'+', b'/', rest @ ..] => path(rest),
        _ => path(name),
    }
}

pub fn pop_path(forth: &mut System) -> Outcome<PathBuf> {
    Ok(path_of(&forth.pop_bytes()?))
}

fn cannot_read(forth: &mut System, path: &std::path::Path, error: &io::Error) -> Throw {
    let throw = ior(error);
    forth.fail(throw, format!("cannot read `{}`: {}", path.display(), throw.description()))
}

/// Pushes the results and zero, or zeros and the ior.
#[inline]
fn push_results<const N: usize>(forth: &mut System, results: io::Result<[i64; N]>) -> Outcome {
    let (results, code) =
        results.map_or_else(|error| ([0; N], note_failure(forth, error)), |results| (results, 0));
    forth.push_all(results)?;
    forth.push(code)
}

/// Gives the ior, and makes sure that an earlier one's explanation is not taken for its own.
#[cold]
fn note_failure(forth: &mut System, error: io::Error) -> i64 {
    forth.explain(ior(&error), ior(&error).description());
    ior(&error).code
}

#[inline]
fn push_ior(forth: &mut System, outcome: io::Result<()>) -> Outcome {
    push_results(forth, outcome.map(|()| []))
}

fn open(forth: &mut System, create: bool) -> Outcome {
    let (method, path) = (forth.pop()?, pop_path(forth)?);
    let id = open_path(forth, path.clone(), method, create);
    let failure = id.as_ref().err().map(ior);
    push_results(forth, id.map(|id| [id]))?;
    if let Some(throw) = failure {
        forth.explain(throw, format!("cannot open `{}`: {}", path.display(), throw.description()));
    }
    Ok(())
}

fn open_path(forth: &mut System, path: PathBuf, method: i64, create: bool) -> io::Result<i64> {
    let (access, mut options) = (method & ACCESS, OpenOptions::new());
    options.read(access != WRITE_ONLY).write(access != READ_ONLY || create).create(create).truncate(create);
    let mode = Some(method as u32 >> 4 & 0o7777).filter(|&mode| mode != 0);
    let file = options.mode(mode.unwrap_or(0o666)).open(&path)?;
    Ok(forth.state::<Files>().insert(Stream::new(path, file, access != READ_ONLY)))
}

fn open_pipe(forth: &mut System) -> Outcome {
    let (writing, text) = (forth.pop()? & ACCESS != READ_ONLY, forth.pop_bytes()?);
    let mut command = shell(forth, &text)?;
    let child = if writing { command.stdin(Stdio::piped()) } else { command.stdout(Stdio::piped()) }.spawn();
    let id = child.map(|mut child| {
        let end = child.stdin.take().map(OwnedFd::from).or(child.stdout.take().map(OwnedFd::from));
        let mut stream = Stream::new(path_of(&text), File::from(end.expect("one end is piped")), writing);
        stream.child = Some(child);
        [forth.state::<Files>().insert(stream)]
    });
    push_results(forth, id)
}

/// Looks at the next byte of a file, and takes `count` bytes if there is one.
fn next_byte(forth: &mut System, count: usize) -> Outcome<Option<u8>> {
    let id = forth.pop()?;
    let look = |reader: &mut dyn BufRead, _: &mut [u8]| {
        Ok(reader.fill_buf()?.first().copied().inspect(|_| reader.consume(count)))
    };
    read_into(forth, [0, 0, id], look).map_err(|error| ior(&error))
}

fn measure(forth: &mut System, how: fn(&mut Stream) -> io::Result<u64>) -> Outcome {
    let id = forth.pop()?;
    let bytes = with_stream(forth, id, |stream, _| how(stream));
    push_results(forth, bytes.map(|bytes| [bytes as i64, 0]))
}

fn adjust(forth: &mut System, how: fn(&mut Stream, u64) -> io::Result<()>) -> Outcome {
    let (id, bytes) = (forth.pop()?, forth.pop_double()?);
    let adjusted = with_stream(forth, id, |stream, _| how(stream, bytes.try_into().unwrap_or(u64::MAX)));
    push_ior(forth, adjusted)
}
