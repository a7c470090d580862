//! Times whole processes in alternation, so that a change in the machine's speed hits all alike.

use crate::BenchOutcome;
use crate::jobs::Job;
use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Instant;

const MOST_ROUNDS: usize = 101;

/// Prints `VmHWM`. What `wait4` reports is never less than the size of this process.
const PRINT_STATUS: &str =
    "pad 2000 s\" /proc/self/status\" r/o open-file throw read-file throw pad swap type";

/// A Forth system with its options.
pub struct Contender {
    pub name: String,
    program: OsString,
    options: Vec<String>,
}

impl Contender {
    pub fn pathforth(options: &str) -> Contender {
        Contender {
            name: format!("pathforth {options}").trim_end().into(),
            program: env!("CARGO_BIN_EXE_pathforth").into(),
            options: options.split_whitespace().map(String::from).collect(),
        }
    }

    /// pathforth, then the Gforth that `GFORTH` names, if any.
    pub fn with_peer() -> Vec<Contender> {
        let peer = std::env::var_os("GFORTH").map(|program| Contender {
            name: "Gforth".into(),
            program,
            options: Vec::new(),
        });
        [Contender::pathforth("")].into_iter().chain(peer).collect()
    }

    /// Gives the seconds that the job took, and its output if that was kept.
    fn run(&self, job: &Job) -> BenchOutcome<(f64, String)> {
        let mut command = Command::new(&self.program);
        command
            .args(&self.options)
            .args(job.options)
            .args(["-e", &job.code, "-e", "bye"])
            .current_dir(&job.folder);
        command.stdout(if job.answers.is_empty() { Stdio::null() } else { Stdio::piped() });
        let started = Instant::now();
        let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
        let seconds = started.elapsed().as_secs_f64();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            return Err(
                format!("{} failed on {} with {}\n{errors}", job.name, self.name, output.status).into()
            );
        }
        if !job.answers.is_empty() && !job.answers.iter().any(|answer| text.contains(answer)) {
            return Err(format!("{} gave a wrong result on {}\n{text}", job.name, self.name).into());
        }
        Ok((seconds, text))
    }

    /// The most memory that the job keeps resident.
    pub fn megabytes(&self, job: &Job) -> BenchOutcome<f64> {
        let job = Job { code: format!("{} {PRINT_STATUS}", job.code), answers: &["VmHWM:"], ..job.clone() };
        let (_, text) = self.run(&job)?;
        let kibibytes = text.rsplit("VmHWM:").next().and_then(|rest| rest.split_whitespace().next());
        Ok(kibibytes.unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
    }
}

/// Repeats `round` for about `BENCH_SECONDS`, and gives the median of each time that it measures.
pub fn medians(mut round: impl FnMut() -> BenchOutcome<Vec<f64>>) -> BenchOutcome<Vec<f64>> {
    let budget: f64 = std::env::var("BENCH_SECONDS").map_or(Ok(30.0), |text| text.parse())?;
    let (started, mut rounds) = (Instant::now(), vec![round()?]);
    while rounds.len() < MOST_ROUNDS && (started.elapsed().as_secs_f64() < budget || rounds.len() % 2 == 0) {
        rounds.push(round()?);
    }
    println!("\nMedian of {}.", rounds.len());
    let median = |index: usize| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[index]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    Ok((0..rounds[0].len()).map(median).collect())
}

/// Seconds, by job and then by system.
pub fn race(jobs: &[Job], systems: &[Contender]) -> BenchOutcome<Vec<Vec<f64>>> {
    let runs = || jobs.iter().flat_map(|job| systems.iter().map(|system| Ok(system.run(job)?.0)));
    Ok(medians(|| runs().collect())?.chunks(systems.len()).map(<[f64]>::to_vec).collect())
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// Prints a Markdown table, whose first row is its heading.
pub fn print_table(rows: &[Vec<String>]) {
    println!("\n| {} |\n|---|{}", rows[0].join(" | "), "--:|".repeat(rows[0].len() - 1));
    rows[1..].iter().for_each(|row| println!("| {} |", row.join(" | ")));
}
