//! Search paths. A path is known by the address of a variable, as in Gforth.

use super::path_of;
use crate::interpreter::{Plain, System};
use crate::runtime::Cell;
use serde::{Deserialize, Serialize};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
struct Paths(Vec<(i64, Vec<Vec<u8>>)>);

impl Plain for Paths {}

pub fn source_path(forth: &System) -> i64 {
    forth.machine.memory.address_of(Cell::SourcePath)
}

/// The source path starts as `.` and the directories in `PATHFORTH_PATH`; others start empty.
pub fn directories(forth: &mut System, path: i64) -> &mut Vec<Vec<u8>> {
    let is_source_path = path == source_path(forth);
    let Paths(paths) = forth.state();
    let index = paths.iter().position(|(known, _)| *known == path).unwrap_or_else(|| {
        let listed = std::env::var_os("PATHFORTH_PATH").unwrap_or_default();
        let first = [b".".to_vec()].into_iter().chain(split(listed.as_bytes()));
        paths.push((path, first.filter(|_| is_source_path).collect()));
        paths.len() - 1
    });
    &mut paths[index].1
}

pub fn split(list: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    list.split(|byte| b"|:".contains(byte)).filter(|directory| !directory.is_empty()).map(<[u8]>::to_vec)
}

/// `./` stands for the directory of the file being included.
fn expand(forth: &System, name: &[u8]) -> PathBuf {
    let including = forth.input.file().and_then(|file| forth.sources.path(file).parent());
    let path = match (name, including) {
        ([b'.'] | [b'.', b'/', ..], Some(directory)) => directory.join(path_of(name)),
        _ => path_of(name),
    };
    path.components().filter(|&part| part != Component::CurDir).collect()
}

/// Looks for a file along a path, unless its name says where it is.
pub fn search(forth: &mut System, path: i64, name: &[u8]) -> Option<PathBuf> {
    let is_file = |path: &PathBuf| path.metadata().is_ok_and(|file| !file.is_dir());
    if let [b'/' | b'~', ..] | [b'.', b'/', ..] = name {
        return Some(expand(forth, name)).filter(is_file);
    }
    let directories = directories(forth, path).clone();
    let mut candidates =
        directories.iter().map(|directory| expand(forth, &[directory, &b"/"[..], name].concat()));
    candidates.find(is_file)
}

/// The absolute name without `..`. As in Gforth, symbolic links are not followed.
pub fn identity(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}
