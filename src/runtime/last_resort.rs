//! Writes out the program's buffers when Rust itself aborts: for want of memory that no reserve could
//! cover, or for a bug.
//!
//! The system may be halfway through any change by then, so nothing else is done with it.

use super::allocator;
use super::entry::Host;
use super::interrupts::{self, begin_writing_out, end_by_signal, exit_with_failure};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static HOST: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// `host` must stay where it is until the process ends.
pub unsafe fn write_out_on_abort<H: Host>(host: *mut H) {
    HOST.store(host as usize, Relaxed);
    interrupts::set_abort_action(after_abort::<H>);
}

extern "C" fn after_abort<H: Host>() -> ! {
    let is_out_of_memory = allocator::has_failed();
    allocator::avoid_c_heap(true);
    begin_writing_out();
    // SAFETY: the host is still there, and the code that was using it never goes on.
    unsafe { &mut *(HOST.load(Relaxed) as *mut H) }.before_exit();
    if is_out_of_memory { exit_with_failure() } else { end_by_signal(libc::SIGABRT) }
}
