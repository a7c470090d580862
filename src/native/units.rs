//! The code compiled so far: which entry leads where, who calls it, and what source it came from.
//!
//! A call to an entry without code goes to that entry's stub. Every call is on its entry's list,
//! and is redirected whenever the entry gets, changes or loses its code.

use super::Compiled;
use crate::dictionary::Dictionary;
use crate::ir::{Context, Entry, Inlined, Position, WordId};
use crate::runtime::{Machine, Stack};
use crate::table::Prim;
use serde::{Deserialize, Serialize};

const UNIT_ALIGNMENT: usize = 16;

/// The code of one body.
#[derive(Serialize, Deserialize)]
pub struct Unit {
    pub word: WordId,
    /// The newest word that this code depends on.
    pub newest: WordId,
    pub optimised: bool,
    /// The counter of the loop at which it starts, if it does.
    pub takes_over: Option<u32>,
    /// Offsets into the code space.
    start: u32,
    end: u32,
    first_mark: u32,
    first_call: u32,
    frame_cells: u32,
    /// The size of the dictionary when it was compiled, or the least since.
    words_then: u32,
    /// No entry leads to it any more.
    dead: bool,
    word_lives: bool,
    inlined: Box<[Inlined]>,
}

impl Unit {
    pub fn new(word: WordId) -> Unit {
        let inlined = Box::default();
        Unit {
            word,
            newest: word,
            optimised: false,
            takes_over: None,
            start: 0,
            end: 0,
            first_mark: 0,
            first_call: 0,
            frame_cells: 0,
            words_then: 0,
            dead: false,
            word_lives: true,
            inlined,
        }
    }
}

/// Says where the code from an offset on came from.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct CodeMark {
    offset: u32,
    position: Position,
    context: Context,
    /// The cells of the frame that are given up for a call.
    released: u16,
}

#[derive(Serialize, Deserialize)]
struct CallSite {
    end: u32,
    entry: u32,
    /// One more than the index of the previous call to the same entry.
    previous: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Way {
    /// Zero while it has no code.
    offset: u32,
    last_call: u32,
}

/// One word in a backtrace, and where in it the program is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BacktraceFrame {
    pub word: WordId,
    pub position: Position,
}

#[derive(Serialize, Deserialize)]
pub struct Units {
    base: usize,
    first_address: usize,
    units: Vec<Unit>,
    marks: Vec<CodeMark>,
    calls: Vec<CallSite>,
    ways: Vec<Way>,
    /// The offsets that a THROW can go to, in order. They lie in CATCH frames, and are no return addresses.
    landings: Vec<u32>,
}

/// What [`Units::forget`] has found.
pub struct Forgotten {
    /// How many words' places must stay taken.
    pub kept: usize,
    /// The older words that have lost code, once for each unit.
    pub survivors: Vec<WordId>,
}

impl Units {
    pub fn new(machine: &Machine) -> Units {
        let (base, first_address) = (machine.code.origin(), machine.code.for_words().start);
        Units {
            base,
            first_address,
            units: Vec::new(),
            marks: Vec::new(),
            calls: Vec::new(),
            ways: Vec::new(),
            landings: Vec::new(),
        }
    }

    pub fn all(&self) -> &[Unit] {
        &self.units
    }

    /// The word of the unit with this index, unless that has been forgotten.
    pub fn living_word(&self, index: usize) -> Option<WordId> {
        self.units.get(index).filter(|unit| unit.word_lives).map(|unit| unit.word)
    }

    /// The address of the unit with this index, if that still takes over from the given counter's loop.
    pub fn takeover(&self, index: usize, counter: usize) -> Option<usize> {
        let unit =
            self.units.get(index).filter(|unit| !unit.dead && unit.takes_over == Some(counter as u32))?;
        Some(self.base + unit.start as usize)
    }

    pub fn next_address(&self) -> usize {
        self.units
            .last()
            .map_or(self.first_address, |unit| self.base + unit.end as usize)
            .next_multiple_of(UNIT_ALIGNMENT)
    }

    pub fn address_of(&self, entry: Entry) -> Option<usize> {
        self.ways.get(entry.index()).filter(|way| way.offset != 0).map(|way| self.base + way.offset as usize)
    }

    fn way(&mut self, entry: Entry) -> &mut Way {
        self.ways.resize(self.ways.len().max(entry.index() + 1), Way::default());
        &mut self.ways[entry.index()]
    }

    pub fn address_or_stub(&self, dictionary: &Dictionary, machine: &mut Machine, entry: Entry) -> usize {
        self.address_of(entry).unwrap_or_else(|| {
            machine.write_stub(entry.index(), dictionary.header(entry.word) + i64::from(entry.direct));
            machine.code.stub(entry.index())
        })
    }

