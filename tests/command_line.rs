//! The `pathforth` command: its arguments, options, output and exit status.

mod common;

use common::{ScratchFolder, evaluate, run};

#[test]
fn arguments_mean_the_same_with_and_without_options_before_them() {
    let folder = ScratchFolder::new();
    folder.write("show.fs", ":noname begin next-arg dup while type space repeat ; execute");
    for rest in [&["--", "x"][..], &["--help"], &["build", "-O0"], &["-e", "--", "-V"]] {
        for first in [&["show.fs"][..], &["-e", "include show.fs"]] {
            for options in [&[][..], &["-O1"]] {
                let output = folder.run(&[options, first, rest].concat(), "").success();
                assert_eq!(output, rest.join(" ") + " ", "{options:?} {first:?}");
            }
        }
    }
}

#[test]
fn arguments_run_from_left_to_right_and_then_standard_input() {
    let folder = ScratchFolder::new();
    folder.write("one.fs", "1 .").write("three.fs", "3 .");
    assert_eq!(
        folder.run(&["one.fs", "-e", "2 .", "three.fs", "--evaluate", "4 ."], "5 .\n").success(),
        "1 2 3 4 5 "
    );
}

#[test]
fn bye_skips_the_rest() {
    assert_eq!(run(&["-e", "1 . bye", "missing.fs"], "2 .\n").success(), "1 ");
}

#[test]
fn a_script_prints_no_banner_and_no_prompt() {
    let run = run(&["-O1"], "1 2 +\ndrop\n");
    assert_eq!((run.stdout.as_str(), run.stderr.as_str(), run.status), ("", "", Some(0)));
}

#[test]
fn a_program_takes_the_arguments_after_it_even_if_they_look_like_options() {
    let folder = ScratchFolder::new();
    folder.write("echo.fs", "next-arg type space next-arg type space");
    assert_eq!(
        folder.run(&["echo.fs", "--help", "two words", "-e", "3 ."], "").success(),
        "--help two words 3 "
    );
}

#[test]
fn an_uncaught_error_keeps_the_output_and_names_its_place_and_cause() {
    let folder = ScratchFolder::new();
    folder.write("faulty.fs", "1 .\n2 . frobnicate 3 .\n");
    let run = folder.run(&["faulty.fs"], "4 .\n");
    assert_eq!(run.stdout, "1 2 ");
    let report = run.failure();
    assert!(report.contains("faulty.fs:2:5") && report.contains("undefined word `frobnicate`"), "{report}");
}

#[test]
fn a_mistake_among_the_arguments_is_named() {
    assert!(run(&["missing.fs"], "").failure().contains("missing.fs"));
    assert!(run(&["/dev/null", "-e"], "").failure().contains("`-e` needs some code"));
    assert!(run(&["-e", "", "--greedy"], "").failure().contains("options go before the first file"));
    assert!(run(&["--no-such-option"], "").stderr.contains("--no-such-option"));
    assert!(evaluate(": unfinished 1").failure().contains("unfinished"));
}

#[test]
fn a_bad_value_for_an_option_is_refused() {
    for (option, value) in [("--max-cached", "4"), ("-O", "3"), ("--no-pass", "polish"), ("-m", "4X")] {
        let run = run(&[option, value, "-e", "1 ."], "");
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""));
        assert!(run.stderr.contains(value), "{}", run.stderr);
    }
}

#[test]
fn help_and_version() {
    let help = run(&["--help"], "").success();
    assert!(
        ["Usage:", "--max-cached", "--no-superinstructions", "-e CODE"]
            .iter()
            .all(|part| help.contains(part))
    );
    assert_eq!(run(&["--version"], "").success(), format!("pathforth {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_size_of_data_space_is_a_limit() {
    let allot = |size| run(&["-m", size, "-e", "2000000 ' allot catch ."], "").success();
    assert_eq!([allot("1M"), allot("4M")], ["-8 ", "0 "]);
}

#[test]
fn options_restrict_the_search() {
    let listing = |options: &[&str]| {
        run(
            &[options, &["-O0", "-e", ": sample 2dup * -rot 3 + swap - xor ; simple-see sample"]].concat(),
            "",
        )
        .success()
    };
    let most_cached =
        |listing: String| listing.split("->").skip(1).filter_map(|after| after.chars().next()).max();
    for limit in ["0", "1", "2", "3"] {
        assert_eq!(most_cached(listing(&["--max-cached", limit])), limit.chars().next());
    }
    assert!(listing(&[]).contains("3 +") && !listing(&["--no-superinstructions"]).contains("3 +"));
}

#[test]
fn a_pass_can_be_switched_off() {
    let calls = |options: &[&str]| {
        let code = ": inner 1+ ; : outer inner 2* ; simple-see outer";
        run(&[options, &["-e", code]].concat(), "").success().contains("inner")
    };
    assert!(!calls(&[]) && calls(&["--no-pass", "inline"]) && calls(&["-O0"]));
}
