//! The buffer that `printf` writes to. Once C may print, Forth prints through it too, which keeps their order.

use super::pending::interrupt_is_waiting;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::mem::ManuallyDrop;

/// The size of C's buffer for a pipe, which takes that much at once if it takes anything.
const BUFFER_BYTES: usize = libc::PIPE_BUF;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
    fn __fpending(stream: *mut libc::FILE) -> usize;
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

/// C drops its buffer if a signal interrupts the write, so any waiting is done first.
fn write_out() -> io::Result<()> {
    // SAFETY: the C library keeps the stream valid, and `poll` is given one request.
    unsafe {
        let mut request = libc::pollfd { fd: libc::fileno(stdout), events: libc::POLLOUT, revents: 0 };
        let must_write = request.fd >= 0 && __fpending(stdout) > 0;
        while must_write && libc::poll(&mut request, 1, if interrupt_is_waiting() { 0 } else { -1 }) <= 0 {
            if interrupt_is_waiting() {
                return Err(io::Error::from_raw_os_error(libc::EINTR));
            } else if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                break;
            }
        }
        if libc::fflush(stdout) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

/// What does not fit in the buffer passes it by, so that the count is exact even after a signal.
fn put(bytes: &[u8]) -> io::Result<usize> {
    // SAFETY: the C library keeps the stream valid, and both calls read only the slice.
    unsafe {
        if __fpending(stdout) + bytes.len() > BUFFER_BYTES && libc::fileno(stdout) >= 0 {
            write_out()?;
            if bytes.len() > BUFFER_BYTES {
                let written = libc::write(libc::fileno(stdout), bytes.as_ptr().cast(), bytes.len());
                return usize::try_from(written).map_err(|_| io::Error::last_os_error());
            }
        }
        let written = libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout);
        if written == 0 && !bytes.is_empty() { Err(io::Error::last_os_error()) } else { Ok(written) }
    }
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
        put_held().and_then(|()| write_out())
    }
}
