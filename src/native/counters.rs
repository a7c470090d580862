//! Finds hot code. Unoptimised code counts its calls, the rounds of each loop, and its branches.
//!
//! When a word's count runs out, its callers are sent to optimised code. When a loop's does, the
//! running word itself moves over, to optimised code that starts at that loop.

use super::{Compiled, Native, Refusal};
use crate::dictionary::Dictionary;
use crate::ir::{Body, Entry, Op, WordId, loops};
use crate::optimise::{LONGEST_WORD, Profile, Site, Start};
use crate::runtime::{Area, Machine, Memory};
use crate::table::{Flow, Prim};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeMap;

const COUNTER_BYTES: usize = 4;
/// A loop that is hot by itself costs a second compilation, so it must show more than a word.
const ROUNDS_PER_CALL: u32 = 8;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Role {
    Calls,
    /// Of the loop at this label.
    Rounds(u32),
    /// Counts up, for the profile.
    Tally,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Counter {
    unit: u32,
    role: Role,
    /// What follows the code that counts, from the start of the code space.
    offset: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counters {
    all: Vec<Counter>,
    /// For the counters of loops that have optimised code, the index of its unit.
    takeovers: BTreeMap<usize, usize>,
    pub profile: Profile,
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

impl Counters {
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
        let mut add = |role: Role, beside: &Op, out: &mut Vec<Op>| {
            let address = memory.take(Area::Counters, COUNTER_BYTES).ok()?;
            let (prim, start) = match role {
                Role::Calls => (Prim::COUNT, heat),
                Role::Rounds(_) => (Prim::COUNT, heat.saturating_mul(ROUNDS_PER_CALL)),
                Role::Tally => (Prim::TALLY, 0),
            };
            set(memory, self.all.len(), start);
            self.all.push(Counter { unit: unit as u32, role, offset: 0 });
            out.push(Op::new(prim, address).at(beside.position));
            Some(address)
        };
        let is_conditional = |op: &Op| {
            matches!(op.prim.traits.flow, Flow::JumpIfZero | Flow::JumpIfNonzero) && ops.len() <= LONGEST_WORD
        };
        let leads_to_branch =
            |rest: &[Op]| rest.iter().find(|op| op.label().is_some()).is_some_and(is_conditional);
        loops::find(ops, 0, &mut self.labels);
        add(Role::Calls, &ops[0], &mut body.ops);
        let mut reached = leads_to_branch(ops).then(|| add(Role::Tally, &ops[0], &mut body.ops)).flatten();
        let mut sites = SmallVec::<[Site; 8]>::new();
        for (at, op) in ops.iter().enumerate() {
            op.spell_out(|each| body.ops.push(each));
            if op.prim == Prim::LABEL {
                if self.labels[op.argument as usize].last_branch_back.is_some() {
                    add(Role::Rounds(op.argument as u32), op, &mut body.ops);
                }
                reached =
                    leads_to_branch(&ops[at + 1..]).then(|| add(Role::Tally, op, &mut body.ops)).flatten();
            } else if is_conditional(op) {
                let next = add(Role::Tally, op, &mut body.ops);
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
        match (word, role) {
            (Some(word), Role::Calls) => {
                return Ok(self
                    .compile(dictionary, machine, Entry::canonical(word), &mut |_, _| {})?
                    .address);
            }
            (Some(word), Role::Rounds(label)) => {
                // A word with such a loop is hot from its next call on.
                let entry =
                    self.counters.all[..index].iter().rposition(|counter| counter.role == Role::Calls);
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
            _ => {}
        }
        set(&machine.memory, index, u32::MAX);
        Ok(machine.code.origin() + offset as usize)
    }
}
