//! `--profile`, `--stats` and `--perf-map`, and the walk-through of docs/tuning.md.

use super::common::{self, ScratchFolder, project_path};
use super::{assert_golden, run_here};
use std::fs;
use std::process::Command;

const SPIN: &str = ": step 7 mod 5 + ; : spin 0 20000000 0 do i + step loop . ;";

/// The shares of a word in a profile: its own, and with what was inlined into it.
fn shares(profile: &str, word: &str) -> [f64; 2] {
    let line = profile.lines().find(|line| line.split_whitespace().nth(2) == Some(word));
    let mut columns = line.unwrap_or_else(|| panic!("no {word} in {profile}")).split('%');
    [(); 2].map(|()| columns.next().unwrap().trim().parse().unwrap())
}

fn profile(code: &str) -> String {
    let run = common::run(&["--profile", "-e", code], "");
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stderr
}

#[test]
fn time_goes_to_inlined_words() {
    let report = profile(&format!("{SPIN} spin bye"));
    let (step, spin) = (shares(&report, "step"), shares(&report, "spin"));
    assert!(step[0] > 25.0 && spin[1] >= step[0] && spin[0] < step[0], "{report}");
    assert!(report.contains("<command line>:1:3, inlined"), "{report}");
}

#[test]
fn forgotten_words_keep_their_time() {
    let again = SPIN.replace("step", "stride");
    let report = profile(&format!("marker undo {SPIN} spin undo {again} spin"));
    assert!(shares(&report, "step")[0] > 10.0 && shares(&report, "stride")[0] > 10.0, "{report}");
}

#[test]
fn time_in_rust_goes_to_the_word_called() {
    let report =
        profile(": churn 300000 0 do s\" 12345\" s>number? drop 2drop s\" dup\" find-name drop loop ; churn");
    assert!(shares(&report, "find-name")[0] > 5.0, "{report}");
}

#[test]
fn sampling_disturbs_neither_waits_nor_faults() {
    let code = "utime 30 ms utime 2swap d- 30000. d< . s\" sleep 0.05\" system $? . :noname 0 @ ; catch . pad 9 accept .";
    assert_eq!(
        common::run(&["--profile", "-e", code], "abc\n")
            .success()
            .replace("abc", "")
            .split_whitespace()
            .collect::<Vec<_>>(),
        ["0", "0", "-9", "3"]
    );
}

#[test]
fn stats_count_words_and_time_stages() {
    let report = run_here(&["--stats", "small.fs", "-e", "100000 add-up 1 clamp"]).stderr;
    let figure = |name: &str| {
        let line = report.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        line.split_whitespace().next().unwrap().parse::<f64>().unwrap()
    };
    assert_eq!(["words defined", "words compiled", "  optimised"].map(figure), [4.0, 2.0, 1.0]);
    let times = ["start-up", "interpreter", "optimiser", "selector", "emitter", "compiled code"].map(figure);
    assert!(
        times.iter().all(|&time| time > 0.0) && (times.iter().sum::<f64>() - figure("total")).abs() < 0.01
    );
    assert_golden(
        "stats.txt",
        &report
            .lines()
            .map(|line| line.get(..16).unwrap_or(line).trim_end().to_string() + "\n")
            .collect::<String>(),
    );
}

#[test]
fn the_map_for_perf_gives_each_word_its_code() {
    let folder = ScratchFolder::new();
    let mut command = folder.command();
    command.args(["-O0", "--perf-map", "-e", ": square dup * ; see-code square bye"]);
    let child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let path = format!("/tmp/perf-{}.map", child.id());
    let listing = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let line = map.lines().find(|line| line.ends_with(" square")).unwrap();
    let [start, size, "square"] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{map}") };
    let size = usize::from_str_radix(size, 16).unwrap();
    assert!(
        listing.contains(&start.to_uppercase()) && listing.contains(&format!(" {size} bytes")),
        "{listing}"
    );
}

/// Runs the page's commands, apart from those of cargo, and expands its spec in place of a rebuild.
#[test]
fn the_tuning_page_works() {
    let page = fs::read_to_string(project_path("docs/tuning.md")).unwrap();
    let folder = ScratchFolder::new();
    folder.write("examples/digits.fs", fs::read(project_path("examples/digits.fs")).unwrap());
    fs::create_dir_all(folder.path().join("target/debug")).unwrap();
    fs::create_dir(folder.path().join("primitives")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pathforth"), folder.path().join("target/debug/pathforth"))
        .unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let script =
        blocks.flat_map(str::lines).filter(|line| !line.starts_with("cargo ")).collect::<Vec<_>>().join("\n");
    let run = common::finish(Command::new("bash").args(["-ec", &script]).current_dir(folder.path()), "");
    let first_pair =
        run.stderr.split("covers:\n").nth(1).and_then(|pairs| pairs.lines().next()).unwrap_or_default();
    assert!(first_pair.contains("10 *  |  +") && first_pair.ends_with("in digit+"), "{run:?}");
    assert!(run.success().contains("imul"));
    assert!(fs::read_to_string(folder.path().join("read-number.html")).unwrap().contains("imul"));

    let specs = |folder: &std::path::Path| pathforth_spec::read_folder(&folder.join("primitives")).unwrap();
    let table = pathforth_spec::build(&[specs(&project_path("")), specs(folder.path())].concat()).unwrap();
    let is_new = |origin: u16| table.origins[usize::from(origin)].starts_with("primitives/digits.prim");
    assert!(table.patterns.iter().any(|pattern| is_new(pattern.origin) && !pattern.variants.is_empty()));
}
