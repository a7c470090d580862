//! What an executable keeps of a source file in place of its text: enough to name a line.

use super::paths::environment_directories;
use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub enum SavedText<'a> {
    /// The binary has it, as the source with this index.
    BuiltIn(usize),
    Whole(&'a [u8]),
    Outline(#[serde(borrow)] Outline<'a>),
}

#[derive(Serialize, Deserialize)]
pub struct Outline<'a> {
    /// The length of each line with its line feed, as bytes that are added up to the first below 255.
    line_lengths: &'a [u8],
}

impl<'a> Outline<'a> {
    /// `room` is where it keeps its bytes.
    pub fn of(text: &[u8], room: &'a mut Vec<u8>) -> Outline<'a> {
        for line in text.split(|&byte| byte == b'\n') {
            room.resize(room.len() + (line.len() + 1) / 255, 255);
            room.push(((line.len() + 1) % 255) as u8);
        }
        Outline { line_lengths: room }
    }

    /// The lines before an offset, and the bytes before it in its own line.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let (mut lines, mut line_start, mut end) = (0, 0, 0);
        for &length in self.line_lengths {
            end += usize::from(length);
            if end > offset {
                break;
            }
            if length < 255 {
                (lines, line_start) = (lines + 1, end);
            }
        }
        (lines, offset - line_start)
    }
}

/// A file's name without the builder's directories: as it was asked for if it was found along
/// `PATHFORTH_PATH`, and otherwise from the working directory, or alone if it lies elsewhere.
pub fn public_name(path: &Path) -> &Path {
    let searched = environment_directories().into_iter().map(|directory| {
        let directory = Path::new(OsStr::from_bytes(&directory));
        PathBuf::from(directory.strip_prefix(".").unwrap_or(directory))
    });
    let remainders =
        searched.chain(std::env::current_dir()).filter_map(|directory| path.strip_prefix(directory).ok());
    match remainders.min_by_key(|remainder| remainder.as_os_str().len()) {
        Some(remainder) if remainder.is_relative() => remainder,
        _ if path.is_relative() => path,
        _ => path.file_name().map_or(Path::new(""), Path::new),
    }
}
