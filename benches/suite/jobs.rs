//! The Forth programs that are timed.

use crate::BenchOutcome;
use pathforth::interpreter::{Leaving, System};
use pathforth::native::Settings;
use pathforth::runtime::Sizes;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// One run of a Forth system, as `FORTH OPTIONS -e CODE -e bye`.
#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub folder: PathBuf,
    pub options: &'static [&'static str],
    pub code: String,
    /// The output must hold one of these. With none, the program checks itself and its output is discarded.
    pub answers: &'static [&'static str],
}

/// The applications of Anton Ertl's appbench 1.4: folder, code and answers.
const APPLICATIONS: [(&str, &str, &[&str]); 5] = [
    ("benchgc", "64000 include bench-gc5.fs", &["active: 513936"]),
    ("brainless", "include benchmark.fs benchmark", &["163278 evals", "159750 evals"]),
    (
        "cd16sim",
        ": 3drop 2drop drop ; include bench.f 1000000 benchmark cr .ss",
        &["22136 4660 50976 24 23 10946 20 19 18 987 15 233 89 10 9 13 5 4 3"],
    ),
    ("fcp", "include fcp-1.31-64.f bench", &["120287"]),
    ("lexex", "include run.fth", &["Output file is correct"]),
];

impl Job {
    /// Code that runs in a scratch folder.
    pub fn new(name: &str, code: String) -> BenchOutcome<Job> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
        fs::create_dir_all(&folder)?;
        Ok(Job { name: name.into(), folder, options: &[], code, answers: &[] })
    }

    /// Writes `source` to a file, for the job to include.
    pub fn from_source(name: &str, source: &str) -> BenchOutcome<Job> {
        let file = format!("{}.fs", name.replace(' ', "-"));
        let job = Job::new(name, format!("include ./{file}"))?;
        fs::write(job.folder.join(file), source)?;
        Ok(job)
    }

    /// Runs it in this process, and gives the system that it leaves.
    pub fn run_here(&self, settings: Settings) -> BenchOutcome<System> {
        let mut forth = System::new(Sizes::default(), settings, pathforth::words::WORD_SETS)?;
        forth.divert_output(Box::new(io::sink())).expect("nothing has been printed");
        let outer = env::current_dir()?;
        env::set_current_dir(&self.folder)?;
        let outcome = forth.interpret_text(&self.name, format!("warnings off {}", self.code).as_bytes());
        env::set_current_dir(outer)?;
        let Err(throw) = outcome else { return Ok(forth) };
        match forth.take_error(throw) {
            Ok(Leaving::Bye(0)) => Ok(forth),
            Ok(_) => Err(format!("{} left early", self.name).into()),
            Err(report) => Err(forth.render(&report, false).into()),
        }
    }
}

/// The programs in a folder of `benches/`.
pub fn own(folder: &str) -> BenchOutcome<Vec<Job>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<BenchOutcome<Vec<_>>>()?;
    paths.retain(|path| path.extension() == Some("fs".as_ref()));
    paths.sort();
    let job = |path: &PathBuf| {
        Job::from_source(&path.file_stem().unwrap_or_default().to_string_lossy(), &fs::read_to_string(path)?)
    };
    paths.iter().map(job).collect()
}

/// Our own programs, and appbench if `APPBENCH` names it.
pub fn suites() -> BenchOutcome<Vec<(&'static str, Vec<Job>)>> {
    let appbench = env::var_os("APPBENCH").map(|root| {
        let jobs = APPLICATIONS.map(|(name, code, answers)| Job {
            name: name.into(),
            folder: Path::new(&root).join(name),
            options: &["-m", "16M"],
            code: format!("include ../setup/gforth.fs {code}"),
            answers,
        });
        ("appbench", jobs.into())
    });
    Ok([("benches/programs", own("programs")?)].into_iter().chain(appbench).collect())
}

/// Loads the whole Forth Foundation Library, if `FFL` names it.
pub fn foundation_library() -> Option<Job> {
    let (folder, code) = (env::var_os("FFL")?.into(), "fpath path+ ~+ include ffl/ffl.fs".into());
    Some(Job { name: "Forth Foundation Library".into(), folder, options: &["-m", "16M"], code, answers: &[] })
}

/// Source in the usual style of an application: comments, data, and short words that call earlier ones.
pub fn generated_source(modules: usize) -> String {
    let module = |n: usize| {
        let before = n.saturating_sub(1);
        format!(
            "\\ Module {n} keeps a running total, and a table of recent values.\n\
             {n} constant limit{n}\n\
             variable total{n}\n\
             create recent{n} 8 cells allot\n\n\
             : slot{n} ( index -- addr ) 7 and cells recent{n} + ;\n\
             : record{n} ( x index -- )\n    over total{n} +! slot{before} ! ;\n\
             : clamp{n} ( n -- n2 )\n    dup limit{n} > if drop limit{n} else dup 0< if negate then then ;\n\
             : sum{n} ( -- n ) \\ of the whole table\n    0 8 0 do i slot{n} @ clamp{n} + loop ;\n\
             : report{n} ( -- )\n    .\" total: \" total{n} @ . sum{n} begin dup $FF > while 2/ repeat . cr ;\n\n"
        )
    };
    (0..modules).map(module).collect()
}
