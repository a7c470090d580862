//! What is waiting to stop the running program as soon as that is safe.
//!
//! Only the command and built executables raise anything here, and they run one system.

use super::timer::Timer;
use super::{Outcome, Throw};
use std::sync::atomic::{AtomicI32, AtomicU8, Ordering::Relaxed};

/// Each is a bit of [`WAITING`].
#[derive(Clone, Copy)]
pub enum PendingRequest {
    Interrupt = 1,
    /// Ctrl-C has come again, so C is given up even while it computes.
    Insistence = 2,
    /// C has had its time to return.
    Impatience = 4,
    LowMemory = 8,
    /// Stays until the buffers are being written out, so that no CATCH can swallow it.
    Ending = 16,
}

/// The glue reads it too.
pub static WAITING: AtomicU8 = AtomicU8::new(0);
/// The signal that the process is to end by, or zero.
pub static ENDING_SIGNAL: AtomicI32 = AtomicI32::new(0);
/// Repeats a Ctrl-C that could not be thrown at once.
pub static REMINDER: Timer = Timer::new();

impl PendingRequest {
    /// Gives whether it was waiting already.
    pub fn raise(self) -> bool {
        WAITING.fetch_or(self as u8, Relaxed) & self as u8 != 0
    }

    pub fn is_waiting(self) -> bool {
        WAITING.load(Relaxed) & self as u8 != 0
    }
}

/// Whether [`check_interrupt`] would fail.
#[inline]
pub fn interrupt_is_waiting() -> bool {
    WAITING.load(Relaxed) != 0
}

/// Throws what is waiting: Ctrl-C, a shortage of memory, or a signal that ends the process.
#[inline]
pub fn check_interrupt() -> Outcome {
    if interrupt_is_waiting() { Err(take_interrupt()) } else { Ok(()) }
}

#[cold]
pub fn take_interrupt() -> Throw {
    let taken = WAITING.fetch_and(PendingRequest::Ending as u8, Relaxed);
    // It would cut short whatever the program waits for next.
    REMINDER.stop();
    if taken == PendingRequest::LowMemory as u8 { Throw::OUT_OF_MEMORY } else { Throw::INTERRUPTED }
}

/// The signal that has asked the process to end, if one has.
pub fn ending_signal() -> Option<i32> {
    Some(ENDING_SIGNAL.load(Relaxed)).filter(|&signal| signal != 0)
}
