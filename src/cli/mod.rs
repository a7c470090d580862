//! The command line.

mod options;
mod run;

use clap::Parser;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    run::run(&options::Options::parse())
}
