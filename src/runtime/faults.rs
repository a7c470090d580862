//! Turns faults in Forth code, and in the C that it calls, into THROWs.
//!
//! The handler only redirects the interrupted code to the glue that unwinds. A signal that did not
//! arise in Forth code goes to whatever handled it before.

use super::layout::{Layout, with_active};
use super::registers::Registers;
use super::{Throw, signals};
use crate::target::SignalContext;
use libc::{c_int, c_void, siginfo_t};
use std::io;
use std::sync::OnceLock;

const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];

static EARLIER: OnceLock<[libc::sigaction; FAULTS.len()]> = OnceLock::new();

/// Readies the process and this thread for faults in Forth code.
pub fn prepare() -> io::Result<()> {
    EARLIER.get_or_init(|| FAULTS.map(|signal| signals::install(signal, 0, on_fault)));
    signals::provide_stack()
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (cause, address, mut interrupted) =
        unsafe { ((*info).si_code, (*info).si_addr() as usize, SignalContext::new(context)) };
    if cause <= 0
        || with_active(|layout| throw_fault(layout, signal, address, &mut interrupted)) != Some(true)
    {
        pass_on(signal, info, context);
    }
}

/// False if the fault is none of this machine's.
fn throw_fault(layout: &Layout, signal: c_int, address: usize, context: &mut SignalContext) -> bool {
    let Registers { data, floats, locals, returns, .. } = &layout.registers;
    let instruction = context.instruction();
    // After a return to a wild address, only the stack pointer shows that Forth was running.
    let in_forth = layout.code.contains(&instruction) || returns.fault_at(context.return_stack()).is_some();
    if !in_forth && !layout.registers.is_in_c() {
        return false;
    }
    if layout.glue.probe.contains(&instruction) {
        context.go_on_at(layout.glue.probe.end);
        return true;
    }
    if layout.glue.unwind.contains(&instruction) {
        layout.drop_catch_frames();
    }
    let throw = match signal {
        // SAFETY: the instruction has just been found among the words.
        libc::SIGFPE if layout.words.contains(&instruction) && !unsafe { context.divided_by_zero() } => {
            Throw::OUT_OF_RANGE
        }
        libc::SIGFPE => Throw::DIVISION_BY_ZERO,
        _ if address == instruction => Throw::BAD_ADDRESS,
        _ => [data, floats, locals, returns]
            .iter()
            .find_map(|stack| stack.fault_at(address))
            .unwrap_or(Throw::BAD_ADDRESS),
    };
    if layout.registers.is_in_c() {
        // C's frames are given up, as by `siglongjmp`. If a callback threw, that is the first error.
        if layout.hold_for_c(throw) {
            layout.note_fault(context, address);
        }
        context.go_on_at(layout.glue.stop);
    } else {
        layout.throw_from(context, throw, address);
    }
    true
}

fn pass_on(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let earlier =
        EARLIER.get().zip(FAULTS.iter().position(|&each| each == signal)).map(|(all, index)| &all[index]);
    let Some(earlier) = earlier else { return };
    super::terminal::restore();
    // SAFETY: the earlier handler is called with the arguments that its flags ask for. Where there
    // was none, the signal is raised again, and arrives with its default action once this returns.
    unsafe {
        match earlier.sa_sigaction {
            libc::SIG_IGN if (*info).si_code <= 0 => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(
                    signal, info, context,
                );
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
