//! Taking the dictionary back to an earlier state.

use super::Forth;
use crate::dictionary::ListId;
use crate::ir::WordId;
use crate::runtime::{Area, Cell, Outcome, Throw};

pub(super) struct Mark {
    first: WordId,
    latest: Option<WordId>,
    lists: usize,
    order: Vec<ListId>,
    current: ListId,
    here: i64,
    names: usize,
}

impl Forth {
    /// Notes the present state, and gives the number by which to return to it.
    pub fn mark(&mut self) -> usize {
        let lists = &self.dictionary.lists;
        self.markers.push(Mark {
            first: WordId(self.dictionary.count() as u32),
            latest: self.compiler.latest,
            lists: lists.count(),
            order: lists.order.clone(),
            current: lists.current,
            here: self.get(Cell::Here),
            names: self.machine.memory.used(Area::Names),
        });
        self.markers.len() - 1
    }

    pub fn return_to_mark(&mut self, number: usize) -> Outcome {
        let first = self.markers.get(number).ok_or(Throw::BAD_FORGET)?.first;
        let mark = self.markers.swap_remove(number);
        self.markers.truncate(number);
        self.forget(first)?;
        let lists = &mut self.dictionary.lists;
        lists.truncate(mark.lists);
        (lists.order, lists.current, self.compiler.latest) = (mark.order, mark.current, mark.latest);
        self.set(Cell::Here, mark.here);
        self.machine.memory.rewind(Area::Names, mark.names);
        Ok(())
    }

    /// Removes `first` and every later word, with their code.
    pub fn forget(&mut self, first: WordId) -> Outcome {
        if self.builtins.includes(first) {
            return Err(self.fail(Throw::BAD_FORGET, "a built-in word cannot be forgotten"));
        }
        while self.compiler.defining().is_some_and(|word| word >= first) {
            self.abandon_definitions(self.compiler.depth() - 1);
        }
        self.markers.truncate(self.markers.partition_point(|mark| mark.first < first));
        self.compiler.latest = self.compiler.latest.filter(|&latest| latest < first);
        let kept = self.native.forget(&self.dictionary, &mut self.machine, first);
        self.dictionary.forget(&mut self.machine, first, kept);
        Ok(())
    }
}
