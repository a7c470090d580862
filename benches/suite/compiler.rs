//! What each part of the compiler is worth, and how fast it works.

use crate::BenchOutcome;
use crate::jobs::{self, Job};
use crate::timing::{Contender, geometric_mean, medians, print_table, race};
use pathforth::dictionary::Meaning;
use pathforth::emit::{Emitter, Placement};
use pathforth::interpreter::System;
use pathforth::ir::{Body, WordId};
use pathforth::optimise::Pass;
use pathforth::select::{Limits, Selector};
use std::time::Instant;

/// Prints how long each set of options takes, as a multiple of the time with `common` alone.
fn slowdowns(common: &str, options: Vec<String>) -> BenchOutcome {
    let options = [vec![String::new()], options].concat();
    let systems: Vec<_> =
        options.iter().map(|each| Contender::pathforth(format!("{common} {each}").trim())).collect();
    let mut rows = vec![vec!["Time, geometric mean".to_owned()]];
    rows.extend(systems.iter().map(|system| vec![format!("`{}`", system.name)]));
    for (name, jobs) in jobs::suites()? {
        let times = race(&jobs, &systems)?;
        rows[0].push(name.into());
        for (index, row) in rows[1..].iter_mut().enumerate() {
            row.push(format!(
                "{:.2}",
                geometric_mean(times.iter().map(|seconds| seconds[index] / seconds[0]))
            ));
        }
    }
    print_table(&rows);
    Ok(())
}

fn restrictions() -> Vec<String> {
    let cached = |below: u8, more: &'static str| {
        (0..below).rev().map(move |count| format!("--max-cached {count}{more}"))
    };
    cached(3, "").chain(cached(4, " --no-superinstructions")).chain(["--greedy".into()]).collect()
}

pub fn selector_alone() -> BenchOutcome {
    slowdowns("-O0", restrictions())
}

pub fn selector_with_optimiser() -> BenchOutcome {
    slowdowns("", restrictions())
}

pub fn passes() -> BenchOutcome {
    let without = Pass::ALL.iter().map(|pass| format!("--no-pass {}", pass.name()));
    slowdowns("", without.chain(["-O0".into(), "-O2".into()]).collect())
}

/// The colon definitions that a job has made.
pub fn definitions(forth: &System) -> Vec<WordId> {
    let is_wanted = |&word: &WordId| {
        !forth.builtins.includes(word) && matches!(forth.dictionary[word].meaning, Meaning::Colon(_))
    };
    (0..forth.dictionary.count() as u32).map(WordId).filter(is_wanted).collect()
}

pub fn throughput() -> BenchOutcome {
    let generated = Job::from_source("generated source", &jobs::generated_source(1000))?;
    let mut rows =
        vec![["Selecting and emitting", "Million primitives/s", "MB/s"].map(String::from).to_vec()];
    let (mut selector, mut emitter, limits) = (Selector::default(), Emitter::default(), Limits::default());
    for job in [generated].into_iter().chain(jobs::foundation_library()) {
        let forth = job.run_here(Default::default())?;
        let bodies: Vec<_> = definitions(&forth)
            .into_iter()
            .filter_map(|word| Some(Body::plain(&forth.dictionary.body(word)?)))
            .collect();
        let mut bytes = 0;
        let seconds = medians(|| {
            let started = Instant::now();
            bytes = 0;
            for body in &bodies {
                let plan = selector
                    .select(body, limits.canonical(), limits)
                    .map_err(|lacking| format!("{lacking:?}"))?;
                let placement = Placement { address: 0, align_loops: true, resolve: &mut |_| 0 };
                bytes += emitter.emit(&body.ops, plan, placement).bytes.len();
            }
            Ok(vec![started.elapsed().as_secs_f64()])
        })?[0];
        let primitives: usize = bodies.iter().map(|body| body.ops.len()).sum();
        let [primitives, bytes] =
            [primitives, bytes].map(|count| format!("{:.1}", count as f64 / seconds / 1e6));
        rows.push(vec![job.name, primitives, bytes]);
    }
    print_table(&rows);
    Ok(())
}
