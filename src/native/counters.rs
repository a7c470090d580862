//! Finds hot code. Unoptimised code counts its calls and the rounds of each loop.
//!
//! When a word's count runs out, its callers are sent to optimised code. When a loop's does, the
//! running word itself moves over, to optimised code that starts at that loop.

use super::{Compiled, Native, Refusal};
use crate::dictionary::Dictionary;
use crate::ir::{Body, Entry, Op, loops};
use crate::optimise::Start;
use crate::runtime::{Area, Machine, Memory};
use crate::table::Prim;
use serde::{Deserialize, Serialize};

const COUNTER_BYTES: usize = 4;
/// A loop that is hot by itself costs a second compilation, so it must show more than a word.
const ROUNDS_PER_CALL: u32 = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Counter {
    unit: u32,
    /// None for the word's entry.
    label: Option<u32>,
    /// What follows the code that counts, from the start of the code space.
    offset: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counters {
    all: Vec<Counter>,
    /// The counters of loops that have optimised code, with its address.
    takeovers: Vec<(usize, usize)>,
    #[serde(skip)]
    labels: Vec<loops::Label>,
}

fn address_of(memory: &Memory, index: usize) -> i64 {
    (memory.area(Area::Counters).start + index * COUNTER_BYTES) as i64
}

fn set(memory: &mut Memory, index: usize, count: u32) {
    memory
        .write(address_of(memory, index), &count.min(i32::MAX as u32).to_le_bytes())
        .expect("counters are mapped");
}

impl Counters {
    pub fn are_in(body: &Body) -> bool {
        body.ops[0].prim == Prim::COUNT
    }

    pub fn at(&self, machine: &Machine, address: i64) -> Option<usize> {
        Some(address.wrapping_sub(address_of(&machine.memory, 0)) as usize / COUNTER_BYTES)
            .filter(|&index| index < self.all.len())
    }

    /// Makes `body`, which will be the unit with this index, count. Without room it never gets hot.
    pub fn insert(&mut self, memory: &mut Memory, body: &mut Body, unit: usize, heat: u32) {
        let mut count = |label: Option<u32>, beside: Op| {
            let address = memory.take(Area::Counters, COUNTER_BYTES).ok()?;
            set(
                memory,
                self.all.len(),
                heat.saturating_mul(if label.is_some() { ROUNDS_PER_CALL } else { 1 }),
            );
            self.all.push(Counter { unit: unit as u32, label, offset: 0 });
            Some(Op::new(Prim::COUNT, address).at(beside.position))
        };
        let entry = count(None, body.ops[0]);
        loops::find(&body.ops, 0, &mut self.labels);
        if self.labels.iter().any(|label| label.last_branch_back.is_some()) {
            let is_head = |op: &Op| {
                op.prim == Prim::LABEL && self.labels[op.argument as usize].last_branch_back.is_some()
            };
            let counted = body.ops.iter().flat_map(|&op| {
                [Some(op), is_head(&op).then(|| count(Some(op.argument as u32), op)).flatten()]
            });
            body.ops = counted.flatten().collect();
        }
        body.ops.splice(..0, entry);
    }

    pub fn note_addresses(&mut self, machine: &Machine, Compiled { body, plan, code, address }: &Compiled) {
        for (step, bytes) in plan.steps.iter().zip(&code.steps) {
            let op = body.ops[step.at as usize];
            if let Some(index) =
                self.at(machine, op.argument).filter(|_| op.prim == Prim::COUNT && !step.covers().is_empty())
            {
                self.all[index].offset = (address - machine.code.range().start) as u32 + bytes.end;
            }
        }
    }

    /// Keeps only the counters of the first `units` units.
    pub fn forget(&mut self, memory: &mut Memory, units: usize) {
        self.all.truncate(self.all.partition_point(|counter| (counter.unit as usize) < units));
        memory.rewind(Area::Counters, self.all.len() * COUNTER_BYTES);
        self.drop_takeovers();
    }

    pub fn drop_takeovers(&mut self) {
        self.takeovers.clear();
    }
}

impl Native {
    /// Where code goes on after the counter with this index has run out.
    pub(super) fn promote(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        index: usize,
    ) -> Result<usize, Refusal> {
        let Counter { unit, label, offset } = self.counters.all[index];
        let word = self.units.living_word(unit as usize);
        match (word, label) {
            (Some(word), None) => {
                return Ok(self
                    .compile(dictionary, machine, Entry::canonical(word), &mut |_, _| {})?
                    .address);
            }
            (Some(word), Some(label)) => {
                // A word with such a loop is hot from its next call on.
                let entry = self.counters.all[..index].iter().rposition(|counter| counter.label.is_none());
                entry.into_iter().for_each(|entry| set(&mut machine.memory, entry, 0));
                if let Some(&(_, address)) =
                    self.counters.takeovers.iter().find(|takeover| takeover.0 == index)
                {
                    return Ok(address);
                }
                if let Some(draft) =
                    self.optimised(dictionary, machine, word, Start::Loop(label as usize), &mut |_, _| {})
                {
                    let address = self.install(dictionary, machine, draft)?.address;
                    self.counters.takeovers.push((index, address));
                    return Ok(address);
                }
            }
            (None, _) => {}
        }
        set(&mut machine.memory, index, u32::MAX);
        Ok(machine.code.range().start + offset as usize)
    }
}
