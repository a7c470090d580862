//! The command line, as a live list that the system and the program both consume.
//!
//! `argv` points to an array of C strings whose first is the program's name, and `argc` counts them.

use super::System;
use crate::runtime::{Area, Bytes, Cell, Outcome};

impl System {
    pub fn set_arguments<'a>(&mut self, arguments: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
        let memory = &self.machine.memory;
        let keep = |text: &[u8]| memory.keep(Area::System, &[text, &[0]].concat()).map(Bytes::address);
        let pointers = arguments.into_iter().map(keep).chain([Ok(0)]).collect::<Outcome<Vec<_>>>()?;
        let array = memory.take_aligned(Area::System, 8 * pointers.len())?;
        memory.write(array, bytemuck::cast_slice(&pointers))?;
        self.set(Cell::Argv, array);
        self.set(Cell::Argc, pointers.len() as i64 - 1);
        Ok(())
    }

    /// The text of a zero-terminated string.
    pub fn c_string(&self, address: i64) -> Outcome<Bytes> {
        let mut length = 0;
        while self.machine.memory.bytes(address.wrapping_add(length), 1)?[0] != 0 {
            length += 1;
        }
        self.machine.memory.bytes(address, length)
    }

    pub fn argument(&self, index: i64) -> Outcome<Option<Bytes>> {
        let slot = (0..self.get(Cell::Argc))
            .contains(&index)
            .then(|| self.get(Cell::Argv).wrapping_add(index.wrapping_mul(8)));
        slot.map(|slot| self.c_string(self.machine.memory.fetch(slot)?)).transpose()
    }

    /// Removes and gives the first argument after the program's name.
    pub fn next_argument(&mut self) -> Outcome<Option<Bytes>> {
        let (argument, array) = (self.argument(1)?, self.get(Cell::Argv));
        if argument.is_some() {
            let program = self.machine.memory.fetch(array)?;
            self.machine.memory.store(array + 8, program)?;
            self.set(Cell::Argv, array + 8);
            self.set(Cell::Argc, self.get(Cell::Argc) - 1);
        }
        Ok(argument)
    }
}
