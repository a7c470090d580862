//! Taking the dictionary back to an earlier state.

use super::System;
use crate::dictionary::{ListId, Meaning, Word};
use crate::ir::{Position, WordId};
use crate::runtime::{Area, Cell, Outcome, Throw};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
struct Mark {
    first: WordId,
    latest: Option<WordId>,
    lists: usize,
    order: Vec<ListId>,
    current: ListId,
    here: i64,
    names: usize,
    included: usize,
    needed_source: Position,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    marks: Vec<Mark>,
    /// Words that were given a newer word to run, which may be forgotten before they are.
    patched: Vec<WordId>,
    /// The files that REQUIRE will not load again, each with how many came before it. They are known by
    /// hashes, so that an executable holds none of their paths.
    included: std::collections::HashMap<u64, usize, foldhash::fast::FixedState>,
}

fn hash_of(file: &Path) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), file.as_os_str())
}

impl System {
    pub fn was_included(&self, file: &Path) -> bool {
        self.history.included.contains_key(&hash_of(file))
    }

    pub fn note_included(&mut self, file: PathBuf) {
        let earlier = self.history.included.len();
        self.history.included.entry(hash_of(&file)).or_insert(earlier);
    }

    /// Notes that `word` now runs `action` in some way.
    pub fn note_patch(&mut self, word: WordId, action: WordId) {
        if action > word && self.history.patched.last() != Some(&word) {
            self.history.patched.push(word);
        }
    }

    /// Takes from the words that stay their references to `first` and later words.
    fn undo_patches(&mut self, first: WordId) {
        self.history.patched.retain(|&word| word < first);
        for word in self.history.patched.clone() {
            let Word { meaning, compilation, optimizer, to_method, .. } = &mut self.dictionary[word];
            for slot in [compilation, optimizer, to_method] {
                slot.take_if(|action| *action >= first);
            }
            if let Meaning::Created { action, .. } = meaning
                && action.take_if(|action| *action >= first).is_some()
            {
                self.native.invalidate(&self.dictionary, &mut self.machine, word);
            }
            self.publish(word);
        }
    }

    /// Notes the present state, and gives the number by which to return to it.
    pub fn mark(&mut self) -> Outcome<usize> {
        let mark = Mark {
            first: WordId(self.dictionary.count() as u32),
            latest: self.compiler.latest,
            lists: self.dictionary.lists.count(),
            order: self.order()?.to_vec(),
            current: self.current()?,
            here: self.get(Cell::Here),
            names: self.machine.memory.used(Area::Names),
            included: self.history.included.len(),
            needed_source: self.sources.needed,
        };
        self.history.marks.push(mark);
        Ok(self.history.marks.len() - 1)
    }

    pub fn return_to_mark(&mut self, number: usize) -> Outcome {
        let mark = self.history.marks.drain(number.min(self.history.marks.len())..).next();
        let mark = mark.ok_or(Throw::BAD_FORGET)?;
        self.forget(mark.first)?;
        self.remove_lists(mark.lists)?;
        self.compiler.latest = mark.latest;
        self.sources.needed = mark.needed_source;
        self.give_back_data(mark.here);
        self.machine.memory.rewind(Area::Names, mark.names);
        if self.history.included.len() > mark.included {
            self.history.included.retain(|_, earlier| *earlier < mark.included);
        }
        self.set_current(mark.current);
        self.set_order(&mark.order)?;
        self.drop_removed_recognizers()
    }

    /// What FORGET does: the data of the removed words goes too, but word lists stay.
    pub fn forget_from(&mut self, first: WordId) -> Outcome {
        let in_use = self.machine.memory.area(Area::Data).start as i64..self.get(Cell::Here);
        let later = (first.0..self.dictionary.count() as u32).map(WordId);
        let mut bodies = later.filter_map(|word| self.body(word).ok());
        let here = bodies.find(|body| in_use.contains(body)).unwrap_or(in_use.end);
        self.forget(first)?;
        self.give_back_data(here);
        self.drop_removed_recognizers()
    }

    /// An executable would carry what lay there, in whatever is allotted next and never set.
    fn give_back_data(&mut self, here: i64) {
        let (data, end) = (self.machine.memory.area(Area::Data), self.get(Cell::Here) as usize);
        if self.is_for_image() && data.contains(&(here as usize)) && (here as usize..=data.end).contains(&end)
        {
            // Without `/proc` nothing can be saved either.
            let _ = self.machine.memory.erase(here as usize..end);
        }
        self.set(Cell::Here, here);
    }

    /// Removes `first` and every later word, with their code.
    fn forget(&mut self, first: WordId) -> Outcome {
        if self.builtins.includes(first) {
            return Err(self.fail(Throw::BAD_FORGET, "a built-in word cannot be forgotten"));
        }
        while self.compiler.defining().is_some_and(|word| word >= first) {
            self.abandon_definitions(self.compiler.depth() - 1);
        }
        let marks = &mut self.history.marks;
        marks.truncate(marks.partition_point(|mark| mark.first < first));
        self.compiler.latest = self.compiler.latest.filter(|&latest| latest < first);
        self.undo_patches(first);
        let kept = self.native.forget(&self.dictionary, &mut self.machine, self.task.returns(), first);
        for word in self.dictionary.forget(&mut self.machine, first, kept) {
            self.publish(word);
        }
        Ok(())
    }
}
