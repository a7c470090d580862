//! Runs the arguments from left to right, then standard input.

use super::options::SystemOptions;
use super::reports::Reports;
use pathforth::interpreter::{Leaving, System};
use pathforth::runtime::{self, Outcome, Throw};
use pathforth::words;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

pub fn run(system: &SystemOptions, arguments: &[OsString]) -> ExitCode {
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
) -> ExitCode {
    let reports = Reports::new(system.reports);
    match System::new(system.sizes(), system.settings(), words::WORD_SETS) {
        Ok(forth) => run_to_exit(forth, arguments, reports, action),
        Err(error) => {
            eprintln!("error: cannot reserve memory for the Forth system: {error}");
            ExitCode::FAILURE
        }
    }
}

pub fn run_to_exit(
    mut forth: System,
    arguments: &[OsString],
    reports: Option<Reports>,
    action: impl FnOnce(&mut System) -> Outcome,
) -> ExitCode {
    runtime::catch_interrupts();
    let program = std::env::args_os().next().unwrap_or_default();
    let arguments = [&program].into_iter().chain(arguments).map(|argument| argument.as_bytes());
    let watched = reports.iter().try_for_each(|reports| reports.watch(&mut forth));
    let mut outcome = watched.and_then(|()| forth.set_arguments(arguments)).and_then(|()| action(&mut forth));
    let status = loop {
        match outcome.map_err(|throw| conclude(&mut forth, throw)) {
            Ok(()) => break 0,
            Err(Leaving::Bye(status)) => break status,
            Err(Leaving::Quit) => {
                forth.abandon_definitions(0);
                outcome = forth.expect_closed(interpret_standard_input);
            }
        }
    };
    let failed = forth.finish().is_err_and(|throw| conclude(&mut forth, throw) != Leaving::Bye(0));
    reports.iter().for_each(|reports| reports.show(&mut forth));
    // Freeing every definition one by one would only delay the exit.
    std::mem::forget(forth);
    ExitCode::from(if failed { 1 } else { status as u8 })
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
