//! Signals that Forth did not cause reach the host. Its handler must come first, hence a binary of its own.

use libc::{c_int, c_void, siginfo_t};
use pathforth::{Error, Forth};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

static FAULTS: AtomicUsize = AtomicUsize::new(0);

/// Maps the missing page, as a host with lazy memory would.
extern "C" fn on_fault(_: c_int, info: *mut siginfo_t, _: *mut c_void) {
    FAULTS.fetch_add(1, SeqCst);
    // SAFETY: the kernel passes `info`, and the only fault that comes here is at a page from `fault`.
    unsafe { libc::mprotect((*info).si_addr(), 1, libc::PROT_READ) };
}

fn fault() -> u8 {
    // SAFETY: the page is new, and the handler makes it readable.
    unsafe {
        let page = libc::mmap(std::ptr::null_mut(), 1, 0, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0);
        page.cast::<u8>().read_volatile()
    }
}

#[test]
fn the_host_gets_its_own_faults_and_none_of_forths() -> Result<(), Error> {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the SA_SIGINFO type.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
    }
    let mut forth = Forth::new()?;
    forth.define("fault", |stacks| stacks.push(fault().into()))?;
    assert_eq!((fault(), FAULTS.load(SeqCst)), (0, 1));
    // SAFETY: the program stores nothing.
    let error = unsafe { forth.evaluate(": both fault @ . ; both") }.unwrap_err();
    assert_eq!((error.code(), FAULTS.load(SeqCst)), (Some(-9), 2));
    Ok(())
}
