//! The system calls that the standard library lacks, or would resume after Ctrl-C.

use super::pending::interrupt_is_waiting;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

/// A stream whose blocked reads and writes fail on Ctrl-C, and only on that signal.
pub struct Interruptible<T>(pub T);

fn unless_interrupted<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        // Any other kind of error than `Interrupted`, which the callers would retry.
        if interrupt_is_waiting() {
            return Err(io::Error::other("interrupted"));
        }
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

impl<T: Read> Read for Interruptible<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        unless_interrupted(|| self.0.read(buffer))
    }
}

impl<T: Write> Write for Interruptible<T> {
    /// Tries once even after Ctrl-C, so that output is lost only if it blocks.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                unless_interrupted(|| self.0.write(bytes))
            }
            outcome => outcome,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<T: Seek> Seek for Interruptible<T> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}

/// Standard output, without the standard library's line buffer.
pub struct RawOutput;

impl Write for RawOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the kernel reads only the bytes of the slice.
        let written = unsafe { libc::write(libc::STDOUT_FILENO, bytes.as_ptr().cast(), bytes.len()) };
        usize::try_from(written).map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns early on Ctrl-C.
pub fn sleep(duration: Duration) {
    let start = Instant::now();
    while let Some(left) = duration.checked_sub(start.elapsed()).filter(|_| !interrupt_is_waiting()) {
        let time = libc::timespec { tv_sec: left.as_secs() as i64, tv_nsec: left.subsec_nanos().into() };
        // SAFETY: the pointer is to a local, and the second may be null.
        unsafe { libc::nanosleep(&time, std::ptr::null_mut()) };
    }
}

/// Rows and columns, if standard output is a terminal that knows them.
pub fn terminal_size() -> Option<[u16; 2]> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request writes one `winsize`.
    unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &mut size) };
    Some([size.ws_row, size.ws_col]).filter(|size| !size.contains(&0))
}

/// In the program, and in the kernel.
pub fn processor_microseconds() -> [i64; 2] {
    // SAFETY: all zeros is a valid `rusage`, and the call writes only that.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec * 1_000_000 + time.tv_usec)
}

/// Second, minute, hour, day, month and year.
pub fn local_time() -> [i32; 6] {
    // SAFETY: all zeros is a valid `tm`, `time` takes a null pointer, and the others are to locals.
    let time = unsafe {
        let mut time: libc::tm = std::mem::zeroed();
        libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut time);
        time
    };
    [time.tm_sec, time.tm_min, time.tm_hour, time.tm_mday, time.tm_mon + 1, time.tm_year + 1900]
}

/// The kernel's result, or minus the error number.
///
/// A program can make any call, so the host trusts it as it would a C library.
pub fn system_call(number: i64, [a, b, c, d, e, f]: [i64; 6]) -> i64 {
    super::sampler::spare_waits();
    if crate::target::FORK_CALLS.contains(&number) {
        super::code_space::note_fork();
    }
    // SAFETY: nothing is checked: like a store to any address, this is the program's own business.
    match unsafe { libc::syscall(number, a, b, c, d, e, f) } {
        -1 => -i64::from(io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)),
        result => result,
    }
}

/// Opens `/dev/null` in place of a closed standard stream, so that no file gets its number. Standard
/// output gets it for reading, so that writing still fails.
pub fn fill_standard_descriptors() {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the pointer is to three requests.
    unsafe { libc::poll(streams.as_mut_ptr(), 3, 0) };
    for stream in streams.iter().filter(|stream| stream.revents & libc::POLLNVAL != 0) {
        let access = if stream.fd == libc::STDOUT_FILENO { libc::O_RDONLY } else { libc::O_RDWR };
        // SAFETY: the name is a C string. The lowest free number is the one that is missing.
        unsafe { libc::open(c"/dev/null".as_ptr(), access) };
    }
}
