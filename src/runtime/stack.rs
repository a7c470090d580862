//! One of Forth's stacks, as Rust sees it while no Forth code runs.
//!
//! ```text
//! | guard | limit ... pointer: top item ... | bottom: slack | guard |
//! ```
//!
//! Cached and optimised code may read a little beyond the bottom and put it back, hence the slack.

use super::{Outcome, Throw};
use crate::ir::HOLDS_ITEMS;
use crate::target::StackEnd;
use std::cell::Cell;

#[repr(C)]
pub struct Stack {
    /// First, because the glue saves and loads it.
    pointer: Cell<usize>,
    limit: usize,
    bottom: usize,
    /// The argument of the call that Rust is serving, which says whether that holds items.
    caller: Cell<u32>,
    overflow: Throw,
    underflow: Throw,
}

impl Stack {
    pub(super) const GUARD: usize = 64 << 20;
    pub(super) const SLACK: usize = 2048;
    pub(super) const LIMIT: i32 = std::mem::offset_of!(Stack, limit) as i32;
    pub(super) const CALLER: i32 = std::mem::offset_of!(Stack, caller) as i32;

    /// `cells` must be mapped for as long as the stack lives.
    pub(super) fn new(cells: std::ops::Range<usize>, overflow: Throw, underflow: Throw) -> Stack {
        Stack {
            pointer: Cell::new(cells.end),
            limit: cells.start,
            bottom: cells.end,
            caller: Cell::new(0),
            overflow,
            underflow,
        }
    }

    #[inline]
    pub fn pointer(&self) -> usize {
        self.pointer.get()
    }

    #[inline]
    pub fn set_pointer(&self, pointer: usize) {
        self.pointer.set(pointer);
    }

    pub fn bottom(&self) -> usize {
        self.bottom
    }

    pub(super) fn end(&self) -> StackEnd {
        StackEnd {
            bottom: self.bottom as i64,
            slack: Self::SLACK as i32,
            underflow_code: self.underflow.code as i32,
        }
    }

    /// Every address at which an item may lie.
    pub fn range(&self) -> std::ops::Range<usize> {
        self.limit..self.bottom + Self::SLACK
    }

    pub fn cells_from_top(&self) -> impl Iterator<Item = usize> {
        (self.pointer()..).step_by(8).map_while(|address| self.cell_at(address))
    }

    pub fn capacity(&self) -> usize {
        (self.bottom - self.limit) / 8
    }

    /// Negative after an underflow.
    pub fn depth(&self) -> i64 {
        self.bottom.wrapping_sub(self.pointer()) as i64 >> 3
    }

    pub fn clear(&self) {
        self.set_pointer(self.bottom);
    }

    /// What an access at `address` means, if it lies in one of this stack's guards.
    pub(super) fn fault_at(&self, address: usize) -> Option<Throw> {
        let around = self.limit - Self::GUARD / 2..self.bottom + Self::GUARD / 2;
        around.contains(&address).then_some(if address < self.limit { self.overflow } else { self.underflow })
    }

    /// Optimised code may hold items from beyond the bottom in registers, and pass arguments in their place.
    #[cold]
    fn may_use_slack(&self, address: usize, bytes: usize) -> bool {
        i64::from(self.caller.get()) & HOLDS_ITEMS != 0
            && (self.limit..=self.bottom + Self::SLACK - bytes).contains(&address)
    }

    /// Fails if the pointer has left the stack.
    #[inline]
    pub fn check(&self) -> Outcome {
        if (self.limit..=self.bottom).contains(&self.pointer()) {
            Ok(())
        } else {
            Err(self.beyond(self.pointer()))
        }
    }

    #[cold]
    fn beyond(&self, address: usize) -> Throw {
        if address < self.limit { self.overflow } else { self.underflow }
    }

    #[inline]
    pub(super) fn read(&self, address: usize) -> Outcome<i64> {
        // SAFETY: `cells` gives only addresses within the mapped stack.
        self.cells::<1>(address).map(|cell| unsafe { cell.read_unaligned()[0] })
    }

    /// The cell at `address`, if that lies within the stack.
    pub fn cell_at(&self, address: usize) -> Option<usize> {
        self.read(address).ok().map(|cell| cell as usize)
    }

    /// The item `depth` below the top.
    #[inline]
    pub fn peek(&self, depth: usize) -> Outcome<i64> {
        self.read(self.pointer().saturating_add(depth.saturating_mul(8)))
    }

    /// The `N` cells from `address` up.
    #[inline]
    fn cells<const N: usize>(&self, address: usize) -> Outcome<*mut [i64; N]> {
        let fits = address >= self.limit && address <= self.bottom - 8 * N;
        if fits || self.may_use_slack(address, 8 * N) {
            Ok(address as *mut _)
        } else {
            Err(self.beyond(address))
        }
    }

    /// Pops into the order of a stack comment.
    #[inline]
    pub fn pop_all<const N: usize>(&self) -> Outcome<[i64; N]> {
        let cells = self.cells::<N>(self.pointer())?;
        self.set_pointer(self.pointer() + 8 * N);
        // SAFETY: `cells` gives only addresses within the mapped stack.
        let mut values = unsafe { cells.read_unaligned() };
        values.reverse();
        Ok(values)
    }

    /// Pushes in the order of a stack comment.
    #[inline]
    pub fn push_all<const N: usize>(&self, mut values: [i64; N]) -> Outcome {
        let address = self.pointer().wrapping_sub(8 * N);
        let cells = self.cells(address)?;
        values.reverse();
        // SAFETY: as in `pop_all`.
        unsafe { cells.write_unaligned(values) };
        self.set_pointer(address);
        Ok(())
    }

    #[inline]
    pub fn pop(&self) -> Outcome<i64> {
        self.pop_all().map(|[value]| value)
    }

    #[inline]
    pub fn push(&self, value: i64) -> Outcome {
        self.push_all([value])
    }
}
