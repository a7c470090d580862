//! Notes at short intervals where the thread that runs Forth is.

use super::layout::with_active;
use super::signals;
use crate::target::SignalContext;
use libc::{c_int, c_void, siginfo_t};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub const INTERVAL: Duration = Duration::from_millis(1);
/// More than four hours' worth. Pages that are never written cost nothing.
pub const MOST_SAMPLES: usize = 1 << 24;

/// A sample is packed as `| tag: 8 bits | in Rust: 1 bit | address |`.
const TAG_SHIFT: u32 = 56;
const IN_RUST: u64 = 1 << (TAG_SHIFT - 1);

static SAMPLES: OnceLock<Box<[AtomicU64]>> = OnceLock::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);
static TAG: AtomicU8 = AtomicU8::new(0);

#[derive(Clone, Copy)]
pub struct Sample {
    /// The last one set before it was taken.
    pub tag: u8,
    pub in_rust: bool,
    /// Of the next instruction; in Rust, the top of Forth's return stack, or zero.
    pub address: usize,
}

pub fn set_tag(tag: u8) {
    TAG.store(tag, Relaxed);
}

/// Samples the calling thread until the process ends. The kernel's processor-time clocks tick too
/// coarsely for short runs, so this goes by the wall clock.
pub fn start() -> io::Result<()> {
    // SAFETY: all zeros is a valid `AtomicU64`.
    SAMPLES.get_or_init(|| unsafe { Box::new_zeroed_slice(MOST_SAMPLES).assume_init() });
    signals::install(libc::SIGPROF, libc::SA_RESTART, on_tick);
    let timer = signals::thread_timer(libc::SIGPROF).ok_or_else(io::Error::last_os_error)?;
    signals::set_timer(timer, INTERVAL, INTERVAL);
    Ok(())
}

/// How many samples there are so far.
pub fn count() -> usize {
    COUNT.load(Relaxed)
}

/// The samples so far, oldest first.
pub fn samples() -> impl Iterator<Item = Sample> {
    SAMPLES.get().into_iter().flatten().take(count()).map(|packed| packed.load(Relaxed)).map(|packed| {
        Sample {
            tag: (packed >> TAG_SHIFT) as u8,
            in_rust: packed & IN_RUST != 0,
            address: (packed & (IN_RUST - 1)) as usize,
        }
    })
}

extern "C" fn on_tick(_: c_int, _: *mut siginfo_t, context: *mut c_void) {
    let Some(slot) = SAMPLES.get().and_then(|samples| samples.get(count())) else { return };
    // SAFETY: the kernel passes the context to an SA_SIGINFO handler.
    let next = unsafe { SignalContext::new(context) }.instruction();
    let place = with_active(|layout| match layout.code.contains(&next) {
        true => next as u64,
        false => IN_RUST | layout.registers.returns.peek(0).unwrap_or(0) as u64 & (IN_RUST - 1),
    });
    let place = place.unwrap_or(IN_RUST);
    slot.store(u64::from(TAG.load(Relaxed)) << TAG_SHIFT | place, Relaxed);
    COUNT.fetch_add(1, Relaxed);
}
