//! `cargo bench -- [GROUP]...` prints Markdown tables; `benches/README.md` describes them.

mod compiler;
mod jobs;
mod pinning;
mod scaling;
mod speed;
mod timing;
mod weights;

use std::process::ExitCode;

/// A message for the reader, such as why a run failed.
type BenchOutcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type BenchGroup = (&'static str, fn() -> BenchOutcome);

const GROUPS: &[BenchGroup] = &[
    ("programs", speed::programs),
    ("words", speed::words),
    ("start-up", speed::start_up),
    ("load", speed::load),
    ("scaling", scaling::report),
    ("selector-alone", compiler::selector_alone),
    ("selector", compiler::selector_with_optimiser),
    ("passes", compiler::passes),
    ("throughput", compiler::throughput),
    ("weights", weights::report),
    ("pinning", pinning::report),
];

fn run() -> BenchOutcome {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names: Vec<_> = GROUPS.iter().map(|group| group.0).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no group `{unknown}`; choose from {}", names.join(", ")).into());
    }
    for (name, report) in
        GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|each| each == name))
    {
        println!("\n## {name}");
        report()?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
