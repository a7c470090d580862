//! Word lists and the search order, as programs see them.
//!
//! A wid is a closure that looks up a name in its list, whose number it has captured. The order is
//! in the program's memory, where compiled code changes it: CONTEXT holds the list that is searched
//! first, and an array the others. Rust reads it again before a search whenever it has changed.

use super::System;
use crate::dictionary::ListId;
use crate::ir::WordId;
use crate::runtime::{Area, CLOSURE_BYTES, Cell, HEADER_BYTES, Outcome, SharedRoutine, Throw};

pub const LONGEST_ORDER: usize = 256;

/// Offsets from a wid.
const ACTION: i64 = HEADER_BYTES as i64;
const NUMBER: i64 = CLOSURE_BYTES as i64;

impl System {
    pub(super) fn install_lists(&mut self) -> Outcome {
        for list in ListId::BUILT_IN {
            assert_eq!(self.add_list_running(Area::System, false, 0)?, list);
        }
        let others = self.machine.memory.take_aligned(Area::System, 8 * LONGEST_ORDER)?;
        self.set(Cell::OtherLists, others);
        self.set_current(ListId::FORTH);
        self.set_order(&[ListId::ROOT, ListId::FORTH, ListId::FORTH])
    }

    /// Says what executing a wid runs. The built-in lists are older than that word.
    pub fn set_list_action(&mut self, action: WordId) -> Outcome {
        let xt = self.xt(action);
        for list in ListId::BUILT_IN {
            self.machine.memory.store(self.dictionary.lists.wid(list) + ACTION, xt)?;
        }
        Ok(())
    }

    pub fn add_list(&mut self, case_sensitive: bool) -> Outcome<ListId> {
        let action = self.machine.memory.fetch(self.dictionary.lists.wid(ListId::FORTH) + ACTION)?;
        self.add_list_running(Area::Names, case_sensitive, action)
    }

    fn add_list_running(&mut self, area: Area, case_sensitive: bool, action: i64) -> Outcome<ListId> {
        let wid = self.machine.memory.take_aligned(area, CLOSURE_BYTES + 8)?;
        let list = self.dictionary.lists.add(wid, case_sensitive).ok_or(Throw::DICTIONARY_FULL)?;
        let cells = [self.machine.shared_routine(SharedRoutine::Closure), wid, action, list.0.into()];
        self.machine.memory.write(wid, bytemuck::bytes_of(&cells)).map(|()| list)
    }

    /// Drops all but the first `count` lists, whose words must have been removed.
    pub(super) fn remove_lists(&mut self, count: usize) -> Outcome {
        for list in (count as u32..self.dictionary.lists.count() as u32).map(ListId) {
            self.machine.memory.store(self.dictionary.lists.wid(list) + ACTION, 0)?;
        }
        self.dictionary.lists.truncate(count);
        Ok(())
    }

    /// The list that `wid` stands for, if it is a wid.
    #[inline]
    pub fn list_of(&self, wid: i64) -> Option<ListId> {
        let list = ListId(self.machine.memory.fetch(wid.wrapping_add(NUMBER)).ok()? as u32);
        self.dictionary.lists.has(list, wid).then_some(list)
    }

    #[inline]
    pub fn list_at(&mut self, wid: i64) -> Outcome<ListId> {
        self.list_of(wid).ok_or_else(|| self.fail(Throw::BAD_ADDRESS, format!("{wid} is not a word list")))
    }

    #[inline]
    pub fn pop_list(&mut self) -> Outcome<ListId> {
        let wid = self.pop()?;
        self.list_at(wid)
    }

    pub fn push_list(&mut self, list: ListId) -> Outcome {
        self.push(self.dictionary.lists.wid(list))
    }

    /// The list that new words go into.
    #[inline]
    pub fn current(&mut self) -> Outcome<ListId> {
        self.list_at(self.get(Cell::Current)).inspect_err(|_| self.set_current(ListId::FORTH))
    }

    pub fn set_current(&mut self, list: ListId) {
        self.set(Cell::Current, self.dictionary.lists.wid(list));
    }

    /// The search order; the last list is searched first.
    #[inline]
    pub fn order(&mut self) -> Outcome<&[ListId]> {
        if self.get(Cell::Context) != self.get(Cell::SeenContext) {
            self.read_order()?;
        }
        Ok(&self.dictionary.lists.order)
    }

    /// If the program has stored something else than a wid, the order that was last read comes back.
    fn read_order(&mut self) -> Outcome {
        let mut order = std::mem::take(&mut self.dictionary.lists.order);
        let old = order.len();
        if let Err(throw) = self.append_order(&mut order) {
            return self.set_order(&order[..old]).and(Err(throw));
        }
        order.drain(..old);
        self.dictionary.lists.order = order;
        self.set(Cell::SeenContext, self.get(Cell::Context));
        Ok(())
    }

    fn append_order(&mut self, order: &mut Vec<ListId>) -> Outcome {
        let (first, others) = (self.get(Cell::Context), self.get(Cell::OtherLists));
        let count = self.machine.memory.fetch(others)?;
        for index in 1..=count {
            order.push(self.list_at(self.machine.memory.fetch(others + 8 * index)?)?);
        }
        if first != 0 || count != 0 {
            order.push(self.list_at(first)?);
        }
        Ok(())
    }

    /// `order` is one that [`System::order`] gave.
    pub(super) fn set_order(&mut self, order: &[ListId]) -> Outcome {
        let (lists, array) = (&self.dictionary.lists, self.get(Cell::OtherLists));
        let (first, others) =
            order.split_last().map_or((0, order), |(&first, rest)| (lists.wid(first), rest));
        self.machine.memory.store(array, others.len() as i64)?;
        for (index, &list) in (1..).zip(others) {
            self.machine.memory.store(array + 8 * index, lists.wid(list))?;
        }
        self.set(Cell::Context, first);
        self.set(Cell::SeenContext, first);
        self.dictionary.lists.order = order.to_vec();
        Ok(())
    }
}
