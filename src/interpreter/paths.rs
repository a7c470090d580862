//! Search paths. A path is known by the address of a variable, as in Gforth.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;

#[derive(Clone, Serialize, Deserialize)]
enum Directories {
    Named(Vec<u8>),
    /// Those of `PATHFORTH_PATH`, in whatever process looks. So an executable carries none of its builder's.
    OfTheEnvironment,
}

#[derive(Serialize, Deserialize)]
pub struct SearchPaths(BTreeMap<i64, Vec<Directories>>);

fn split(list: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    list.split(|byte| b"|:".contains(byte)).filter(|directory| !directory.is_empty()).map(<[u8]>::to_vec)
}

pub(super) fn environment_directories() -> Vec<Vec<u8>> {
    split(std::env::var_os("PATHFORTH_PATH").unwrap_or_default().as_bytes()).collect()
}

impl SearchPaths {
    /// The source path starts as `.` and the environment's directories; others start empty.
    pub(super) fn new(source_path: i64) -> SearchPaths {
        let directories = vec![Directories::Named(b".".into()), Directories::OfTheEnvironment];
        SearchPaths(BTreeMap::from([(source_path, directories)]))
    }

    /// Adds directories that are separated by `|` or `:`.
    pub fn add(&mut self, path: i64, list: &[u8]) {
        self.0.entry(path).or_default().extend(split(list).map(Directories::Named));
    }

    pub fn clear(&mut self, path: i64) {
        self.0.remove(&path);
    }

    pub fn directories(&self, path: i64) -> Vec<Vec<u8>> {
        let mut all = Vec::new();
        for each in self.0.get(&path).into_iter().flatten() {
            match each {
                Directories::Named(name) => all.push(name.clone()),
                Directories::OfTheEnvironment => all.extend(environment_directories()),
            }
        }
        all
    }
}
