//! The command line.

mod build;
mod command_line;
mod errors;
mod executable;
mod manual;
mod options;
mod output;
mod prompt;
mod reports;
mod run;
mod views;

use clap::Parser;
use command_line::{Command, CommandLine};
use errors::ExitStatus;
use options::SystemOptions;

pub fn main() -> ExitStatus {
    if let Some(image) = executable::own_image() {
        return executable::run(image);
    }
    // Most runs have no options, and building the parser would be a tenth of their start-up.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if command_line::is_plain(&arguments) {
        return run::run(&SystemOptions::default(), &arguments);
    }
    parse_and_run()
}

#[inline(never)]
fn parse_and_run() -> ExitStatus {
    let command_line = CommandLine::parse();
    match &command_line.command {
        None => run::run(&command_line.system, &command_line.arguments()),
        Some(Command::Build(build)) => build::run(build),
        Some(Command::View(command)) => views::run(command),
        Some(Command::Completions { shell }) => manual::completions(*shell),
        Some(Command::Manual) => manual::page(),
    }
}
