//! Checks the specs' weights against the machine: the time of each primitive in a chain, where it
//! waits for the one before, beside what the selector takes it to cost.

use crate::BenchOutcome;
use crate::jobs::Job;
use crate::timing::{Contender, print_table, race};
use pathforth::table::{Prim, Trie};

const LINKS_PER_ROUND: usize = 16;
const ROUNDS: usize = 2_000_000;

/// Each link takes a cell and a float and leaves them. `y` and `r` are values that the optimiser cannot
/// know, and the cell starts as an address that holds itself. The first two links are the yardsticks.
const LINKS: &[&str] = &[
    "",
    "y xor",
    "y +",
    "y lshift",
    "y min",
    "y *",
    "ctz",
    "@",
    "0 y um/mod nip",
    "r f+",
    "r f*",
    "r f/",
    "fsqrt",
    "fround",
    "s>f f>s",
];

/// The cheapest variants of the primitives in a link.
fn cost(link: &str) -> u16 {
    let cheapest = |prim: Prim| {
        let variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
        variants.map(|(_, shape)| shape.cost).min()
    };
    link.split(' ').filter_map(|name| cheapest(Prim::named(name)?)).sum()
}

pub fn report() -> BenchOutcome {
    let mut jobs = Vec::new();
    for (index, link) in LINKS.iter().enumerate() {
        let source = format!(
            "variable itself  itself itself !  variable sink
             : chain {{: y f: r :}} {ROUNDS} 0 do {} loop sink ! sink f! ;
             itself 1.5e 1 1e chain",
            format!("{link} ").repeat(LINKS_PER_ROUND)
        );
        jobs.push(Job::from_source(&format!("chain {index}"), &source)?);
    }
    let seconds = race(&jobs, &[Contender::pathforth("-O2")])?;
    // The empty link times the process alone, and an exclusive or takes one cycle.
    let (process, cycle) = (seconds[0][0], seconds[1][0] - seconds[0][0]);
    let mut rows = vec![["Link", "Cycles", "Cost", "Cost for a cycle"].map(String::from).to_vec()];
    for (link, seconds) in LINKS.iter().zip(&seconds).skip(1) {
        let (cycles, cost) = ((seconds[0] - process) / cycle, cost(link));
        let ratio = f64::from(cost) / cycles;
        rows.push(vec![format!("`{link}`"), format!("{cycles:.1}"), cost.to_string(), format!("{ratio:.1}")]);
    }
    print_table(&rows);
    Ok(())
}
