//! What the C library knows and Rust's lacks.

use std::io;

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
