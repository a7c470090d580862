//! Notes at short intervals where the thread that runs Forth is.

use super::layout::with_active;
use super::signals;
use super::timer::Timer;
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
static WALL_TIMER: Timer = Timer::new();
static PROCESSOR_TIMER: Timer = Timer::on_clock(libc::CLOCK_THREAD_CPUTIME_ID);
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

/// Samples the first thread until the process ends. The kernel's processor-time clocks tick too
/// coarsely for short runs, so this goes by the wall clock.
pub fn start() -> io::Result<()> {
    // SAFETY: all zeros is a valid `AtomicU64`.
    SAMPLES.get_or_init(|| unsafe { Box::new_zeroed_slice(MOST_SAMPLES).assume_init() });
    signals::install(libc::SIGPROF, libc::SA_RESTART, on_tick);
    if WALL_TIMER.start(libc::SIGPROF, INTERVAL, INTERVAL) { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Goes by processor time from now on, since a signal cuts short the waits of code that does not expect one.
pub(super) fn spare_waits() {
    if SAMPLES.get().is_some() && !PROCESSOR_TIMER.exists() {
        WALL_TIMER.stop();
        PROCESSOR_TIMER.start(libc::SIGPROF, INTERVAL, INTERVAL);
    }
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

extern "C" fn on_tick(_: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the context to an SA_SIGINFO handler.
    let next = unsafe { SignalContext::new(context) }.instruction();
    let place = with_active(|layout| match layout.code.contains(&next) {
        true => next as u64,
        false => IN_RUST | layout.registers.returns.peek(0).unwrap_or(0) as u64 & (IN_RUST - 1),
    });
    let place = place.unwrap_or(IN_RUST);
    // SAFETY: the kernel passes the info too.
    let missed = PROCESSOR_TIMER.missed_ticks(unsafe { &*info });
    for slot in SAMPLES.get().into_iter().flat_map(|samples| &samples[count()..]).take(1 + missed) {
        slot.store(u64::from(TAG.load(Relaxed)) << TAG_SHIFT | place, Relaxed);
        COUNT.fetch_add(1, Relaxed);
    }
}
