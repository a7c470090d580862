//! Compares random programs, compiled in many modes, with an evaluator built on the specs' meanings.
//!
//! `RANDOM_PROGRAMS` says how many to run and `RANDOM_SEED` which is the first.
//! A failure is shrunk, and saved as a file that `pathforth` can run.

mod evaluator;
mod generate;
#[path = "../common/isolate.rs"]
mod isolate;
#[path = "../common/meanings.rs"]
mod meanings;
mod modes;
mod program;

use evaluator::{Evaluator, Stop};
use isolate::isolated;
use modes::TrialMode;
use pathforth::interpreter::System;
use pathforth::ir::WordId;
use pathforth::native::{Level, Settings};
use pathforth::runtime::{Sizes, Stack};
use std::cell::RefCell;
use std::rc::Rc;

const PRELUDE: &str = include_str!("prelude.fs");
/// Programs that share one process.
const BATCH: u64 = 50;
const MOST_FAILURES: usize = 5;

/// All that a program leaves behind.
#[derive(PartialEq, Debug)]
struct Aftermath {
    thrown: i64,
    cells: Vec<i64>,
    floats: Vec<i64>,
    memory: Vec<i64>,
    output: String,
}

#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl std::io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A Forth system that has read a program and not yet run it.
struct Loaded {
    forth: System,
    main: WordId,
    /// Where the compared cells start, where the floats start, and where they end.
    bounds: [i64; 3],
    output: Output,
}

impl Loaded {
    fn new(program: &str, TrialMode { settings, map_low }: TrialMode) -> Result<Loaded, String> {
        let sizes = Sizes { data_space: Some(1 << 20), map_low, ..Sizes::default() };
        let (mut forth, output) =
            (System::new(sizes, settings, pathforth::words::WORD_SETS).unwrap(), Output::default());
        forth.divert_output(Box::new(output.clone())).unwrap();
        let text = format!("{PRELUDE}{program} v0 floats0 pointer ' main");
        let read = forth.expect_closed(|forth| forth.interpret_text("program", text.as_bytes()));
        match read.and_then(|()| Ok((forth.pop_xt()?, forth.pop_all()?))) {
            Ok((main, bounds)) => Ok(Loaded { forth, main, bounds, output }),
            Err(throw) => Err(forth
                .take_error(throw)
                .err()
                .map_or("it left".into(), |report| forth.render(&report, false))),
        }
    }

    fn outcome(&mut self, thrown: i64) -> Aftermath {
        self.forth.flush_output().unwrap();
        let (machine, [cells, floats, end]) = (&self.forth.machine, self.bounds);
        let items = |stack: &Stack| -> Vec<i64> {
            (0..stack.depth().clamp(0, 100)).rev().map(|place| stack.peek(place as usize).unwrap()).collect()
        };
        let memory = (cells..end).step_by(8).map(|address| {
            let cell = machine.memory.fetch(address).unwrap();
            if address < floats { cell } else { meanings::one_nan(cell) }
        });
        Aftermath {
            thrown,
            cells: items(self.forth.data()),
            floats: items(self.forth.floats()).into_iter().map(meanings::one_nan).collect(),
            memory: memory.collect(),
            output: String::from_utf8_lossy(&self.output.0.borrow()).into_owned(),
        }
    }

    fn evaluate(&mut self) -> Result<Aftermath, String> {
        match Evaluator::new(&mut self.forth).run(self.main) {
            Ok(thrown) | Err(Stop::Throw(thrown)) => Ok(self.outcome(thrown)),
            Err(Stop::Undefined(why)) => Err(why),
        }
    }
}

fn for_evaluator(program: &str) -> Result<Loaded, String> {
    Loaded::new(
        program,
        TrialMode { settings: Settings { level: Level::Plain, ..Settings::default() }, map_low: false },
    )
}

/// The program's outcome, if that is the same at other addresses and with other undefined cells.
fn promised_outcome(program: &str) -> Result<Aftermath, String> {
    let mut first = for_evaluator(program)?;
    let outcome = first.evaluate()?;
    let same = for_evaluator(program)?.evaluate()? == outcome;
    if same { Ok(outcome) } else { Err("it depends on an address or an undefined cell".into()) }
}

fn compare(program: &str, mode: TrialMode, expected: &Aftermath) -> Result<(), String> {
    let mut loaded = Loaded::new(program, mode)?;
    let thrown = loaded.forth.execute(loaded.main).err().map_or(0, |throw| throw.code);
    let actual = loaded.outcome(thrown);
    if actual == *expected {
        Ok(())
    } else {
        Err(format!("wrong result\nexpected {expected:?}\n   found {actual:?}"))
    }
}

/// Checks the programs of some seeds in all their modes.
fn check_all(seeds: std::ops::Range<u64>) -> Result<(), String> {
    let mut skipped = 0;
    for seed in seeds.clone() {
        let program = generate::program(seed).to_string();
        match for_evaluator(&program).and_then(|mut loaded| loaded.evaluate()) {
            Ok(expected) => {
                for mode in modes::for_seed(seed) {
                    compare(&program, mode, &expected)
                        .map_err(|why| format!("seed {seed}, {mode}: {why}\n{program}"))?;
                }
            }
            Err(why) if why == evaluator::TOO_LONG && skipped < 3 => skipped += 1,
            Err(why) => return Err(format!("seed {seed} is no valid program: {why}\n{program}")),
        }
    }
    Ok(())
}

/// Finds the mode that fails, shrinks the program, and describes both.
fn explain(seed: u64) -> Option<String> {
    let failure = |program: &str, mode| {
        let expected = promised_outcome(program).ok()?;
        isolated(1, || compare(program, mode, &expected)).err()
    };
    let mut program = generate::program(seed);
    let mut modes = modes::for_seed(seed).into_iter();
    let (mode, first) = modes.find_map(|mode| Some((mode, failure(&program.to_string(), mode)?)))?;
    let started = std::time::Instant::now();
    program.shrink(&mut |smaller| {
        let same_kind = |found: String| found.lines().next() == first.lines().next();
        started.elapsed().as_secs() < 60 && failure(&smaller.to_string(), mode).is_some_and(same_kind)
    });
    let path = format!("{}/random-{seed}.fs", env!("CARGO_TARGET_TMPDIR"));
    let report = format!("{mode}\n{}", failure(&program.to_string(), mode).unwrap_or(first));
    let comment: String = report.lines().map(|line| format!("\\ {line}\n")).collect();
    std::fs::write(&path, format!("{comment}{PRELUDE}\n{program}")).unwrap();
    Some(format!("seed {seed} fails; the whole program is in {path}\n{program}\n{report}"))
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

#[test]
fn native_code_agrees_with_the_meanings() {
    let started = std::time::Instant::now();
    let first = setting("RANDOM_SEED", 0);
    let end = first + setting("RANDOM_PROGRAMS", 200);
    let failures = (first..end).step_by(BATCH as usize).filter_map(|start| {
        let seeds = start..end.min(start + BATCH);
        if start > first && (start - first).is_multiple_of(5000) {
            eprintln!("{} programs run in {} s", start - first, started.elapsed().as_secs());
        }
        let message = isolated(30, || check_all(seeds.clone())).err()?;
        Some(seeds.into_iter().find_map(explain).unwrap_or(message))
    });
    let shown = failures.take(MOST_FAILURES).inspect(|failure| eprintln!("{failure}\n")).count();
    assert_eq!(shown, 0, "programs failed");
}
