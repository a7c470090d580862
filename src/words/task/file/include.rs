//! Loading source files.

use super::table::{Files, STANDARD_INPUT, read_to_end, with_stream};
use super::{READ_ONLY, cannot_read, ior, library, open_path, path, path_of, push_results};
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{Location, System};
use crate::runtime::{Cell, Outcome};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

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
            |forth| match forth.pop()? {
                STANDARD_INPUT => forth.interpret_standard_input(),
                id => include_open_file(forth, id),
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
                if is_included(forth, &name) { Ok(()) } else { include_file(forth, &name) }
            },
        ),
        word("included?", "( addr u -- flag )", cells(2, 1), "Whether a file has been included.", |forth| {
            let name = forth.pop_bytes()?;
            let included = is_included(forth, &name);
            forth.push_flag(included)
        }),
        word(
            "execute-parsing-file",
            "( i*x fileid xt -- j*x )",
            VARIES,
            "Run xt with an open file as the input source, and close it.",
            |forth| {
                let (action, id) = (forth.pop()?, forth.pop()?);
                with_file_as_source(forth, id, |forth| forth.execute_xt(action))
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
                path::directories(forth, path).extend(path::split(&added));
                Ok(())
            },
        ),
        word("clear-path", "( path -- )", cells(1, 0), "Empty a path.", |forth| {
            forth.pop().map(|path| path::directories(forth, path).clear())
        }),
        word(".path", "( path -- )", cells(1, 0), "Show the directories of a path.", |forth| {
            let path = forth.pop()?;
            let text = path::directories(forth, path).join(&b' ');
            forth.write(&text).and_then(|()| forth.write(b" "))
        }),
        word(
            "open-path-file",
            "( addr1 u1 path -- fileid addr2 u2 0 | ior )",
            VARIES,
            "Look for a file along a path, open it for reading, and give its full name.",
            |forth| {
                let (path, name) = (forth.pop()?, forth.pop_bytes()?);
                let found = path::search(forth, path, &name).unwrap_or_default();
                match open_path(forth, found.clone(), READ_ONLY, false) {
                    Ok(id) => {
                        forth.push(id)?;
                        forth.push_lasting(found.as_os_str().as_bytes())?;
                        forth.push(0)
                    }
                    Err(error) => push_results::<0>(forth, Err(error)),
                }
            },
        ),
    ],
};

fn location(forth: &System) -> Option<Location<'_>> {
    let mut positions = forth.input.all().map(|source| source.line_position);
    positions.find_map(|position| forth.sources.locate(position))
}

/// A name that is not found along the source path is tried in the working directory.
fn find_source(forth: &mut System, name: &[u8]) -> PathBuf {
    path::search(forth, path::source_path(forth), name).unwrap_or_else(|| path_of(name))
}

fn is_included(forth: &mut System, name: &[u8]) -> bool {
    let path = find_source(forth, name);
    forth.was_included(&path::identity(&path))
}

/// Includes a file by the name that a program or the command line gives.
pub fn include_file(forth: &mut System, name: &[u8]) -> Outcome {
    let path = find_source(forth, name);
    if let Some(text) = library::source(name).filter(|_| !path.exists()) {
        let file = forth.sources.add(&Path::new("<pathforth>").join(&path), text.as_bytes().into(), 1);
        forth.note_included(path::identity(&path));
        return forth.with_file(file, -1, System::interpret_lines);
    }
    let id = open_path(forth, path.clone(), READ_ONLY, false)
        .map_err(|error| cannot_read(forth, &path, &error))?;
    forth.note_included(path::identity(&path));
    include_open_file(forth, id)
}

fn include_open_file(forth: &mut System, id: i64) -> Outcome {
    with_file_as_source(forth, id, |forth| forth.expect_closed(System::interpret_lines))
}

fn with_file_as_source(forth: &mut System, id: i64, action: impl FnOnce(&mut System) -> Outcome) -> Outcome {
    let opened =
        with_stream(forth, id, |stream, _| Ok((stream.path.clone(), stream.position().unwrap_or(0))));
    let (path, start) = opened.map_err(|error| ior(&error))?;
    let outcome =
        read_to_end(forth, id).map_err(|error| cannot_read(forth, &path, &error)).and_then(|text| {
            forth.state::<Files>().get(id).map_err(|error| ior(&error))?.included_at = Some(start);
            let file = forth.sources.add(&path, with_line_feeds(text).into(), 1);
            forth.with_file(file, id, action)
        });
    // The program may have closed it itself.
    let _ = forth.state::<Files>().remove(id);
    outcome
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
