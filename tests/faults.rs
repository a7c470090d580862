//! Every kind of mistake gives its THROW code and a clear report, and the system goes on working.

mod common;

use common::{LEVELS, ScratchFolder, evaluate, run};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::time::Duration;

/// The body of a definition, and what it throws.
const MISTAKES: &[(&str, i64)] = &[
    ("abort", -1),
    ("true abort\" no\"", -2),
    ("begin 1 again", -3),
    ("begin sink +! again", -4),
    ("recurse 1 sink +!", -5),
    ("s\" r>\" evaluate", -6),
    ("1 62 lshift allot", -8),
    ("0 @ sink !", -9),
    ("0 0 !", -9),
    ("0 execute", -9),
    ("8 100 type", -9),
    ("8 sink 8 move", -9),
    ("8 100 0 fill", -9),
    ("8 100 evaluate", -9),
    ("8 100 find-name", -9),
    ("8 100 r/o open-file", -9),
    ("12345 name>string", -9),
    ("s\" dup\" 12345 search-wordlist", -9),
    ("1 sink @ 0 and / sink !", -10),
    ("0 5 2 um/mod sink ! sink !", -11),
    ("s\" : t frobnicate ;\" evaluate", -13),
    ("s\" if\" evaluate", -14),
    ("s\" forget dup\" evaluate", -15),
    ("s\" :\" evaluate", -16),
    ("<# begin 65 hold again", -17),
    ("unset", -21),
    ("s\" : t if ;\" evaluate", -22),
    ("s\" : t then ;\" evaluate", -22),
    ("s\" : t 1 0 do then ;\" evaluate", -22),
    ("s\" [loop]\" evaluate", -22),
    ("s\" : t ; ' @ set-does>\" evaluate", -31),
    ("s\" 1 to dup\" evaluate", -32),
    ("0 load", -35),
    ("begin 1e again", -44),
    ("begin sink f! again", -45),
    ("-5 set-order", -50),
    ("s\" 0 [if]\" evaluate", -58),
    ("8 allocate throw dup free throw free throw", -60),
    ("s\" absent.fs\" included", -514),
    ("12345 close-file throw", -521),
    ("12345 include-file", -521),
    ("s\" /dev/full\" w/o open-file throw 1 over emit-file throw close-file throw", -540),
    ("s\" endless\" evaluate", -5),
    ("s\" itself.fs\" included", -5),
];

#[test]
fn each_mistake_is_caught_again_and_again() {
    let mut source =
        String::from("variable sink  defer unset  : endless s\" endless\" evaluate 1 sink +! ;\n");
    for (body, _) in MISTAKES {
        source += &format!(": mistake {body} ;  7 ' mistake catch . ' mistake catch . . depth . cr\n");
    }
    let folder = ScratchFolder::new();
    folder.write("mistakes.fs", source).write("itself.fs", "include itself.fs");
    for level in LEVELS {
        let output = folder.run(&[level, &["mistakes.fs"][..]].concat(), "").success();
        assert_eq!(output.lines().count(), MISTAKES.len());
        for (line, (body, code)) in output.lines().zip(MISTAKES) {
            assert_eq!(line, format!("{code} {code} 7 0 "), "`{body}` with {level:?}");
        }
    }
}

#[test]
fn an_uncaught_mistake_names_its_cause() {
    for (code, cause) in [
        ("drop", "stack underflow"),
        ("fdrop", "floating-point stack underflow"),
        ("256 throw", "uncaught THROW of 256"),
        (": t true abort\" out of cheese\" ; t", "out of cheese"),
        ("defer hook : t hook ; t", "the deferred word `hook`"),
        (": open 1 2", "ends inside the definition of `open`"),
        ("0 [if] 1", "before this has its [THEN]"),
        (": t .\" no end ;", "closing quotation mark"),
        ("s\\\" no end", "closing quotation mark"),
        (": t ]] dup", "before this has its `[[`"),
        (": t begin then ;", "the open structure is BEGIN"),
        ("include absent.fs", "cannot read `absent.fs`: No such file or directory"),
        ("s\" absent\" r/o open-file throw", "cannot open `absent`: No such file or directory"),
        ("code t", "spec files"),
        ("swpa", "did you mean `swap`?"),
    ] {
        let report = evaluate(code).failure();
        assert!(report.contains(cause), "`{code}` gave:\n{report}");
    }
}

#[test]
fn a_report_shows_the_line_the_callers_and_the_includes() {
    let folder = ScratchFolder::new();
    folder.write("main.fs", ".( before)\ninclude lib/inner.fs\n");
    folder.write("lib/inner.fs", ": ratio / . ;\n: half 0 ratio 1+ ;\n\n4 half drop\n");
    let run = folder.run(&["main.fs"], "");
    assert_eq!(run.stdout, "before");
    assert_eq!(
        run.failure().trim_start(),
        "\
error[-10]: division by zero
 --> lib/inner.fs:4:3
  |
4 | 4 half drop
  |   ^^^^
  |
  = note: in `ratio` at lib/inner.fs:1:9
          in `half` at lib/inner.fs:2:10
  = note: included from main.fs:2:9
"
    );
}

