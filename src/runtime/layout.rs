//! What a signal handler or a callback needs to know of a machine, and which machine a thread is running.

use super::registers::Registers;
use crate::target::{Glue, Interface};
use std::cell::Cell;
use std::ops::Range;

pub struct Layout {
    pub registers: Registers,
    pub interface: Interface,
    pub glue: Glue,
    pub code: Range<usize>,
    /// The part of `code` that holds compiled words.
    pub words: Range<usize>,
}

impl Layout {
    /// Makes the next THROW pass every CATCH on its way to Rust.
    pub fn drop_catch_frames(&self) {
        // SAFETY: the handler cell lives as long as the machine.
        unsafe { *(self.interface.handler as *mut i64) = 0 };
    }
}

thread_local! {
    static ACTIVE: Cell<*const Layout> = const { Cell::new(std::ptr::null()) };
}

/// Marks a machine as the one that this thread runs, for as long as it lives.
pub struct Activation(*const Layout);

impl Activation {
    #[inline]
    pub fn new(layout: &Layout) -> Activation {
        Activation(ACTIVE.replace(layout))
    }
}

impl Drop for Activation {
    #[inline]
    fn drop(&mut self) {
        ACTIVE.set(self.0);
    }
}

/// Gives `action` the machine that this thread is running, if there is one.
pub fn with_active<T>(action: impl FnOnce(&Layout) -> T) -> Option<T> {
    // SAFETY: an `Activation` further up this thread's stack keeps the layout alive.
    unsafe { ACTIVE.get().as_ref() }.map(action)
}
