//! Whole programs, run by the binary: their output, and the code that they compile to.

mod common;

use common::{LEVELS, ScratchFolder, assert_golden, evaluate, files_in, project_path};
use std::fs;
use std::path::Path;

fn copy_into(folder: &ScratchFolder, from: &Path, root: &Path) {
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => drop(folder.write(path.strip_prefix(root).unwrap(), bytes)),
            Err(_) => copy_into(folder, &path, root),
        }
    }
}

/// `NAME.fs` must print `NAME.out`. It reads `NAME.in`, and ends with `NAME.status` or zero.
#[test]
fn every_case_prints_its_output() {
    // Some cases write files beside themselves.
    let (folder, root) = (ScratchFolder::new(), project_path("tests/cases"));
    copy_into(&folder, &root, &root);
    let mut failures = Vec::new();
    for case in files_in("tests/cases", "fs") {
        let beside = |extension| {
            String::from_utf8_lossy(&fs::read(case.with_extension(extension)).unwrap_or_default())
                .into_owned()
        };
        let expected = (beside("out"), Some(beside("status").trim().parse().unwrap_or(0)));
        for level in LEVELS {
            let arguments = [level, &[case.file_name().unwrap().to_str().unwrap()][..]].concat();
            let run = folder.run(&arguments, beside("in"));
            if (&run.stdout, run.status) != (&expected.0, expected.1) {
                failures.push(format!("{arguments:?} should give {expected:?}, not {run:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// With no cache, every operand is written to the stack, where the picked items were.
#[test]
fn items_that_were_only_picked_outlast_a_fault() {
    let program = ": divide 2 1+ pick swap / drop ; : try 11 22 33 0 ['] divide catch . drop . . . ; try bye";
    assert_eq!(common::run(&["-O2", "--max-cached", "0", "-e", program], "").success(), "-10 33 22 11 ");
}

#[test]
fn every_benchmark_program_gets_its_result() {
    for program in files_in("benches/programs", "fs") {
        common::run(&[program], "").success();
    }
}

/// A line of `see-code`, without what depends on where code and data lie.
fn without_addresses(line: &str) -> String {
    let (mut masked, mut rest) = (String::new(), line);
    while !rest.is_empty() {
        let digits = rest.find(|c: char| !matches!(c, '0'..='9' | 'A'..='F')).unwrap_or(rest.len());
        let (run, after) = rest.split_at(digits.max(1));
        masked += if digits >= 7 { "_" } else { run };
        rest = after;
    }
    let words = masked.replace("0x_", "ADDRESS").replace("$_", "ADDRESS");
    let words: Vec<_> = words.split_whitespace().collect();
    match words[..] {
        ["_", ref instruction @ ..] => format!("\\         {}\n", instruction.join(" ")),
        [ref operations @ .., states, "cost", cost] => {
            format!("\\     {:<40} {states:<8} cost {cost}\n", operations.join(" "))
        }
        [label] => format!("\\ {label}\n"),
        _ => String::new(),
    }
}

/// Each file tests a word, and ends with `\ plan: WORD` and that word's code at `-O0`.
#[test]
fn golden_listings_run_and_match() {
    const PLAN: &str = "\\ plan: ";
    let tester = fs::read_to_string(project_path("tests/common/tester.fs")).unwrap();
    for path in files_in("tests/listings", "fs") {
        let text = fs::read_to_string(&path).unwrap();
        let (source, plan) = text.split_once(PLAN).unwrap();
        let word = plan.lines().next().unwrap();
        let listing = common::run(&["-O0"], format!("{tester}{source}see-code {word}")).success();
        let listing: String = listing.lines().map(without_addresses).collect();
        assert_golden(&path, &format!("{source}{PLAN}{word}\n{listing}"));
    }
}

#[test]
fn optimised_code_is_short() {
    const HELPERS: &str = ": square dup * ; : fourth-power square square ; variable a \
        create table 10 cells allot : element table swap cells + @ ; : fixed create , does> @ ; 5 fixed five \
        1e fvalue rate : counter create 0 , does> ; counter z";
    let instructions = |body: &str| {
        let listing = evaluate(&format!("{HELPERS} : measured {body} ; see-code measured")).success();
        let count = listing.lines().last().unwrap().split(' ').next().unwrap().parse::<u32>().unwrap();
        (count, listing)
    };
    let three_ways =
        ["tuck - -rot + swap", "tuck - >r + r>", "{: x y n :} x n + y n -"].map(|body| instructions(body).0);
    assert!(three_ways[0] <= 4 && three_ways == [three_ways[0]; 3], "{three_ways:?}");
    for (body, most) in [
        ("dup *", 2),
        ("square square", 3),
        ("33 fourth-power", 3),
        ("2dup < if swap then drop", 4),
        ("if swap then drop", 5),
        (">r if r@ + then r>", 6),
        ("begin 1 cells a +! a @ @ until", 6),
        ("table swap cells + @", 3),
        ("element drop", 2),
        ("five", 3),
        ("rate", 3),
        ("0 ?do 1 z +! loop", 10),
    ] {
        let (count, listing) = instructions(body);
        assert!(count <= most, "`{body}` should take at most {most} instructions:{listing}");
    }
}

#[test]
fn optimised_code_uses_what_is_known_of_bits() {
    let listing = |body: &str| evaluate(&format!(": measured {body} ; simple-see measured")).success();
    for (body, present, absent) in [
        ("dup 7 rshift swap 57 lshift or", "7 ror", "shift"),
        ("l@ dup 7 rshift swap 25 lshift or $ffffffff and", "7 lror", "and"),
        ("l@ swap 0 ?do dup 7 rshift swap 25 lshift or $ffffffff and loop", "7 lror", "shift"),
        ("dup 7 rshift swap 25 lshift or $ffffffff and", "rshift", "ror"),
        ("c@ 3 lshift 2047 and", "lshift", "and"),
        ("l@ 10 /", "um*high", "arshift"),
        ("l@ swap c@ mod", "um/mod", "step-remainder"),
        ("1 swap lshift and if 1 else 2 then", "bit?", "lshift"),
        ("mod 0=", "/rem", "step-remainder"),
        ("mod if 1 else 2 then", "/rem", "step-remainder"),
    ] {
        let listing = listing(body);
        assert!(listing.contains(present) && !listing.contains(absent), "`{body}`:{listing}");
    }
}
