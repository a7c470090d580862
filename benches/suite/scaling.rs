//! Large inputs of many shapes, to show that time and memory grow linearly.

use crate::BenchOutcome;
use crate::jobs::Job;
use crate::speed::{RESIDENT, compare};
use crate::timing::{Contender, print_table, race};

/// A name, a size, and for any size a source with the number that it must leave.
type Workload = (&'static str, usize, fn(usize) -> (String, usize));

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn sum_below(n: usize) -> usize {
    n * (n - 1) / 2
}

fn definitions(n: usize) -> String {
    lines(n, |i| format!(": w{i} dup 0< if negate then {i} + ;"))
}

const WORKLOADS: &[Workload] = &[
    ("definitions loaded", 100_000, |n| (format!("{}1 w{}", definitions(n), n - 1), n)),
    ("definitions run", 100_000, |n| {
        (format!("{}0 {}", definitions(n), lines(n, |i| format!("w{i}"))), sum_below(n))
    }),
    ("one straight word", 50_000, |n| {
        let body = lines(n, |i| format!("v @ {i} * + dup v +! dup negate v +!"));
        (format!("variable v 1 v ! : big {body} ; 0 big"), sum_below(n))
    }),
    ("one word of branches", 20_000, |n| {
        let body = lines(n, |i| format!("v @ 1 and if {i} + else 1+ then 1 v +!"));
        (format!("variable v 0 v ! : big {body} ; 0 big"), n * n / 4 + n / 2)
    }),
    ("a chain of calls", 50_000, |n| {
        (format!(": w0 ;\n{}0 w{n}", lines(n, |i| format!(": w{} w{i} {i} + ;", i + 1))), sum_below(n))
    }),
    ("words that double", 50, |n| {
        let levels = |chain| lines(39, |i| format!(": c{chain}w{} c{chain}w{i} c{chain}w{i} ;", i + 1));
        let chains = lines(n, |chain| format!(": c{chain}w0 1 v +! ;\n{}c{chain}w19", levels(chain)));
        (format!("variable v 0 v !\n{chains}v @"), n << 19)
    }),
    ("evaluate", 500_000, |n| (format!(": go 0 {n} 0 do s\" 1 2 + +\" evaluate loop ; go"), 3 * n)),
    ("nameless words", 100_000, |n| {
        let adder = ": adder >r :noname r> postpone literal postpone + postpone ; ;";
        (format!("{adder} : go 0 {n} 0 do i adder execute loop ; go"), sum_below(n))
    }),
    ("markers", 100_000, |n| (format!(": go 0 {n} 0 do s\" marker m : w 1+ ; w m\" evaluate loop ; go"), n)),
    ("word lists", 20_000, |n| {
        let fill =
            ": fill-list dup cells lists + wordlist dup rot ! set-current s\" constant item\" evaluate ;";
        let find = ": item@ s\" item\" rot cells lists + @ search-wordlist if execute else 0 then ;";
        let go =
            format!(": go get-current {n} 0 do i fill-list loop set-current 0 {n} 0 do i item@ + loop ;");
        (format!("create lists {n} cells allot\n{fill}\n{find}\n{go} go"), sum_below(n))
    }),
    ("a table of numbers", 1_000_000, |n| {
        let rows = lines(n / 10, |row| (10 * row..10 * row + 10).map(|i| format!("{i} , ")).collect());
        (format!("create entries\n{rows}: go 0 {n} 0 do entries i cells + @ + loop ; go"), sum_below(n))
    }),
    ("lines of a file", 200_000, |n| {
        let open =
            "create text 258 allot text 99 char x fill s\" lines.txt\" r/w create-file throw constant file";
        let write =
            format!(": write {n} 0 do text 99 file write-line throw loop 0 0 file reposition-file throw ;");
        let read = ": read 0 begin text 256 file read-line throw while + 1+ repeat drop ;";
        (format!("{open}\n{write}\n{read}\nwrite read"), 100 * n)
    }),
    ("characters printed", 10_000_000, |n| (format!(": go 0 {n} 0 do i 15 and 65 + emit 1+ loop ; go"), n)),
    ("numbers printed", 2_000_000, |n| (format!(": go 0 {n} 0 do i 7 and 10 + . 1+ loop ; go"), n)),
];

fn jobs(divisor: usize) -> BenchOutcome<Vec<Job>> {
    let job = |&(name, size, write): &Workload| {
        let (source, result) = write(size / divisor);
        let job = Job::from_source(
            &format!("{} {name}", size / divisor),
            &format!("{source}\n{result} <> throw\n"),
        )?;
        Ok(Job { options: &["-m", "1G", "-r", "1M"], ..job })
    };
    WORKLOADS.iter().map(job).collect()
}

pub fn report() -> BenchOutcome {
    let (small, large, system) = (jobs(10)?, jobs(1)?, [Contender::pathforth("")]);
    let large_times = compare("Workload", &large, Some(RESIDENT))?;
    let small_times = race(&small, &system)?;
    let mut rows =
        vec![["From a tenth of the size", "Time grows", "Memory grows"].map(String::from).to_vec()];
    for (index, (name, ..)) in WORKLOADS.iter().enumerate() {
        let memory = system[0].megabytes(&large[index])? / system[0].megabytes(&small[index])?;
        let time = large_times[index][0] / small_times[index][0];
        rows.push(vec![name.to_string(), format!("{time:.1}x"), format!("{memory:.1}x")]);
    }
    print_table(&rows);
    Ok(())
}
