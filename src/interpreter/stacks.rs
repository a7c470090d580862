//! How words written in Rust take and leave their items.

use super::Forth;
use crate::ir::WordId;
use crate::runtime::{Bytes, Cell, Outcome};

impl Forth {
    #[inline]
    pub fn push(&mut self, value: i64) -> Outcome {
        self.machine.data().push(value)
    }

    #[inline]
    pub fn pop(&mut self) -> Outcome<i64> {
        self.machine.data().pop()
    }

    /// Pushes in the order of a stack comment.
    #[inline]
    pub fn push_all<const N: usize>(&mut self, values: [i64; N]) -> Outcome {
        self.machine.data().push_all(values)
    }

    /// Pops into the order of a stack comment.
    #[inline]
    pub fn pop_all<const N: usize>(&mut self) -> Outcome<[i64; N]> {
        self.machine.data().pop_all()
    }

    #[inline]
    pub fn push_flag(&mut self, flag: bool) -> Outcome {
        self.push(-i64::from(flag))
    }

    #[inline]
    pub fn push_double(&mut self, value: i128) -> Outcome {
        self.push_all([value as i64, (value >> 64) as i64])
    }

    #[inline]
    pub fn pop_double(&mut self) -> Outcome<i128> {
        let [low, high] = self.pop_all()?;
        Ok(i128::from(high) << 64 | i128::from(low as u64))
    }

    #[inline]
    pub fn push_float(&mut self, value: f64) -> Outcome {
        self.machine.floats().push(value.to_bits() as i64)
    }

    #[inline]
    pub fn pop_float(&mut self) -> Outcome<f64> {
        Ok(f64::from_bits(self.machine.floats().pop()? as u64))
    }

    #[inline]
    pub fn push_bytes(&mut self, bytes: Bytes) -> Outcome {
        self.push_all([bytes.address(), bytes.len() as i64])
    }

    /// Pops an address and a length, which must be readable.
    #[inline]
    pub fn pop_bytes(&mut self) -> Outcome<Bytes> {
        let [address, length] = self.pop_all()?;
        self.machine.memory.bytes(address, length)
    }

    pub fn push_xt(&mut self, word: WordId) -> Outcome {
        let xt = self.xt(word);
        self.push(xt)
    }

    /// Pushes zero for none. The program may execute a name token, so it counts as an xt.
    #[inline]
    pub fn push_name_token(&mut self, word: Option<WordId>) -> Outcome {
        let token = word.map_or(0, |word| self.xt(word));
        self.push(token)
    }

    pub fn pop_xt(&mut self) -> Outcome<WordId> {
        let xt = self.pop()?;
        self.word_at(xt)
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> i64 {
        self.machine.memory.get(cell)
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: i64) {
        self.machine.memory.set(cell, value);
    }
}
