//! Finding files by the names that programs give them.

use crate::interpreter::System;
use crate::runtime::{Cell, Outcome, Throw};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

/// The file that OPEN-FILE would take a name for.
fn path_of(forth: &mut System, name: &[u8]) -> Outcome<PathBuf> {
    if !name.starts_with(b"~") {
        return Ok(OsStr::from_bytes(name).into());
    }
    let [address, length] = forth.call_library("(expanded)", [name.as_ptr() as i64, name.len() as i64])?;
    Ok(OsStr::from_bytes(&forth.machine.memory.bytes(address, length)?).into())
}

/// `./` stands for the directory of the file being included.
fn expand(forth: &mut System, name: &[u8]) -> Outcome<PathBuf> {
    let path = path_of(forth, name)?;
    let including = forth.input.file().and_then(|file| forth.sources.path(file).parent());
    let path = match (name, including) {
        ([b'.'] | [b'.', b'/', ..], Some(directory)) => directory.join(path),
        _ => path,
    };
    Ok(path.components().filter(|&part| part != Component::CurDir).collect())
}

/// Looks for a file along a path, unless its name says where it is.
pub fn search(forth: &mut System, path: i64, name: &[u8]) -> Outcome<Option<PathBuf>> {
    if name.len() >= libc::PATH_MAX as usize {
        return Ok(None);
    }
    let candidates = match name {
        [b'/' | b'~', ..] | [b'.', b'/', ..] => vec![name.to_vec()],
        _ => forth
            .paths
            .directories(path)
            .iter()
            .map(|directory| [directory, &b"/"[..], name].concat())
            .collect(),
    };
    for candidate in candidates {
        let found = expand(forth, &candidate)?;
        if found.metadata().is_ok_and(|file| !file.is_dir()) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// A name that is not found along the source path is tried in the working directory.
pub fn find_source(forth: &mut System, name: &[u8]) -> Outcome<PathBuf> {
    if name.len() >= libc::PATH_MAX as usize {
        return Err(Throw::of_os_error(&std::io::Error::from_raw_os_error(libc::ENAMETOOLONG)));
    }
    let found = search(forth, forth.machine.memory.address_of(Cell::SourcePath), name)?;
    found.map_or_else(|| path_of(forth, name), Ok)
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
