//! A timer that signals the process's first thread, which is the one that runs the command's Forth.

use libc::{c_int, siginfo_t};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

/// It is made when it is first started, and again in the child of a fork, which inherits no timers.
/// Only system calls are made, so a signal handler may use it.
pub struct Timer {
    clock: libc::clockid_t,
    id: AtomicI32,
    /// The process in which `id` is good.
    process: AtomicI32,
}

impl Timer {
    pub const fn new() -> Timer {
        Timer::on_clock(libc::CLOCK_MONOTONIC)
    }

    pub const fn on_clock(clock: libc::clockid_t) -> Timer {
        Timer { clock, id: AtomicI32::new(0), process: AtomicI32::new(0) }
    }

    /// Both times are under a second; with an interval of zero it fires once. The signal is the same
    /// at every start. False if the kernel has no timer to give.
    pub fn start(&'static self, signal: c_int, first: Duration, interval: Duration) -> bool {
        if !self.exists() {
            let (process, mut id) = (std::process::id() as i32, 0 as c_int);
            // SAFETY: all zeros is a valid `sigevent`, and both pointers are to locals.
            let made = unsafe {
                let mut event: libc::sigevent = std::mem::zeroed();
                (event.sigev_notify, event.sigev_notify_thread_id) = (libc::SIGEV_THREAD_ID, process);
                (event.sigev_signo, event.sigev_value.sival_ptr) = (signal, self.mark());
                libc::syscall(libc::SYS_timer_create, self.clock, &event, &mut id) == 0
            };
            if !made {
                return false;
            }
            self.id.store(id, Relaxed);
            self.process.store(process, Relaxed);
        }
        self.set(first, interval);
        true
    }

    pub fn stop(&self) {
        if self.exists() {
            self.set(Duration::ZERO, Duration::ZERO);
        }
    }

    /// Whether the signal that a handler was given comes from this timer.
    pub fn sent(&'static self, info: &siginfo_t) -> bool {
        // SAFETY: a timer's signal has a value.
        info.si_code == libc::SI_TIMER && unsafe { info.si_value() }.sival_ptr == self.mark()
    }

    /// How many more ticks of this timer a signal stands for.
    pub fn missed_ticks(&'static self, info: &siginfo_t) -> usize {
        if !self.sent(info) {
            return 0;
        }
        // SAFETY: the call touches no memory.
        unsafe { libc::syscall(libc::SYS_timer_getoverrun, self.id.load(Relaxed)) }.max(0) as usize
    }

    fn mark(&'static self) -> *mut libc::c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// Whether it has ever been started in this process.
    pub fn exists(&self) -> bool {
        self.process.load(Relaxed) == std::process::id() as i32
    }

    fn set(&self, first: Duration, interval: Duration) {
        let [it_value, it_interval] =
            [first, interval].map(|time| libc::timespec { tv_sec: 0, tv_nsec: time.subsec_nanos().into() });
        let times = libc::itimerspec { it_interval, it_value };
        // SAFETY: the call only reads the times.
        unsafe { libc::syscall(libc::SYS_timer_settime, self.id.load(Relaxed), 0, &times, 0_usize) };
    }
}
