//! Whole programs, run by the binary at each level of optimisation.

mod common;

use common::{Folder, LEVELS, files_in, project_path};
use std::fs;
use std::path::Path;

fn copy_into(folder: &Folder, from: &Path, root: &Path) {
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => drop(folder.write(path.strip_prefix(root).unwrap(), bytes)),
            Err(_) => copy_into(folder, &path, root),
        }
    }
}

/// `NAME.fs` must print `NAME.out`. It reads `NAME.in`, and ends with `NAME.status` or zero.
#[test]
fn every_case_prints_its_output() {
    // Some cases write files beside themselves.
    let (folder, root) = (Folder::new(), project_path("tests/cases"));
    copy_into(&folder, &root, &root);
    let mut failures = Vec::new();
    for case in files_in("tests/cases", "fs") {
        let beside = |extension| {
            String::from_utf8_lossy(&fs::read(case.with_extension(extension)).unwrap_or_default())
                .into_owned()
        };
        let expected = (beside("out"), Some(beside("status").trim().parse().unwrap_or(0)));
        for level in LEVELS {
            let arguments = [level, &[case.file_name().unwrap().to_str().unwrap()][..]].concat();
            let run = folder.run(&arguments, beside("in"));
            if (&run.stdout, run.status) != (&expected.0, expected.1) {
                failures.push(format!("{arguments:?} should give {expected:?}, not {run:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_benchmark_program_gets_its_result() {
    for program in files_in("benches/programs", "fs") {
        common::run(&[program], "").success();
    }
}
