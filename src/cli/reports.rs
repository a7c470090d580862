//! The options that report on a run.

use pathforth::inspect::record::Record;
use pathforth::inspect::{profile, stats};
use pathforth::interpreter::System;
use pathforth::native::{Observer, Stage};
use pathforth::runtime::{Outcome, Throw, sampler};
use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct Wanted {
    /// At exit, report the time in each word, and the hottest variants that could be fused
    #[arg(long)]
    profile: bool,
    /// Write /tmp/perf-PID.map, from which Linux `perf` learns the names of words
    #[arg(long)]
    perf_map: bool,
    /// At exit, report how much was compiled, and the time in each stage
    #[arg(long)]
    stats: bool,
}

/// The reports on one run.
pub struct Reports {
    wanted: Wanted,
    start: Instant,
    record: Rc<RefCell<Record>>,
}

impl Reports {
    /// Start-up is timed from here. None if no report is wanted.
    pub fn new(wanted: Wanted) -> Option<Reports> {
        (wanted != Wanted::default()).then(|| Reports {
            wanted,
            start: Instant::now(),
            record: Rc::default(),
        })
    }

    pub fn watch(&self, forth: &mut System) -> Outcome {
        let shared = self.record.clone();
        forth.native.observer = Observer::new(
            self.start,
            Box::new(move |dictionary, unit, compiled| shared.borrow_mut().add(dictionary, unit, compiled)),
        );
        forth.native.observer.enter(Stage::Interpret);
        let mut record = self.record.borrow_mut();
        if self.wanted.perf_map {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            // Anyone can put a link there, so an old file is replaced and never opened.
            let _ = fs::remove_file(&path);
            let file = File::create_new(&path);
            record.map =
                Some(file.map_err(|error| {
                    forth.fail(Throw::FILE_ERROR, format!("cannot create {path}: {error}"))
                })?);
        }
        if self.wanted.profile {
            record.pieces = Some(Vec::new());
            sampler::start().map_err(|error| {
                forth.fail(Throw::UNSUPPORTED, format!("cannot start the profiler: {error}"))
            })?;
        }
        Ok(())
    }

    pub fn show(&self, forth: &mut System) {
        forth.native.observer.enter(Stage::Interpret);
        let record = self.record.borrow();
        let profile = self.wanted.profile.then(|| profile::render(forth, &record));
        let stats = self.wanted.stats.then(|| stats::render(forth, &record));
        for report in [profile, stats].into_iter().flatten() {
            let _ = write!(io::stderr(), "\n{report}");
        }
    }
}
