//! The buffer that `printf` writes to. Once C may print, Forth prints through it too, which keeps their order.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::mem::ManuallyDrop;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

thread_local! {
    static MAY_BE_IN_USE: Cell<bool> = const { Cell::new(false) };
    /// What was printed while the buffer could not be touched. It is never dropped, since C's `exit`
    /// ends the thread's variables before the last output.
    static HELD: RefCell<ManuallyDrop<Vec<u8>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

pub struct CStdout;

/// Runs a signal handler. If that may have interrupted `printf`, what it prints waits for the next output.
pub fn guarding<T>(may_be_in_use: bool, handler: impl FnOnce() -> T) -> T {
    let outer = MAY_BE_IN_USE.get();
    MAY_BE_IN_USE.set(outer || may_be_in_use);
    let result = handler();
    MAY_BE_IN_USE.set(outer);
    result
}

fn put(bytes: &[u8]) -> io::Result<usize> {
    // SAFETY: the C library keeps the stream valid, and reads only the slice.
    let written = unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
    if written == 0 && !bytes.is_empty() { Err(io::Error::last_os_error()) } else { Ok(written) }
}

fn put_held() -> io::Result<()> {
    HELD.with_borrow_mut(|held| {
        while !held.is_empty() {
            let written = put(held)?;
            held.drain(..written);
        }
        Ok(())
    })
}

impl Write for CStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if MAY_BE_IN_USE.get() {
            return HELD.with_borrow_mut(|held| held.write(bytes));
        }
        put_held().and_then(|()| put(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        if MAY_BE_IN_USE.get() {
            return Ok(());
        }
        put_held()?;
        // SAFETY: the C library keeps the stream valid.
        if unsafe { libc::fflush(stdout) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
