//! Installs signal handlers, and gives them a stack of their own.

use super::mapping::Mapping;
use libc::{c_int, c_void, siginfo_t, sigset_t};
use std::cell::OnceCell;
use std::io;

const SIGNAL_STACK_BYTES: usize = 256 << 10;

pub type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

thread_local! {
    static SIGNAL_STACK: OnceCell<SignalStack> = const { OnceCell::new() };
}

/// Rust's own alternate stack, where there is one, is too small to decode an instruction on.
struct SignalStack(Mapping);

impl SignalStack {
    fn new() -> io::Result<SignalStack> {
        let memory = Mapping::writable(0, SIGNAL_STACK_BYTES)?;
        let stack =
            libc::stack_t { ss_sp: memory.range().start as *mut _, ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
        // SAFETY: the memory stays mapped until `drop` has told the kernel.
        if unsafe { libc::sigaltstack(&stack, std::ptr::null_mut()) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(SignalStack(memory))
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // The thread is ending, and the stack that it had before may be gone already.
        let none = libc::stack_t {
            ss_sp: std::ptr::null_mut(),
            ss_flags: libc::SS_DISABLE,
            ss_size: SIGNAL_STACK_BYTES,
        };
        // SAFETY: the call reads nothing but this struct.
        unsafe { libc::sigaltstack(&none, std::ptr::null_mut()) };
    }
}

/// Gives this thread a stack for handlers, unless it has one.
pub fn provide_stack() -> io::Result<()> {
    SIGNAL_STACK.with(|stack| {
        if stack.get().is_none() {
            let _ = stack.set(SignalStack::new()?);
        }
        Ok(())
    })
}

pub fn is_on_signal_stack(address: usize) -> bool {
    let contains =
        |stack: &OnceCell<SignalStack>| stack.get().is_some_and(|stack| stack.0.range().contains(&address));
    SIGNAL_STACK.try_with(contains).unwrap_or(false)
}

pub fn set_of(signals: &[c_int]) -> sigset_t {
    // SAFETY: all zeros is the empty set, and the calls write only to it.
    unsafe {
        let mut set = std::mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// No other signal arrives while the handler runs. Gives the earlier action.
pub fn install(signal: c_int, flags: c_int, handler: Handler) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the SA_SIGINFO type.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | flags;
        libc::sigfillset(&mut action.sa_mask);
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    }
}

/// The signal's handler, `SIG_DFL` or `SIG_IGN`.
pub fn action_of(signal: c_int) -> usize {
    // SAFETY: all zeros is a valid `sigaction`, and the call writes only to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction
    }
}

pub fn is_installed(signal: c_int, handler: Handler) -> bool {
    action_of(signal) == handler as usize
}

/// `nohup`, and a shell's background jobs, rely on an ignored signal staying so.
pub fn install_unless_ignored(signal: c_int, handler: Handler) {
    if action_of(signal) == libc::SIG_DFL {
        install(signal, 0, handler);
    }
}

/// A handler must leave `errno` as the interrupted code had it.
pub fn keeping_errno(action: impl FnOnce()) {
    // SAFETY: the C library gives each thread a place for it.
    let (place, errno) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    action();
    // SAFETY: as above.
    unsafe { *place = errno };
}
