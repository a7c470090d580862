//! Turns faults in Forth code, and Ctrl-C, into THROWs.
//!
//! The handler runs on a stack of its own and only redirects the interrupted code to the glue that
//! unwinds. A signal that did not arise in Forth code goes to whatever handled it before.

use super::Throw;
use super::glue::Glue;
use super::mapping::Mapping;
use super::registers::Registers;
use libc::{c_int, c_void, siginfo_t, ucontext_t};
use std::cell::{Cell, OnceCell};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];
const SIGNAL_STACK_BYTES: usize = 256 << 10;

/// What the handler needs to know of a machine.
pub struct Layout {
    pub registers: Registers,
    pub glue: Glue,
    pub code: Range<usize>,
    /// The part of `code` that holds compiled words.
    pub words: Range<usize>,
    pub handler: *mut i64,
}

thread_local! {
    static ACTIVE: Cell<*const Layout> = const { Cell::new(std::ptr::null()) };
    static SIGNAL_STACK: OnceCell<SignalStack> = const { OnceCell::new() };
}

static EARLIER: OnceLock<[libc::sigaction; FAULTS.len()]> = OnceLock::new();
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The timer that repeats an interrupt which came while no compiled word was running.
static REMINDER: OnceLock<usize> = OnceLock::new();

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

type SavedRegisters = [i64; 23];

/// # Safety
/// `context` must be what the kernel passed to the running handler.
pub(super) unsafe fn interrupted<'a>(context: *mut c_void) -> (Option<&'a Layout>, &'a mut SavedRegisters) {
    // SAFETY: an `Activation` keeps its layout alive, and the caller vouches for the context.
    unsafe { (ACTIVE.get().as_ref(), &mut (*context.cast::<ucontext_t>()).uc_mcontext.gregs) }
}

fn redirect(layout: &Layout, saved: &mut SavedRegisters, throw: Throw, address: usize) {
    let registers = &layout.registers;
    registers.thrown_from.set(saved[libc::REG_RSP as usize] as usize);
    // A jump to address zero must still count as a fault.
    registers.faulted_at.set((saved[libc::REG_RIP as usize] as usize).max(1));
    registers.bad_address.set(address);
    saved[libc::REG_RAX as usize] = throw.code;
    saved[libc::REG_RIP as usize] = layout.glue.unwind.start as i64;
}

extern "C" fn on_interrupt(_: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (cause, (layout, saved)) = unsafe { ((*info).si_code, interrupted(context)) };
    if cause == libc::SI_TIMER && !INTERRUPTED.load(Relaxed) {
        return;
    }
    let in_word = layout.filter(|layout| layout.words.contains(&(saved[libc::REG_RIP as usize] as usize)));
    INTERRUPTED.store(in_word.is_none(), Relaxed);
    match (in_word, REMINDER.get()) {
        (Some(layout), _) => redirect(layout, saved, Throw::INTERRUPTED, 0),
        // Rust looks for the flag, but may have returned to a loop that never calls it again.
        (None, Some(&timer)) => set_timer(timer, Duration::from_millis(1), Duration::ZERO),
        (None, None) => {}
    }
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an SA_SIGINFO handler.
    let (cause, address, (layout, saved)) =
        unsafe { ((*info).si_code, (*info).si_addr() as usize, interrupted(context)) };
    let [pc, stack] = [libc::REG_RIP, libc::REG_RSP].map(|register| saved[register as usize] as usize);
    // After a return to a wild address, only the stack pointer shows that Forth was running.
    let in_forth = |layout: &&Layout| {
        layout.code.contains(&pc)
            || layout.registers.returns.fault_at(stack).is_some()
            || layout.registers.in_c.get()
    };
    let Some(layout) = layout.filter(|_| cause > 0).filter(in_forth) else {
        return pass_on(signal, info, context);
    };
    if layout.glue.probe.contains(&pc) {
        saved[libc::REG_RIP as usize] = layout.glue.probe.end as i64;
        return;
    }
    if layout.glue.unwind.contains(&pc) {
        // SAFETY: the handler cell lives as long as the machine.
        unsafe { *layout.handler = 0 };
    }
    let Registers { data, floats, locals, returns, .. } = &layout.registers;
    let throw = match signal {
        libc::SIGFPE if layout.words.contains(&pc) && divisor(pc, saved) != Some(0) => Throw::OUT_OF_RANGE,
        libc::SIGFPE => Throw::DIVISION_BY_ZERO,
        _ if address == pc => Throw::BAD_ADDRESS,
        _ => [data, floats, locals, returns]
            .iter()
            .find_map(|stack| stack.fault_at(address))
            .unwrap_or(Throw::BAD_ADDRESS),
    };
    if layout.registers.in_c.take() {
        // C's frames are given up, as by `siglongjmp`. If a callback threw, that is the first error.
        saved[libc::REG_RSP as usize] = returns.pointer() as i64;
    }
    match layout.registers.held_throw.take() {
        0 => redirect(layout, saved, throw, address),
        held => {
            redirect(layout, saved, Throw::new(held), address);
            layout.registers.thrown_from.set(0);
        }
    }
}

/// Dividing by zero and overflowing raise the same trap, so the divisor has to tell them apart.
fn divisor(pc: usize, saved: &SavedRegisters) -> Option<i64> {
    use libc::{REG_R8, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI, REG_RDX, REG_RSI, REG_RSP};
    // SAFETY: `pc` is in a compiled word, and the code space goes on beyond every word.
    let code = unsafe { &*(pc as *const [u8; 15]) };
    // Forth code was interrupted, so this thread holds no lock that the decoder's allocations need.
    let register = iced_x86::Decoder::new(64, code, 0).decode().op0_register();
    let number =
        (register as usize).checked_sub(iced_x86::Register::RAX as usize).filter(|&number| number < 16)?;
    let low = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI];
    Some(saved[low.get(number).map_or_else(|| REG_R8 as usize + number - 8, |&index| index as usize)])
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
