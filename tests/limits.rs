//! Programs under `ulimit`: they start with what can be had, and running out is a THROW.

mod common;

use common::{Run, ScratchFolder};
use std::process::Command;

/// Runs a command line of the shell under a limit; `$P` is pathforth.
fn under(limit: &str, folder: &ScratchFolder, line: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && {line}")]).env("P", env!("CARGO_BIN_EXE_pathforth"));
    common::finish(shell.current_dir(folder.path()), "")
}

fn run_under(limit: &str, program: &str) -> Run {
    under(limit, ScratchFolder::new().write("program.fs", program), "exec $P program.fs")
}

const LIMITS: [&str; 5] = ["-v 16000000", "-v 1000000", "-v 250000", "-d 200000", "-f 0"];

#[test]
fn it_starts_compiles_and_finds_faults() {
    let program = "20000000 allot  100 allocate nip throw  30000000 allocate nip throw  : sum 0 5000 0 do i + loop ; sum .  : deep recurse 1 ; ' deep catch .
        :noname begin 1 again ; catch .  :noname 2000000000 allot ; catch .
        extern: int fork(void); extern: int wait(int *); : later 7 . ; : main fork if 0 wait drop later then ; main";
    for limit in LIMITS {
        assert_eq!(run_under(limit, program).success(), "12497500 -5 -3 -8 7 ", "{limit}");
    }
}

#[test]
fn a_size_that_was_asked_for_is_given_or_refused() {
    let folder = ScratchFolder::new();
    assert_eq!(under("-v 1000000", &folder, "$P -m 600M -e 'unused 20 rshift .'").success(), "600 ");
    assert!(under("-v 1000000", &folder, "$P -m 2G").failure().contains("cannot reserve memory"));
}

#[test]
fn an_executable_takes_the_limits_of_its_run_and_not_those_of_its_build() {
    let folder = ScratchFolder::new();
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

/// `text` is 30 MB of letters, and `hog` takes all the rest of the heap.
const HOG: &str = "30000000 allocate throw constant text  text 30000000 'A' fill
    : hog begin 200000 allocate nip until ;";

#[test]
fn running_out_of_memory_in_the_compiler_is_a_throw() {
    for (greed, code) in [
        ("s\" : new 3 . ; new\" evaluate", "3 0"),
        ("begin s\" a/long/name/of/a/directory\" fpath also-path again", "-524"),
        ("s\" : endless\" evaluate postpone [ begin ['] dup compile, again", "-524"),
        ("s\" huge\" included", "-524"),
        ("text 30000000 included", "-548"),
        ("text 30000000 nextname", "-524"),
        ("text 30000000 system", "-524"),
        ("text 30000000 getenv + .", "0 0"),
    ] {
        let folder = ScratchFolder::new();
        std::fs::File::create(folder.path().join("huge")).unwrap().set_len(1 << 30).unwrap();
        folder.write("program.fs", format!("{HOG} : greed {greed} ; hog ' greed catch . 1 2 + . bye"));
        assert_eq!(under("-v 250000", &folder, "$P program.fs").success(), format!("{code} 3 "), "{greed}");
    }
}

#[test]
fn a_program_that_ignores_that_throw_ends_with_its_files_written() {
    let folder = ScratchFolder::new();
    folder.write(
        "program.fs",
        format!(
            "{HOG} s\" kept\" s\" log\" w/o create-file throw write-file throw  .( printed)
             : greed text 100000 fpath also-path ;  : stubborn begin ['] greed catch drop again ;  hog stubborn"
        ),
    );
    let run = under("-v 250000", &folder, "$P program.fs");
    assert_eq!(run.stdout, "printed");
    assert!(run.failure().contains("memory allocation"));
    assert_eq!(std::fs::read(folder.path().join("log")).unwrap(), b"kept");
}

#[test]
fn a_line_without_an_end_is_refused() {
    assert!(
        under("-v 250000", &ScratchFolder::new(), "$P < /dev/zero")
            .failure()
            .contains("a line of source is longer")
    );
}

#[test]
fn running_out_of_descriptors_is_a_throw_or_an_ior() {
    let program = r#"extern: int fork(void); extern: int wait(int *);
        :noname begin s" program.fs" r/o open-file nip ?dup until . ; execute
        s" program.fs" ' included catch . 2drop  s" true" r/o open-pipe . drop  s" ." open-dir . drop
        s" library: libm.so.6 library: libz.so.1" ' evaluate catch . 2drop  1 0 ' / catch . 2drop
        : later 7 . ;  : main fork if 0 wait drop later else 0 (bye) then ;  main"#;
    assert_eq!(run_under("-n 20", program).success(), "-536 -536 -536 -536 -38 -10 7 ");
}

#[test]
fn a_macro_that_never_stops_is_refused_and_the_system_goes_on() {
    for body in [
        "1. 2lit,",
        "postpone scope drop",
        "s\" a-local-with-a-name-that-goes-on-for-a-while-and-then-some-more-and-more\" (local)",
        ":noname drop",
        ":noname 1000 0 do 1. 2lit, loop postpone ; drop",
        "wordlist drop",
    ] {
        let program = format!(
            "marker back  : macro begin {body} again ; immediate  s\" : victim macro ;\" ' evaluate catch . 2drop \
             back  : next {{: a :}} a if 7 . then ; 1 next bye"
        );
        assert_eq!(run_under("-v 500000", &program).success(), "-8 7 ", "with `{body}`");
    }
}
