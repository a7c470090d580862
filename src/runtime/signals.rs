//! Turns faults in Forth code, and Ctrl-C, into THROWs.
//!
//! The handler runs on a stack of its own and only redirects the interrupted code to the glue that
//! unwinds. A signal that did not arise in Forth code goes to whatever handled it before.

use super::Throw;
use super::layout::{Layout, with_active};
use super::mapping::Mapping;
use super::registers::Registers;
use crate::target::SignalContext;
use libc::{c_int, c_void, siginfo_t};
use std::cell::OnceCell;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];
const SIGNAL_STACK_BYTES: usize = 256 << 10;

thread_local! {
    static SIGNAL_STACK: OnceCell<SignalStack> = const { OnceCell::new() };
}

static EARLIER: OnceLock<[libc::sigaction; FAULTS.len()]> = OnceLock::new();
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The timer that repeats an interrupt which came while no compiled word was running.
static REMINDER: OnceLock<usize> = OnceLock::new();

/// Rust's own alternate stack, where there is one, is too small to decode an instruction on.
struct SignalStack {
    _memory: Mapping,
    earlier: libc::stack_t,
}

impl SignalStack {
    fn new() -> io::Result<SignalStack> {
        let memory = Mapping::reserve(0, SIGNAL_STACK_BYTES)?;
        memory.open(memory.range())?;
        let ours =
            libc::stack_t { ss_sp: memory.range().start as *mut _, ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
        let mut earlier = ours;
        // SAFETY: the memory stays mapped until `drop` has put the earlier stack back.
        if unsafe { libc::sigaltstack(&ours, &mut earlier) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(SignalStack { _memory: memory, earlier })
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // The thread is ending, and the earlier stack may be gone already.
        self.earlier.ss_flags = libc::SS_DISABLE;
        // SAFETY: disabling the alternate stack reads nothing but this struct.
        unsafe { libc::sigaltstack(&self.earlier, std::ptr::null_mut()) };
    }
}

pub(super) fn install(
    signal: c_int,
    flags: c_int,
    handler: extern "C" fn(c_int, *mut siginfo_t, *mut c_void),
) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, with an empty mask; the handler has the SA_SIGINFO type.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | flags;
        libc::sigaddset(&mut action.sa_mask, libc::SIGINT);
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    }
}

/// Readies the process and this thread for faults in Forth code.
pub fn prepare() -> io::Result<()> {
    EARLIER.get_or_init(|| FAULTS.map(|signal| install(signal, 0, on_fault)));
    SIGNAL_STACK.with(|stack| {
        if stack.get().is_none() {
            let _ = stack.set(SignalStack::new()?);
        }
        Ok(())
    })
}

/// From now on, Ctrl-C throws -28 in the running Forth code. Call it on the thread that runs Forth.
pub fn catch_interrupts() {
    if let Some(timer) = thread_timer(libc::SIGINT) {
        REMINDER.get_or_init(|| timer);
    }
    install(libc::SIGINT, 0, on_interrupt);
}

/// A timer that sends a signal to the calling thread, and is never deleted.
pub(super) fn thread_timer(signal: c_int) -> Option<usize> {
    // SAFETY: all zeros is a valid `sigevent`, and both pointers are to locals.
    unsafe {
        let (mut event, mut timer): (libc::sigevent, libc::timer_t) = std::mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, signal);
        event.sigev_notify_thread_id = libc::gettid();
        (libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0).then_some(timer as usize)
    }
}

/// Both times are under a second. With an interval of zero it fires once.
pub(super) fn set_timer(timer: usize, first: Duration, interval: Duration) {
    let [it_value, it_interval] =
        [first, interval].map(|time| libc::timespec { tv_sec: 0, tv_nsec: time.subsec_nanos().into() });
    let times = libc::itimerspec { it_interval, it_value };
    // SAFETY: timers are never deleted, and `timer_settime` is async-signal-safe.
    unsafe { libc::timer_settime(timer as libc::timer_t, 0, &times, std::ptr::null_mut()) };
}

#[inline]
pub fn interrupt_is_waiting() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Whether an interrupt is waiting; it then waits no more.
#[inline]
pub fn take_interrupt() -> bool {
    interrupt_is_waiting() && INTERRUPTED.swap(false, Relaxed)
}

fn redirect(layout: &Layout, context: &mut SignalContext, throw: Throw, address: usize) {
    let registers = &layout.registers;
    registers.thrown_from.set(context.return_stack());
    // A jump to address zero must still count as a fault.
    registers.faulted_at.set(context.instruction().max(1));
    registers.bad_address.set(address);
    context.throw(throw.code, layout.glue.unwind.start);
}

extern "C" fn on_interrupt(_: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (cause, mut context) = unsafe { ((*info).si_code, SignalContext::new(context)) };
    if cause == libc::SI_TIMER && !INTERRUPTED.load(Relaxed) {
        return;
    }
    let thrown = with_active(|layout| {
        let in_word = layout.words.contains(&context.instruction());
        if in_word {
            redirect(layout, &mut context, Throw::INTERRUPTED, 0);
        }
        in_word
    });
    INTERRUPTED.store(thrown != Some(true), Relaxed);
    if let Some(&timer) = REMINDER.get().filter(|_| thrown != Some(true)) {
        // Rust looks for the flag, but may have returned to a loop that never calls it again.
        set_timer(timer, Duration::from_millis(1), Duration::ZERO);
    }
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
    if !in_forth && !layout.registers.in_c.get() {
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
    // If a callback threw, that is the first error.
    let held = layout.registers.held_throw.take();
    redirect(layout, context, if held == 0 { throw } else { Throw::new(held) }, address);
    if layout.registers.in_c.take() {
        // C's frames are given up, as by `siglongjmp`.
        layout.registers.thrown_from.set(if held == 0 { returns.pointer() } else { 0 });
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
