//! The modes of the terminal on standard input, which are put back however the process ends.

use libc::{STDIN_FILENO, c_int, termios};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The signals that end or stop a process unless it handles them, and that users or `abort` send.
const ENDINGS: [c_int; 9] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGABRT,
    libc::SIGALRM,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGTSTP,
];

/// The modes that the process found; none if standard input is no terminal.
static ORIGINAL: OnceLock<Option<termios>> = OnceLock::new();
static CHANGED: AtomicBool = AtomicBool::new(false);
static LENT: AtomicBool = AtomicBool::new(false);

fn modes() -> Option<termios> {
    // SAFETY: all zeros is a valid `termios`, and the call writes only to it.
    unsafe {
        let mut modes = std::mem::zeroed();
        (libc::tcgetattr(STDIN_FILENO, &mut modes) == 0).then_some(modes)
    }
}

fn set_modes(modes: &termios) {
    // SAFETY: the call only reads the struct. It fails only if the terminal has gone.
    unsafe { libc::tcsetattr(STDIN_FILENO, libc::TCSANOW, modes) };
}

fn original() -> Option<&'static termios> {
    ORIGINAL.get_or_init(|| modes().inspect(|_| guard_every_ending())).as_ref()
}

fn guard_every_ending() {
    // SAFETY: `restore` may run at any time.
    unsafe { libc::atexit(restore) };
    ENDINGS.into_iter().for_each(guard);
}

/// Leaves a signal alone if the host handles or ignores it.
fn guard(signal: c_int) {
    // SAFETY: all zeros is a valid `sigaction`, and the handler makes only async-signal-safe calls.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            action.sa_sigaction = on_ending as *const () as usize;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_NODEFER | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn on_ending(signal: c_int) {
    let changed = modes().filter(|_| CHANGED.load(SeqCst));
    restore();
    // SAFETY: the signal has its default action again, so this ends or stops the process.
    unsafe { libc::raise(signal) };
    guard(signal);
    if let Some(modes) = changed {
        CHANGED.store(true, SeqCst);
        set_modes(&modes);
    }
}

/// From now on each key arrives at once and unechoed. Ctrl-C and Ctrl-Z keep their meanings.
pub fn make_raw() {
    if let Some(&(mut modes)) = original().filter(|_| !CHANGED.swap(true, SeqCst)) {
        modes.c_lflag &= !(libc::ICANON | libc::ECHO | libc::IEXTEN);
        modes.c_iflag &= !(libc::ICRNL | libc::INLCR);
        (modes.c_cc[libc::VMIN], modes.c_cc[libc::VTIME]) = (1, 0);
        set_modes(&modes);
    }
}

/// Puts the terminal back as it was found. A signal handler may call this.
pub extern "C" fn restore() {
    if let Some(Some(modes)) = ORIGINAL.get().filter(|_| CHANGED.load(SeqCst)) {
        set_modes(modes);
        CHANGED.store(false, SeqCst);
    }
}

/// Runs code that sets modes of its own, such as a line editor.
pub fn lend<T>(action: impl FnOnce() -> T) -> T {
    restore();
    CHANGED.store(original().is_some(), SeqCst);
    LENT.store(true, SeqCst);
    let result = action();
    LENT.store(false, SeqCst);
    restore();
    result
}

/// Makes the reads of code that has been lent the terminal find its end. A signal handler may call this.
pub(super) fn end_lent_input() {
    if let Some(mut modes) = modes().filter(|_| LENT.load(SeqCst)) {
        modes.c_lflag &= !libc::ICANON;
        (modes.c_cc[libc::VMIN], modes.c_cc[libc::VTIME]) = (0, 0);
        set_modes(&modes);
    }
}
