//! The commands that show what the compiler knows.

use super::errors::{ExitStatus, complain, status};
use super::options::SystemOptions;
use super::{errors, output, run};
use pathforth::inspect::check;
use pathforth::inspect::explain::{self, Format};
use pathforth::inspect::table::Listing;
use pathforth::interpreter::{Leaving, System};
use pathforth::runtime::{Outcome, Throw};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum ViewCommand {
    /// List the generated table: every primitive and superinstruction, with its variants
    Table {
        /// List only the patterns that contain this primitive, or this sequence, as in "cells +"
        #[arg(allow_hyphen_values = true)]
        name: Option<String>,
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// Load a file, and write a page on how one of its words is compiled
    Explain {
        #[command(flatten)]
        system: SystemOptions,
        /// The source file
        #[arg(value_hint = clap::ValueHint::FilePath)]
        file: OsString,
        /// The word to explain
        #[arg(allow_hyphen_values = true)]
        word: OsString,
        /// The HTML page to write; a name that ends in .svg gets the lattice alone
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Load files, and report definitions whose stack effects are at odds with their branches or comments
    Check {
        #[command(flatten)]
        system: SystemOptions,
        /// Source files; after the first, `-e CODE` works too
        #[arg(value_name = "FILE", required = true, trailing_var_arg = true, value_hint = clap::ValueHint::FilePath)]
        files: Vec<OsString>,
    },
}

pub fn run(command: &ViewCommand) -> ExitStatus {
    match command {
        ViewCommand::Table { name, json } => table(name.as_deref().unwrap_or_default(), *json),
        ViewCommand::Explain { system, file, word, output } => {
            run::with_system(system, std::slice::from_ref(file), |forth| {
                output::watch_reads(forth);
                load(forth).and_then(|()| explain(forth, word.as_bytes(), output))
            })
        }
        ViewCommand::Check { system, files } => {
            run::with_system(system, files, |forth| load(forth).and_then(|()| check(forth)))
        }
    }
}

fn table(sequence: &str, json: bool) -> ExitStatus {
    match Listing::of(sequence) {
        Ok(listing) if json => {
            let text = serde_json::to_string(&listing).expect("it holds only strings, numbers and lists");
            status(writeln!(io::stdout(), "{text}"))
        }
        Ok(listing) => status(io::stdout().write_all(listing.to_string().as_bytes())),
        Err(message) => {
            complain(format_args!("error: {message}"));
            1
        }
    }
}

/// Runs the arguments. A program that ends in BYE or QUIT has been loaded too.
fn load(forth: &mut System) -> Outcome {
    let Err(throw) = forth.expect_closed(run::run_arguments) else { return Ok(()) };
    match run::conclude(forth, throw) {
        Leaving::Quit | Leaving::Bye(0) => Ok(()),
        failure => Err(forth.leave(failure)),
    }
}

fn explain(forth: &mut System, name: &[u8], output: &Path) -> Outcome {
    output::refuse_if_read(forth, output)?;
    let name = forth.keep_text(name)?;
    let word = forth.find_name(&name)?.ok_or_else(|| forth.undefined(name))?;
    let is_picture = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    let text = explain::render(
        forth,
        forth.dictionary.resolve(word),
        if is_picture { Format::Picture } else { Format::Page },
    )?;
    std::fs::write(output, text).map_err(|error| {
        forth.fail(Throw::FILE_ERROR, format!("cannot write `{}`: {error}", output.display()))
    })
}

fn check(forth: &mut System) -> Outcome {
    forth.flush_output()?;
    let check::Checked { diagnostics, summary } = check::check(forth, errors::wants_colour(&io::stderr()));
    let text: String = diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect();
    let _ = writeln!(io::stderr(), "{text}{summary}");
    Err(forth.leave(Leaving::Bye((!diagnostics.is_empty()).into())))
}
