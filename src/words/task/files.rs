//! Files and directories, and what is said when one fails.

use crate::forth;
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, variable, word};
use crate::runtime::{Cell, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Files",
    sources: &[forth::FILE_IDS, forth::FILES, forth::SAVING],
    prepare: None,
    words: &[
        variable("(open-files)", Cell::OpenFiles, "Internal: how many files are open."),
        word(
            "(failed)",
            "( addr u ior -- ior )",
            cells(3, 1),
            "Internal: note a new ior, and the file that could not be opened if there is one.",
            |forth| {
                let (ior, name) = (Throw::new(forth.pop()?), forth.pop_bytes()?);
                forth.note_ior(ior, &name);
                forth.push(ior.code)
            },
        ),
        word(
            "(cannot-read)",
            "( addr u ior -- )",
            cells(3, 0),
            "Internal: throw the ior, with the name of the file.",
            |forth| {
                let (ior, name) = (Throw::new(forth.pop()?), forth.pop_bytes()?);
                Err(cannot_read(forth, &name, ior))
            },
        ),
        word(
            "(note-read)",
            "( descriptor -- )",
            cells(1, 0),
            "Internal: say that the program reads this file.",
            |forth| forth.pop().map(|descriptor| forth.note_read(descriptor as i32)),
        ),
    ],
};

pub static DIRECTORIES: WordSet =
    WordSet { name: "Directories", sources: &[forth::DIRECTORIES], prepare: None, words: &[] };

pub fn cannot_read(forth: &mut System, name: &[u8], ior: Throw) -> Throw {
    forth.fail(ior, format!("cannot read `{}`: {}", String::from_utf8_lossy(name), ior.description()))
}
