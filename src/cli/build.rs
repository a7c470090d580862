//! `pathforth build`: loads a program, compiles it ahead of time, and writes an executable.

use super::errors::ExitStatus;
use super::options::SystemOptions;
use super::{executable, output, run};
use pathforth::interpreter::{Leaving, System, quote};
use pathforth::ir::WordId;
use pathforth::runtime::{Outcome, Throw};
use pathforth::words;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Build {
    /// The source files, loaded in this order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The executable to write
    #[arg(short, long, value_name = "APP")]
    output: PathBuf,
    /// The word that the executable runs
    #[arg(long, value_name = "WORD", default_value = "main")]
    entry: std::ffi::OsString,
    /// Put the text of the source files in the executable, for `locate` and `see`
    #[arg(long)]
    keep_source: bool,
    #[command(flatten)]
    system: SystemOptions,
}

pub fn run(build: &Build) -> ExitStatus {
    let mut system = build.system.clone();
    system.for_image = true;
    run::with_system(&system, &[], |forth| {
        output::watch_reads(forth);
        forth.prepare_for_image();
        build.files.iter().try_for_each(|file| load(forth, file))?;
        let entry = find_entry(forth, build.entry.as_bytes())?;
        check_output(forth, &build.output)?;
        let compiled =
            (forth.native.compile_ahead(&forth.dictionary, &mut forth.machine, forth.task.returns(), entry))
                .map_err(|refusal| forth.fail(refusal.throw, refusal.message))?;
        forth.finish()?;
        let start = if forth.take_open_line() { "\n" } else { "" };
        forth.scrub()?;
        let output = build.output.display();
        let bytes = executable::write(forth, entry, build.keep_source, &build.output)
            .map_err(|error| forth.fail(Throw::FILE_ERROR, format!("cannot write {output}: {error}")))?;
        let all = forth.dictionary.count();
        forth.print(format_args!("{start}{output}: compiled {compiled} of {all} words; {bytes} bytes\n"))
    })
}

fn load(forth: &mut System, file: &Path) -> Outcome {
    words::include_file(forth, file.as_os_str().as_bytes()).map_err(|throw| match forth.take_leaving() {
        Some(signal @ Leaving::Signal(_)) => forth.leave(signal),
        Some(_) => {
            let message =
                format!("{} ran BYE or QUIT while loading; leave that to the entry word", file.display());
            forth.fail(Throw::UNSUPPORTED, message)
        }
        None => throw,
    })
}

fn find_entry(forth: &mut System, name: &[u8]) -> Outcome<WordId> {
    let found = forth.find_name(name)?.map(|word| forth.dictionary.resolve(word));
    found.ok_or_else(|| {
        forth.fail(
            Throw::UNDEFINED,
            format!("the entry word `{}` is not defined; name one with --entry", quote(name)),
        )
    })
}

fn check_output(forth: &mut System, path: &Path) -> Outcome {
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return Err(
            forth.fail(Throw::FILE_ERROR, format!("the output {} is not a regular file", path.display()))
        );
    }
    output::refuse_if_read(forth, path)
}
