//! Runs each Forth program in `examples/`, from source and as an executable.

mod common;

use common::{ScratchFolder, project_path};
use std::process::Command;

/// The output of an example, which must be the same both ways.
fn run_example(folder: &ScratchFolder, name: &str, arguments: &[&str], stdin: &str) -> String {
    let source = project_path(format!("examples/{name}.fs"));
    let source = source.to_str().unwrap();
    let output = folder.run(&[&[source, "-e", "main bye"], arguments].concat(), stdin).success();
    folder.run(&["build", source, "-o", name], "").success();
    let mut built = Command::new(folder.path().join(name));
    assert_eq!(common::finish(built.args(arguments).current_dir(folder.path()), stdin).success(), output);
    output
}

#[test]
fn sort_orders_lines() {
    let sorted = run_example(&ScratchFolder::new(), "sort", &[], "pear\nfig\n\napple\nFig\nApricot");
    assert_eq!(sorted, "\napple\nApricot\nFig\nfig\npear\n");
}

#[test]
fn coin_gives_the_two_sided_probability() {
    let output = run_example(&ScratchFolder::new(), "coin", &["60", "40"], "");
    assert_eq!(output, "exact p = 0.05689 \napproximate p = 0.05743 \n");
}

#[test]
fn gzip_writes_what_the_real_one_reads() {
    let (folder, text) = (ScratchFolder::new(), "All work and no play. ".repeat(10_000));
    run_example(folder.write("notes", &text), "gzip", &["notes"], "");
    let mut real = Command::new("gzip");
    assert_eq!(common::finish(real.arg("-dc").arg(folder.path().join("notes.gz")), "").success(), text);
    assert_eq!(run_example(&folder, "gzip", &["-d", "notes.gz"], ""), text);
}

#[test]
fn frequency_counts_words_in_any_case() {
    let folder = ScratchFolder::new();
    folder.write("a", "To be, or not to be:\n").write("b", "be quick");
    let output = run_example(&folder, "frequency", &["a", "b"], "");
    assert_eq!(output, "      3 be\n      2 To\n      1 or\n      1 not\n      1 quick\n");
}

#[test]
fn snake_turns_and_hits_the_wall() {
    let source = project_path("examples/snake.fs");
    // Five steps to the first food, then down to the wall. Later food lies at random.
    let screen = common::run(&[source.to_str().unwrap(), "-e", "main bye"], "     \x1b[B").success();
    assert!(screen.contains("\x1b[15;17Ho") && !screen.contains("Score: 0"), "{screen:?}");
}
