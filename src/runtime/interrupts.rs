//! Ctrl-C, and the signals that end a process, in the command and in built executables.
//!
//! A handler raises a [`PendingRequest`], and what happens next depends on what was running:
//!
//! | Running | The request is thrown |
//! |---|---|
//! | a compiled word | at once, unless the library has marked itself busy |
//! | Rust, a leaf or a system call | when that returns; a timer repeats the signal until then |
//! | C | when C returns; if it takes too long its frames are given up |
//!
//! The THROW for a signal that ends the process passes every CATCH. The command then writes out its
//! buffers and raises the signal again. The timer goes on meanwhile, and sees to it that the process ends.

use super::layout::{Layout, with_active};
use super::pending::{ENDING_SIGNAL, PendingRequest, REMINDER, WAITING, ending_signal, take_interrupt};
use super::signals::{self, keeping_errno};
use super::timer::Timer;
use super::{Throw, allocator, terminal};
use crate::target::SignalContext;
use libc::{c_int, c_void, siginfo_t};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Those whose default action ends the process, and that users, limits, timers or `abort` send.
const ENDINGS: [c_int; 11] = [
    libc::SIGHUP,
    libc::SIGQUIT,
    libc::SIGABRT,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGPIPE,
    libc::SIGALRM,
    libc::SIGTERM,
    libc::SIGXCPU,
    libc::SIGXFSZ,
    libc::SIGVTALRM,
];

const SOON: Duration = Duration::from_millis(1);
const TIME_FOR_C: Duration = Duration::from_millis(100);
/// While the process is ending. Time is counted in ticks that arrive, so a slow disk or a crowded
/// machine does not use it up.
const TICK: Duration = Duration::from_millis(5);
const TICKS_FOR_C: u32 = (TIME_FOR_C.as_millis() / TICK.as_millis()) as u32;
const TICKS_FOR_A_READER: u32 = 100;
const TICKS_FOR_ENDING: u32 = 400;

static SIGNALS_ARE_OURS: AtomicBool = AtomicBool::new(false);
static CHILD_HAS_KEYBOARD: AtomicBool = AtomicBool::new(false);

static ABORT_ACTION: OnceLock<extern "C" fn() -> !> = OnceLock::new();
static CLOCK: Timer = Timer::new();
static TICKS: AtomicU32 = AtomicU32::new(0);
static BLOCKED_TICKS: AtomicU32 = AtomicU32::new(0);
static WRITING_OUT: AtomicBool = AtomicBool::new(false);
/// Another thread is in C's `exit`, and waits there for the buffers to be written.
static EXIT_IS_WAITING: AtomicBool = AtomicBool::new(false);

/// Takes the signals that the process did not inherit as ignored. Call it on the first thread.
pub fn take_over_signals() {
    SIGNALS_ARE_OURS.store(true, Relaxed);
    signals::install_unless_ignored(libc::SIGINT, on_interrupt);
    for signal in ENDINGS {
        signals::install_unless_ignored(signal, on_ending);
    }
}

/// Says what to run in place of the rest of an `abort` that Rust has called.
pub fn set_abort_action(action: extern "C" fn() -> !) {
    ABORT_ACTION.get_or_init(|| action);
}

/// False in a Rust program that holds a system.
pub fn signals_are_ours() -> bool {
    SIGNALS_ARE_OURS.load(Relaxed)
}

/// Ignores Ctrl-C and Ctrl-\ during `action`, as POSIX's `system` does.
pub fn leaving_keyboard_to_child<T>(action: impl FnOnce() -> T) -> T {
    CHILD_HAS_KEYBOARD.store(true, Relaxed);
    let result = action();
    CHILD_HAS_KEYBOARD.store(false, Relaxed);
    result
}

/// Ctrl-C has stopped a callback, and must stop the C that called it too.
pub fn pass_interrupt_to_c() {
    if signals::is_installed(libc::SIGINT, on_interrupt) {
        PendingRequest::Interrupt.raise();
        REMINDER.start(libc::SIGINT, TIME_FOR_C, Duration::ZERO);
    }
}

/// The glue calls this for the code to throw, once C has returned or been given up, or after a leaf.
pub extern "C" fn code_to_throw() -> i64 {
    let code = with_active(|layout| {
        layout.registers.set_in_c(false);
        let interrupt = take_request(layout);
        match layout.registers.held_throw.take() {
            0 => interrupt.code,
            held => held,
        }
    });
    code.expect("the glue runs only within an activation")
}

fn take_request(layout: &Layout) -> Throw {
    if PendingRequest::Ending.is_waiting() {
        layout.drop_catch_frames();
    }
    take_interrupt()
}

/// What became of a request.
#[derive(PartialEq)]
enum Delivery {
    Thrown,
    HeldForC,
    Waiting,
}

/// C's frames are given up if `gives_up_c` says so.
fn deliver(context: &mut SignalContext, gives_up_c: bool) -> Delivery {
    let delivery = with_active(|layout| {
        if layout.is_busy() {
            Delivery::Waiting
        } else if layout.registers.is_in_c() {
            layout.hold_for_c(Throw::INTERRUPTED);
            if !gives_up_c {
                return Delivery::HeldForC;
            }
            if PendingRequest::Ending.is_waiting() {
                allocator::avoid_c_heap(true);
            }
            context.go_on_at(layout.glue.stop);
            Delivery::Thrown
        } else if layout.words.contains(&context.instruction()) {
            layout.throw_from(context, take_request(layout), 0);
            Delivery::Thrown
        } else {
            Delivery::Waiting
        }
    });
    delivery.unwrap_or(Delivery::Waiting)
}

