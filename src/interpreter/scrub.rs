//! Goes through a program's data before it is saved: erases what loading has left behind and the program
//! can no longer reach, and refuses addresses that would mean nothing in another process.
//!
//! Forth's cells have no types, so any eight bytes that could be an address count as one.

use super::System;
use super::outline::public_name;
use crate::dictionary::Meaning;
use crate::ir::{Position, WordId};
use crate::runtime::{Area, Cell, Outcome, Throw, os};
use std::io;
use std::ops::Range;

/// Bytes that go unless something points to them, or just past them.
struct Leftover {
    addresses: Range<usize>,
    is_reached: bool,
}

/// Where a value was found.
#[derive(Clone, Copy)]
enum Holder {
    Stack,
    Word(WordId),
    Memory(usize),
}

/// The index of the range that holds `address` or ends at it, among ranges in ascending order.
fn find_range<T>(sorted: &[T], range_of: impl Fn(&T) -> &Range<usize>, address: usize) -> Option<usize> {
    let index = sorted.partition_point(|each| range_of(each).start <= address).checked_sub(1)?;
    (address <= range_of(&sorted[index]).end).then_some(index)
}

impl System {
    /// Needs [`System::prepare_for_image`] to have run before the program was loaded.
    pub fn scrub(&mut self) -> Outcome {
        let mut texts: Vec<_> = self.unchanged_copies().collect();
        while let [address @ (1..), length] = self.call_library("(give-up-temporary)", [])? {
            texts.push(address as usize..(address + length) as usize);
        }
        self.forget_buffers()?;
        match self.erase_leftovers(texts).and_then(|()| self.find_foreign_address()) {
            Ok(None) => Ok(()),
            Ok(Some(holder)) => {
                let message = format!(
                    "{} holds an address that C or the kernel gave while loading, which no other run can use; \
                     set it to zero, and get it in the entry word",
                    self.describe(holder)
                );
                Err(self.fail(Throw::BAD_ADDRESS, message))
            }
            Err(error) => {
                Err(self.fail(Throw::of_os_error(&error), format!("cannot read /proc/self: {error}")))
            }
        }
    }

    /// A position as text for the program to keep, which an executable may come to carry.
    pub fn place_to_keep(&self, position: Position) -> Option<String> {
        let mut location = self.sources.locate(position)?;
        if self.is_for_image() {
            location.path = public_name(location.path);
        }
        Some(location.to_string())
    }

    fn program_words(&self) -> impl DoubleEndedIterator<Item = WordId> {
        (0..self.dictionary.count() as u32).map(WordId).filter(|&word| !self.builtins.includes(word))
    }

    /// Calls `visit` with every value that the program could use as an address.
    fn visit_values(&self, visit: &mut impl FnMut(usize, Holder)) -> io::Result<()> {
        for stack in [self.task.data(), self.task.floats()] {
            for depth in 0..stack.depth().max(0) as usize {
                visit(stack.peek(depth).unwrap_or(0) as usize, Holder::Stack);
            }
        }
        for word in self.program_words() {
            match &self.dictionary[word].meaning {
                Meaning::Constant(value) | Meaning::Created { body: value, .. } => {
                    visit(*value as usize, Holder::Word(word))
                }
                Meaning::Colon(ops) => {
                    ops.iter().for_each(|op| visit(op.argument as usize, Holder::Word(word)))
                }
                _ => {}
            }
        }
        self.machine.memory.visit_program_data(|bytes| {
            for cell in bytes.windows(8) {
                visit(bytemuck::pod_read_unaligned(cell), Holder::Memory(cell.as_ptr().addr()));
            }
        })
    }

    fn erase_leftovers(&self, mut candidates: Vec<Range<usize>>) -> io::Result<()> {
        let memory = &self.machine.memory;
        // PAD and the buffer of WORD lie beyond HERE.
        let (data, here) = (memory.area(Area::Data), self.get(Cell::Here) as usize);
        if data.contains(&here) {
            candidates.extend(memory.filled_runs(here..data.end)?);
        }
        candidates.sort_unstable_by_key(|addresses| addresses.start);
        let mut leftovers: Vec<_> =
            candidates.into_iter().map(|addresses| Leftover { addresses, is_reached: false }).collect();
        self.visit_values(&mut |value, _| {
            if let Some(index) = find_range(&leftovers, |leftover| &leftover.addresses, value) {
                leftovers[index].is_reached = true;
            }
        })?;
        for Leftover { addresses, .. } in leftovers.iter().filter(|leftover| !leftover.is_reached) {
            memory
                .bytes_mut(addresses.start as i64, addresses.len() as i64)
                .expect("it has been read")
                .fill(0);
        }
        for area in [Area::Counters, Area::Names] {
            memory.erase(memory.area(area).start + memory.used(area)..memory.area(area).end)?;
        }
        Ok(())
    }

    fn find_foreign_address(&self) -> io::Result<Option<Holder>> {
        if self.foreign.links.is_empty() && !os::program_has_called_kernel() {
            return Ok(None);
        }
        let (foreign, mut found) = (self.machine.foreign_mappings(&self.task)?, None);
        // The system's own cells that point to C's variables are set again at the start.
        let system = self.machine.memory.area(Area::System);
        self.visit_values(&mut |value, holder| {
            let counts =
                !matches!(holder, Holder::Memory(address) if address % 8 != 0 || system.contains(&address));
            if counts && find_range(&foreign, |range| range, value).is_some() {
                found.get_or_insert(holder);
            }
        })?;
        Ok(found)
    }

    fn describe(&self, holder: Holder) -> String {
        let data = self.machine.memory.area(Area::Data);
        let word = match holder {
            Holder::Stack => return "the stack".into(),
            Holder::Word(word) => Some(word),
            Holder::Memory(address) if !data.contains(&address) => return "a block on the heap".into(),
            Holder::Memory(address) => self.program_words().rfind(|&word| {
                matches!(self.dictionary[word].meaning, Meaning::Created { body, .. } if (data.start..=address).contains(&(body as usize)))
            }),
        };
        word.map_or("data space".into(), |word| format!("`{}`", self.dictionary[word].display_name()))
    }
}
