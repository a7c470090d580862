//! The conversation on a terminal: read a line, run it, show the stacks, and survive every error.

mod editor;
mod vocabulary;

use pathforth::interpreter::number::Digits;
use pathforth::interpreter::{Leaving, System};
use pathforth::runtime::{self, Outcome, Stack, Throw, User};

/// Of a deeper stack, only the top is shown.
const SHOWN_ITEMS: usize = 10;

pub const GREETING: &str =
    concat!("pathforth ", env!("CARGO_PKG_VERSION"), ". Tab completes names; `bye` or Ctrl-D leaves.\n");

/// Ends only by leaving.
pub fn converse(forth: &mut System) -> Outcome {
    forth.console.editor = Some(editor::read_line);
    loop {
        let Err(throw) = exchange(forth) else { continue };
        editor::drop_pasted_lines();
        // A second Ctrl-C must not stop the next line.
        let _ = runtime::check_interrupt();
        match forth.take_error(throw) {
            Ok(Leaving::Quit) => forth.abandon_definitions(0),
            Ok(signal @ Leaving::Signal(_)) => return Err(forth.leave(signal)),
            Ok(bye) => {
                editor::close_line(forth)?;
                return Err(forth.leave(bye));
            }
            Err(report) => {
                if report.code != Throw::ABORT.code {
                    super::errors::show(forth, &report);
                }
                forth.start_afresh();
            }
        }
    }
}

fn exchange(forth: &mut System) -> Outcome {
    editor::expect_command();
    match forth.refill() {
        Ok(true) => forth.interpret_line()?,
        Ok(false) => return Err(forth.leave(Leaving::Bye(0))),
        // Ctrl-C while typing gives up the line and the open definition, and keeps the stacks.
        Err(Throw::INTERRUPTED) => return Err(forth.leave(Leaving::Quit)),
        Err(throw) => return Err(throw),
    }
    if forth.is_compiling() { Ok(()) } else { acknowledge(forth) }
}

fn acknowledge(forth: &mut System) -> Outcome {
    let base = Some(forth.user(User::Base)).filter(|base| (2..=36).contains(base)).unwrap_or(10);
    let cells = picture(forth.task.data(), "", |cell| {
        String::from_utf8_lossy(Digits::new(cell.unsigned_abs().into(), cell < 0, base as u64).bare()).into()
    });
    let floats = picture(forth.task.floats(), "F:", |bits| format!("{:?}", f64::from_bits(bits as u64)));
    let radix = if base == 10 { String::new() } else { format!(" (base {base})") };
    forth.flush_output()?;
    let gap = if forth.take_open_line() { " " } else { "" };
    let (dim, plain) =
        if super::errors::wants_colour(&std::io::stdout()) { ("\x1b[2m", "\x1b[0m") } else { ("", "") };
    forth.print(format_args!("{gap}{dim}ok{cells}{floats}{radix}{plain}\n"))
}

fn picture(stack: &Stack, label: &str, show: impl Fn(i64) -> String) -> String {
    let depth = stack.depth().max(0) as usize;
    if depth == 0 {
        return String::new();
    }
    let items = (0..depth.min(SHOWN_ITEMS)).rev().flat_map(|index| stack.peek(index)).map(show);
    let hidden = if depth > SHOWN_ITEMS { "... " } else { "" };
    format!(" {label}<{depth}> {hidden}{}", items.collect::<Vec<_>>().join(" "))
}
