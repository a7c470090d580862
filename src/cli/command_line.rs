//! The subcommands, and what may come before the first file.

use super::options::SystemOptions;
use clap::Subcommand;
use std::ffi::OsString;

/// A native-code Forth compiler.
///
/// Arguments are handled from left to right: a FILE is included, and `-e CODE` is interpreted.
/// Standard input is then interpreted, unless `bye` has run. A file that is named like a
/// command runs as `./NAME`.
#[derive(clap::Parser)]
#[command(
    name = "pathforth",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
#[command(override_usage = "pathforth [OPTIONS] [FILE | -e CODE]...\n       pathforth COMMAND ...")]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub system: SystemOptions,

    /// Source files, `-e CODE`, and arguments for the program to take with `next-arg`
    #[arg(value_name = "ARGUMENT", trailing_var_arg = true, value_hint = clap::ValueHint::FilePath)]
    files_first: Vec<OsString>,

    /// Interpret CODE; what follows it are further arguments
    #[arg(short, long, value_name = "CODE", num_args = 1.., allow_hyphen_values = true)]
    evaluate: Vec<OsString>,
}

impl CommandLine {
    /// Everything after the leading options.
    pub fn arguments(&self) -> Vec<OsString> {
        let flag = (!self.evaluate.is_empty()).then(|| "-e".into());
        flag.into_iter().chain(self.evaluate.iter().chain(&self.files_first).cloned()).collect()
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Load a program, and write an executable that runs it
    Build(super::build::Build),
    #[command(flatten)]
    View(super::views::ViewCommand),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Manual,
}

/// Whether the parser would find neither an option nor a subcommand, and pass the arguments on as they are.
pub fn is_plain(arguments: &[OsString]) -> bool {
    match arguments {
        [] => true,
        [flag, _, ..] if flag == "-e" => true,
        [first, ..] => {
            !first.as_encoded_bytes().starts_with(b"-")
                && !first.to_str().is_some_and(Command::has_subcommand)
        }
    }
}
