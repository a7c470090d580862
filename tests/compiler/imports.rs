//! Each module of the library imports only those that `src/lib.rs` lists before it.

use crate::common::project_path;
use std::fs;
use std::path::Path;

/// The Rust source in a file, or in a folder and those within it.
fn source_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_in(&entry.unwrap().path())).collect(),
        Err(_) if path.extension() == Some("rs".as_ref()) => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

#[test]
fn imports_run_one_way() {
    let listing = source_in(&project_path("src/lib.rs"));
    let modules: Vec<_> = listing
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(modules.len() > 1);
    for (index, module) in modules.iter().enumerate() {
        let source = source_in(&project_path("src").join(module));
        assert!(!source.is_empty(), "`{module}` is not a folder of Rust source");
        for path in source.split("crate::").skip(1) {
            let imported = path.split(|each: char| !each.is_alphanumeric() && each != '_').next().unwrap();
            assert!(modules[..=index].contains(&imported), "`{module}` imports `crate::{imported}`");
        }
    }
}
