//! What the text interpreter keeps in memory, and what its reports say.

mod common;

use common::{LEVELS, evaluate, run};

#[test]
fn each_of_thousands_of_locals_keeps_its_value() {
    let count = 20_000;
    let declarations: String = (0..count).map(|n| format!("{n} {{ l{n} }} l0 if leave then\n")).collect();
    let uses: String = (0..count).map(|n| format!("L{n} +\n")).collect();
    let program = format!(": sum 0 1 0 do\n{declarations}{uses}loop ; sum .");
    assert_eq!(run(&[] as &[&str], program).success(), format!("{} ", count * (count - 1) / 2));
}

const RESIDENT: &str =
    r#": resident ( -- pages ) s" /proc/self/statm" slurp-file 1- evaluate 2drop 2drop - nip ;"#;

#[test]
fn piped_lines_that_leave_no_definition_do_not_stay_in_memory() {
    let filler = "x".repeat(400);
    for line in
        [format!("\\ {filler}"), format!("s\" {filler}\" 2drop"), format!("marker m : w ( {filler} ) ; m")]
    {
        let lines = format!("{line}\n").repeat(4000);
        let program = format!("{RESIDENT}\n{lines}resident\n{lines}resident swap - .");
        let pages: i64 = run(&[] as &[&str], program).success().trim().parse().unwrap();
        assert!(pages < 100, "{pages} more pages are resident after `{}`", &line[..12]);
    }
}

