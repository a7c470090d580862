//! What compiled code sees of a word through its xt: its header, and its details.
//!
//! ```text
//! a word:     | code | body |                  and, at a fixed place: | operand | name | previous | flags |
//! a closure:  | code | body | action | items |
//! ```
//!
//! Data needs no code of its own. The header of a closure, a variable, a constant or a DOES> child
//! points to a routine that all of its kind share. Only a child that is hot gets its own.

use super::{Dictionary, Meaning, Word};
use crate::ir::WordId;
use crate::runtime::{CLOSURE_BYTES, Details, Machine, Memory, SharedRoutine};
use crate::table::Prim;

/// The bits of [`Details::flags`], with the names by which built-in words know them.
pub const FLAGS: [(&str, u32); 5] = [
    ("(present)", PRESENT),
    ("(immediate)", IMMEDIATE),
    ("(indirect)", INDIRECT),
    ("(holds-cell)", HOLDS_CELL),
    ("(child)", CHILD),
];

const PRESENT: u32 = 1;
const IMMEDIATE: u32 = 2;
/// Interpreting or compiling it runs another word.
const INDIRECT: u32 = 4;
/// TO and IS store a cell in its body.
const HOLDS_CELL: u32 = 8;
/// Its operand is what DOES> gave it.
const CHILD: u32 = 16;

/// What running a closure does: push `body`, then run `action`.
#[derive(Clone, Copy)]
pub struct Closure {
    pub body: i64,
    pub action: WordId,
}

/// The words by their bodies. Only BODY> needs that, so it catches up when it is asked.
#[derive(Default)]
pub(super) struct Bodies {
    newest: foldhash::HashMap<i64, WordId>,
    /// For each word so far: its body, and the older word that had the same.
    entered: Vec<(i64, Option<WordId>)>,
}

impl Bodies {
    pub fn forget(&mut self, first: WordId) {
        for (body, older) in self.entered.drain(first.index().min(self.entered.len())..).rev() {
            match older {
                Some(older) => self.newest.insert(body, older),
                None => self.newest.remove(&body),
            };
        }
    }
}

impl Dictionary {
    /// The newest word for which >BODY gives this address.
    pub fn word_with_body(&mut self, machine: &Machine, body: i64) -> Option<WordId> {
        for word in (self.bodies.entered.len() as u32..self.count() as u32).map(WordId) {
            let body = machine.memory.fetch(self.header(word) + 8).expect("headers are mapped");
            self.bodies.entered.push((body, self.bodies.newest.insert(body, word)));
        }
        self.bodies.newest.get(&body).copied().filter(|_| body != 0)
    }

    /// The closure that `xt` points to, unless a MARKER has removed its code.
    pub fn closure_at(&self, machine: &Machine, xt: i64) -> Option<Closure> {
        self.read_closure(&machine.memory, machine.shared_routine(SharedRoutine::Closure), xt)
    }

    /// As [`Dictionary::closure_at`], given the routine that closures share.
    pub fn read_closure(&self, memory: &Memory, routine: i64, xt: i64) -> Option<Closure> {
        let cells = memory.bytes(xt, CLOSURE_BYTES as i64).ok()?;
        let [code, body, action]: [i64; 3] = bytemuck::pod_read_unaligned(&cells);
        if code != routine {
            return None;
        }
        Some(Closure { body, action: self.word_at(action)? })
    }

    /// Writes the details of a word. A DOES> child gets code of its own after `runs_left` runs.
    pub fn publish(&self, machine: &Machine, word: WordId, runs_left: i32) {
        let (entry, header) = (&self[word], self.header(word));
        let (routine, operand) = match entry.meaning {
            Meaning::Constant(value) | Meaning::Created { body: value, action: None } => {
                (Some(SharedRoutine::Constant), value)
            }
            Meaning::Created { body, action: Some(action) } => {
                // A field pushes its offset, of which >BODY gives a copy.
                let pushes_own_body = machine.memory.fetch(header + 8) == Ok(body);
                (pushes_own_body.then_some(SharedRoutine::Child), self.header(action))
            }
            _ => (None, 0),
        };
        let details = Details {
            operand,
            name: entry.name.address(),
            name_length: entry.name.len() as u32,
            previous: self.lists.previous(word).map_or(0, |previous| (self.header(previous) - header) as i32),
            runs_left,
            flags: self.flags(entry),
        };
        self.write_details(machine, word, details);
        if !self.has_own_code(machine, word) {
            let code = routine.map_or(machine.compile_routine() as i64, |each| machine.shared_routine(each));
            machine.memory.store(header, code).expect("headers are mapped");
        }
    }

    /// Makes the xt of a removed word fail.
    pub(super) fn withdraw(&self, machine: &Machine, word: WordId) {
        self.write_details(machine, word, Details::default());
        machine
            .memory
            .store(self.header(word), machine.compile_routine() as i64)
            .expect("headers are mapped");
    }

    fn flags(&self, word: &Word) -> u32 {
        let stores_cell = |store: WordId| matches!(self[store].meaning, Meaning::Primitive(Prim::STORE));
        let bit = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
        PRESENT
            | bit(IMMEDIATE, word.immediate)
            | bit(INDIRECT, word.compilation.is_some() || matches!(word.meaning, Meaning::Synonym(_)))
            | bit(HOLDS_CELL, word.to.is_some_and(stores_cell) && word.to_method.is_none())
            | bit(CHILD, matches!(word.meaning, Meaning::Created { action: Some(_), .. }))
    }

    fn has_own_code(&self, machine: &Machine, word: WordId) -> bool {
        let code = machine.memory.fetch(self.header(word)).expect("headers are mapped");
        machine.code.for_words().contains(&(code as usize))
    }

    fn write_details(&self, machine: &Machine, word: WordId, details: Details) {
        let address = 2 * self.header(word) + machine.memory.details_offset();
        machine.memory.write(address, bytemuck::bytes_of(&details)).expect("details are mapped");
    }
}
