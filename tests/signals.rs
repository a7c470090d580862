//! Ctrl-C, the signals that end a process, and children: in Forth, in waits and in C.

mod common;

use common::{ScratchFolder, evaluate};
use libc::{SIGHUP, SIGINT, SIGPIPE, SIGTERM, c_int};
use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);

/// `ready` tells the test to go on, and writes out nothing. `unsaved` fills every kind of buffer.
const PRELUDE: &str = r#"
    : ready ( -- ) s" ready" w/o create-file throw drop ;
    : unsaved ( -- ) s" log" w/o create-file throw s" kept" rot write-line throw
        s" blocks" open-blocks 0 block 1024 'A' fill update ." printed" ;"#;

/// Ways for C to keep a program waiting.
const LOOPS: &str = r#"
    use std::{thread::sleep, time::Duration};
    #[no_mangle] extern fn events(step: extern fn()) { loop { step(); sleep(Duration::from_millis(1)) } }
    #[no_mangle] extern fn busy_events(step: extern fn()) { loop { step() } }
    #[no_mangle] extern fn sleeps() { sleep(Duration::from_secs(1000)) }
    #[no_mangle] extern fn allocates() { for n in 0usize.. { std::hint::black_box(vec![1u8; n % 5000]); } }
    #[no_mangle] extern fn exits_elsewhere() { std::thread::spawn(|| std::process::exit(7)).join(); }"#;
const LOOP_WORDS: &str = "library: ./loops.so  extern: void events(void *); extern: void busy_events(void *);
    extern: void sleeps(void); extern: void allocates(void); extern: void exits_elsewhere(void);
    defer step  ' noop is step  ' step callback: void stepper(void);";

struct RunningProgram<'a> {
    folder: &'a ScratchFolder,
    child: Child,
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the program has not got that far");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn command(folder: &ScratchFolder, options: &[&str], code: &str) -> Command {
    for name in ["ready", "log", "blocks"] {
        let _ = fs::remove_file(folder.path().join(name));
    }
    let mut command = folder.command();
    command.args(options).args(["-e", PRELUDE, "-e", code]).stdin(Stdio::piped()).process_group(0);
    let [out, errors] = ["out", "errors"].map(|name| File::create(folder.path().join(name)).unwrap());
    command.stdout(out).stderr(errors);
    // The tests themselves may run with signals ignored.
    inheriting(&mut command, &[SIGHUP, SIGINT, libc::SIGQUIT], libc::SIG_DFL);
    command
}

fn inheriting(command: &mut Command, signals: &'static [c_int], action: usize) {
    let prepare = move || {
        // SAFETY: the action is no handler, and the limit is only read.
        unsafe {
            signals.iter().for_each(|&signal| _ = libc::signal(signal, action));
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        }
        Ok(())
    };
    // SAFETY: the closure makes only async-signal-safe calls.
    unsafe { command.pre_exec(prepare) };
}

impl<'a> RunningProgram<'a> {
    fn start(folder: &'a ScratchFolder, code: &str) -> RunningProgram<'a> {
        RunningProgram::of(folder, &mut command(folder, &[], code))
    }

    fn of(folder: &'a ScratchFolder, command: &mut Command) -> RunningProgram<'a> {
        RunningProgram { folder, child: command.spawn().unwrap() }
    }

    /// Signals the program and its children, as a terminal does, soon after it has run `ready`.
    #[track_caller]
    fn signal(&self, signal: c_int) {
        wait_until(|| self.folder.path().join("ready").exists());
        std::thread::sleep(Duration::from_millis(30));
        // SAFETY: `kill` touches no memory of ours.
        unsafe { libc::kill(-(self.child.id() as i32), signal) };
    }

    #[track_caller]
    fn end(&mut self) -> ExitStatus {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    #[track_caller]
    fn output(&mut self) -> String {
        assert_eq!(self.end().code(), Some(0), "{}", self.read("errors"));
        self.read("out")
    }

    #[track_caller]
    fn assert_saved(&self, case: &str) {
        assert_eq!(
            ["out", "log", "blocks"].map(|name| self.read(name)),
            ["printed", "kept\n", &"A".repeat(1024)],
            "{case}"
        );
    }
}

impl Drop for RunningProgram<'_> {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            // SAFETY: `kill` touches no memory of ours.
            unsafe { libc::kill(-(self.child.id() as i32), libc::SIGKILL) };
        }
        self.child.wait().unwrap();
    }
}

