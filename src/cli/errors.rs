//! Shows errors on standard error.

use pathforth::interpreter::{Report, System};
use std::io::{self, IsTerminal, Write};

pub type ExitStatus = u8;

/// Unlike `eprintln`, this does not panic when standard error has gone.
pub fn complain(message: std::fmt::Arguments) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Shows an error that nothing caught, after the output that came before it.
pub fn show(forth: &mut System, report: &Report) {
    // If this fails too, the first error is still the one to show.
    let _ = forth.finish_output();
    let shares_screen = io::stdout().is_terminal() && io::stderr().is_terminal();
    let start = if shares_screen && forth.take_open_line() { "\n" } else { "" };
    let text = forth.render(report, wants_colour(&io::stderr()));
    let _ = io::stderr().write_all(format!("{start}{text}\n").as_bytes());
}

/// The exit status of a command whose work was to print something.
pub fn status(written: io::Result<()>) -> ExitStatus {
    let Err(error) = written.and_then(|()| io::stdout().flush()) else { return 0 };
    if error.kind() != io::ErrorKind::BrokenPipe {
        complain(format_args!("error: cannot write to standard output: {error}"));
    }
    1
}
