//! Runs the `pathforth` binary as a user would, and compares text with golden files.

#![allow(dead_code, reason = "each test binary uses its own part of this module")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

const TIMEOUT: Duration = Duration::from_secs(60);

/// The options that select each level of optimisation; the last makes words hot at once.
pub const LEVELS: &[&[&str]] = &[&[], &["-O0"], &["-O2"], &["--heat", "2"]];

/// What a finished process left behind. Bytes that are not UTF-8 read as U+FFFD.
#[derive(Debug)]
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    /// `None` if a signal ended the process.
    pub status: Option<i32>,
}

impl Run {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "the run failed:\n{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The report of a run that must have ended with an uncaught error.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.status, Some(1), "expected an error:\n{}\n{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// A temporary working folder, removed when dropped.
pub struct ScratchFolder(tempfile::TempDir);

impl ScratchFolder {
    pub fn new() -> ScratchFolder {
        ScratchFolder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Adds a file, and any folders that its name needs.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &ScratchFolder {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Adds a shared library, made from Rust source so that the tests need no C compiler.
    pub fn build_library(&self, name: &str, source: &str) -> &ScratchFolder {
        let mut compiler = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        compiler.args(["-", "--crate-type=cdylib", "--edition=2021", "--cap-lints=allow", "-Copt-level=1"]);
        finish(compiler.arg("-Cstrip=symbols").arg("-o").arg(self.path().join(name)), source).success();
        self
    }

    /// A `pathforth` command that starts in this folder.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pathforth"));
        command.current_dir(self.path());
        command
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Run {
        finish(self.command().args(arguments), stdin)
    }
}

/// Runs `pathforth` in an empty folder.
pub fn run(arguments: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Run {
    ScratchFolder::new().run(arguments, stdin)
}

/// Runs `pathforth -e CODE`.
pub fn evaluate(code: &str) -> Run {
    run(&["-e", code], "")
}

/// Pipes `stdin` to any command and waits for its end; panics if that takes too long.
pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, input, id) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec(), child.id());
    // A program need not read all its input, so a broken pipe is no failure.
    thread::spawn(move || pipe.write_all(&input));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
    let Ok(output) = receiver.recv_timeout(TIMEOUT) else {
        // SAFETY: `kill` touches no memory of ours.
        unsafe { libc::kill(id as libc::pid_t, libc::SIGKILL) };
        panic!("{command:?} was still running after {TIMEOUT:?}");
    };
    Run {
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        status: output.status.code(),
    }
}

/// A path from the top of the project.
pub fn project_path(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files in a folder of the project that have this extension, sorted; there must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!files.is_empty(), "{folder} has no .{extension} file");
    files.sort();
    files
}

/// Compares `actual` with a file of the project, or rewrites that file if `UPDATE_GOLDEN` is set.
#[track_caller]
pub fn assert_golden(path: impl AsRef<Path>, actual: &str) {
    let path = project_path(path);
    if env::var_os("UPDATE_GOLDEN").is_some() {
        return fs::write(path, actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap_or_default();
    let line = 1 + expected.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
    assert!(
        expected == actual,
        "{}:{line} differs; refresh it with UPDATE_GOLDEN=1 and read the diff. It would become:\n{actual}",
        path.display()
    );
}
