//! The command line.

mod errors;
mod manual;
mod options;
mod prompt;
mod run;

use clap::Parser;
use options::{Command, Options};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let options = Options::parse();
    match &options.command {
        None => run::run(&options),
        Some(Command::Completions { shell }) => manual::completions(*shell),
        Some(Command::Manual) => manual::page(),
    }
}
