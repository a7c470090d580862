//! How pathforth compares with Gforth.

use crate::BenchOutcome;
use crate::jobs::{self, Job};
use crate::timing::{Contender, geometric_mean, print_table, race};
use pathforth::ir::Position;
use std::iter::successors;

/// A further column for each system: its unit, and its figure for a job and that job's seconds.
pub type Measure<'a> = (&'a str, &'a dyn Fn(&Contender, &Job, f64) -> BenchOutcome<String>);

pub const RESIDENT: Measure = ("MB", &|system, job, _| Ok(format!("{:.1}", system.megabytes(job)?)));

/// Prints each job's times, and the speed-up over the peer if there is one. Gives the times.
pub fn compare(title: &str, jobs: &[Job], measure: Option<Measure>) -> BenchOutcome<Vec<Vec<f64>>> {
    let systems = Contender::with_peer();
    let (times, has_peer) = (race(jobs, &systems)?, systems.len() > 1);
    let mut heading = vec![title.to_owned()];
    for unit in ["ms"].into_iter().chain(measure.map(|measure| measure.0)) {
        heading.extend(systems.iter().map(|system| format!("{}, {unit}", system.name)));
    }
    heading.extend(has_peer.then(|| "Speed-up".into()));
    let mut rows = vec![heading];
    for (job, seconds) in jobs.iter().zip(&times) {
        let mut row = vec![job.name.clone()];
        row.extend(seconds.iter().map(|seconds| format!("{:.1}", seconds * 1e3)));
        if let Some((_, figure)) = measure {
            for (system, &seconds) in systems.iter().zip(seconds) {
                row.push(figure(system, job, seconds)?);
            }
        }
        row.extend(has_peer.then(|| format!("{:.2}x", seconds[1] / seconds[0])));
        rows.push(row);
    }
    if has_peer && jobs.len() > 1 {
        let mut row = vec![String::new(); rows[0].len() - 1];
        row[0] = "Geometric mean".into();
        row.push(format!("{:.2}x", geometric_mean(times.iter().map(|seconds| seconds[1] / seconds[0]))));
        rows.push(row);
    }
    print_table(&rows);
    Ok(times)
}

pub fn programs() -> BenchOutcome {
    jobs::suites()?.iter().try_for_each(|(name, jobs)| compare(name, jobs, None).map(drop))
}

pub fn words() -> BenchOutcome {
    compare("benches/words", &jobs::own("words")?, None).map(drop)
}

pub fn start_up() -> BenchOutcome {
    compare("Start-up", &[Job::new("`-e bye`", String::new())?], Some(RESIDENT)).map(drop)
}

/// The lines of the files that the job reads. A file that is included again counts once.
fn lines_read(job: &Job) -> BenchOutcome<usize> {
    let sources = job.run_here(Default::default())?.sources;
    let at = |position| sources.find(position).map(|(file, _)| file);
    let files = successors(at(Position(1)), |&file| at(sources.position(file, sources.text(file).len() + 1)));
    let on_disk = files.filter(|&file| job.folder.join(sources.path(file)).is_file());
    Ok(on_disk.map(|file| memchr::memchr_iter(b'\n', sources.text(file)).count()).sum())
}

pub fn load() -> BenchOutcome {
    let generated = Job::from_source("generated source", &jobs::generated_source(5000))?;
    let jobs: Vec<_> = [Job { options: &["-m", "64M"], ..generated }]
        .into_iter()
        .chain(jobs::foundation_library())
        .collect();
    let rate: Measure = ("thousand lines/s", &|_, job, seconds| {
        Ok(format!("{:.0}", lines_read(job)? as f64 / seconds / 1e3))
    });
    compare("Loading, with start-up", &jobs, Some(rate)).map(drop)
}
