//! Drives the prompt and the keyboard words through a pseudo-terminal.

mod common;

use common::ScratchFolder;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);
/// The editor turns bracketed paste on when it starts to read.
const EDITING: &str = "\x1b[?2004h";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Terminal {
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: String,
    child: Child,
    first_modes: [u32; 2],
}

fn modes(terminal: &File) -> [u32; 2] {
    // SAFETY: all zeros is a valid `termios`, and the call writes only to it.
    unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(terminal.as_raw_fd(), &mut modes), 0);
        [modes.c_lflag, modes.c_iflag]
    }
}

fn open_pair() -> [File; 2] {
    let (mut master, mut slave) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are to locals or null, and the descriptors are new.
    let files = unsafe {
        assert_eq!(libc::openpty(&mut master, &mut slave, null_mut(), null(), &size), 0);
        [File::from_raw_fd(master), File::from_raw_fd(slave)]
    };
    // The copies are closed on exec.
    files.map(|file| file.try_clone().unwrap())
}

impl Terminal {
    fn start(folder: &ScratchFolder, arguments: &[&str], no_colour: &str) -> Terminal {
        let [keyboard, slave] = open_pair();
        let mut command = folder.command();
        command.args(arguments).env("TERM", "xterm").env("NO_COLOR", no_colour);
        command.env("XDG_STATE_HOME", folder.path());
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        let take_control = || {
            // SAFETY: neither call touches memory.
            let failed = unsafe { libc::setsid() < 0 || libc::ioctl(0, libc::TIOCSCTTY, 0) < 0 };
            if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
        };
        // SAFETY: the closure makes only async-signal-safe calls.
        unsafe { command.pre_exec(take_control) };
        let ((sender, screen), mut output) = (mpsc::channel(), keyboard.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let first_modes = modes(&keyboard);
        Terminal { keyboard, screen, unread: String::new(), child: command.spawn().unwrap(), first_modes }
    }

    fn prompt(folder: &ScratchFolder) -> Terminal {
        let mut terminal = Terminal::start(folder, &[], "1");
        terminal.expect(EDITING);
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for some text, and gives what came before it.
    #[track_caller]
    fn expect(&mut self, text: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.clone().split_once(text) {
                self.unread = after.into();
                return before.into();
            }
            let more = self.screen.recv_timeout(PATIENCE);
            let Ok(more) = more else { panic!("expected {text:?}, but got only {:?}", self.unread) };
            self.unread += &String::from_utf8_lossy(&more);
        }
    }

    /// Types a line, and gives all that is printed before the next prompt.
    #[track_caller]
    fn enter(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"));
        self.expect("\x1b[?2004l");
        self.expect(EDITING).replace('\r', "").trim().into()
    }

    #[track_caller]
    fn wait_until_raw(&self) {
        let start = Instant::now();
        while modes(&self.keyboard)[0] & (libc::ICANON | libc::ECHO | libc::ISIG) != libc::ISIG {
            assert!(start.elapsed() < PATIENCE, "the terminal never became raw");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn signal(&self, signal: i32) {
        // SAFETY: `kill` touches no memory of ours.
        unsafe { libc::kill(self.child.id() as i32, signal) };
    }

    /// Waits for the end of the process, which must leave the terminal as it found it.
    #[track_caller]
    fn end(mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        assert_eq!(modes(&self.keyboard), self.first_modes);
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn shows_the_stacks_after_each_line() {
    let mut terminal = Terminal::prompt(&ScratchFolder::new());
    assert_eq!(terminal.enter("1 2 3"), "ok <3> 1 2 3");
    assert_eq!(terminal.enter("+ ."), "5  ok <1> 1");
    assert_eq!(terminal.enter("2.5e 255 hex"), "ok <2> 1 FF F:<1> 2.5 (base 16)");
    assert_eq!(terminal.enter("decimal 3 4 5 6 7 8 9 10 11 fdrop"), "ok <11> ... 255 3 4 5 6 7 8 9 10 11");
    terminal.press(CTRL_D);
    assert_eq!(terminal.end().code(), Some(0));
}

#[test]
fn definitions_and_conditionals_span_lines() {
    let mut terminal = Terminal::prompt(&ScratchFolder::new());
    assert_eq!(terminal.enter(": square"), "");
    terminal.expect("| ");
    assert_eq!(terminal.enter("dup * ;"), "ok");
    assert_eq!(terminal.enter("0 [if] 1"), "");
    assert_eq!(terminal.enter("[then] 7 square"), "ok <1> 49");
    assert_eq!(
        terminal.enter("\x1b[200~: cube\rdup square * ;\rdrop 3 cube\x1b[201~"),
        "ok <1> 49\nok <1> 27"
    );
}

#[test]
fn no_error_ends_it() {
    let mut terminal = Terminal::prompt(&ScratchFolder::new());
    terminal.enter(": kept 42 ; : deep recurse recurse ;");
    for (line, cause) in [
        ("1 2 kpet", "did you mean `kept`"),
        ("0 @", "invalid memory address"),
        ("drop", "stack underflow"),
        (": broken if ;", "error[-22]"),
        ("deep", "return stack overflow"),
        ("include missing.fs", "missing.fs"),
    ] {
        assert!(terminal.enter(line).contains(cause), "{line}");
        assert_eq!(terminal.enter("kept ."), "42  ok");
    }
    assert_eq!(terminal.enter("5 quit 6"), "");
    assert_eq!(terminal.enter(""), "ok <1> 5");
}

#[test]
fn ctrl_c_stops_a_word_and_keeps_the_dictionary() {
    let mut terminal = Terminal::prompt(&ScratchFolder::new());
    terminal.enter(": kept 42 ; : go 1000 234 + . ; : spin go begin again ; : wait go key ;");
    for line in ["spin\r", "wait\r"] {
        terminal.press(line);
        terminal.expect("1234 ");
        if line == "wait\r" {
            terminal.wait_until_raw();
        }
        terminal.press(CTRL_C);
        assert!(terminal.expect(EDITING).contains("user interrupt"));
    }
    terminal.enter("7 : unfinished");
    terminal.press(&format!("abc{CTRL_C}"));
    terminal.expect(EDITING);
    assert_eq!(terminal.enter("kept"), "ok <2> 7 42");
}

#[test]
fn history_outlives_the_run() {
    let folder = ScratchFolder::new();
    assert_eq!(Terminal::prompt(&folder).enter("6 7 *"), "ok <1> 42");
    assert_eq!(Terminal::prompt(&folder).enter(&format!("{UP} 1+")), "ok <1> 43");
    assert!(folder.path().join("pathforth/history").exists());
}

#[test]
fn tab_completes_from_the_search_order() {
    let folder = ScratchFolder::new();
    folder.write("answer.fs", "42");
    let mut terminal = Terminal::prompt(&folder);
    terminal
        .enter("wordlist constant others others set-current : zebra-hidden 1 ; definitions : Zebra-Seen 2 ;");
    assert_eq!(terminal.enter("zeb\t"), "ok <1> 2");
    terminal.enter("drop get-order others swap 1+ set-order");
    assert_eq!(terminal.enter("zebra-h\t include ans\t"), "ok <2> 1 42");
}

#[test]
fn colours_words_by_kind_unless_told_not_to() {
    let line = "1 dup nosuchword \\ note\r";
    let mut terminal = Terminal::start(&ScratchFolder::new(), &[], "");
    terminal.expect(EDITING);
    terminal.press(line);
    terminal.expect("\x1b[36m1\x1b[0m \x1b[34mdup\x1b[0m \x1b[31mnosuchword\x1b[0m \x1b[2m\\ note\x1b[0m");
    let mut terminal = Terminal::prompt(&ScratchFolder::new());
    terminal.press(line);
    assert!(!terminal.expect(EDITING).contains("\x1b[0m"));
}

#[test]
fn keys_arrive_at_once_and_unechoed() {
    let code =
        "key? . key . key . ekey k-up = . ekey k-f5 k-ctrl-mask or = . ekey . ekey . pad 9 accept . bye";
    let mut terminal = Terminal::start(&ScratchFolder::new(), &["-e", code], "1");
    terminal.expect("0 ");
    for (keys, shown) in [("a", "97 "), ("\r", "13 "), (UP, "-1 "), ("\x1b[15;5~", "-1 "), ("é", "233 ")] {
        terminal.press(keys);
        assert_eq!(terminal.expect(shown), "");
    }
    terminal.press("\x1b");
    terminal.expect("27 ");
    while modes(&terminal.keyboard) != terminal.first_modes {}
    terminal.press("abcx\x7f\r");
    assert!(terminal.expect("3 ").contains("abc"));
    assert_eq!(terminal.end().code(), Some(0));
}

#[test]
fn a_command_finds_the_terminal_as_it_was() {
    let mut terminal =
        Terminal::start(&ScratchFolder::new(), &["-e", "key drop s\" read x; echo got $x\" system bye"], "1");
    terminal.wait_until_raw();
    terminal.press("k");
    while modes(&terminal.keyboard) != terminal.first_modes {}
    terminal.press("abc\r");
    terminal.expect("got abc");
    assert_eq!(terminal.end().code(), Some(0));
}

#[test]
fn a_signal_while_editing_writes_out_the_files() {
    let folder = ScratchFolder::new();
    let mut terminal = Terminal::prompt(&folder);
    terminal.enter("s\" kept\" s\" log\" w/o create-file throw write-file throw");
    terminal.signal(libc::SIGHUP);
    assert_eq!(terminal.end().signal(), Some(libc::SIGHUP));
    assert_eq!(std::fs::read(folder.path().join("log")).unwrap(), b"kept");
}

#[test]
fn every_way_out_restores_the_terminal() {
    let raw = |code: &str| {
        let terminal = Terminal::start(&ScratchFolder::new(), &["-e", &format!("key drop {code}")], "1");
        terminal.wait_until_raw();
        terminal
    };
    for (code, keys, status) in [("bye", "x", 0), ("0 @", "x", 1), ("", CTRL_C, 1)] {
        let mut terminal = raw(code);
        terminal.press(keys);
        assert_eq!(terminal.end().code(), Some(status), "{code}");
    }
    for signal in [libc::SIGTERM, libc::SIGHUP] {
        for terminal in [raw(""), Terminal::prompt(&ScratchFolder::new())] {
            terminal.signal(signal);
            assert_eq!(terminal.end().signal(), Some(signal));
        }
    }
}

#[test]
fn keys_from_a_pipe_are_plain_bytes() {
    let code =
        "key . key . ekey ekey>fkey . k-left = . ekey ekey>char . . ekey ekey>xchar . . key? . emit? . key";
    let run = common::run(&["-e", code], "\r\n\x1bODq€");
    assert_eq!(run.stdout, "13 10 -1 -1 -1 113 -1 8364 0 -1 ");
    assert!(run.failure().contains("unexpected end of file"));
}
