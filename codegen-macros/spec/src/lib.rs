//! Turns the spec files in `primitives/` into the variant table.
//!
//! ```text
//! parse ─▶ check ─▶ derive (operand classes) ─▶ expand (cache states) ─▶ assemble (costs, rows)
//! ```
//!
//! `build.rs` calls [`build_for`]; the proc-macro reads the [`table::VariantTable`] that it returns.

mod assemble;
mod check;
mod check_form;
mod derive;
mod describe;
mod expand;
mod instruction;
mod means;
mod mistake;
mod model;
mod moves;
mod parse;
mod parse_form;
mod processor;
mod reader;
mod roles;
mod rows;
mod rules;
mod sequence;
mod skipped;
mod states;
mod target;

pub use pathforth_table as table;
use std::{fs, io, path::Path};

/// One spec file, under the name that messages call it.
#[derive(Clone)]
pub struct SpecFile {
    pub name: String,
    pub text: String,
}

/// Reads every `.prim` file of `folder`, in name order.
pub fn read_folder(folder: &Path) -> io::Result<Vec<SpecFile>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "prim") {
            let name = format!("primitives/{}", path.file_name().unwrap_or_default().display());
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            files.push(SpecFile { name, text });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// Checks and expands `files` for the processor that this runs on.
pub fn build(files: &[SpecFile]) -> Result<table::VariantTable, String> {
    build_for(files, std::env::consts::ARCH)
}

/// Checks and expands `files` for a processor, named as Rust's `target_arch` names it.
///
/// The error is a rendered report of every mistake found.
pub fn build_for(files: &[SpecFile], architecture: &str) -> Result<table::VariantTable, String> {
    let found = target::PROCESSORS.iter().find(|processor| processor.syntax().architecture == architecture);
    let Some(&processor) = found else {
        let titles: Vec<_> = target::PROCESSORS.iter().map(|processor| processor.syntax().title).collect();
        return Err(format!("error: pathforth runs only on {}.", titles.join(" and ")));
    };
    let report = |mistakes| mistake::render(mistakes, files);
    let spec = parse::parse(files, processor).map_err(report)?;
    check::check(&spec, processor.syntax()).map_err(report)?;
    assemble::assemble(&spec, processor, files).map_err(report)
}
