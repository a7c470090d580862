//! The command line.

mod build;
mod errors;
mod executable;
mod manual;
mod options;
mod prompt;
mod reports;
mod run;
mod views;

use clap::Parser;
use options::{Command, Options};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    if let Some(image) = executable::own_image() {
        return executable::run(image);
    }
    let options = Options::parse();
    match &options.command {
        None => run::run(&options),
        Some(Command::Build(build)) => build::run(build),
        Some(Command::View(command)) => views::run(command),
        Some(Command::Completions { shell }) => manual::completions(*shell),
        Some(Command::Manual) => manual::page(),
    }
}