fn with_loops() -> ScratchFolder {
    let folder = ScratchFolder::new();
    folder.build_library("loops.so", LOOPS);
    assert!(Command::new("mkfifo").arg(folder.path().join("fifo")).status().unwrap().success());
    folder
}

const FORTH_WAITS: [&str; 8] = [
    "begin again",
    "100000 ms",
    "key",
    "s\" [begin] [again]\" evaluate",
    "20000000 allocate throw begin dup dup 1+ 19999999 move again",
    "s\" sleep 100\" r/o open-pipe throw slurp-fid begin again",
    "s\" trap '' INT TERM HUP USR1 ALRM PIPE QUIT; sleep 2\" w/o open-pipe throw close-pipe begin again",
    "s\" fifo\" r/o open-file begin again",
];
const C_WAITS: [&str; 4] =
    ["sleeps", "stepper events", "stepper busy_events", "[: begin again ;] is step stepper events"];

#[test]
fn a_signal_ends_the_program_by_that_signal_after_writing_everything_out() {
    let folder = with_loops();
    let signals = [SIGTERM, SIGHUP, libc::SIGUSR1, libc::SIGALRM, SIGPIPE, libc::SIGQUIT];
    let in_forth = FORTH_WAITS.map(|wait| ("", wait));
    let in_c = C_WAITS.into_iter().chain(["allocates"]).map(|wait| (LOOP_WORDS, wait));
    for ((words, wait), signal) in in_forth.into_iter().chain(in_c).zip(signals.into_iter().cycle()) {
        let code = format!(
            "{words} : wait unsaved ready {wait} ; : stubborn begin ['] wait catch drop again ; stubborn"
        );
        let mut program = RunningProgram::start(&folder, &code);
        program.signal(signal);
        assert_eq!(program.end().signal(), Some(signal), "{wait}");
        program.assert_saved(wait);
        assert_eq!(program.read("errors"), "", "{wait}");
    }
}

#[test]
fn a_full_pipe_keeps_neither_files_from_being_written_nor_the_process_alive() {
    let folder = ScratchFolder::new();
    let mut command = command(&folder, &[], "unsaved ready : flood begin .\" more\" again ; flood");
    let mut program = RunningProgram::of(&folder, command.stdout(Stdio::piped()));
    program.signal(SIGTERM);
    assert_eq!(program.end().signal(), Some(SIGTERM));
    assert_eq!((&*program.read("log"), program.read("blocks").len()), ("kept\n", 1024));
}

/// Forth and C print the numbers in turn, into a pipe that is read late. Only the end may be missing.
#[test]
fn a_signal_at_any_moment_neither_repeats_nor_skips_output() {
    let folder = ScratchFolder::new();
    let by_both = "i 1 and if i 0 .r cr else format i printf drop then";
    let by_forth = "i 0 .r cr 0 abs-c drop";
    for (round, signal) in [SIGTERM, SIGINT].into_iter().cycle().take(12).enumerate() {
        // C itself loses its buffer if a signal finds it blocked.
        let (print, reader_is_late) = if round < 8 { (by_both, false) } else { (by_forth, true) };
        let code = format!(
            "extern: int printf(char *, ..., long); aliasedextern: abs-c int abs(int); s\\\" %ld\\n\\z\" drop constant format
             : numbers -1 0 do {print} i 9 = if ready then loop ; numbers"
        );
        let mut command = command(&folder, &[], &code);
        if reader_is_late {
            command.stdout(Stdio::piped());
        }
        let mut program = RunningProgram::of(&folder, &mut command);
        program.signal(signal);
        let piped = program.child.stdout.take().map(|pipe| std::io::read_to_string(pipe).unwrap());
        program.end();
        let output = piped.unwrap_or_else(|| program.read("out"));
        let numbers: String = (0..=output.lines().count()).map(|number| format!("{number}\n")).collect();
        assert!(output.len() > 20 && numbers.starts_with(&output), "round {round}");
    }
}

