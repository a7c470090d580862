//! Takes a word's stack IR and gives better stack IR.
//!
//! Promises: the same results, stores, output and arithmetic faults, in the same order.
//! Knows nothing of: cache states, encodings, or any primitive beyond what its spec says. It names
//! only the IR's own structure, and the primitives that it writes.

mod build;
mod common;
mod dead;
mod depths;
mod fetches;
pub mod flow;
mod fold;
pub mod graph;
mod guards;
mod hoist;
mod known_bits;
mod lower;
mod narrow;
mod passes;
mod polling;
mod profile;
mod repeat;
mod sink;
mod stride;
mod summary;
mod switch;
mod tail;
mod tidy;
mod trace;
mod verify;

use crate::dictionary::Dictionary;
use crate::ir::{Body, WordId};
use crate::runtime::Memory;
use flow::Flow;
use graph::Graph;
pub use guards::Guards;
pub use lower::FloatPool;
pub use passes::{Pass, Passes};
pub use profile::{ExecuteSite, Profile, Site, Target};
use std::ops::Range;
pub use summary::{LONGEST_WORD, Summaries, Summary, callee, keeps_to_own_cells};
pub use trace::{Reach, shows_stack};

/// Each round of simplifying can decide branches that make more of it possible.
const MOST_ROUNDS: usize = 3;

/// Where the optimised code is entered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Canonical,
    /// With the word's items in homes; its summary must allow that.
    Direct,
    /// At this label, from unoptimised code that is running the loop there.
    Loop(usize),
}

/// The system as the optimiser sees it.
pub struct Program<'a> {
    pub dictionary: &'a Dictionary,
    pub memory: &'a Memory,
    pub summaries: &'a mut Summaries,
    pub floats: &'a mut FloatPool,
    pub profile: &'a Profile,
    pub passes: Passes,
    pub guards: &'a mut Guards,
    /// Where the data and float stacks lie, once any code may have an address in them.
    pub exposed_stacks: Option<Range<i64>>,
    /// Words from this one on are forgotten so often that none is worth taking in.
    pub horizon: Option<WordId>,
    /// The code that every closure starts with.
    pub closure_routine: i64,
    /// Gives the addresses of a new counter and of a cell for the xt, by which an EXECUTE is sampled.
    pub watch: &'a mut dyn FnMut(ExecuteSite) -> Option<[i64; 2]>,
}

impl Program<'_> {
    /// Addresses that can always be read, and that hold no stack.
    fn dictionary_space(&self) -> Range<i64> {
        let range = self.memory.shared_range();
        range.start as i64..range.end as i64 - 8
    }

    fn peek(&self, address: i64) -> Option<i64> {
        self.dictionary_space().contains(&address).then(|| self.memory.fetch(address).ok())?
    }
}

pub struct Optimised {
    pub body: Body,
    /// The newest word that the code depends on.
    pub newest: WordId,
}

/// Is shown the graph after each pass, with the pass's name.
pub type Watcher<'a> = &'a mut dyn FnMut(&'static str, &Graph);

/// None if the word must keep its real frame.
pub fn optimise(program: &mut Program, word: WordId, start: Start, watcher: Watcher) -> Option<Optimised> {
    let ops = program.dictionary.body(word)?;
    if !program.summaries.of(program.dictionary, word).regular {
        return None;
    }
    let passes = program.passes;
    let mut after = |name: &'static str, graph: &Graph| {
        if cfg!(debug_assertions) {
            verify::verify(graph, name);
        }
        watcher(name, graph);
    };

    let build::Built { mut graph, newest, prologue } = build::build(program, word, &ops, start)?;
    let graph = &mut graph;
    tidy::tidy(graph);
    after("translate", graph);
    let mut flow = Flow::of(graph);
    for _ in 0..MOST_ROUNDS {
        let decided_any = common::run(graph, &flow, program);
        let again = decided_any && tidy::tidy(graph);
        if decided_any {
            flow = Flow::of(graph);
        }
        after("simplify", graph);
        if !again {
            break;
        }
    }
    graph.update_all_operands();
    if passes.has(Pass::Switch) && switch::run(graph, &flow) {
        flow = Flow::of(graph);
        after(Pass::Switch.name(), graph);
    }
    let mut run = |pass: Pass, action: &dyn Fn(&mut Graph)| {
        if passes.has(pass) {
            action(graph);
            after(pass.name(), graph);
        }
    };
    run(Pass::Narrow, &|graph| narrow::run(graph, &flow));
    run(Pass::Stride, &|graph| stride::run(graph, &flow));
    run(Pass::Dead, &|graph| dead::run(graph, &flow));
    run(Pass::Hoist, &|graph| hoist::run(graph, &flow, &program.dictionary_space()));
    run(Pass::Sink, &|graph| sink::run(graph, &flow));
    run(Pass::Tail, &|graph| tail::run(graph, &flow));
    let mut body = lower::lower(graph, &flow, program, word);
    body.insert(0, &prologue);
    if passes.has(Pass::Repeat) && !flow.loops.is_empty() {
        repeat::run(&mut body, graph, &flow);
    }
    Some(Optimised { body, newest })
}
