//! Word lists and the search order, as programs see them.
//!
//! A wid is the address of a cell that holds the list's number. Programs may store into CONTEXT
//! and CURRENT, so those two variables are read back before the order is used.

use super::System;
use crate::dictionary::ListId;
use crate::runtime::{Area, Cell, Outcome, Throw};

pub const LONGEST_ORDER: usize = 256;

impl System {
    pub(super) fn install_lists(&mut self) -> Outcome {
        for list in ListId::BUILT_IN {
            assert_eq!(self.add_list(Area::System, false)?, list);
        }
        self.set_current(ListId::FORTH);
        self.set_order(vec![ListId::ROOT, ListId::FORTH, ListId::FORTH])
    }

    pub fn add_list(&mut self, area: Area, case_sensitive: bool) -> Outcome<ListId> {
        let wid = self.machine.memory.take_aligned(area, 8)?;
        let list = self.dictionary.lists.add(wid, case_sensitive);
        self.machine.memory.store(wid, list.0.into()).map(|()| list)
    }

    #[inline]
    pub fn list_at(&mut self, wid: i64) -> Outcome<ListId> {
        let list = self.machine.memory.fetch(wid).ok().map(|number| ListId(number as u32));
        list.filter(|&list| self.dictionary.lists.has(list, wid))
            .ok_or_else(|| self.fail(Throw::BAD_ADDRESS, format!("{wid} is not a word list")))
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
        if self.get(Cell::Context) != self.context {
            self.follow_context()?;
        }
        Ok(&self.dictionary.lists.order)
    }

    #[cold]
    fn follow_context(&mut self) -> Outcome {
        let wid = self.get(Cell::Context);
        self.set(Cell::Context, self.context);
        let (first, mut order) = (self.list_at(wid)?, self.dictionary.lists.order.clone());
        order.pop();
        order.push(first);
        self.set_order(order)
    }

    pub fn set_order(&mut self, order: Vec<ListId>) -> Outcome {
        if order.len() > LONGEST_ORDER {
            return Err(Throw::ORDER_OVERFLOW);
        }
        self.context = order.last().map_or(0, |&first| self.dictionary.lists.wid(first));
        self.set(Cell::Context, self.context);
        self.dictionary.lists.order = order;
        Ok(())
    }
}
