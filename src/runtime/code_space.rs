//! The region that holds all native code. It is mapped twice, so no page is writable and executable.
//!
//! ```text
//! | a stub for each entry of each word, growing down | calls of C | glue | compiled code, growing up |
//!                                                                 ^ origin
//! ```
//!
//! So a smaller region, under a limit on memory, still has everything at the same address.

use super::mapping::Mapping;
use super::{Outcome, Throw};
use crate::target::{self, STUB_BYTES, home};
use std::io;
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub const GLUE_BYTES: usize = 2048;
pub const MOST_CODE_BYTES: usize = 256 << 20;
const C_ROUTINE_BYTES: usize = 4 << 20;

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// Says that the process is about to fork, after which two processes share each code space.
pub(super) extern "C" fn note_fork() {
    FORKS.fetch_add(1, Relaxed);
}

pub struct CodeSpace {
    /// The one to run, and the one to write.
    views: [Mapping; 2],
    origin: usize,
    /// The addresses that have been written: of the stubs, of the calls of C, and from the origin on.
    written: [Range<usize>; 3],
    /// The count of forks when these pages were mapped.
    forks: usize,
}

impl CodeSpace {
    /// Has room for the stubs of `words` words, and for `code_bytes` from the origin on.
    pub fn new(words: usize, code_bytes: usize) -> io::Result<CodeSpace> {
        static WATCH_FORKS: Once = Once::new();
        // SAFETY: the handler only counts, which is allowed at any time.
        WATCH_FORKS.call_once(|| _ = unsafe { libc::pthread_atfork(Some(note_fork), None, None) });
        let below = (2 * words * STUB_BYTES).next_multiple_of(target::LARGEST_PAGE) + C_ROUTINE_BYTES;
        let views = Mapping::for_code(home::CODE - below, below + code_bytes)?;
        let origin = views[0].range().start + below;
        let written = [origin - C_ROUTINE_BYTES, origin - C_ROUTINE_BYTES, origin].map(|start| start..start);
        Ok(CodeSpace { views, origin, written, forks: FORKS.load(Relaxed) })
    }

    pub fn range(&self) -> Range<usize> {
        self.views[0].range()
    }

    pub(super) fn writable_range(&self) -> Range<usize> {
        self.views[1].range()
    }

    /// Where the glue starts. Compiled code is known by its offset from here.
    pub fn origin(&self) -> usize {
        self.origin
    }

    /// Where compiled words go.
    pub fn for_words(&self) -> Range<usize> {
        self.origin + GLUE_BYTES..self.range().end
    }

    /// The most bytes from the origin on that have ever been in use.
    pub(super) fn filled(&self) -> usize {
        self.written[2].len()
    }

    pub fn stub(&self, entry: usize) -> usize {
        self.origin - C_ROUTINE_BYTES - (entry + 1) * STUB_BYTES
    }

    /// Puts the routine that `assemble` makes for an address at that address.
    pub(super) fn add_c_routine(&mut self, assemble: impl FnOnce(usize) -> Vec<u8>) -> Outcome<usize> {
        let address = self.written[1].end.next_multiple_of(64);
        let bytes = assemble(address);
        if address + bytes.len() > self.origin {
            return Err(Throw::DICTIONARY_FULL);
        }
        self.write(address, &bytes);
        Ok(address)
    }

    /// Writes bytes that will run at `address`.
    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        assert!(self.range().start <= address && address + bytes.len() <= self.range().end);
        if self.forks != FORKS.load(Relaxed) {
            self.unshare().expect("the new pages need no more room than the old");
        }
        let part = usize::from(address >= self.written[1].start) + usize::from(address >= self.origin);
        let written = &mut self.written[part];
        *written = written.start.min(address)..written.end.max(address + bytes.len());
        let destination = (self.views[1].range().start + (address - self.range().start)) as *mut u8;
        // SAFETY: the range lies in the writable view, to which no reference exists.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), destination, bytes.len()) };
        target::publish_code(address..address + bytes.len());
    }

    /// Moves to pages of its own. Both sides of a fork do so before they write, so the old ones never change.
    #[cold]
    fn unshare(&mut self) -> io::Result<()> {
        self.forks = FORKS.load(Relaxed);
        let parts = self.written.clone().map(|part| (part.start, self.read(part).to_vec()));
        // SAFETY: only this thread runs the code, and it is written again before this returns.
        unsafe { Mapping::renew_code(&mut self.views)? };
        for (address, code) in parts {
            self.write(address, &code);
        }
        Ok(())
    }

    fn read(&self, part: Range<usize>) -> &[u8] {
        assert!(self.range().start <= part.start && part.end <= self.range().end);
        // SAFETY: the range lies in the readable view, which only `&mut self` can change.
        unsafe { std::slice::from_raw_parts(part.start as *const u8, part.len()) }
    }

    /// The compiled words that lie before `end`.
    pub fn words_up_to(&self, end: usize) -> &[u8] {
        self.read(self.for_words().start..end)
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
