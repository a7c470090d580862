//! Programs under `ulimit`: they start with what can be had, and running out is a THROW.

mod common;

use common::{Folder, Run};
use std::process::Command;

/// Runs a command line of the shell under a limit; `$P` is pathforth.
fn under(limit: &str, folder: &Folder, line: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && {line}")]).env("P", env!("CARGO_BIN_EXE_pathforth"));
    common::finish(shell.current_dir(folder.path()), "")
}

fn run_under(limit: &str, program: &str) -> Run {
    under(limit, Folder::new().write("program.fs", program), "exec $P program.fs")
}

const LIMITS: [&str; 5] = ["-v 16000000", "-v 1000000", "-v 250000", "-d 200000", "-f 0"];

#[test]
fn it_starts_compiles_and_finds_faults() {
    let program = "20000000 allot  : sum 0 5000 0 do i + loop ; sum .  : deep recurse 1 ; ' deep catch .
        :noname begin 1 again ; catch .  :noname 2000000000 allot ; catch .
        extern: int fork(void); extern: int wait(int *); : later 7 . ; : main fork if 0 wait drop later then ; main";
    for limit in LIMITS {
        assert_eq!(run_under(limit, program).success(), "12497500 -5 -3 -8 7 ", "{limit}");
    }
}

#[test]
fn a_size_that_was_asked_for_is_given_or_refused() {
    let folder = Folder::new();
    assert_eq!(under("-v 1000000", &folder, "$P -m 600M -e 'unused 20 rshift .'").success(), "600 ");
    assert!(under("-v 1000000", &folder, "$P -m 2G").failure().contains("cannot reserve memory"));
}

#[test]
fn an_executable_takes_the_limits_of_its_run_and_not_those_of_its_build() {
    let folder = Folder::new();
    folder.write(
        "app.fs",
        "create table 70000000 allot  7 table 69999999 + c!  extern: int abs(int);
         : main table 69999999 + c@ . -3 abs . [: 500000000 allot ;] catch . s\" : new 1 . ; new\" evaluate ;",
    );
    for built_under in ["-v unlimited", "-v 600000"] {
        under(built_under, &folder, "$P build app.fs -o app").success();
        assert_eq!(under("-v unlimited", &folder, "./app").success(), "7 3 0 1 ");
        assert_eq!(under("-v 300000", &folder, "./app").success(), "7 3 -8 1 ");
    }
}
