//! `pathforth check`.

use super::common::{ScratchFolder, project_path};
use super::{assert_golden, run_here};

fn check(source: impl AsRef<[u8]>) -> super::Run {
    ScratchFolder::new().write("a.fs", source).run(&["check", "a.fs"], "")
}

#[test]
fn faults_are_reported() {
    assert_golden("check.txt", &run_here(&["check", "faulty.fs"]).failure());
}

#[test]
fn usual_idioms_are_judged_and_pass() {
    // The one left is the DOES> part that runs any xt.
    let summary = "judged 29 of 30 definitions, and the branches of 0 without a stack comment: no problems\n";
    let run = run_here(&["check", "sound.fs"]);
    assert_eq!((run.stderr.as_str(), run.status), (summary, Some(0)));
}

#[test]
fn a_stray_dup_or_drop_is_found_in_each_sound_definition() {
    let source = std::fs::read_to_string(project_path("tests/views/sound.fs")).unwrap();
    // One definition is not judged, and the `name` of another could be a cell.
    let is_exempt = |text: &str| text.ends_with("execute") || text.ends_with("name -- ) constant");
    for (end, _) in source.match_indices(" ;\n").filter(|&(end, _)| !is_exempt(&source[..end])) {
        for stray in [" dup", " drop"] {
            let planted = [&source[..end], stray, &source[end..]].concat();
            assert_eq!(check(planted).status, Some(1), "{stray} after {:?}", source[..end].lines().last());
        }
    }
}

#[test]
fn what_cannot_be_known_is_not_reported() {
    let source = "
        : each ( i*x xt -- j*x ) execute ;
        : apply ( xt -- ) execute ;
        : clear ( -- ) depth 0 ?do drop loop ;
        : leave-caller ( -- ) r> drop ;
        : reverse ( n -- ) dup >r 0 ?do i loop r> 0 ?do . loop ;
        : macro ( a b -- c ) postpone + ; immediate
        : point@ ( addr -- point ) 2@ ;
        : .point ( point -- ) . . ;";
    let run = check(source);
    assert!(run.stderr.starts_with("judged 0 of 8 definitions") && run.status == Some(0), "{run:?}");
}

#[test]
fn a_program_may_end_in_bye_but_not_in_an_error() {
    assert!(check(": a ( -- ) 1 ; bye").failure().ends_with("1 problem\n"));
    let report = check(": a ( -- ) 1 ; missing").failure();
    assert!(report.contains("undefined word `missing`") && !report.contains("judged"));
}

#[test]
fn latin_1_and_cr_lf_keep_the_marks_in_place() {
    let report = check(b": gr\xF6\xDFe ( \xE4 -- )\r\n  dup ;\r\n").failure();
    assert!(
        report.contains("1 | : gr\u{FFFD}\u{FFFD}e ( \u{FFFD} -- )")
            && report.contains("|         ^^^^^^^^ the code"),
        "{report}"
    );
}

#[test]
fn a_long_chain_of_calls_is_judged() {
    let chain: String = (1..5000).map(|n| format!(": w{n} ( x -- x ) w{} 1+ ;\n", n - 1)).collect();
    assert!(check(format!(": w0 ( x -- x ) 1+ ;\n{chain}")).stderr.starts_with("judged 5000 of 5000"));
}