#[test]
fn every_way_out_of_c_writes_everything_out() {
    let folder = with_loops();
    for (code, status, signal) in [
        ("aliasedextern: leave-c void exit(int); 5 leave-c", Some(5), None),
        (&format!("6 0 0 0 0 0 {} syscall", libc::SYS_exit_group), Some(6), None),
        ("exits_elsewhere", Some(7), None),
        ("aliasedextern: abort-c void abort(void); abort-c", None, Some(libc::SIGABRT)),
        ("extern: int raise(int); 15 raise", None, Some(SIGTERM)),
        (":noname 3 (bye) ; is step stepper ' events catch", Some(3), None),
    ] {
        let mut program = RunningProgram::start(&folder, &format!("{LOOP_WORDS} unsaved {code} .( went on)"));
        let end = program.end();
        assert_eq!((end.code(), end.signal()), (status, signal), "{code}");
        program.assert_saved(code);
    }
    let lost = "aliasedextern: leave-c void exit(int); s\" x\" s\" /dev/full\" w/o open-file throw write-file 0 leave-c";
    assert!(evaluate(lost).failure().contains("No space left"));
}

#[test]
fn a_fork_in_c_writes_nothing_twice() {
    let folder = ScratchFolder::new();
    let code = "extern: int fork(void); extern: int wait(int *); aliasedextern: leave-c void exit(int);
        : main unsaved fork if 0 wait drop bye then 0 leave-c ; main";
    let mut program = RunningProgram::start(&folder, code);
    program.output();
    program.assert_saved(code);
}

