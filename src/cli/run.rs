//! Runs the arguments from left to right, then standard input.

use super::errors::{ExitStatus, complain};
use super::options::SystemOptions;
use super::reports::Reports;
use pathforth::interpreter::{Leaving, System};
use pathforth::runtime::{self, Outcome, Throw};
use pathforth::words;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;

pub fn run(system: &SystemOptions, arguments: &[OsString]) -> ExitStatus {
    with_system(system, arguments, |forth| {
        if arguments.is_empty() && std::io::stdin().is_terminal() {
            forth.print(super::prompt::GREETING)?;
        }
        forth.expect_closed(|forth| run_arguments(forth).and_then(|()| interpret_standard_input(forth)))
    })
}

/// Makes a system for `action`, which finds `arguments` in its list, and gives the exit status.
pub fn with_system(
    system: &SystemOptions,
    arguments: &[OsString],
    action: impl FnOnce(&mut System) -> Outcome,
) -> ExitStatus {
    let reports = Reports::new(system.reports);
    match System::new(system.sizes(), system.settings(), words::WORD_SETS) {
        Ok(forth) => run_to_exit(forth, arguments, system.for_image, reports, action),
        Err(error) => {
            complain(format_args!("error: cannot reserve memory for the Forth system: {error}"));
            1
        }
    }
}

pub fn run_to_exit(
    forth: System,
    arguments: &[OsString],
    is_building: bool,
    reports: Option<Reports>,
    action: impl FnOnce(&mut System) -> Outcome,
) -> ExitStatus {
    runtime::take_over_signals();
    runtime::Allocator::keep_reserve();
    // Freeing every definition one by one would only delay the exit.
    let forth = Box::leak(Box::new(forth));
    // SAFETY: it has just been leaked.
    unsafe { runtime::write_out_on_abort(forth) };
    let mut program = std::env::args_os().next().unwrap_or_default();
    if is_building {
        // It would travel in the executable.
        program = "pathforth".into();
    }
    let arguments = [&program].into_iter().chain(arguments).map(|argument| argument.as_bytes());
    let watched = reports.iter().try_for_each(|reports| reports.watch(forth));
    let mut outcome = watched.and_then(|()| forth.set_arguments(arguments)).and_then(|()| action(forth));
    let mut leaving = loop {
        match outcome.map_err(|throw| conclude(forth, throw)) {
            Ok(()) => break Leaving::Bye(0),
            Err(Leaving::Quit) => {
                forth.abandon_definitions(0);
                outcome = forth.expect_closed(interpret_standard_input);
            }
            Err(leaving) => break leaving,
        }
    };
    leaving = write_out(forth, leaving);
    reports.iter().for_each(|reports| reports.show(forth));
    match runtime::ending_signal().map_or(leaving, Leaving::Signal) {
        Leaving::Signal(signal) => runtime::end_by_signal(signal),
        Leaving::Bye(status) => status as ExitStatus,
        Leaving::Quit => 1,
    }
}

/// Writes out every buffer, and gives how to leave after that.
fn write_out(forth: &mut System, leaving: Leaving) -> Leaving {
    loop {
        let signal = runtime::ending_signal();
        runtime::begin_writing_out();
        let Err(throw) = forth.finish() else { return leaving };
        let failure = conclude(forth, throw);
        // A signal that came meanwhile has stopped the writing itself.
        if signal == runtime::ending_signal() {
            return if matches!(leaving, Leaving::Signal(_)) || failure == Leaving::Bye(0) {
                leaving
            } else {
                failure
            };
        }
    }
}

pub fn run_arguments(forth: &mut System) -> Outcome {
    while let Some(argument) = forth.next_argument()? {
        match &*argument {
            b"-e" | b"--evaluate" => {
                let code = forth
                    .next_argument()?
                    .ok_or_else(|| forth.fail(Throw::NAME_MISSING, "`-e` needs some code after it"))?;
                forth.interpret_text("<command line>", &code)?;
            }
            [b'-', _, ..] => {
                let message = format!(
                    "unknown option `{}`; options go before the first file, see --help",
                    argument.escape_ascii()
                );
                return Err(forth.fail(Throw::UNSUPPORTED, message));
            }
            file => words::include_file(forth, file)?,
        }
    }
    Ok(())
}

fn interpret_standard_input(forth: &mut System) -> Outcome {
    if std::io::stdin().is_terminal() { super::prompt::converse(forth) } else { forth.interpret_lines() }
}

pub fn conclude(forth: &mut System, throw: Throw) -> Leaving {
    forth.take_error(throw).unwrap_or_else(|report| {
        super::errors::show(forth, &report);
        Leaving::Bye(1)
    })
}
