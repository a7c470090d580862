//! Keeps what the reports on a run need of each piece of code. MARKER may remove the words and
//! reuse the addresses before the run ends, so nothing is looked up afterwards.

use super::listing::describe_op;
use crate::dictionary::Dictionary;
use crate::ir::{Body, HOLDS_ITEMS, Position, WordId};
use crate::native::{Compiled, Unit};
use crate::runtime::sampler;
use crate::select::Step;
use crate::table::Prim;
use foldhash::{HashMap, HashSet};
use std::io::Write;
use std::ops::Range;

/// A word, told apart from others that have had its number.
pub type Identity = (WordId, Position);

/// The code of one body.
pub struct Piece {
    pub addresses: Range<usize>,
    /// How many samples had been taken when it was put in place.
    pub samples_before: usize,
    pub word: Identity,
    pub inlined: Vec<Identity>,
    pub body: Body,
    /// Each with the offset of its end.
    pub steps: Vec<(Step, u32)>,
}

#[derive(Default)]
pub struct Record {
    /// Kept only for a profile.
    pub pieces: Option<Vec<Piece>>,
    pub names: HashMap<Identity, String>,
    /// In the format of Linux `perf`.
    pub map: Option<std::fs::File>,
    /// Without the optimiser, and with it.
    pub words: [HashSet<Identity>; 2],
    pub bytes: [usize; 2],
}

impl Record {
    pub fn add(&mut self, dictionary: &Dictionary, unit: &Unit, compiled: &Compiled) {
        let Compiled { body, plan, code, address } = compiled;
        let word = (unit.word, dictionary[unit.word].position);
        self.words[usize::from(unit.optimised)].insert(word);
        self.bytes[usize::from(unit.optimised)] += code.bytes.len();
        if let Some(map) = &mut self.map {
            let name = dictionary[unit.word].display_name().replace(char::is_control, " ");
            let line = format!("{address:x} {:x} {name}\n", code.bytes.len());
            if let Err(error) = map.write_all(line.as_bytes()) {
                eprintln!("warning: the map for perf ends here: {error}");
                self.map = None;
            }
        }
        let Some(pieces) = &mut self.pieces else { return };
        let mut identify = |word: WordId| {
            let identity = (word, dictionary[word].position);
            self.names.entry(identity).or_insert_with(|| dictionary[word].display_name().into_owned());
            identity
        };
        pieces.push(Piece {
            addresses: *address..address + code.bytes.len(),
            samples_before: sampler::count(),
            word: identify(unit.word),
            inlined: body.inlined.iter().map(|inlined| identify(inlined.word)).collect(),
            body: body.clone(),
            steps: plan.steps.iter().zip(&code.steps).map(|(&step, bytes)| (step, bytes.end)).collect(),
        });
    }
}

impl Piece {
    /// The index of the step that ran last before the instruction at `next`, as far as that is known.
    /// An interrupt waits for a slow instruction to finish, so that is the one to blame.
    pub fn step_before(&self, next: usize) -> usize {
        let holding = |address: usize| {
            self.steps.partition_point(|&(_, end)| self.addresses.start + end as usize <= address)
        };
        let (earlier, own) = (holding(next - 1), holding(next).min(self.steps.len() - 1));
        let is_label =
            |(step, _): &(Step, u32)| self.body.ops[step.covers()].iter().any(|op| op.prim == Prim::LABEL);
        if self.steps[earlier..own].iter().any(is_label) && self.host_of(earlier).is_none() {
            own
        } else {
            earlier
        }
    }

    /// The word that a step came from, then those that this was inlined into.
    pub fn words_of(&self, step: usize) -> impl Iterator<Item = Identity> {
        let step = &self.steps[step].0;
        let ops = &self.body.ops[step.covers()];
        // Operands and results have the context of wherever they were placed; the work has its own.
        let work = ops.iter().rfind(|op| op.prim.traits.argument == Default::default());
        let context = work.or(ops.last()).unwrap_or(&self.body.ops[step.at as usize]).context;
        let calls =
            std::iter::successors(context.inlined(), |&call| self.body.inlined[call].caller.inlined());
        calls.map(|call| self.inlined[call]).chain([self.word])
    }

    /// The Rust word that a step calls.
    pub fn host_of(&self, step: usize) -> Option<WordId> {
        let op = self.body.ops[self.steps[step].0.covers()].last().filter(|op| op.prim == Prim::HOST)?;
        Some(WordId((op.argument & !HOLDS_ITEMS) as u32))
    }

    pub fn describe(&self, step: usize, dictionary: &Dictionary) -> String {
        let ops = self.body.ops[self.steps[step].0.covers()].iter();
        ops.map(|&op| describe_op(op, dictionary)).collect::<Vec<_>>().join(" ")
    }
}