#[test]
fn ctrl_c_lands_in_the_catch_around_every_wait_and_only_once() {
    let folder = with_loops();
    for options in [&[][..], &["--profile"]] {
        for wait in FORTH_WAITS.into_iter().chain(C_WAITS).chain(["0 0 100000 poll"]) {
            let code = format!(
                "{LOOP_WORDS} extern: int poll(void *, unsigned long, int);
                 : wait ready {wait} ; : main ['] wait catch . 0 0 20 poll . ; main bye"
            );
            let mut program = RunningProgram::of(&folder, &mut command(&folder, options, &code));
            program.signal(SIGINT);
            assert_eq!(program.output(), "-28 0 ", "{wait} {options:?}");
        }
    }
}

#[test]
fn a_second_ctrl_c_stops_c_that_only_computes() {
    let folder = ScratchFolder::new();
    folder.build_library("spin.so", "#[no_mangle] extern fn spin() { loop {} }");
    let mut program = RunningProgram::start(
        &folder,
        "library: ./spin.so extern: void spin(void); :noname ready spin ; catch . bye",
    );
    program.signal(SIGINT);
    std::thread::sleep(Duration::from_millis(250));
    assert!(program.child.try_wait().unwrap().is_none());
    program.signal(SIGINT);
    assert_eq!(program.output(), "-28 ");
}

#[test]
fn ctrl_c_works_in_the_child_of_a_fork() {
    let folder = ScratchFolder::new();
    let code = "extern: int fork(void); extern: int wait(int *); extern: void *signal(int, void *);
        extern: int raise(int);  2 ' raise catch . drop
        : nap ready begin 20000000 allocate throw dup 20000000 erase free throw again ;
        : main fork if 2 1 signal drop 0 wait drop else ['] nap catch . then ; main bye";
    let mut program = RunningProgram::start(&folder, code);
    program.signal(SIGINT);
    assert_eq!(program.output(), "-28 -28 ");
}

#[test]
fn a_signal_that_was_inherited_as_ignored_stays_so_in_children_too() {
    let folder = ScratchFolder::new();
    let code = r#"ready key emit s" kill -INT $$; kill -HUP $$; kill -PIPE $$; exit 3" system $? . bye"#;
    let mut command = command(&folder, &[], code);
    inheriting(&mut command, &[SIGINT, SIGHUP, SIGPIPE], libc::SIG_IGN);
    let mut program = RunningProgram::of(&folder, &mut command);
    [SIGINT, SIGHUP, SIGPIPE].into_iter().for_each(|signal| program.signal(signal));
    std::io::Write::write_all(program.child.stdin.as_mut().unwrap(), b"x").unwrap();
    assert_eq!(program.output(), "x768 ");
}

#[test]
fn ctrl_c_belongs_to_the_command_that_system_waits_for() {
    let folder = ScratchFolder::new();
    for (signal, trap, status) in
        [(SIGINT, "", 2), (SIGINT, "trap 'exit 4' INT;", 1024), (libc::SIGQUIT, "trap 'exit 1' QUIT;", 256)]
    {
        let code = format!("s\" {trap} : > ready; while :; do :; done\" system $? . bye");
        let mut program = RunningProgram::start(&folder, &code);
        program.signal(signal);
        assert_eq!(program.output(), format!("{status} "));
    }
}

#[test]
fn system_keeps_its_status_from_a_handler_of_sigchld_and_blocks_nothing_in_the_child() {
    let folder = ScratchFolder::new();
    let reaper = r#"extern "C" { fn signal(_: i32, _: extern fn()); fn waitpid(_: i32, _: usize, _: i32); }
        extern fn reap() { unsafe { waitpid(-1, 0, 1) } }
        #[no_mangle] unsafe extern fn reap_all() { signal(17, reap) }"#;
    let code = r#"library: ./reap.so extern: void reap_all(void); reap_all s" exit 3" system $? .
        s" exec grep -q 'SigBlk:.0*$' /proc/self/status" system $? . s" -x 2> /dev/null" system $? 256 / ."#;
    assert_eq!(folder.build_library("reap.so", reaper).run(&["-e", code], "").success(), "768 0 127 ");
}

#[test]
fn c_and_children_die_of_sigpipe() {
    let children = r#"aliasedextern: run int system(const char *); z" kill -PIPE $$" run . s" kill -PIPE $$" system $? ."#;
    assert_eq!(evaluate(children).success(), "13 13 ");
    let (folder, (reader, writer)) = (ScratchFolder::new(), std::io::pipe().unwrap());
    drop(reader);
    let code = "extern: int puts(const char *); unsaved : flood begin z\" y\" puts drop again ; flood";
    let mut program = RunningProgram::of(&folder, command(&folder, &[], code).stdout(writer));
    assert_eq!(program.end().signal(), Some(SIGPIPE));
    assert_eq!(program.read("log"), "kept\n");
}

#[test]
fn a_callback_that_handles_a_signal_changes_no_argument_and_no_result() {
    let code = "extern: void *signal(int, void *); extern: int setitimer(int, void *, void *); extern: int raise(int);
        extern: long labs(long); extern: double ldexp(double, int); extern: void *malloc(size_t);
        aliasedextern: release void free(void *);
        variable ticks  :noname drop 1 2 3e fdrop 2drop s\" 1 ticks +!\" evaluate ; callback: void tick(int);
        create every 0 , 300 , 0 , 300 ,  create never 0 , 0 , 0 , 0 ,
        : wrong ( -- n ) 0 begin -7 labs 7 <> - 3e 2 ldexp 12e f<> - 5000 malloc release ticks @ 300 > until ;
        14 tick signal drop  14 raise drop ticks ?  0 every 0 setitimer drop  wrong  0 never 0 setitimer drop .";
    assert_eq!(evaluate(code).success(), "1 0 ");
}

#[test]
fn a_callback_that_prints_on_a_signal_garbles_nothing_that_c_prints() {
    let code = "extern: void *signal(int, void *); extern: int setitimer(int, void *, void *); extern: int puts(char *);
        variable ticks  :noname drop 1 ticks +! .\" tick\" cr ; callback: void tick(int);
        create every 0 , 200 , 0 , 200 ,  create never 0 , 0 , 0 , 0 ,
        : lines ( -- n ) 0 begin z\" a line from C\" puts drop 1+ ticks @ 300 > until ;
        14 tick signal drop  0 every 0 setitimer drop  lines  0 never 0 setitimer drop  . ticks ?";
    let output = evaluate(code).success();
    let count = |line| output.lines().filter(|&each| each == line).count();
    assert_eq!(output.lines().last().unwrap(), format!("{} {} ", count("a line from C"), count("tick")));
}

#[test]
fn no_file_takes_the_place_of_a_closed_standard_output() {
    let folder = ScratchFolder::new();
    let mut shell = Command::new("sh");
    shell.args(["-c", "\"$@\" >&-", "sh", env!("CARGO_BIN_EXE_pathforth"), "-e"]).current_dir(folder.path());
    common::finish(shell.arg("s\" log\" w/o create-file throw .( printed) bye"), "").failure();
    assert_eq!(fs::read(folder.path().join("log")).unwrap(), b"");
}
