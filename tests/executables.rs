//! `pathforth build`, and the programs that it writes.

mod common;

use common::{Folder, LEVELS, Run};
use std::fs;
use std::process::Command;

/// A built program, alone in its folder.
struct App {
    folder: Folder,
    report: String,
}

impl App {
    fn build(source: &str, options: &[&str]) -> App {
        let (sources, folder) = (Folder::new(), Folder::new());
        sources.write("app.fs", source);
        let output = folder.path().join("app");
        let report =
            sources.run(&[&["build", "app.fs", "-o", output.to_str().unwrap()], options].concat(), "");
        App { folder, report: report.success() }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.folder.path().join("app"));
        command.current_dir(self.folder.path()).env_clear();
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        common::finish(self.command().args(arguments), "")
    }

    fn size(&self) -> u64 {
        fs::metadata(self.folder.path().join("app")).unwrap().len()
    }

    fn compiled(&self) -> usize {
        self.report.split_once("compiled ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
    }
}

#[test]
fn gets_every_argument_and_gives_its_status() {
    let app = App::build(": start begin next-arg dup while type space repeat 2drop ;", &["--entry", "start"]);
    assert_eq!(app.run(&["--help", "-e", "build", "--", "-m"]).success(), "--help -e build -- -m ");
    let app = App::build(": divide 0 / ;\n: main .\" out\" next-arg nip if 7 (bye) then 1 divide . ;", &[]);
    assert_eq!(app.run(&["x"]).status, Some(7));
    let run = app.run(&[]);
    assert_eq!(run.stdout, "out");
    let report = run.failure();
    assert!(report.contains("division by zero") && report.contains("in `divide` at app.fs:1:"), "{report}");
}

#[test]
fn everything_that_loading_made_arrives() {
    let source = r#"
        create table 1 , 2 , 3 ,   2.5e fvalue rate   defer greet  :noname ." hi " ; is greet
        100 allocate throw constant small   s" heap" small swap move
        5000000 allocate throw constant large   large 5000000 7 fill
        : counter create , does> 1 over +! @ ;  10 counter next
        vocabulary tools  also tools definitions  : tool 42 ;  previous definitions
        s" world" s" who" replaces   s" app.fs" r/o open-file throw dup close-file throw constant closed
        marker wipe  : doomed ;  99 1.5e
        : main . f. table 2 cells + @ . rate f. greet small 4 type space large 4999999 + c@ . next . next .
            small free . large free . 5000000 allocate throw 5000000 erase
            s" %who% " pad 20 substitute drop type
            s" new" w/o create-file throw drop closed close-file 0<> .
            s" also tools : twice tool 2* ; twice . 1 2 3 rot . 2drop ' next execute . wipe [defined] doomed ." evaluate ;"#;
    for options in LEVELS.iter().copied().chain([&["-O0"][..], &["-O2"], &["--map-high"]]) {
        let output = App::build(source, options).run(&[]).success();
        assert_eq!(output, "99 1.5 3 2.5 hi heap 7 11 12 0 0 world -1 84 1 13 0 ", "{options:?}");
    }
}

#[test]
fn words_that_reach_their_callers_and_changed_defers_still_work() {
    let source = "defer step  : skip r> drop ;  : try step 1 . ;  ' skip constant skipper
        : sum 0 20000 0 do step loop ;
        : main ['] 1+ is step sum .  ['] 1- is step sum .  skipper is step try 2 . ;";
    assert_eq!(App::build(source, &[]).run(&[]).success(), "20000 -20000 2 ");
}

#[test]
fn compiles_only_what_is_reachable_and_stores_only_what_was_touched() {
    let small = App::build(": main ;", &["-O0"]);
    let source = ": a ; : b a ; : unused b ; : taken a ; ' taken drop unused : main b ;
        create far 500000000 allot  1 far 400000000 + c!  300000000 allocate throw drop  far 1000000 erase";
    let large = App::build(source, &["-O0"]);
    assert_eq!(large.compiled(), small.compiled() + 3);
    assert!(large.size() < small.size() + 50_000, "{} against {}", large.size(), small.size());
}

#[test]
fn c_is_bound_again() {
    let source = "library: libm.so.6  extern: double cbrt(double);  extern: int opterr;
        extern: void qsort(void *, size_t, size_t, void *);
        :noname swap @ swap @ - ; callback: int ascending(void *, void *);
        create items 3 , 1 , 2 ,  variable order  ascending order !
        : main 8e cbrt f>s . opterr c@ . items 3 cell order @ qsort items 2@ . .
            s\" extern: int abs(int); -4 abs .\" evaluate ;";
    assert_eq!(App::build(source, &[]).run(&[]).success(), "2 1 1 2 4 ");
}

#[test]
fn a_processor_without_a_feature_gets_other_code_or_a_refusal() {
    let source = ": main 1 argc @ 4 + lshift .  argc @ s>f 0.5e f+ floor f>s . ;";
    let app = App::build(source, &[]);
    assert_eq!(app.run(&[]).success(), "32 1 ");
    assert_eq!(common::finish(app.command().env("PATHFORTH_AVOID", "bmi1,bmi2"), "").success(), "32 1 ");
    let folder = Folder::new();
    for mut command in [app.command(), folder.command()] {
        let input = ": half 2.5e fswap f* floor ; 1e half";
        let report = common::finish(command.env("PATHFORTH_AVOID", "all"), input).failure();
        assert!(report.contains("`floor` needs a processor with sse4.1"), "{report}");
    }
}

#[test]
fn a_failed_build_says_why_and_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("app", "old");
    for (source, output, message) in [
        (": start ;", "app", "the entry word `main` is not defined"),
        (": main nosuch ;", "app", "undefined word `nosuch`"),
        (": main ; main bye", "app", "ran BYE or QUIT while loading"),
        (": main ; s\" app.fs\" r/o open-file", "app", "`app.fs` is still open"),
        (": main ; s\" .\" open-dir", "app", "`.` is still open"),
        (": main ;", "./app.fs", "is a source file of the program"),
        (": main ;", ".", "is not a regular file"),
        (": main ;", "missing/app", "cannot write missing/app"),
    ] {
        let report = folder.write("app.fs", source).run(&["build", "app.fs", "-o", output], "").failure();
        assert!(report.contains(message), "{source}: {report}");
        assert_eq!(fs::read(folder.path().join("app")).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn a_file_that_was_cut_short_says_so() {
    let app = App::build(": main ;", &[]);
    let mut cut = Command::new("truncate");
    common::finish(cut.args(["--size=-100", "app"]).current_dir(app.folder.path()), "").success();
    assert!(app.run(&[]).failure().contains("cut short"));
}

#[test]
fn a_file_named_like_a_subcommand_runs_by_its_path() {
    let folder = Folder::new();
    assert_eq!(folder.write("build", "42 .").run(&["./build"], "").success(), "42 ");
}

#[test]
fn completions_and_the_man_page_know_every_option() {
    for arguments in
        [&["manual"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]]
    {
        let text = common::run(arguments, "").success();
        assert!(["entry", "heat", "build"].iter().all(|name| text.contains(name)), "{arguments:?}");
    }
}
