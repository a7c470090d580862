//! The calls between Rust and a task's compiled code.

use super::layout::Activation;
use super::pending::{PendingRequest, interrupt_is_waiting, take_interrupt};
use super::stack::Stack;
use super::task::Task;
use super::{Outcome, Throw};
use std::rc::Rc;

/// Where native code threw.
#[derive(Clone, Copy)]
pub struct Thrown {
    pub return_stack: usize,
    /// For a fault: the instruction, and the address that it could not reach.
    pub fault: Option<(usize, usize)>,
}

/// A run of Forth code that ended in a THROW. `thrown` is none if that came out of Rust.
pub struct Unwind {
    pub code: i64,
    pub thrown: Option<Thrown>,
}

/// The system that native code calls back into.
pub trait Host: Sized {
    fn task(&mut self) -> &mut Task;
    /// The address of each [`Leaf`](super::Leaf), by its number.
    fn leaves(&self) -> &[usize];
    fn run_word(&mut self, word: u32) -> Outcome;
    /// Compiles the entry or the hot code that `token` stands for, and gives its address.
    fn compile(&mut self, token: i64) -> Outcome<usize>;
    /// Whether the THROW on its way is one that ends the program, as BYE's does.
    fn is_leaving(&self) -> bool;
    /// C is about to copy the process, with whatever its buffers hold.
    fn before_fork(&mut self) -> Outcome;
    /// C's `exit` is ending the process.
    fn before_exit(&mut self);
}

pub(super) extern "C" fn call_host<H: Host>(host: *mut H, word: u32) -> i64 {
    // SAFETY: `enter` made the pointer from its `&mut H`, which it does not use until Forth returns.
    let host = unsafe { &mut *host };
    host.run_word(word).map_or_else(|throw| host.task().pass_on(throw), |()| 0)
}

extern "C" fn call_compiler<H: Host>(host: *mut H, token: i64) -> i64 {
    // SAFETY: as in `call_host`.
    let host = unsafe { &mut *host };
    host.compile(token).map_or_else(|throw| host.task().pass_on(throw), |address| address as i64)
}

impl Task {
    /// A busy library has yet to take note of what a word did for it, and asks again once it has.
    #[inline]
    pub fn check_interrupt_unless_busy(&self) -> Outcome {
        if interrupt_is_waiting() && !self.layout.is_busy() { Err(take_interrupt()) } else { Ok(()) }
    }

    fn pass_on(&mut self, throw: Throw) -> i64 {
        self.layout.registers.thrown_from.set(0);
        if PendingRequest::Ending.is_waiting() {
            self.layout.drop_catch_frames();
        }
        throw.code
    }

    /// Runs the word whose header is at `xt`. After a THROW the stacks have their earlier depths.
    ///
    /// Forth can store to any address, so the host trusts the program as it would a C library.
    #[inline]
    pub fn enter<H: Host>(host: &mut H, xt: i64) -> Result<(), Unwind> {
        let layout = Rc::clone(&host.task().layout);
        let registers = &layout.registers;
        registers.call_host.set(call_host::<H> as *const () as usize);
        registers.call_compiler.set(call_compiler::<H> as *const () as usize);
        registers.task.set(&raw mut *host.task() as usize);
        registers.leaves.set(host.leaves().as_ptr() as usize);
        let stacks = [&registers.data, &registers.floats, &registers.locals];
        let pointers = stacks.map(Stack::pointer);
        let _active = Activation::new(&layout);
        // SAFETY: this is the entry routine, in code space that `host` keeps mapped. It keeps the
        // registers that the ABI says survive, and every fault and THROW returns through it.
        let code = unsafe {
            std::mem::transmute::<usize, extern "C" fn(i64, *mut H) -> i64>(layout.glue.enter)(xt, host)
        };
        if code == 0 {
            return Ok(());
        }
        stacks.iter().zip(pointers).for_each(|(stack, pointer)| stack.set_pointer(pointer));
        let fault = Some(registers.faulted_at.get())
            .filter(|&at| at != 0)
            .map(|at| (at, registers.bad_address.get()));
        let thrown = Some(registers.thrown_from.take()).filter(|&from| from != 0);
        Err(Unwind { code, thrown: thrown.map(|return_stack| Thrown { return_stack, fault }) })
    }
}
