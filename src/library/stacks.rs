//! The data and float stacks, as the host sees them.

use super::Error;
use crate::interpreter::System;
use crate::runtime::{Outcome, Throw};

/// The stacks of an instance. A closure gets them, and so does [`Forth::stacks`](super::Forth::stacks).
pub struct Stacks<'a>(pub(super) &'a mut System);

impl Stacks<'_> {
    fn attempt<T>(&mut self, action: impl FnOnce(&mut System) -> Outcome<T>) -> Result<T, Error> {
        let failure = |system: &mut System, throw: Throw| {
            Error::take(system, throw).unwrap_or_else(|| Error::throw(throw.code, "QUIT ran"))
        };
        action(self.0).map_err(|throw| failure(self.0, throw))
    }

    /// The number of cells on the data stack.
    pub fn depth(&self) -> usize {
        self.0.task.data().depth().max(0) as usize
    }

    /// Pushes a cell. Fails with code -3 if the stack is full.
    pub fn push(&mut self, value: i64) -> Result<(), Error> {
        self.attempt(|system| system.push(value))
    }

    /// Pops a cell. Fails with code -4 if there is none.
    pub fn pop(&mut self) -> Result<i64, Error> {
        self.attempt(|system| system.pop())
    }

    /// Pushes on the float stack. Fails with code -44 if it is full.
    pub fn push_float(&mut self, value: f64) -> Result<(), Error> {
        self.attempt(|system| system.push_float(value))
    }

    /// Pops from the float stack. Fails with code -45 if it is empty.
    pub fn pop_float(&mut self) -> Result<f64, Error> {
        self.attempt(|system| system.pop_float())
    }

    /// Pushes the address and length of a copy of `bytes`, which lasts until the program FREEs it.
    pub fn push_bytes(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let (bytes, length) = (bytes.as_ref(), bytes.as_ref().len() as i64);
        self.attempt(|system| {
            let allocate = system.builtin("allocate")?;
            system.push(length)?;
            system.execute(allocate)?;
            let [address, 0] = system.pop_all()? else { return Err(Throw::ALLOCATE_FAILED) };
            system.machine.memory.write(address, bytes)?;
            system.push_all([address, length])
        })
    }

    /// Pops an address and a length, and copies the bytes there. Fails with code -9 if they are not mapped.
    ///
    /// # Safety
    /// The cells can name any memory of the process. Nothing else may be changing or unmapping it.
    pub unsafe fn pop_bytes(&mut self) -> Result<Vec<u8>, Error> {
        self.attempt(|system| Ok(system.pop_bytes()?.to_vec()))
    }

    /// Prints as TYPE would, in order with the program's own output.
    pub fn print(&mut self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        self.attempt(|system| system.write(text.as_ref()))
    }
}
