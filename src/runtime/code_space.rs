//! The region that holds all native code. It is mapped twice, so no page is writable and executable.
//!
//! ```text
//! | glue | one stub for each entry of each word | calls of C | compiled code, growing up |
//! ```

use super::mapping::Mapping;
use super::memory::MOST_WORDS;
use super::{Outcome, Throw};
use crate::target::{self, STUB_BYTES, home};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, FromRawFd};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub const GLUE_BYTES: usize = 2048;
const FIRST_C_ROUTINE: usize = GLUE_BYTES + 2 * MOST_WORDS * STUB_BYTES;
const FIRST_CODE: usize = FIRST_C_ROUTINE + (16 << 20);
const SIZE: usize = 400 << 20;

/// Where the stubs with the glue, the calls of C and the compiled words start.
const PARTS: [usize; 3] = [0, FIRST_C_ROUTINE, FIRST_CODE];

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// Says that the process is about to fork, after which two processes share each code space.
pub(super) extern "C" fn note_fork() {
    FORKS.fetch_add(1, Relaxed);
}

pub struct CodeSpace {
    executable: Mapping,
    writable: Mapping,
    next_c_routine: usize,
    /// How far each of [`PARTS`] has been written.
    written: [usize; 3],
    /// The count of forks when these pages were mapped.
    forks: usize,
}

impl CodeSpace {
    /// Linux `perf` takes names from a map only for anonymous memory, which Valgrind cannot map twice.
    pub fn new(anonymous: bool) -> io::Result<CodeSpace> {
        static WATCH_FORKS: Once = Once::new();
        // SAFETY: the handler only counts, which is allowed at any time.
        WATCH_FORKS.call_once(|| _ = unsafe { libc::pthread_atfork(Some(note_fork), None, None) });
        let [executable, writable] =
            if anonymous { Mapping::anonymous_views(home::CODE, SIZE) } else { CodeSpace::views_of_file() }?;
        Ok(CodeSpace {
            executable,
            writable,
            next_c_routine: FIRST_C_ROUTINE,
            written: PARTS,
            forks: FORKS.load(Relaxed),
        })
    }

    fn views_of_file() -> io::Result<[Mapping; 2]> {
        // SAFETY: the name is a C string, and the call touches no other memory.
        let descriptor = unsafe { libc::memfd_create(c"pathforth-code".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(SIZE as u64)?;
        Ok([
            Mapping::of_file(home::CODE, file.as_fd(), SIZE, libc::PROT_READ | libc::PROT_EXEC)?,
            Mapping::of_file(0, file.as_fd(), SIZE, libc::PROT_READ | libc::PROT_WRITE)?,
        ])
    }

    pub fn range(&self) -> Range<usize> {
        self.executable.range()
    }

    /// Where compiled words go.
    pub fn for_words(&self) -> Range<usize> {
        self.range().start + FIRST_CODE..self.range().end
    }

    pub fn stub(&self, entry: usize) -> usize {
        self.range().start + GLUE_BYTES + entry * STUB_BYTES
    }

    /// Puts the routine that `assemble` makes for an address at that address.
    pub(super) fn add_c_routine(&mut self, assemble: impl FnOnce(usize) -> Vec<u8>) -> Outcome<usize> {
        let address = self.range().start + self.next_c_routine;
        let bytes = assemble(address);
        let next = (self.next_c_routine + bytes.len()).next_multiple_of(64);
        self.next_c_routine = Some(next).filter(|&next| next <= FIRST_CODE).ok_or(Throw::DICTIONARY_FULL)?;
        self.write(address, &bytes);
        Ok(address)
    }

    /// Writes bytes that will run at `address`.
    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        let offset = address - self.range().start;
        assert!(offset + bytes.len() <= SIZE);
        if self.forks != FORKS.load(Relaxed) {
            self.unshare().expect("there is address space for a copy of the code");
        }
        let part = PARTS.partition_point(|&start| start <= offset) - 1;
        self.written[part] = self.written[part].max(offset + bytes.len());
        let destination = (self.writable.range().start + offset) as *mut u8;
        // SAFETY: the range lies in the writable view, to which no reference exists.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), destination, bytes.len()) };
        target::publish_code(address..address + bytes.len());
    }

    /// Moves to pages of its own. Both sides of a fork do so before they write, so the old ones never change.
    #[cold]
    fn unshare(&mut self) -> io::Result<()> {
        self.forks = FORKS.load(Relaxed);
        let [executable, writable] = CodeSpace::views_of_file()?;
        for (start, end) in PARTS.into_iter().zip(self.written) {
            let [from, to] = [&self.writable, &writable].map(|view| (view.range().start + start) as *mut u8);
            // SAFETY: the range lies within both views, which are apart.
            unsafe { to.copy_from_nonoverlapping(from, end - start) };
        }
        self.writable = writable;
        // SAFETY: the new pages hold the same code, so whatever is running can go on.
        unsafe { self.executable.replace_pages(executable) }
    }

    /// A copy of the compiled words that lie before `end`.
    pub fn words_up_to(&self, end: usize) -> Vec<u8> {
        let start = self.for_words().start;
        assert!((start..=self.range().end).contains(&end));
        // SAFETY: the range lies in the readable view, which only `&mut self` can change.
        unsafe { std::slice::from_raw_parts(start as *const u8, end - start) }.to_vec()
    }

    pub fn restore_words(&mut self, code: &[u8]) -> io::Result<()> {
        (code.len() <= self.for_words().len())
            .then(|| self.write(self.for_words().start, code))
            .ok_or_else(super::damaged)
    }

    /// Makes the call or jump that ends at `end` lead to `destination`.
    pub fn retarget(&mut self, end: usize, destination: usize) {
        let (address, bytes) = target::retargeting(end, destination);
        self.write(address, &bytes);
    }
}
