//! How often the selector has to pin a label, and how far that leaves it from the cheapest plan.
//!
//! The cheapest is found by eliminating one junction at a time, which is exact but not linear.

use crate::BenchOutcome;
use crate::compiler::definitions;
use crate::jobs;
use crate::timing::print_table;
use pathforth::ir::Body;
use pathforth::native::{Level, Settings};
use pathforth::select::matching::Matches;
use pathforth::select::stretch::{Stretch, Stretches};
use pathforth::select::{Limits, Plan};
use pathforth::table::{Bank, State};
use std::collections::BTreeSet;

/// A cost for each combination of states of some junctions; the first junction varies fastest.
struct Factor {
    junctions: Vec<usize>,
    costs: Vec<f64>,
}

/// The cost of a stretch from one state to each state at its end.
fn costs_from(start: usize, states: usize, stretch: &Stretch, matches: &Matches) -> Vec<f64> {
    let mut costs = vec![vec![f64::INFINITY; states]; stretch.ops.len() + 1];
    costs[0][start] = 0.0;
    let transitions = [Bank::Data, Bank::Float].map(|bank| matches.transitions(bank)).concat();
    for at in 0..stretch.ops.len() + usize::from(stretch.falls_into_label) {
        let variants = (at < stretch.ops.len()).then(|| matches.at(stretch.ops.start + at));
        for edge in transitions.iter().chain(variants.into_iter().flatten()) {
            for state in 0..states {
                if let Some(State(next)) =
                    edge.follow(State(state as u8)).filter(|next| usize::from(next.0) < states)
                {
                    let through = costs[at][state] + f64::from(edge.cost * stretch.weight);
                    let best = &mut costs[at + usize::from(edge.length)][usize::from(next)];
                    *best = best.min(through);
                }
            }
        }
    }
    costs.swap_remove(stretch.ops.len())
}

fn neighbours(junction: usize, factors: &[Factor]) -> Vec<usize> {
    let joined = factors
        .iter()
        .filter(|factor| factor.junctions.contains(&junction))
        .flat_map(|factor| &factor.junctions);
    joined.copied().filter(|&other| other != junction).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Replaces the factors that mention `junction` by one that has its best state built in.
fn eliminate(junction: usize, states: usize, factors: &mut Vec<Factor>) {
    let junctions = neighbours(junction, factors);
    let involved: Vec<_> = factors.extract_if(.., |factor| factor.junctions.contains(&junction)).collect();
    let total = |combination: usize, own: usize| {
        let state_of = |wanted: &usize| {
            junctions
                .binary_search(wanted)
                .map_or(own, |place| combination / states.pow(place as u32) % states)
        };
        let index =
            |factor: &Factor| factor.junctions.iter().rfold(0, |index, each| index * states + state_of(each));
        involved.iter().map(|factor| factor.costs[index(factor)]).sum::<f64>()
    };
    let least = |combination| (0..states).map(|own| total(combination, own)).fold(f64::INFINITY, f64::min);
    let costs = (0..states.pow(junctions.len() as u32)).map(least).collect();
    factors.push(Factor { junctions, costs });
}

fn cheapest(body: &Body, plan: &Plan) -> f64 {
    let (mut matches, mut stretches) = (Matches::default(), Stretches::default());
    matches.find(&body.ops, Limits::default()).expect("the selector has covered it");
    stretches.divide(body, &mut Vec::new(), &matches);
    let states = (0..16).filter(|&state| matches.allows(State(state))).count();
    let entry = (0..states)
        .map(|state| if state == usize::from(plan.steps[0].before.0) { 0.0 } else { f64::INFINITY });
    let mut factors = vec![Factor { junctions: vec![0], costs: entry.collect() }];
    factors.extend(stretches.list.iter().map(|stretch| {
        let rows = (0..states).map(|start| costs_from(start, states, stretch, &matches));
        match stretch.to {
            Some(to) => Factor { junctions: vec![to, stretch.from], costs: rows.flatten().collect() },
            None => Factor {
                junctions: vec![stretch.from],
                costs: rows.map(|row| row.into_iter().fold(f64::INFINITY, f64::min)).collect(),
            },
        }
    }));
    let mut left: BTreeSet<_> = (0..stretches.junctions).collect();
    while let Some(&junction) = left.iter().min_by_key(|&&junction| neighbours(junction, &factors).len()) {
        left.remove(&junction);
        eliminate(junction, states, &mut factors);
    }
    factors.iter().map(|factor| factor.costs[0]).sum()
}

pub fn report() -> BenchOutcome {
    let heading = [
        "Source",
        "Words",
        "With a pinned label",
        "Dearer than the cheapest",
        "Mean excess when pinned",
        "Worst",
    ];
    let mut rows = vec![heading.map(String::from).to_vec()];
    let library = jobs::foundation_library().map(|job| ("Forth Foundation Library", vec![job]));
    for (name, jobs) in jobs::suites()?.into_iter().chain(library) {
        for (level, label) in [(Level::Plain, "at `-O0`"), (Level::Tiered, "optimised")] {
            let (mut words, mut excesses) = (0, Vec::new());
            for job in &jobs {
                let mut forth = job.run_here(Settings { level, ..Settings::default() })?;
                for word in definitions(&forth) {
                    let entry = forth.native.final_entry(&forth.dictionary, word);
                    let compiled =
                        forth.native.compile(&forth.dictionary, &mut forth.machine, entry, &mut |_, _| {});
                    let compiled = compiled.map_err(|refusal| refusal.message)?;
                    words += 1;
                    if compiled.plan.pinned > 0 {
                        excesses.push(
                            f64::from(compiled.plan.cost - compiled.plan.cost_of_adjustments)
                                / cheapest(&compiled.body, compiled.plan)
                                - 1.0,
                        );
                    }
                }
            }
            let dearer = excesses.iter().filter(|&&excess| excess > 1e-6).count();
            let mean = excesses.iter().sum::<f64>() / excesses.len().max(1) as f64;
            let shares = [mean, excesses.iter().copied().fold(0.0, f64::max)]
                .map(|share| format!("{:.2}%", 100.0 * share.abs()));
            let counts = [words, excesses.len(), dearer].map(|count| count.to_string());
            rows.push([format!("{name}, {label}")].into_iter().chain(counts).chain(shares).collect());
        }
    }
    print_table(&rows);
    Ok(())
}
