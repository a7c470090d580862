//! Turns the spec files in `primitives/` into the variant table.
//!
//! ```text
//! parse ─▶ check ─▶ derive (operand classes) ─▶ expand (cache states) ─▶ assemble (costs, rows)
//! ```
//!
//! `build.rs` calls [`build`]; the proc-macro reads the [`table::Table`] that it returns.

mod assemble;
mod check;
mod derive;
mod describe;
mod expand;
mod instruction;
mod instruction_set;
mod mistake;
mod model;
mod moves;
mod parse;
mod parse_form;
mod sequence;
mod x64;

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

/// Checks and expands `files`. The error is a rendered report of every mistake found.
pub fn build(files: &[SpecFile]) -> Result<table::Table, String> {
    parse::parse(files)
        .and_then(|spec| check::check(&spec).map(|()| spec))
        .and_then(|spec| assemble::assemble(&spec, files))
        .map_err(|mistakes| mistake::render(mistakes, files))
}
