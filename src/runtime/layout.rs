//! What a signal handler or a callback needs to know of a machine, and which machine a thread is running.

use super::Throw;
use super::registers::Registers;
use crate::target::{Glue, Interface, SignalContext};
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

    /// Whether the library is changing state that a THROW would leave half done.
    pub fn is_busy(&self) -> bool {
        // SAFETY: the cell lives as long as the machine.
        unsafe { *(self.interface.busy as *const i64) != 0 }
    }

    /// Notes the interrupted instruction, and the address that it could not reach, for the report.
    pub fn note_fault(&self, context: &SignalContext, address: usize) {
        // A jump to address zero must still count as a fault.
        self.registers.faulted_at.set(context.instruction().max(1));
        self.registers.bad_address.set(address);
    }

    /// Makes interrupted Forth code throw.
    pub fn throw_from(&self, context: &mut SignalContext, throw: Throw, address: usize) {
        self.registers.thrown_from.set(context.return_stack());
        self.note_fault(context, address);
        context.throw(throw.code, self.glue.unwind.start);
    }

    /// Makes the running call of C throw when it ends. False if it is to throw something else already.
    pub fn hold_for_c(&self, throw: Throw) -> bool {
        let registers = &self.registers;
        let is_first = registers.held_throw.get() == 0;
        if is_first {
            registers.held_throw.set(throw.code);
            registers.thrown_from.set(registers.returns.pointer());
            registers.faulted_at.set(0);
        }
        is_first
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
#[inline]
pub fn with_active<T>(action: impl FnOnce(&Layout) -> T) -> Option<T> {
    // SAFETY: an `Activation` further up this thread's stack keeps the layout alive.
    unsafe { ACTIVE.get().as_ref() }.map(action)
}
