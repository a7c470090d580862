//! Loading source files.

use super::{library, path};
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{Location, System};
use crate::runtime::{Cell, Outcome, Throw};
use crate::words::task::files::cannot_read;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub static WORDS: WordSet = WordSet {
    name: "Including files",
    sources: &[source!("include.fs")],
    prepare: None,
    words: &[
        word(
            "include-file",
            "( i*x fileid -- j*x )",
            VARIES,
            "Interpret the rest of an open file, and close it.",
            |forth| {
                let id = forth.pop()?;
                if forth.call_library("stdin", [])? == [id] {
                    forth.interpret_standard_input()
                } else {
                    with_stream_as_source(forth, id, interpret_file)
                }
            },
        ),
        word("included", "( i*x addr u -- j*x )", VARIES, "Interpret the file with this name.", |forth| {
            let name = forth.pop_bytes()?;
            include_file(forth, &name)
        }),
        word(
            "required",
            "( i*x addr u -- j*x )",
            VARIES,
            "Interpret a file, unless that has been done.",
            |forth| {
                let name = forth.pop_bytes()?;
                if is_included(forth, &name)? { Ok(()) } else { include_file(forth, &name) }
            },
        ),
        word("included?", "( addr u -- flag )", cells(2, 1), "Whether a file has been included.", |forth| {
            let name = forth.pop_bytes()?;
            let included = is_included(forth, &name)?;
            forth.push_flag(included)
        }),
        word(
            "execute-parsing-file",
            "( i*x fileid xt -- j*x )",
            VARIES,
            "Run xt with an open file as the input source, and close it.",
            |forth| {
                let (action, id) = (forth.pop()?, forth.pop()?);
                with_stream_as_source(forth, id, |forth| forth.execute_xt(action))
            },
        ),
        word(
            "sourcefilename",
            "( -- addr u )",
            cells(0, 2),
            "The name of the file being interpreted.",
            |forth| {
                let name = location(forth).map(|place| place.path.as_os_str().as_bytes().to_vec());
                forth.push_lasting(&name.unwrap_or_default())
            },
        ),
        word("sourceline#", "( -- u )", cells(0, 1), "The number of the line being interpreted.", |forth| {
            forth.push(location(forth).map_or(0, |place| place.line_number as i64))
        }),
        variable("fpath", Cell::SourcePath, "The path along which source files are looked for."),
        word(
            "also-path",
            "( addr u path -- )",
            cells(3, 0),
            "Add directories, separated by `|` or `:`, to a path.",
            |forth| {
                let (path, added) = (forth.pop()?, forth.pop_bytes()?);
                forth.paths.add(path, &added);
                Ok(())
            },
        ),
        word("clear-path", "( path -- )", cells(1, 0), "Empty a path.", |forth| {
            forth.pop().map(|path| forth.paths.clear(path))
        }),
        word(".path", "( path -- )", cells(1, 0), "Show the directories of a path.", |forth| {
            let path = forth.pop()?;
            let text = forth.paths.directories(path).join(&b' ');
            forth.write(&text).and_then(|()| forth.write(b" "))
        }),
        word(
            "(find-along)",
            "( addr1 u1 path -- addr2 u2 )",
            cells(3, 2),
            "Internal: the name of a file along a path; empty if it is not there.",
            |forth| {
                let (path, name) = (forth.pop()?, forth.pop_bytes()?);
                let found = path::search(forth, path, &name)?.unwrap_or_default();
                forth.push_lasting(found.as_os_str().as_bytes())
            },
        ),
        word(
            "(find-source)",
            "( addr1 u1 -- addr2 u2 )",
            cells(2, 2),
            "Internal: the name of the file that INCLUDED would read, for a moment.",
            |forth| {
                let name = forth.pop_bytes()?;
                let found = path::find_source(forth, &name)?;
                let address = forth.task.lend(found.as_os_str().as_bytes());
                forth.push_all([address, found.as_os_str().len() as i64])
            },
        ),
    ],
};

fn location(forth: &System) -> Option<Location<'_>> {
    let mut positions = forth.input.all().map(|source| source.line_position);
    positions.find_map(|position| forth.sources.locate(position))
}

fn is_included(forth: &mut System, name: &[u8]) -> Outcome<bool> {
    let path = path::find_source(forth, name)?;
    Ok(forth.was_included(&path::identity(&path)))
}

fn interpret_file(forth: &mut System) -> Outcome {
    forth.expect_closed(System::interpret_lines)
}

/// Includes a file by the name that a program or the command line gives.
pub fn include_file(forth: &mut System, name: &[u8]) -> Outcome {
    let path = path::find_source(forth, name)?;
    let (status, full_name) = (path.metadata(), path.as_os_str().as_bytes());
    if let Some(text) = library::source(name).filter(|_| status.is_err()) {
        let file = forth.sources.add(&Path::new("<pathforth>").join(&path), text.as_bytes().into(), 1);
        forth.note_included(path::identity(&path));
        return forth.with_file(file, -1, System::interpret_lines);
    }
    if status.is_ok_and(|status| status.is_file()) {
        let (file, text) =
            read(&path).map_err(|error| cannot_read(forth, full_name, Throw::of_os_error(&error)))?;
        forth.note_read(file.as_raw_fd());
        forth.note_included(path::identity(&path));
        let text = forth.sources.add(&path, with_line_feeds(text).into(), 1);
        return forth.with_open_file(text, file, interpret_file);
    }
    // A pipe or a device can make its reader wait, which the library's words know how to do.
    let [id, ior] =
        forth.call_library("open-file", [full_name.as_ptr() as i64, full_name.len() as i64, 0])?;
    if ior != 0 {
        return Err(cannot_read(forth, full_name, Throw::new(ior)));
    }
    forth.note_included(path::identity(&path));
    with_stream_as_source(forth, id, interpret_file)
}

fn read(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let (mut file, mut text) = (File::open(path)?, Vec::new());
    file.read_to_end(&mut text)?;
    Ok((file, text))
}

fn with_stream_as_source(
    forth: &mut System,
    id: i64,
    action: impl FnOnce(&mut System) -> Outcome,
) -> Outcome {
    let [name, length] = forth.call_library("(file-name)", [id])?;
    let name = forth.machine.memory.bytes(name, length)?.to_vec();
    let [position, _, unseekable] = forth.call_library("file-position", [id])?;
    let [address, length, ior] = forth.call_library("(slurp)", [id])?;
    if ior != 0 {
        let [_] = forth.call_library("close-file", [id])?;
        return Err(cannot_read(forth, &name, Throw::new(ior)));
    }
    let text = forth.machine.memory.bytes(address, length)?.try_to_vec();
    let [_] = forth.call_library("free", [address])?;
    let text = with_line_feeds(text?);
    let text = forth.sources.add(Path::new(std::ffi::OsStr::from_bytes(&name)), text.into(), 1);
    forth.with_stream(text, id, (unseekable == 0).then_some(position), action)
}

/// A CR without a LF ends a line too, as it does for READ-LINE. Every offset stays the same.
fn with_line_feeds(mut text: Vec<u8>) -> Vec<u8> {
    let mut next = 0;
    while let Some(distance) = memchr::memchr(b'\r', &text[next..]) {
        next += distance + 1;
        if text.get(next) != Some(&b'\n') {
            text[next - 1] = b'\n';
        }
    }
    text
}
