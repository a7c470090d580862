//! The ways by which C, while Forth is calling it, leads back into Forth: callbacks, `fork` and `exit`.
//!
//! C runs on Rust's stack. A THROW in a callback is held until the C function has returned.

use super::entry::{Host, call_host};
use super::interrupts::{pass_interrupt_to_c, signals_are_ours, write_out_for_other_thread};
use super::layout::{Layout, with_active};
use super::machine::Machine;
use super::pending::PendingRequest;
use super::task::Task;
use super::{Outcome, Throw, allocator, c_stdout, sampler, signals};
use crate::target::{self, CallbackResult, SignalContext, Signature};
use std::sync::Once;

impl Machine {
    /// Makes a routine that calls `function`. A host word whose body cell holds its address runs it.
    pub fn add_c_call<H: Host>(&mut self, signature: &Signature, function: usize) -> Outcome<usize> {
        static WATCH_PROCESS: Once = Once::new();
        // SAFETY: the functions may run on any thread. They are registered after the code space's own
        // handler, so they run before it, and may still compile.
        WATCH_PROCESS.call_once(|| unsafe {
            libc::atexit(before_exit::<H>);
            libc::pthread_atfork(Some(before_fork::<H>), None, None);
        });
        sampler::spare_waits();
        let Layout { registers, interface, glue, .. } = &*self.layout;
        let stacks = [registers.data.end(), registers.floats.end()];
        self.code
            .add_c_routine(|base| target::assemble_c_call(base, interface, glue, stacks, signature, function))
    }

    /// Makes a C function that runs the host word `runner`, whose effect is `( frame number -- result )`.
    pub fn add_callback<H: Host>(&mut self, runner: u32, number: usize) -> Outcome<usize> {
        let arguments = [&raw const *self.layout as i64, runner.into(), number as i64];
        let (glue, receiver) = (&self.layout.glue, called_back::<H> as *const () as usize);
        self.code.add_c_routine(|base| target::assemble_callback(base, glue, receiver, arguments))
    }
}

impl Task {
    /// Pushes the arguments that C passed to a callback.
    pub fn push_c_arguments(&self, frame: i64, signature: &Signature) -> Outcome {
        for (kind, offset) in target::callback_arguments(signature) {
            // SAFETY: only `called_back` runs the word that comes here, and gives it the glue's frame.
            let bits = unsafe { *((frame as usize + offset) as *const i64) };
            [self.data(), self.floats()][kind.stack()].push(kind.to_forth(bits))?;
        }
        Ok(())
    }
}

/// Gives `action` the host, if this thread is in a call of C.
fn from_c<H: Host, T>(action: impl FnOnce(&Layout, &mut H) -> T) -> Option<T> {
    let result = with_active(|layout| {
        let registers = &layout.registers;
        if !registers.is_in_c() {
            return None;
        }
        registers.set_in_c(false);
        // SAFETY: `enter` has set the context, and nothing uses the host until the call of C returns.
        let result = action(layout, unsafe { &mut *(registers.context.get() as *mut H) });
        registers.set_in_c(true);
        Some(result)
    });
    result.flatten()
}

extern "C" fn before_exit<H: Host>() {
    if from_c(|layout, host: &mut H| (layout.registers.held_throw.take(), host.before_exit())).is_none() {
        write_out_for_other_thread();
    }
}

extern "C" fn before_fork<H: Host>() {
    from_c(|layout, host: &mut H| {
        if layout.registers.held_throw.get() == 0
            && let Err(throw) = host.before_fork()
        {
            layout.registers.held_throw.set(throw.code);
        }
    });
}

extern "C" fn called_back<H: Host>(
    machine: *const Layout,
    runner: u32,
    number: i64,
    frame: usize,
) -> CallbackResult {
    let run = || from_c(|layout, host: &mut H| run_callback(layout, host, runner, [frame as i64, number]));
    let result = if with_active(|layout| std::ptr::eq(layout, machine)) != Some(true) {
        None
    } else {
        // SAFETY: the glue has passed its own frame.
        match unsafe { SignalContext::of_handler(frame) } {
            None => run(),
            Some(interrupted) => as_signal_handler(frame, &interrupted, run),
        }
    };
    result.unwrap_or_else(|| {
        let text = b"error: a callback runs only on the thread of its Forth system, during a call of C\n";
        signals::keeping_errno(|| {
            // SAFETY: the call reads only the text. It takes no lock, since this may be a signal handler.
            _ = unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) }
        });
        CallbackResult::returning(0)
    })
}

/// The signal may have stopped C within `malloc`, and the callback may have yet to be compiled.
#[cold]
fn as_signal_handler(
    frame: usize,
    interrupted: &SignalContext,
    run: impl FnOnce() -> Option<CallbackResult>,
) -> Option<CallbackResult> {
    // The next signal would overwrite a handler on that stack, once Forth has moved to its own.
    if signals::is_on_signal_stack(frame) || !(signals_are_ours() || interrupted.was_in_system_call()) {
        return None;
    }
    let avoided = allocator::avoid_c_heap(true);
    let mut result = None;
    let may_be_printing =
        !interrupted.was_in_system_call() || interrupted.first_argument() == i64::from(libc::STDOUT_FILENO);
    signals::keeping_errno(|| result = c_stdout::guarding(may_be_printing, run));
    let gives_up_c = result.is_some_and(|result| result.gives_up_c);
    if gives_up_c {
        // The handler never returns, which would have done this.
        // SAFETY: the call only reads the set.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, interrupted.mask(), std::ptr::null_mut()) };
    }
    allocator::avoid_c_heap(avoided || (gives_up_c && !interrupted.was_in_system_call()));
    result
}

#[inline]
fn run_callback<H: Host>(layout: &Layout, host: &mut H, runner: u32, arguments: [i64; 2]) -> CallbackResult {
    let registers = &layout.registers;
    if registers.held_throw.get() == 0 {
        let outcome = registers.data.push_all(arguments).and_then(|()| match call_host(host, runner) {
            0 => registers.data.pop(),
            code => Err(Throw::new(code)),
        });
        match outcome {
            Ok(result) => return CallbackResult::returning(result),
            Err(throw) => registers.held_throw.set(throw.code),
        }
        if registers.held_throw.get() == Throw::INTERRUPTED.code {
            pass_interrupt_to_c();
        }
    }
    // An event loop may never return.
    let gives_up_c =
        host.is_leaving() || PendingRequest::Ending.is_waiting() || PendingRequest::Impatience.is_waiting();
    CallbackResult { value: 0, gives_up_c }
}