    /// Stubs are not saved with the code that calls them.
    pub fn rewrite_stubs(&self, dictionary: &Dictionary, machine: &mut Machine) {
        for (index, _) in self.ways.iter().enumerate().filter(|(_, way)| way.last_call != 0) {
            self.address_or_stub(dictionary, machine, Entry::from_argument(index as i64));
        }
    }

    pub fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// Where the calls lead, from the one with this index on.
    pub fn callees_from(&self, first: usize) -> impl Iterator<Item = Entry> {
        self.calls[first..].iter().map(|call| Entry::from_argument(call.entry.into()))
    }

    /// Puts finished code in place, unless there is no room for it.
    pub fn add(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        unit: Unit,
        compiled: &Compiled,
    ) -> bool {
        let Compiled { body, plan, code, address } = compiled;
        // The fault handler reads a whole instruction's length beyond any instruction.
        if address + code.bytes.len() + UNIT_ALIGNMENT > machine.code.for_words().end {
            return false;
        }
        machine.code.write(*address, &code.bytes);
        let start = (address - self.base) as u32;
        self.units.push(Unit {
            start,
            end: start + code.bytes.len() as u32,
            first_mark: self.marks.len() as u32,
            first_call: self.calls.len() as u32,
            frame_cells: body.frame_cells,
            words_then: dictionary.count() as u32,
            inlined: body.inlined.as_slice().into(),
            ..unit
        });
        let mut last = None;
        for (step, bytes) in plan.steps.iter().zip(&code.steps).filter(|(_, bytes)| !bytes.is_empty()) {
            // Of the operations in a superinstruction, blame the one that can fail.
            let covered = &body.ops[step.covers()];
            let can_fail = covered
                .iter()
                .rfind(|op| op.prim.traits.traps || op.prim.traits.access != Default::default());
            let op = can_fail.or(covered.last()).unwrap_or(&body.ops[step.at as usize]);
            let released = match body.ops[..step.at as usize].last() {
                Some(before) if before.prim == Prim::FRAME && before.context.has_frame() => {
                    (-before.argument / 8).max(0) as u16
                }
                _ => 0,
            };
            if last.replace((op.position, op.context, released)) != last {
                self.marks.push(CodeMark {
                    offset: start + bytes.start,
                    position: op.position,
                    context: op.context,
                    released,
                });
            }
        }
        self.note_landings(start, compiled);
        for &(end, entry) in &code.calls {
            let number = self.calls.len() as u32 + 1;
            let previous = std::mem::replace(&mut self.way(entry).last_call, number);
            self.calls.push(CallSite { end: start + end, entry: entry.index() as u32, previous });
        }
        true
    }

    fn note_landings(&mut self, start: u32, Compiled { body, plan, code, .. }: &Compiled) {
        let first = self.landings.len();
        for op in body.ops.iter().filter(|op| op.prim == Prim::TRY) {
            let at = plan.labels[op.argument as usize].at.expect("every label is placed");
            let steps_up_to_label = plan.steps.partition_point(|step| step.at <= at);
            self.landings.push(start + code.steps[steps_up_to_label - 1].end);
        }
        self.landings[first..].sort_unstable();
    }

    /// Sends all calls of an entry, and EXECUTE, to new code, or with none back to the compiler.
    pub fn set_entry(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        entry: Entry,
        address: Option<usize>,
    ) {
        let offset = address.map_or(0, |address| (address - self.base) as u32);
        self.way(entry).offset = offset;
        let mut number = self.way(entry).last_call;
        if number != 0 {
            let target = self.address_or_stub(dictionary, machine, entry);
            while let Some(call) = number.checked_sub(1).map(|index| &self.calls[index as usize]) {
                machine.code.retarget(self.base + call.end as usize, target);
                number = call.previous;
            }
        }
        if !entry.direct {
            let code = address.unwrap_or(machine.compile_routine());
            machine.memory.store(dictionary.header(entry.word), code as i64).expect("headers are mapped");
        }
    }

    pub fn reset(&mut self, dictionary: &Dictionary, machine: &mut Machine, word: WordId) {
        for entry in [false, true].map(|direct| Entry { word, direct }) {
            if self.address_of(entry).is_some() {
                self.set_entry(dictionary, machine, entry, None);
            }
        }
    }

    pub fn reset_dependants(&mut self, dictionary: &Dictionary, machine: &mut Machine, word: WordId) {
        for index in self.compiled_since(word) {
            if let Some(dependant) = self.living_word(index).filter(|_| self.units[index].newest >= word) {
                self.reset(dictionary, machine, dependant);
            }
        }
    }

