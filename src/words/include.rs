//! Loading source files.

use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::runtime::{Outcome, Throw};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub static WORDS: WordSet = WordSet {
    name: "Including files",
    source: None,
    prepare: None,
    words: &[
        word("included", "( i*x addr u -- j*x )", "Interpret the file with this name.", |forth| {
            let name = forth.pop_bytes()?;
            include_file_argument(forth, &name)
        }),
        word("include", "( i*x \"name\" -- j*x )", "Interpret a file.", |forth| {
            let name = forth.expect_name()?;
            include_file_argument(forth, &name)
        }),
    ],
};

/// Looks beside the including file first, then in the working directory.
pub fn include_file_argument(forth: &mut Forth, name: &[u8]) -> Outcome {
    let name = Path::new(OsStr::from_bytes(name));
    let beside = forth.input.file().and_then(|file| Some(forth.sources.path(file).parent()?.join(name)));
    let path = beside.filter(|path| path.exists()).unwrap_or(name.into());
    let text = std::fs::read(&path).map_err(|error| {
        forth.fail(Throw::NO_SUCH_FILE, format!("cannot read {}: {error}", path.display()))
    })?;
    let file = forth.sources.add(&path, text.into(), 1);
    forth.expect_closed(|forth| forth.interpret_file(file, 1))
}
