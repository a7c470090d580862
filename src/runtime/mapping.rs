//! Ranges of address space, which cost nothing until they are touched.

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd};

pub const PAGE: usize = crate::target::LARGEST_PAGE;

const WRITABLE: i32 = libc::PROT_READ | libc::PROT_WRITE;
const RUNNABLE: i32 = libc::PROT_READ | libc::PROT_EXEC;

pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    fn new(hint: usize, size: usize, protection: i32, flags: i32, file: i32) -> io::Result<Mapping> {
        // SAFETY: the kernel takes the address as a hint, and replaces no mapping. Only `renew_code`
        // passes MAP_FIXED, for addresses that its caller owns.
        let start =
            unsafe { libc::mmap(hint as *mut _, size, protection, flags | libc::MAP_NORESERVE, file, 0) };
        if start == libc::MAP_FAILED {
            Err(io::Error::last_os_error())
        } else {
            Ok(Mapping { start: start as usize, size })
        }
    }

    /// Inaccessible memory, at `hint` if that is free.
    pub fn reserve(hint: usize, size: usize) -> io::Result<Mapping> {
        Mapping::new(hint, size, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)
    }

    pub fn writable(hint: usize, size: usize) -> io::Result<Mapping> {
        Mapping::new(hint, size, WRITABLE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)
    }

    pub fn of_file(hint: usize, file: BorrowedFd, size: usize, protection: i32) -> io::Result<Mapping> {
        Mapping::new(hint, size, protection, libc::MAP_SHARED, file.as_raw_fd())
    }

    /// Two views of the same new memory: one to run, placed as `mmap` does with these flags, and one to write.
    fn views(address: usize, size: usize, flags: i32) -> io::Result<[Mapping; 2]> {
        let executable =
            Mapping::new(address, size, RUNNABLE, flags | libc::MAP_SHARED | libc::MAP_ANONYMOUS, -1)?;
        // SAFETY: with an old size of zero, this maps a shared mapping's pages again, at a free address.
        let start = unsafe { libc::mremap(executable.start as *mut _, 0, size, libc::MREMAP_MAYMOVE) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let writable = Mapping { start: start as usize, size };
        writable.open(writable.range()).map(|()| [executable, writable])
    }

    /// The same through a file, which takes a descriptor and counts against a limit on file size.
    fn views_of_file(address: usize, size: usize, flags: i32) -> io::Result<[Mapping; 2]> {
        // SAFETY: the name is a C string, and the call touches no other memory.
        let descriptor = unsafe { libc::memfd_create(c"pathforth-code".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size as u64)?;
        Ok([
            Mapping::new(address, size, RUNNABLE, flags | libc::MAP_SHARED, descriptor)?,
            Mapping::of_file(0, file.as_fd(), size, WRITABLE)?,
        ])
    }

    fn views_somehow(address: usize, size: usize, flags: i32) -> io::Result<[Mapping; 2]> {
        match Mapping::views(address, size, flags) {
            // Valgrind cannot map anonymous memory twice, and SELinux may not let it run.
            Err(error) if error.raw_os_error() != Some(libc::ENOMEM) => {
                Mapping::views_of_file(address, size, flags)
            }
            views => views,
        }
    }

    /// Memory for code: a view to run, at `hint` if that is free, and one to write.
    pub fn for_code(hint: usize, size: usize) -> io::Result<[Mapping; 2]> {
        Mapping::views_somehow(hint, size, 0)
    }

    /// Gives both views new, empty pages, without needing more address space meanwhile.
    ///
    /// # Safety
    /// Nothing may run the code until it has been written again.
    pub unsafe fn renew_code([executable, writable]: &mut [Mapping; 2]) -> io::Result<()> {
        *writable = Mapping { start: 0, size: 0 };
        let [same_addresses, renewed] =
            Mapping::views_somehow(executable.start, executable.size, libc::MAP_FIXED)?;
        std::mem::forget(same_addresses);
        *writable = renewed;
        Ok(())
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }

    /// Makes whole pages of the mapping readable and writable.
    pub fn open(&self, part: Range<usize>) -> io::Result<()> {
        assert!(self.start <= part.start && part.end <= self.range().end);
        // SAFETY: the pages belong to this mapping, and only gain rights.
        let status =
            unsafe { libc::mprotect(part.start as *mut _, part.len(), libc::PROT_READ | libc::PROT_WRITE) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: `new` mapped exactly this range, and its owner lets no address in it outlive it.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Writable parts at fixed distances from each other, with nothing between them that can be reached.
pub struct Spread {
    pub start: usize,
    _mappings: Vec<Mapping>,
}

impl Spread {
    /// `parts` are offsets within `size` bytes, all of which are reserved.
    pub fn reserved(hint: usize, size: usize, parts: &[Range<usize>]) -> io::Result<Spread> {
        let whole = Mapping::reserve(hint, size)?;
        for part in parts {
            whole.open(whole.start + part.start..whole.start + part.end)?;
        }
        Ok(Spread { start: whole.start, _mappings: vec![whole] })
    }

    /// Maps only the parts, so that the gaps do not count against a limit. They stay free in practice,
    /// since the kernel fills the address space from its other end.
    pub fn with_gaps(start: usize, parts: &[Range<usize>]) -> io::Result<Spread> {
        let mut mappings = Vec::new();
        for part in parts {
            let mapping = Mapping::writable(start + part.start, part.len())?;
            if mapping.start != start + part.start {
                return Err(not_free(start + part.start));
            }
            mappings.push(mapping);
        }
        Ok(Spread { start, _mappings: mappings })
    }
}

pub fn not_free(address: usize) -> io::Error {
    io::Error::new(io::ErrorKind::AddrInUse, format!("the memory at {address:#x} is not free"))
}

/// Has the kernel supply the pages of memory that is about to be filled, which is quicker than a fault for each.
pub fn prefault<T>(memory: &mut [MaybeUninit<T>]) {
    let (start, page) = (memory.as_mut_ptr().addr(), crate::target::page_size());
    let size = size_of_val(memory) + start % page;
    // SAFETY: these pages hold the slice, and no byte of them changes. A kernel before 5.14 just refuses.
    unsafe { libc::madvise((start - start % page) as *mut _, size, libc::MADV_POPULATE_WRITE) };
}
