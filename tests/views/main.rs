//! The views of the compiler's work: listings, the explanation page, the checker and the reports.

mod check;
#[path = "../common/mod.rs"]
mod common;
mod explain;
mod listings;
mod reports;

use common::{Run, ScratchFolder};

/// Runs `pathforth` among the files of this folder, so that messages name them briefly.
fn run_here(arguments: &[&str]) -> Run {
    common::finish(
        ScratchFolder::new().command().current_dir(common::project_path("tests/views")).args(arguments),
        "",
    )
}

fn assert_golden(name: &str, actual: &str) {
    common::assert_golden(format!("tests/views/golden/{name}"), actual);
}

/// Hides the numbers after `FILE.prim:` and `FILE.rs:`, and code addresses, which any edit moves.
fn masked(text: &str) -> String {
    let mask = |part: &str| match part.split_once(':') {
        Some((file, _)) if file.ends_with(".prim") || file.ends_with(".rs") => format!("{file}:N"),
        _ if part.trim_start_matches("0x").len() >= 10
            && part.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit()) =>
        {
            "ADDRESS".into()
        }
        _ => part.to_string(),
    };
    let ends = [' ', '\n', '<', '>', '"'];
    let parts = text.split_inclusive(ends).map(|part| part.split_at(part.trim_end_matches(ends).len()));
    parts.map(|(part, end)| mask(part) + end).collect()
}
