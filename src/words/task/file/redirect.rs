//! Sending what TYPE and EMIT print elsewhere.

use super::ior;
use super::table::{self, STANDARD_OUTPUT};
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, word};
use crate::interpreter::{Extension, System};
use crate::runtime::Outcome;

enum Destination {
    File(i64),
    Text(Vec<u8>),
}

impl Default for Destination {
    fn default() -> Destination {
        Destination::File(STANDARD_OUTPUT)
    }
}

impl Extension for Destination {
    fn save(&self) -> std::io::Result<Vec<u8>> {
        match self {
            Destination::File(STANDARD_OUTPUT) => Ok(Vec::new()),
            _ => Err(std::io::Error::other("OUTFILE-ID is not standard output; set it in the entry word")),
        }
    }
}

pub static WORDS: WordSet = WordSet {
    name: "Redirecting output",
    sources: &[source!("redirect.fs")],
    prepare: Some(|forth| {
        let word = forth.builtin("outfile-id")?;
        forth.dictionary[word].to = Some(forth.builtin("(outfile!)")?);
        Ok(())
    }),
    words: &[
        word(
            "outfile-id",
            "( -- fileid )",
            cells(0, 1),
            "The file that TYPE writes to; TO changes it.",
            |forth| {
                let id = if let Destination::File(id) = *forth.state() { id } else { STANDARD_OUTPUT };
                forth.push(id)
            },
        ),
        word(
            "(outfile!)",
            "( fileid body -- )",
            cells(2, 0),
            "Internal: what TO OUTFILE-ID does.",
            |forth| {
                let [id, _] = forth.pop_all()?;
                divert(forth, Destination::File(id));
                Ok(())
            },
        ),
        word(
            "outfile-execute",
            "( i*x xt fileid -- j*x )",
            VARIES,
            "Run xt with its output going to a file.",
            |forth| {
                let id = forth.pop()?;
                execute_into(forth, Destination::File(id)).map(drop)
            },
        ),
        word(
            ">string-execute",
            "( i*x xt -- j*x addr u )",
            VARIES,
            "Run xt, and give its output, which lies on the heap.",
            |forth| match execute_into(forth, Destination::Text(Vec::new()))? {
                Destination::Text(text) => forth.push_on_heap(&text),
                Destination::File(_) => forth.push_on_heap(b""),
            },
        ),
    ],
};

/// Gives the earlier destination.
fn divert(forth: &mut System, destination: Destination) -> Destination {
    let is_console = matches!(destination, Destination::File(STANDARD_OUTPUT));
    forth.console.diversion = if is_console { None } else { Some(write) };
    std::mem::replace(forth.state(), destination)
}

fn execute_into(forth: &mut System, destination: Destination) -> Outcome<Destination> {
    let action = forth.pop()?;
    let earlier = divert(forth, destination);
    let outcome = forth.execute_xt(action);
    let destination = divert(forth, earlier);
    outcome.map(|()| destination)
}

fn write(forth: &mut System, bytes: &[u8]) -> Outcome {
    match forth.state() {
        Destination::Text(text) => {
            text.try_reserve(bytes.len()).map_err(|_| crate::runtime::Throw::ALLOCATE_FAILED)?;
            text.extend_from_slice(bytes);
            Ok(())
        }
        &mut Destination::File(id) => table::write(forth, id, [bytes])?.map_err(|error| ior(&error)),
    }
}