#[test]
fn a_later_throw_is_not_blamed_on_an_error_that_was_dealt_with() {
    let report = run(&[""; 0], "s\" frobnicate\" ' evaluate catch drop 2drop\n-13 throw\n").failure();
    assert!(report.contains("<stdin>:2") && !report.contains("frobnicate"), "{report}");
    let report = evaluate(": t s\" frobnicate\" ['] evaluate catch throw ; t").failure();
    assert!(report.contains("undefined word `frobnicate`"), "{report}");
}

#[test]
fn redefinitions_are_reported_only_on_request() {
    assert_eq!(evaluate(": dup ;").stderr, "");
    assert_eq!(evaluate("warnings on : dup ;").stderr, "<command line>:1:15: warning: `dup` is redefined\n");
}

#[test]
fn source_is_read_as_editors_save_it() {
    let folder = ScratchFolder::new();
    folder.write(
        "saved.fs",
        b"\xEF\xBB\xBF: caf\xE9\t1 . ;\r\n: \xCE\xBB 2 . ; \\ note\rCAF\xE9 \xCE\xBB\x0C 3 .",
    );
    assert_eq!(folder.run(&["saved.fs"], "").success(), "1 2 3 ");
}

#[test]
fn files_and_blocks_are_written_out_however_the_program_ends() {
    for ending in ["", "bye", "3 (bye)", "frobnicate", "0 @"] {
        let folder = ScratchFolder::new();
        let code = "s\" kept\" s\" data\" w/o create-file throw write-file throw  'x' 0 block c! update";
        folder.run(&["-e", code, "-e", ending], "");
        assert_eq!(fs::read(folder.path().join("data")).unwrap(), b"kept");
        assert_eq!(fs::read(folder.path().join("blocks.fb")).unwrap()[0], b'x');
    }
}

#[test]
fn a_write_that_fails_at_exit_is_an_error() {
    let report = evaluate("1 s\" /dev/full\" w/o open-file throw emit-file throw bye").failure();
    assert!(report.contains("/dev/full: No space left"), "{report}");
    let full = File::create("/dev/full").unwrap();
    let output = ScratchFolder::new().command().args(["-e", "1 . bye"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for print in ["1 .", "s\" x\" stdout write-line drop"] {
        let (folder, (reader, writer)) = (ScratchFolder::new(), std::io::pipe().unwrap());
        drop(reader);
        let code = format!(": t begin {print} again ; ' t catch");
        let output = folder.command().args(["-e", &code]).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[test]
fn standard_error_keeps_its_place_among_the_output() {
    let (folder, (mut reader, writer)) = (ScratchFolder::new(), std::io::pipe().unwrap());
    let code = "1 . s\" 2 \" stderr write-file throw s\" printf '3 '\" system 4 . 5 ~~ bye";
    folder.command().args(["-e", code]).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    assert_eq!(output, "1 2 3 4 \n<command line>:1:65:<1> 5 \n");
}

#[test]
fn ctrl_c_throws_wherever_the_program_waits() {
    for wait in [
        "begin again",
        "begin 0 0 type again",
        "100000 ms",
        "key",
        "pad 9 accept",
        "pad 9 stdin read-line",
        "pad 9 s\" /dev/stdin\" r/o open-file throw read-file",
        "s\" /dev/stdin\" included",
        "s\" /dev/stdin\" slurp-file",
        "s\" [begin] [again]\" evaluate",
        "s\" 0 >in !\" evaluate",
    ] {
        let code = format!(": t .\" ready\" cr stdout flush-file throw {wait} ; ' t catch . bye");
        let folder = ScratchFolder::new();
        let mut command = folder.command();
        let mut child =
            command.args(["-e", &code]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "ready");
        std::thread::sleep(Duration::from_millis(30));
        // SAFETY: `kill` touches no memory of ours.
        unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
        let patience = (0..1000).map(|_| std::thread::sleep(Duration::from_millis(10)));
        let ended = patience.map(|()| child.try_wait().unwrap()).any(|status| status.is_some());
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(ended, "`{wait}` ignored the interrupt");
        assert_eq!(lines.next().as_deref(), Some("-28 "), "in `{wait}`");
    }
}

#[test]
fn definitions_and_markers_in_turn_take_no_more_memory() {
    let code = r#"
        : resident ( -- pages ) s" /proc/self/statm" slurp-file 1- evaluate 2drop 2drop - nip ;
        : rounds 0 do s\" marker m vocabulary v defer d : w s\" text\" nip ; w drop s\" more\" 2drop m" evaluate loop ;
        2000 rounds resident 30000 rounds resident swap - . bye"#;
    let pages: i64 = evaluate(code).success().trim().parse().unwrap();
    assert!(pages < 32, "{pages} more pages are resident");
}
