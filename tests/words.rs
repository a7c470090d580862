//! Runs every `tests/words/*.fs` after the tester, in an empty folder, at each level.
//!
//! `WORDS=text cargo test --test words` runs only the files whose name has that text.

mod common;

use common::{LEVELS, Run, files_in, project_path};
use std::ffi::OsStr;
use std::path::Path;

fn run_after_tester(level: &[&str], file: &Path) -> Run {
    let tester = project_path("tests/common/tester.fs");
    let arguments: Vec<_> = level.iter().map(OsStr::new).chain([tester.as_ref(), file.as_ref()]).collect();
    common::run(&arguments, "")
}

#[test]
fn every_file_passes() {
    let wanted = std::env::var("WORDS").unwrap_or_default();
    let mut files = files_in("tests/words", "fs");
    files.retain(|file| file.file_name().unwrap().to_string_lossy().contains(&wanted));
    assert!(!files.is_empty(), "no file's name has `{wanted}`");
    let failures: Vec<_> = files
        .iter()
        .filter_map(|file| {
            let mut runs = LEVELS.iter().map(|level| (level, run_after_tester(level, file)));
            let (level, run) = runs.find(|(_, run)| run.status != Some(0))?;
            Some(format!("{} {level:?}\n{}{}", file.display(), run.stdout, run.stderr))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_tester_names_the_line_and_both_sides() {
    for (test, sides) in [
        ("t{ 1 2 3 -> 1 5 3 }t", "got: 1 2 3 \nexpected: 1 5 3 \n"),
        ("t{ 1 2 -> 2 }t", "got: 1 2 \nexpected: 2 \n"),
    ] {
        let folder = common::ScratchFolder::new();
        folder.write("wrong.fs", format!("t{{ -> }}t\n{test}\n"));
        let run = run_after_tester(&[], &folder.path().join("wrong.fs"));
        assert_eq!(run.stdout, sides);
        assert!(run.failure().contains("wrong.fs:2"));
    }
}