    fn compiled_since(&self, word: WordId) -> std::ops::Range<usize> {
        self.units.iter().rposition(|unit| unit.words_then <= word.0).map_or(0, |index| index + 1)
            ..self.units.len()
    }

    pub fn index_at(&self, address: usize) -> Option<usize> {
        let offset = u32::try_from(address.wrapping_sub(self.base)).ok()?;
        let index = self.units.partition_point(|unit| unit.start <= offset).checked_sub(1)?;
        (offset < self.units[index].end).then_some(index)
    }

    pub fn unit_at(&self, address: usize) -> Option<&Unit> {
        self.index_at(address).map(|index| &self.units[index])
    }

    /// The units that the return stack may still lead back to, innermost first.
    pub fn active<'a>(&'a self, returns: &'a Stack) -> impl Iterator<Item = usize> + 'a {
        returns.cells_from_top().filter_map(|cell| self.index_at(cell.wrapping_sub(1)))
    }

    /// Appends the word whose code is at `address`, after those inlined there. Gives its frame's cells.
    pub fn frames_at(&self, address: usize, frames: &mut Vec<BacktraceFrame>) -> Option<usize> {
        let unit = self.unit_at(address)?;
        let marks = &self.marks[unit.first_mark as usize..];
        let offset = (address - self.base) as u32;
        let mark = marks[marks.partition_point(|mark| mark.offset <= offset).checked_sub(1)?];
        let (mut position, mut context) = (mark.position, mark.context);
        while let Some(inlined) = context.inlined().map(|index| unit.inlined[index]) {
            frames.push(BacktraceFrame { word: inlined.word, position });
            (position, context) = (inlined.call, inlined.caller);
        }
        frames.push(BacktraceFrame { word: unit.word, position });
        Some(if mark.context.has_frame() {
            unit.frame_cells as usize - usize::from(mark.released)
        } else {
            0
        })
    }

    /// The words that were running, innermost first, up to about `most`.
    pub fn backtrace(
        &self,
        returns: &Stack,
        faulted_at: Option<usize>,
        return_stack: usize,
        most: usize,
    ) -> Vec<BacktraceFrame> {
        // After an overflow the pointer stands a little beyond the stack.
        let top = return_stack.max(returns.bottom() - 8 * returns.capacity());
        self.frames_in(faulted_at, |index| returns.cell_at(top.wrapping_add(8 * index)), most)
    }

    /// As [`Units::backtrace`], for the cells that `cell_at` gives by their distance from the top.
    pub fn frames_in(
        &self,
        faulted_at: Option<usize>,
        cell_at: impl Fn(usize) -> Option<usize>,
        most: usize,
    ) -> Vec<BacktraceFrame> {
        let mut frames = Vec::new();
        let mut index = faulted_at.and_then(|address| self.frames_at(address, &mut frames)).unwrap_or(0);
        for _ in 0..most * 64 {
            let Some(cell) = cell_at(index).filter(|_| frames.len() < most) else { break };
            index += 1;
            if self.landings.binary_search(&(cell.wrapping_sub(self.base) as u32)).is_err() {
                index += self.frames_at(cell.wrapping_sub(1), &mut frames).unwrap_or(0);
            }
        }
        frames
    }

    /// Drops all code that depends on `first` or a later word, and reuses its room unless it is running.
    pub fn forget(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        first: WordId,
    ) -> Forgotten {
        let mut survivors = Vec::new();
        for index in self.compiled_since(first) {
            let unit = &mut self.units[index];
            unit.words_then = first.0;
            unit.word_lives &= unit.word < first;
            if unit.newest >= first && !std::mem::replace(&mut unit.dead, true) {
                let word = unit.word;
                survivors.extend(unit.word_lives.then_some(word));
                self.reset(dictionary, machine, word);
            }
        }
        self.ways.truncate(Entry::canonical(first).index());
        // Running code of a surviving word may still compare an xt with that of a forgotten one.
        let (mut running, mut kept) = (0, 0);
        for index in self.active(returns) {
            let unit = &self.units[index];
            running = running.max(index + 1);
            kept = kept.max(if unit.word < first { unit.newest.index() + 1 } else { 0 });
        }
        while self.units.len() > running
            && let Some(unit) = self.units.pop_if(|unit| unit.dead)
        {
            self.marks.truncate(unit.first_mark as usize);
            self.landings.truncate(self.landings.partition_point(|&landing| landing < unit.start));
            for (index, call) in self.calls.iter().enumerate().skip(unit.first_call as usize).rev() {
                if let Some(way) =
                    self.ways.get_mut(call.entry as usize).filter(|way| way.last_call as usize == index + 1)
                {
                    way.last_call = call.previous;
                }
            }
            self.calls.truncate(unit.first_call as usize);
        }
        Forgotten { kept, survivors }
    }
}
