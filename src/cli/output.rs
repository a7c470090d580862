//! Keeps `build` and `explain` from writing over a file that they have read.

use pathforth::interpreter::System;
use pathforth::runtime::{Outcome, Throw, os};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Call this before loading anything.
pub fn watch_reads(forth: &mut System) {
    forth.files_read = Some(Default::default());
}

/// Standard input, this binary and the libraries that it has loaded.
fn files_in_use() -> Vec<PathBuf> {
    let mapped = os::mappings().unwrap_or_default().into_iter().filter_map(|mapped| mapped.file);
    mapped.chain(["/proc/self/fd/0".into()]).collect()
}

/// Files are told apart by their inodes, so no other name or link hides one.
pub fn refuse_if_read(forth: &mut System, output: &Path) -> Outcome {
    let identity =
        |path: &Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
    let Some(file) = identity(output) else { return Ok(()) };
    let was_read = forth.files_read.as_ref().is_some_and(|files| files.contains(&file));
    if was_read || files_in_use().iter().any(|path| identity(path) == Some(file)) {
        let message = format!(
            "the output {} is a source file of the program, or a file that it has read",
            output.display()
        );
        return Err(forth.fail(Throw::FILE_ERROR, message));
    }
    Ok(())
}