extern "C" fn on_interrupt(_: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (info, mut context) = unsafe { (&*info, SignalContext::new(context)) };
    keeping_errno(|| {
        let c_was_asked = with_active(|layout| layout.registers.held_throw.get() != 0) == Some(true);
        if !REMINDER.sent(info) {
            if CHILD_HAS_KEYBOARD.load(Relaxed) || ending_signal().is_some() {
                return;
            }
            if PendingRequest::Interrupt.raise() && c_was_asked {
                PendingRequest::Insistence.raise();
                return;
            }
        } else if !PendingRequest::Interrupt.is_waiting() {
            return;
        } else if c_was_asked {
            PendingRequest::Impatience.raise();
        }
        // C that computes may be halfway through changing something that is needed later.
        let may_stop = context.was_waiting() || PendingRequest::Insistence.is_waiting();
        match deliver(&mut context, PendingRequest::Impatience.is_waiting() && may_stop) {
            Delivery::Thrown => {}
            Delivery::HeldForC => _ = REMINDER.start(libc::SIGINT, TIME_FOR_C, Duration::ZERO),
            Delivery::Waiting => _ = REMINDER.start(libc::SIGINT, SOON, Duration::ZERO),
        }
    });
}

fn is_first_thread() -> bool {
    // SAFETY: the call touches no memory.
    unsafe { libc::gettid() as u32 == std::process::id() }
}

fn wait_for_the_end() -> ! {
    loop {
        // SAFETY: the call touches no memory.
        unsafe { libc::pause() };
    }
}

/// Later signals change nothing: `timeout` and a closing terminal send two.
fn request_ending(signal: c_int) {
    if ENDING_SIGNAL.compare_exchange(0, signal, Relaxed, Relaxed).is_ok() {
        PendingRequest::Ending.raise();
        if !CLOCK.start(signal, TICK, TICK) {
            end_by_signal(signal);
        }
    }
}

extern "C" fn on_ending(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (info, mut context) = unsafe { (&*info, SignalContext::new(context)) };
    keeping_errno(|| {
        if CLOCK.sent(info) {
            return on_tick(signal, &mut context);
        }
        // SAFETY: a signal with one of these codes names its sender.
        let is_own_doing = matches!(info.si_code, libc::SI_USER | libc::SI_TKILL)
            && unsafe { info.si_pid() } as u32 == std::process::id();
        let in_c = with_active(|layout| layout.registers.is_in_c()).unwrap_or_else(|| !is_first_thread());
        // Forth's own writes get EPIPE.
        let is_forths_write = signal == libc::SIGPIPE && is_own_doing && !in_c;
        if is_forths_write || (signal == libc::SIGQUIT && CHILD_HAS_KEYBOARD.load(Relaxed)) {
            return;
        }
        if signal == libc::SIGABRT && is_own_doing && !in_c && ending_signal().is_none() {
            request_ending(signal);
            return ABORT_ACTION.get().into_iter().for_each(|&action| context.call(action));
        }
        request_ending(signal);
        // C that has raised the signal itself does not expect to go on.
        if is_own_doing && !is_first_thread() {
            wait_for_the_end();
        }
        if PendingRequest::Ending.is_waiting() {
            deliver(&mut context, is_own_doing);
        }
    });
}

fn on_tick(signal: c_int, context: &mut SignalContext) {
    let ticks = TICKS.fetch_add(1, Relaxed);
    if ticks >= TICKS_FOR_ENDING {
        end_by_signal(signal);
    }
    if !WRITING_OUT.load(Relaxed) {
        terminal::end_lent_input();
        deliver(context, ticks >= TICKS_FOR_C);
    } else if context.was_waiting() && BLOCKED_TICKS.fetch_add(1, Relaxed) >= TICKS_FOR_A_READER {
        // A pipe that nobody reads must not keep the other buffers from their files.
        PendingRequest::Interrupt.raise();
    }
}

/// Lets Forth code run again after a signal has asked the process to end, to write out its buffers.
pub fn begin_writing_out() {
    if ending_signal().is_some() && !WRITING_OUT.swap(true, Relaxed) {
        WAITING.store(0, Relaxed);
        TICKS.store(0, Relaxed);
    }
}

/// Has the first thread write out its buffers, for a call of C's `exit` on another.
pub fn write_out_for_other_thread() {
    if signals::is_installed(libc::SIGTERM, on_ending) && !is_first_thread() {
        EXIT_IS_WAITING.store(true, Relaxed);
        request_ending(libc::SIGTERM);
        while EXIT_IS_WAITING.load(Relaxed) {
            std::thread::sleep(SOON);
        }
    }
}

/// Ends the process as the signal's default action does.
pub fn end_by_signal(signal: c_int) -> ! {
    CLOCK.stop();
    if is_first_thread() && EXIT_IS_WAITING.swap(false, Relaxed) {
        wait_for_the_end();
    }
    terminal::restore();
    // SAFETY: the calls only read the set, and all are async-signal-safe.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals::set_of(&[signal]), std::ptr::null_mut());
        libc::raise(signal);
        // The first process of a container is spared every default action.
        libc::_exit(128 + signal)
    }
}

/// Ends a process that is in C's `exit` already, with status 1.
pub fn exit_with_failure() -> ! {
    terminal::restore();
    // SAFETY: a null stream stands for all of C's, and neither call touches other memory.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}
