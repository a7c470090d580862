//! How words written in Rust take and leave words, and reach the system's variables.

use super::System;
use crate::ir::WordId;
use crate::runtime::{Cell, Outcome};

impl System {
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
