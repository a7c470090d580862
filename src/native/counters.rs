//! Finds hot code. Unoptimised code counts its calls, the rounds of each loop, its branches and its EXECUTEs.
//!
//! When a word's count runs out, its callers are sent to optimised code. When a loop's does, the
//! running word itself moves over, to optimised code that starts at that loop.

use super::{Compiled, Native, Refusal};
use crate::dictionary::Dictionary;
use crate::ir::{Body, Entry, Op, WordId, loops};
use crate::optimise::{ExecuteSite, LONGEST_WORD, Profile, Site, Start, Target};
use crate::runtime::{Area, Machine, Memory};
use crate::table::{self, Callee, OpFlow, Prim};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeMap;

const COUNTER_BYTES: usize = 4;
/// A loop that is hot by itself costs a second compilation, so it must show more than a word.
const ROUNDS_PER_CALL: u32 = 4;

/// Code that takes samples at an EXECUTE.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub site: ExecuteSite,
    /// For optimised code: how many of the site's targets it was compiled with.
    pub guessed: Option<u8>,
}

impl Watch {
    /// How often the EXECUTE runs between two samples. That varies, so as not to fall in step with a program.
    pub fn interval(self, heat: u32, samples: usize) -> u32 {
        // Compiling again costs about as much as a hundred thousand misses.
        let base = if self.guessed.is_some() { heat.saturating_mul(4) } else { heat / 64 };
        base + (samples * samples % 7) as u32
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum CounterRole {
    Calls,
    /// Of the loop at this label.
    Rounds(u32),
    /// Counts up, for the profile.
    Tally,
    /// Of the runs of an EXECUTE until its next sample. The next two counters hold the xt.
    Samples(Watch),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Counter {
    unit: u32,
    role: CounterRole,
    /// What follows the code that counts, from the start of the code space.
    offset: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counters {
    all: Vec<Counter>,
    /// For the counters of loops that have optimised code, the index of its unit.
    takeovers: BTreeMap<usize, usize>,
    pub profile: Profile,
    /// For the counters that watch an EXECUTE, the targets so far.
    pub samples: BTreeMap<usize, Vec<Option<Target>>>,
    #[serde(skip)]
    labels: Vec<loops::Label>,
}

fn address_of(memory: &Memory, index: usize) -> i64 {
    (memory.area(Area::Counters).start + index * COUNTER_BYTES) as i64
}

fn set(memory: &Memory, index: usize, count: u32) {
    memory
        .write(address_of(memory, index), &count.min(i32::MAX as u32).to_le_bytes())
        .expect("counters are mapped");
}

/// Adds counters for one unit.
pub struct Issuer<'a> {
    all: &'a mut Vec<Counter>,
    memory: &'a Memory,
    unit: usize,
    heat: u32,
}

impl Issuer<'_> {
    /// The address of a new counter, if there is room.
    fn add(&mut self, role: CounterRole, start: u32) -> Option<i64> {
        let address = self.memory.take(Area::Counters, COUNTER_BYTES).ok()?;
        set(self.memory, self.all.len(), start);
        self.all.push(Counter { unit: self.unit as u32, role, offset: 0 });
        Some(address)
    }

    /// Appends the code that counts.
    fn count(&mut self, role: CounterRole, beside: &Op, out: &mut Vec<Op>) -> Option<i64> {
        let (prim, start) = match role {
            CounterRole::Calls => (Prim::COUNT, self.heat),
            CounterRole::Rounds(_) => (Prim::COUNT, self.heat.saturating_mul(ROUNDS_PER_CALL)),
            _ => (Prim::TALLY, 0),
        };
        let address = self.add(role, start)?;
        out.push(Op::new(prim, address).at(beside.position));
        Some(address)
    }

    /// The addresses of a counter and of a cell for the xt.
    pub fn watch(&mut self, watch: Watch) -> Option<[i64; 2]> {
        let counter = self.add(CounterRole::Samples(watch), watch.interval(self.heat, 0))?;
        let cell = self.add(CounterRole::Tally, 0)?;
        self.add(CounterRole::Tally, 0).map(|_| [counter, cell])
    }
}

impl Counters {
    /// Also gives the profile, which the optimiser reads meanwhile.
    pub fn issuer<'a>(&'a mut self, memory: &'a Memory, unit: usize, heat: u32) -> (Issuer<'a>, &'a Profile) {
        (Issuer { all: &mut self.all, memory, unit, heat }, &self.profile)
    }

    pub fn are_in(body: &Body) -> bool {
        body.ops[0].prim == Prim::COUNT
    }

    pub fn at(&self, machine: &Machine, address: i64) -> Option<usize> {
        Some(address.wrapping_sub(address_of(&machine.memory, 0)) as usize / COUNTER_BYTES)
            .filter(|&index| index < self.all.len())
    }

    /// A word's operations with counters, for the unit with this index. Without room it never gets hot.
    pub fn counting(&mut self, memory: &Memory, word: WordId, ops: &[Op], unit: usize, heat: u32) -> Body {
        let mut body =
            Body { ops: Vec::with_capacity(2 * ops.len() + 1), is_provisional: true, ..Body::default() };
        let mut issuer = Issuer { all: &mut self.all, memory, unit, heat };
        let is_conditional = |op: &Op| {
            matches!(op.prim.traits.flow, OpFlow::JumpIfZero | OpFlow::JumpIfNonzero)
                && ops.len() <= LONGEST_WORD
        };
        let leads_to_branch =
            |rest: &[Op]| rest.iter().find(|op| op.label().is_some()).is_some_and(is_conditional);
        loops::find(ops, 0, &mut self.labels);
        issuer.count(CounterRole::Calls, &ops[0], &mut body.ops);
        let mut reached =
            leads_to_branch(ops).then(|| issuer.count(CounterRole::Tally, &ops[0], &mut body.ops)).flatten();
        let mut sites = SmallVec::<[Site; 8]>::new();
        for (at, op) in ops.iter().enumerate() {
            op.spell_out(|each| {
                if each.prim.traits.role == table::Role::Calls(Callee::Xt)
                    && let Some([counter, cell]) =
                        issuer.watch(Watch { site: ExecuteSite { word, at: at as u32 }, guessed: None })
                {
                    let watch = [(Prim::DUP, 0), (Prim::LIT, cell), (Prim::STORE, 0), (Prim::COUNT, counter)];
                    body.ops.extend(watch.map(|(prim, argument)| Op { prim, argument, ..each }));
                }
                body.ops.push(each);
            });
            if op.prim == Prim::LABEL {
                if self.labels[op.argument as usize].last_branch_back.is_some() {
                    issuer.count(CounterRole::Rounds(op.argument as u32), op, &mut body.ops);
                }
                reached = leads_to_branch(&ops[at + 1..])
                    .then(|| issuer.count(CounterRole::Tally, op, &mut body.ops))
                    .flatten();
            } else if is_conditional(op) {
                let next = issuer.count(CounterRole::Tally, op, &mut body.ops);
                let site = |(reached, fallen_through)| Site { at: at as u32, reached, fallen_through };
                sites.extend(std::mem::replace(&mut reached, next).zip(next).map(site));
            }
        }
        if !sites.is_empty() {
            self.profile.set(word, &sites);
        }
        body
    }

    pub fn note_addresses(&mut self, machine: &Machine, Compiled { body, plan, code, address }: &Compiled) {
        for (step, bytes) in plan.steps.iter().zip(&code.steps) {
            let op = body.ops[step.at as usize];
            if let Some(index) =
                self.at(machine, op.argument).filter(|_| op.prim == Prim::COUNT && !step.covers().is_empty())
            {
                self.all[index].offset = (address - machine.code.origin()) as u32 + bytes.end;
            }
        }
    }

    /// Keeps only the counters of the first `units` units.
    pub fn forget(&mut self, memory: &Memory, units: usize) {
        self.all.truncate(self.all.partition_point(|counter| (counter.unit as usize) < units));
        memory.rewind(Area::Counters, self.all.len() * COUNTER_BYTES);
        self.takeovers.split_off(&self.all.len());
        self.samples.split_off(&self.all.len());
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
        let Counter { unit, role, offset } = self.counters.all[index];
        let word = self.units.living_word(unit as usize);
        let mut next = None;
        match (word, role) {
            (Some(word), CounterRole::Calls) => {
                return Ok(self
                    .compile(dictionary, machine, Entry::canonical(word), &mut |_, _| {})?
                    .address);
            }
            (Some(word), CounterRole::Rounds(label)) => {
                // A word with such a loop is hot from its next call on.
                let entry =
                    self.counters.all[..index].iter().rposition(|counter| counter.role == CounterRole::Calls);
                entry.into_iter().for_each(|entry| set(&machine.memory, entry, 0));
                let earlier = self.counters.takeovers.get(&index);
                if let Some(address) = earlier.and_then(|&unit| self.units.takeover(unit, index)) {
                    return Ok(address);
                }
                let start = Start::Loop(label as usize);
                let mut draft = match self.optimised(dictionary, machine, word, start, &mut |_, _| {}) {
                    Some(draft) => draft,
                    None => self.plain(dictionary, machine, word, start)?,
                };
                draft.unit.takes_over = Some(index as u32);
                let address = self.install(dictionary, machine, draft)?.address;
                self.counters.takeovers.insert(index, self.units.all().len() - 1);
                return Ok(address);
            }
            (Some(word), CounterRole::Samples(watch)) => {
                let xt = machine
                    .memory
                    .fetch(address_of(&machine.memory, index + 1))
                    .expect("counters are mapped");
                next = self.sample(dictionary, machine, (index, watch), word, xt)?;
            }
            _ => {}
        }
        set(&machine.memory, index, next.unwrap_or(u32::MAX));
        Ok(machine.code.origin() + offset as usize)
    }
}
