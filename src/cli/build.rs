//! `pathforth build`: loads a program, compiles it ahead of time, and writes an executable.

use super::errors::ExitStatus;
use super::options::SystemOptions;
use super::{executable, run};
use pathforth::interpreter::{System, quote};
use pathforth::ir::WordId;
use pathforth::runtime::{Cell, Outcome, Throw};
use pathforth::words;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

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
    #[command(flatten)]
    system: SystemOptions,
}

pub fn run(build: &Build) -> ExitStatus {
    let mut system = build.system.clone();
    system.for_image = true;
    run::with_system(&system, &[], |forth| {
        forth.set(Cell::HeapWiping, -1);
        build.files.iter().try_for_each(|file| load(forth, file))?;
        let entry = find_entry(forth, build.entry.as_bytes())?;
        check_output(forth, build)?;
        let compiled =
            (forth.native.compile_ahead(&forth.dictionary, &mut forth.machine, forth.task.returns(), entry))
                .map_err(|refusal| forth.fail(refusal.throw, refusal.message))?;
        forth.finish()?;
        let start = if forth.take_open_line() { "\n" } else { "" };
        forth.forget_buffers()?;
        let output = build.output.display();
        let bytes = executable::write(forth, entry, &build.output)
            .map_err(|error| forth.fail(Throw::FILE_ERROR, format!("cannot write {output}: {error}")))?;
        let all = forth.dictionary.count();
        forth.print(format_args!("{start}{output}: compiled {compiled} of {all} words; {bytes} bytes\n"))
    })
}

fn load(forth: &mut System, file: &std::path::Path) -> Outcome {
    words::include_file(forth, file.as_os_str().as_bytes()).map_err(|throw| match forth.take_leaving() {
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

fn check_output(forth: &mut System, Build { output, .. }: &Build) -> Outcome {
    let objection = match output.canonicalize() {
        Ok(path) if forth.was_included(&path) => "is a source file of the program",
        Ok(path) if !path.is_file() => "is not a regular file",
        _ => return Ok(()),
    };
    Err(forth.fail(Throw::FILE_ERROR, format!("the output {} {objection}", output.display())))
}
