//! `pathforth build`, and the programs that it writes.

mod common;

use common::{LEVELS, Run, ScratchFolder};
use std::fs;
use std::process::Command;

/// A built program, alone in its folder.
struct App {
    folder: ScratchFolder,
    report: String,
}

impl App {
    fn build(source: &str, options: &[&str]) -> App {
        let (sources, folder) = (ScratchFolder::new(), ScratchFolder::new());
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
    let folder = ScratchFolder::new();
    for mut command in [app.command(), folder.command()] {
        let input = ": half 2.5e fswap f* floor ; 1e half";
        let report = common::finish(command.env("PATHFORTH_AVOID", "all"), input).failure();
        assert!(report.contains("`floor` needs a processor with sse4.1"), "{report}");
    }
}

#[test]
fn a_failed_build_says_why_and_leaves_the_old_file() {
    let folder = ScratchFolder::new();
    folder.write("app", "old");
    for (source, output, message) in [
        (": start ;", "app", "the entry word `main` is not defined"),
        (": main nosuch ;", "app", "undefined word `nosuch`"),
        (": main ; main bye", "app", "ran BYE or QUIT while loading"),
        (": main ; s\" app.fs\" r/o open-file", "app", "`app.fs` is still open"),
        (": main ; s\" .\" open-dir", "app", "`.` is still open"),
        ("extern: void *malloc(size_t); 9 malloc constant p : main ;", "app", "`p` holds an address that C"),
        (
            "extern: int opterr; variable a variable b variable c opterr b ! : main ;",
            "app",
            "`b` holds an address",
        ),
        (
            "extern: char *getenv(char *); : main [ z\" PATH\" getenv ] literal ;",
            "app",
            "`main` holds an address",
        ),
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

/// Builds `main.fs`, named by its absolute path, in surroundings that are all marked as private.
fn build_among_secrets(source: &str, options: &[&str]) -> App {
    let (top, folder) = (ScratchFolder::new(), ScratchFolder::new());
    top.write("SECRET-work/main.fs", source).write("SECRET-work/key", "padding-padding-SECRET\n".repeat(3));
    top.write("SECRET-work/big", "SECRET".repeat(100_000))
        .write("SECRET-work/inner/near.fs", ": near 0 @ . ;");
    top.write("SECRET-path/tools/far.fs", "\\ SECRET\n\n: far near ;")
        .write("SECRET-other/alone.fs", ": alone far ;");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pathforth"), top.path().join("SECRET-binary")).unwrap();
    let mut command = Command::new(top.path().join("SECRET-binary"));
    command
        .arg("build")
        .arg(top.path().join("SECRET-work/main.fs"))
        .args(options)
        .arg("-o")
        .arg(folder.path().join("app"));
    command.current_dir(top.path().join("SECRET-work")).env("PATHFORTH_PATH", top.path().join("SECRET-path"));
    command
        .env("HOME", top.path().join("SECRET-other"))
        .env("HIDDEN", "SECRET-sixteen-b")
        .env("SHOWN", "public");
    App { folder, report: common::finish(&mut command, "SECRET typed\nSECRET unread\n").success() }
}

fn secrets_in(app: &App) -> Vec<String> {
    let bytes = fs::read(app.folder.path().join("app")).unwrap();
    let state = &bytes[fs::metadata(env!("CARGO_BIN_EXE_pathforth")).unwrap().len() as usize..];
    let around = |start: usize| {
        state[start.saturating_sub(20)..state.len().min(start + 30)].escape_ascii().to_string()
    };
    memchr::memmem::find_iter(state, "SECRET").take(5).map(around).collect()
}

#[test]
fn nothing_that_the_program_cannot_reach_travels() {
    for source in [
        "\\ SECRET\n: word ( SECRET -- ) { SECRET } ; 0 [if] SECRET [then]",
        "s\" SECRET\" 2drop  z\" SECRET\" drop  s\\\" 1 ( SECRET ) drop\" evaluate  sourcefilename 2drop",
        "s\" HIDDEN\" getenv nip constant length  s\" SHOWN\" getenv 2constant shown  s\" HIDDEN\" getenv 2drop",
        "s\" key\" slurp-file drop free throw  69 allocate throw constant again",
        "s\" big\" slurp-file drop free throw  600000 allocate throw constant again",
        "s\" big\" slurp-file drop 0 resize throw constant shrunk",
        "s\" key\" slurp-file drop 16 resize throw constant shrunk",
        "s\" key\" slurp-file 2dup erase drop 5000 resize throw constant grown",
        "variable text  s\" SECRET\" text $!  text $free  s\" public SECRET\" text $!  s\" public\" text $!",
        "s\" key\" r/o open-file throw  pad 80 2 pick read-line throw 2drop  close-file throw",
        "s\" SECRET\" s\" SECRET-new\" w/o create-file throw dup 2swap rot write-line throw close-file throw",
        "s\" ~/alone.fs\" file-status 2drop  s\" ..\" open-dir throw pad 80 2 pick read-dir throw 2drop close-dir throw",
        "pad 80 accept drop  bl word SECRET drop  .( SECRET)  <# s\" SECRET\" holds 0. #> 2drop",
        "[: .\" SEC\" .\" RE\" 'T' emit ;] dup $tmp 2drop  >string-execute drop free throw",
        "s\" SECRET\" drop @ dup dup drop 2drop  s\" SECRET\" drop f@ fdrop  s\" echo SECRET\" sh-get drop free throw",
        "marker gone  : SECRET s\" SECRET\" ;  s\" SECRET\" here over allot swap move  gone  create fresh 100 allot",
        "s\" SECRET-missing\" r/o open-file 2drop  s\" SECRET\" ' evaluate catch drop 2drop",
        ": traced ~~ ;",
        "s\" key\" open-blocks 0 block drop",
    ] {
        let app = build_among_secrets(&format!("{source}\n: main ;"), &[]);
        assert_eq!(secrets_in(&app), [""; 0], "{source}");
    }
}

#[test]
fn text_that_the_program_points_to_travels() {
    let source = r#"s" SHOWN" getenv 2constant a   create b 1 c, s" odd" , ,   s" end" + constant c
        s" heap" drop 8 allocate throw tuck ! constant d   s" literal" 2constant e  : f [ s" code" ] 2literal ;
        s" pad" pad place  pad value g  :noname ." tmp" ; $tmp 2constant h   s" stack"
        : main type a type b 1+ 2@ type c 3 - 3 type d @ 4 type e type f type g count type h type ;"#;
    assert_eq!(build_among_secrets(source, &[]).run(&[]).success(), "stackpublicoddendheapliteralcodepadtmp");
}

#[test]
fn reports_name_files_without_the_builders_directories() {
    let long_line = " ".repeat(700);
    let source = format!(
        "require inner/near.fs require tools/far.fs require ~/alone.fs\n{long_line}\n : main alone ;"
    );
    let app = build_among_secrets(&source, &["-O0"]);
    assert_eq!(secrets_in(&app), [""; 0]);
    let report = app.run(&[]).failure();
    for place in ["inner/near.fs:1:10", "tools/far.fs:3:7", "alone.fs:1:9", "main.fs:3:9"] {
        assert!(report.contains(&format!("` at {place}")), "{report}");
    }
}

#[test]
fn the_directories_in_which_pathforth_was_compiled_stay_behind() {
    let bytes = fs::read(App::build(": main ;", &[]).folder.path().join("app")).unwrap();
    for directory in
        [env!("OUT_DIR"), env!("CARGO_HOME")].into_iter().filter(|directory| directory.len() >= 8)
    {
        assert_eq!(memchr::memmem::find(&bytes, directory.as_bytes()), None, "{directory}");
    }
}

#[test]
fn the_source_travels_on_request() {
    let source = ": one ( remark ) 1 ;\n: main s\" locate one see one\" evaluate ;";
    let without = App::build(source, &[]).run(&[]).success();
    assert!(!without.contains("remark") && without.contains(": one"), "{without}");
    assert!(App::build(source, &["--keep-source"]).run(&[]).success().contains(": one ( remark ) 1 ;"));
}

#[test]
fn no_file_that_was_read_is_overwritten() {
    let folder = ScratchFolder::new();
    folder.write("real/kept", "\\ kept").build_library("real/kept.so", "");
    std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
    std::os::unix::fs::symlink("real/kept", folder.path().join("soft")).unwrap();
    fs::hard_link(folder.path().join("real/kept"), folder.path().join("hard")).unwrap();
    for (source, output) in [
        ("include link/kept", "real/kept"),
        ("include real/kept", "link/kept"),
        ("include real/kept", "soft"),
        ("include soft", "hard"),
        ("marker m require hard m", "hard"),
        ("s\" soft\" slurp-file 2drop", "real/kept"),
        ("s\" hard\" r/w open-file throw include-file", "real/kept"),
        ("s\" hard\" open-blocks 0 block drop", "real/kept"),
        ("library: link/kept.so", "real/kept.so"),
    ] {
        folder.write("app.fs", format!("{source}\n: main ;"));
        for command in [&["build", "app.fs"][..], &["explain", "app.fs", "main"]] {
            let before = fs::read(folder.path().join(output)).unwrap();
            let report = folder.run(&[command, &["-o", output]].concat(), "").failure();
            assert!(report.contains("is a source file"), "{source}: {report}");
            assert!(fs::read(folder.path().join(output)).unwrap() == before);
        }
    }
}

#[test]
fn a_block_file_that_was_left_behind_is_not_made_anew() {
    let app = App::build(r#"s" table.fb" open-blocks 0 block drop  : main 0 block 3 type ;"#, &[]);
    assert!(common::finish(&mut app.command(), "").failure().contains("table.fb"));
    assert!(!app.folder.path().join("table.fb").exists());
    app.folder.write("table.fb", "abc");
    assert_eq!(common::finish(&mut app.command(), "").success(), "abc");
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
    let folder = ScratchFolder::new();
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

#[test]
fn closures_and_recognizers_travel() {
    let source = r#"
        : on-heap [n:h + ;] ;  5 on-heap constant add5  : in-dictionary [n:d + ;] ;  7 in-dictionary constant add7
        : next-after create , does> @ 1+ ;  3 next-after four  ' four constant four-xt
        : rec-any 2drop 99 translate-cell ;  ' rec-any action-of rec-forth >body >back
        : main 1 add5 execute .  1 add7 execute .  1 2 on-heap execute .  four-xt execute .
            add5 free-closure  s" anything ." evaluate  ['] four id. ;"#;
    assert_eq!(App::build(source, &[]).run(&[]).success(), "6 8 3 4 99 four ");
}
