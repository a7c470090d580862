//! What the C library knows and Rust's lacks.

use std::ffi::OsStr;
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static KERNEL_WAS_CALLED: AtomicBool = AtomicBool::new(false);

/// Whether [`system_call`] has ever run.
pub fn program_has_called_kernel() -> bool {
    KERNEL_WAS_CALLED.load(Relaxed)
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
    KERNEL_WAS_CALLED.store(true, Relaxed);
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

/// The device and the inode of an open file.
pub fn file_identity(descriptor: libc::c_int) -> Option<(u64, u64)> {
    // SAFETY: all zeros is a valid `stat`, and the call writes only to it.
    unsafe {
        let mut status: libc::stat = std::mem::zeroed();
        (libc::fstat(descriptor, &mut status) == 0).then_some((status.st_dev, status.st_ino))
    }
}

/// A range of the process's addresses.
pub struct Mapped {
    pub addresses: Range<usize>,
    pub is_readable: bool,
    pub file: Option<PathBuf>,
}

/// In ascending order, from the lines of `/proc/self/maps`: `start-end rights offset device inode path`.
pub fn mappings() -> io::Result<Vec<Mapped>> {
    let parse = |line: &[u8]| {
        let mut fields = line.split(|byte| b"- ".contains(byte));
        let mut address = || usize::from_str_radix(str::from_utf8(fields.next()?).ok()?, 16).ok();
        Some(Mapped {
            addresses: address()?..address()?,
            is_readable: fields.next()?.starts_with(b"r"),
            file: memchr::memchr(b'/', line).map(|start| OsStr::from_bytes(&line[start..]).into()),
        })
    };
    Ok(std::fs::read("/proc/self/maps")?.split(|&byte| byte == b'\n').filter_map(parse).collect())
}

/// The kernel's limit on one argument or environment variable of a program, with its closing zero.
pub fn longest_argument() -> usize {
    32 * crate::target::page_size()
}

/// Where each occurrence of `needle` starts. The C library's search is quick even in a debug build.
pub fn find_all(haystack: &[u8], needle: &[u8]) -> Vec<usize> {
    let (mut starts, mut rest) = (Vec::new(), haystack);
    loop {
        // SAFETY: the call reads only the two slices.
        let found =
            unsafe { libc::memmem(rest.as_ptr().cast(), rest.len(), needle.as_ptr().cast(), needle.len()) };
        if found.is_null() || needle.is_empty() {
            return starts;
        }
        let start = found.addr() - haystack.as_ptr().addr();
        starts.push(start);
        rest = &haystack[start + needle.len()..];
    }
}
