//! Ranges of address space, which cost nothing until they are touched.

use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};

pub const PAGE: usize = crate::target::LARGEST_PAGE;

pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    fn new(hint: usize, size: usize, protection: i32, flags: i32, file: i32) -> io::Result<Mapping> {
        // SAFETY: without MAP_FIXED the kernel takes the address as a hint, and replaces no mapping.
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

    pub fn writable(size: usize) -> io::Result<Mapping> {
        Mapping::new(0, size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)
    }

    pub fn of_file(hint: usize, file: BorrowedFd, size: usize, protection: i32) -> io::Result<Mapping> {
        Mapping::new(hint, size, protection, libc::MAP_SHARED, file.as_raw_fd())
    }

    /// Two views of the same new memory, which belongs to no file: one to run, and one to write.
    pub fn anonymous_views(hint: usize, size: usize) -> io::Result<[Mapping; 2]> {
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
        let executable = Mapping::new(hint, size, libc::PROT_READ | libc::PROT_EXEC, flags, -1)?;
        // SAFETY: with an old size of zero, this maps a shared mapping's pages again, at a free address.
        let start = unsafe { libc::mremap(executable.start as *mut _, 0, size, libc::MREMAP_MAYMOVE) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let writable = Mapping { start: start as usize, size };
        writable.open(writable.range()).map(|()| [executable, writable])
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }

    /// Moves the pages of `other`, which has the same size, to these addresses.
    ///
    /// # Safety
    /// Whatever uses these addresses must be content with what `other` holds.
    pub unsafe fn replace_pages(&mut self, other: Mapping) -> io::Result<()> {
        assert_eq!(self.size, other.size);
        let (from, to) = (other.start as *mut libc::c_void, self.start as *mut libc::c_void);
        // SAFETY: both ranges belong to these mappings, and the caller vouches for the contents.
        if unsafe { libc::mremap(from, self.size, self.size, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, to) }
            == libc::MAP_FAILED
        {
            return Err(io::Error::last_os_error());
        }
        // Its addresses are free already.
        std::mem::forget(other);
        Ok(())
    }

    /// Makes whole pages of the mapping readable and writable.
    pub fn open(&self, part: Range<usize>) -> io::Result<()> {
        assert!(self.start <= part.start && part.end <= self.range().end);
        // SAFETY: the pages belong to this mapping, and only gain rights.
        let status =
            unsafe { libc::mprotect(part.start as *mut _, part.len(), libc::PROT_READ | libc::PROT_WRITE) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Gives the pages that lie wholly within `part` back to the kernel. Their contents are lost.
    pub fn discard(&self, part: Range<usize>) {
        let pages = part.start.next_multiple_of(PAGE)..part.end / PAGE * PAGE;
        if !pages.is_empty() {
            assert!(self.start <= pages.start && pages.end <= self.range().end);
            // SAFETY: the pages belong to this mapping, and stay mapped.
            unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) };
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: `new` mapped exactly this range, and its owner lets no address in it outlive it.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}