#[test]
fn piped_definitions_keep_their_lines_and_comments() {
    let filler = "1 drop\n".repeat(2000);
    let program = format!(
        "{filler}\\ Fails.\n: inner ( -- )\n 0 @ . ;\n{filler}: outer inner ;\n{filler}help inner\n{filler}outer"
    );
    let result = run(&[] as &[&str], program);
    assert!(result.stdout.contains("Fails.\n    Defined at <stdin>:2002:3"), "{}", result.stdout);
    let report = result.failure();
    for expected in ["<stdin>:8006:1", "in `inner` at <stdin>:2003:4", "in `outer` at <stdin>:4004:9"] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn a_string_that_comes_again_and_again_is_shared_only_while_the_program_leaves_it_alone() {
    let text = "y".repeat(500);
    let program = format!(
        "4000 0 [do] s\" {text}\" drop free throw [loop] \
         0 4000 0 [do] s\" {text}\" drop dup c@ 'y' = rot + swap 0 swap c! [loop] . \
         40 0 [do] s\" {text}\" drop [loop] = . bye"
    );
    assert_eq!(evaluate(&program).success(), "-4000 -1 ");
}

#[test]
fn an_undefined_word_names_what_cannot_be_seen_in_it() {
    for (source, expected) in [
        ("1\u{A0}dup".as_bytes(), "the invisible character U+00A0 (no-break space)"),
        ("1 dup\u{200B}".as_bytes(), "did you mean `dup`?"),
        ("1 \u{FEFF}dup".as_bytes(), "U+FEFF (byte order mark)"),
        ("du\u{2063}p".as_bytes(), "U+2063 in it"),
        (
            ": twice\u{200B} ; twice".as_bytes(),
            "did you mean `twice\u{200B}`, which has the invisible character U+200B",
        ),
        (b"\0c\0r", "U+0000; if the file is UTF-16"),
        (b"\x1B[32m1 .", "colour codes"),
        (b"1\xA0dup", "the byte $A0"),
        (b"\xFF\xFE1\0 \0", "UTF-16"),
    ] {
        let report = run(&[] as &[&str], source).failure();
        assert!(report.contains(expected), "{report}");
    }
    assert!(evaluate("größe").failure().contains("undefined word `größe`\n"));
}

#[test]
fn the_built_in_tester_counts_each_failed_test_once() {
    let right = "";
    let (result, number) = ("INCORRECT RESULT: ", "WRONG NUMBER OF RESULTS: ");
    for (test, message) in [
        ("t{ 1 2 3e 4e -> 1 2 3e 4e }t", right),
        ("t{ 1 2e 3 4e -> 1 2e 3 4e xrxr}t", right),
        ("5 t{ drop -> }t drop", right),
        ("set-near t{ 1e -> 1.0000000000001e r}t", right),
        ("set-near 1e-3 abs-near f! t{ 1e -> 1.00001e }t", right),
        ("t{ 1e -> 1.0000000000001e r}t", result),
        ("t{ 0e -> -0e }t", result),
        ("t{ 1 2 -> 2 1 xx}t", result),
        ("t{ 1 1e -> 2 2e rx}t", result),
        ("t{ 1 -> 1 2 }t", number),
        ("t{ 1e 1e -> 1e }t", number),
        ("t{ 1 1 1e -> 1 1 1e xr}t", number),
        ("t{ 1 -> 1 1e xr}t", number),
        ("t{ -> xr}t", number),
    ] {
        let code = format!(
            "hex require test/ttester.fs base @ decimal . ' type error-xt ! {test} #errors ? depth . fdepth . bye"
        );
        assert_eq!(
            evaluate(&code).success(),
            format!("16 {message}{} 0 0 ", u8::from(message != right)),
            "{test}"
        );
    }
}

/// The words that a report's backtraces name, with a bar where the error was caught and thrown again.
fn backtraces(report: &str) -> String {
    let named = |line: &str| Some(line.split_once("in `")?.1.split_once('`')?.0.to_owned());
    let parts = report
        .lines()
        .filter_map(|line| if line.ends_with("thrown again") { Some("|".into()) } else { named(line) });
    parts.collect::<Vec<_>>().join(" ")
}

#[test]
fn an_error_that_is_thrown_again_keeps_its_backtrace_and_a_new_one_gets_its_own() {
    let words = "variable code  -9 code !
        : fault 0 @ . ;  : inner -9 throw ;  : other -9 throw ;  : unknown s\" nonesuch\" evaluate ;
        : fail throw 1 . ;  : tidy ['] abort catch drop ;  : guarded catch tidy throw 1 . ;  : attempt catch ;
        : absent s\" absent\" r/o open-file throw ;  : missing s\" missing\" r/o open-file throw ;";
    for (body, expected) in [
        ("['] fault catch .\" closing\" cr throw", "fault | main"),
        ("['] inner catch >r tidy r> throw", "inner | main"),
        ("['] inner catch ?dup if fail then", "inner | fail main"),
        ("['] inner attempt code ! code @ throw", "inner | main"),
        ("try inner restore tidy endtry throw", "inner | main"),
        ("['] fault ['] guarded ['] guarded guarded", "fault | guarded main"),
        ("['] unknown guarded", "unknown | guarded main"),
        ("70000 0 do ['] other catch drop loop ['] inner guarded", "inner | guarded main"),
        ("['] inner catch drop other", "other main"),
        ("['] inner catch drop fault", "fault main"),
        ("['] fault catch drop -9 throw", "main"),
        ("['] fault catch drop -9 fail", "fail main"),
        ("['] fault catch 0<> -9 and throw", "main"),
        ("['] fault catch drop ['] other guarded", "other | guarded main"),
        ("['] unknown catch drop -13 throw", "main"),
        ("['] absent catch drop missing", "missing main"),
        ("['] inner catch nothrow throw", "main"),
    ] {
        for level in LEVELS {
            let program = format!("{words}\n: main {body} 1 . ;\nmain");
            let found = backtraces(&run(level, program).failure());
            // Which callers the first backtrace goes on to depends on what was inlined.
            let short = found
                .split_once(" |")
                .map(|(first, again)| format!("{} |{again}", first.split(' ').next().unwrap()));
            assert_eq!(short.unwrap_or(found), expected, "`{body}` with {level:?}");
        }
    }
    assert!(evaluate(": inner 8 @ . ; ' inner catch throw").failure().contains("address $8"));
    assert_eq!(backtraces(&evaluate(": inner 5 throw ; ' inner catch drop 5 throw").failure()), "");
}

#[test]
fn a_comment_in_piped_text_ends_at_a_carriage_return() {
    assert_eq!(run(&[] as &[&str], "\\ first\r1 . \\\r2 . \\ last\r\n3 .").success(), "1 2 3 ");
}
