//! Standard input, output and error when they are closed pipes, files or non-blocking.

mod common;

use common::{LEVELS, ScratchFolder};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};
use std::time::Duration;

const UNSAVED: &str = r#"s" log" w/o create-file throw s" kept" rot write-line throw"#;

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

fn run_with_input(folder: &ScratchFolder, arguments: &[&str], input: impl Into<Stdio>) -> String {
    let Output { status, stdout, stderr } = folder.command().args(arguments).stdin(input).output().unwrap();
    assert!(status.success(), "{}", text(&stderr));
    text(&stdout).into()
}

#[test]
fn a_closed_pipe_ends_the_program_quietly_as_sigpipe_would_after_writing_out_its_files() {
    let folder = ScratchFolder::new();
    for level in LEVELS {
        for work in [": main begin 1 . again ; main", "1 . bye", "1 . stdout flush-file drop"] {
            let mut command = folder.command();
            let run = command.args(*level).args(["-e", UNSAVED, "-e", work]).stdout(closed_pipe());
            let Output { status, stderr, .. } = run.stdin(Stdio::null()).output().unwrap();
            assert_eq!((status.signal(), text(&stderr)), (Some(libc::SIGPIPE), ""), "{work}");
            assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap(), "kept\n");
        }
    }
}

#[test]
fn a_write_to_a_closed_standard_stream_can_be_caught() {
    let folder = ScratchFolder::new();
    let code = |stream| {
        format!(
            r#": work begin s" text" {stream} write-line drop again ;
               ' work catch broken-pipe-error = 7 and (bye)"#
        )
    };
    let output = folder.command().args(["-e", &code("stdout")]).stdout(closed_pipe()).status().unwrap();
    let error = folder.command().args(["-e", &code("stderr")]).stderr(closed_pipe()).status().unwrap();
    assert_eq!([output.code(), error.code()], [Some(7); 2]);
}

#[test]
fn any_other_closed_pipe_gives_an_ior() {
    let code = r#"s" true" w/o open-pipe throw constant pipe
        : work begin s" text" pipe write-line ?dup until ; work . bye"#;
    assert_eq!(common::evaluate(code).success(), format!("{} ", -512 - libc::EPIPE));
}

#[test]
fn a_file_as_standard_input_is_left_just_past_what_was_read() {
    let folder = ScratchFolder::new();
    for (arguments, input, printed, rest) in [
        (&["-e", "key emit bye"][..], "ab\ncd\n", "a", "b\ncd\n"),
        (&["-e", "pad 80 stdin read-line 2drop . bye"], "ab\ncd\n", "2 ", "cd\n"),
        (&["-e", "pad 80 accept . s\" head -n 1\" system key emit bye"], "ab\ncd\nef\n", "2 cd\ne", "f\n"),
        (&[], "1 . bye\n2 .\n", "1 ", "2 .\n"),
    ] {
        let mut file = File::open(folder.write("input", input).path().join("input")).unwrap();
        assert_eq!(run_with_input(&folder, arguments, file.try_clone().unwrap()), printed);
        let mut left = String::new();
        file.read_to_string(&mut left).unwrap();
        assert_eq!(left, rest, "{arguments:?}");
    }
}

#[test]
fn non_blocking_streams_are_waited_for() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let [input, output] = [(); 2].map(|()| OwnedFd::from(theirs.try_clone().unwrap()));
    drop(theirs);
    let code = ": main key pad 80 accept 1000000 * 0 do dup emit loop ; main bye";
    let folder = ScratchFolder::new();
    let mut child = folder.command().args(["-e", code]).stdin(input).stdout(output).spawn().unwrap();
    for part in ["x", "ab", "c\n", ""] {
        std::thread::sleep(Duration::from_millis(30));
        ours.write_all(part.as_bytes()).unwrap();
    }
    let mut printed = Vec::new();
    ours.read_to_end(&mut printed).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(printed == [b'x'; 3_000_000], "{} bytes arrived", printed.len());
}

#[test]
fn xkey_question_waits_for_a_whole_character() {
    for (sent, printed) in [(&b""[..], "0 0 "), (b"\xe2\x88", "-1 0 "), (b"\xe2\x88\x80", "-1 -1 ")] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(sent).unwrap();
        assert_eq!(run_with_input(&ScratchFolder::new(), &["-e", "key? . xkey? . bye"], reader), printed);
    }
}
