//! Lets optimised code notice that a word which it has taken in has been given another action.
//!
//! DOES> can change any word with data, at any time, even while that code is running. So an xt is
//! compared with a cell that holds the word's xt only for as long as the word stays the same.

use crate::dictionary::Dictionary;
use crate::ir::WordId;
use crate::runtime::{Area, Memory};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Neither an xt nor a number that a program is likely to EXECUTE by mistake.
const CHANGED: i64 = i64::MIN + 0xDEF_EC7;

#[derive(Default, Serialize, Deserialize)]
pub struct Guards {
    cells: BTreeMap<WordId, i64>,
    spare: Vec<i64>,
}

impl Guards {
    /// The address of the word's cell. A word that has changed under one gets no other.
    pub(super) fn cell(&mut self, dictionary: &Dictionary, memory: &Memory, word: WordId) -> Option<i64> {
        if let Some(&cell) = self.cells.get(&word) {
            return (memory.fetch(cell) != Ok(CHANGED)).then_some(cell);
        }
        let cell = self.spare.pop().or_else(|| memory.take_aligned(Area::System, 8).ok())?;
        memory.store(cell, dictionary.header(word)).ok()?;
        self.cells.insert(word, cell);
        Some(cell)
    }

    /// Says that the word has changed. True if some code had relied on it.
    pub fn revoke(&mut self, memory: &Memory, word: WordId) -> bool {
        let Some(&cell) = self.cells.get(&word) else { return false };
        let was_relied_on = memory.fetch(cell) != Ok(CHANGED);
        memory.store(cell, CHANGED).expect("the system area is mapped");
        was_relied_on
    }

    /// No code that can still run may have taken in `first` or a later word.
    pub fn forget(&mut self, first: WordId) {
        self.spare.extend(self.cells.split_off(&first).into_values());
    }
}
