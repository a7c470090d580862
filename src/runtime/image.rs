//! The parts of a saved system, one after another. They are read back in the order they were written.
//!
//! ```text
//! | length | checksum | padding | bytes | length | checksum | padding | bytes | ...
//! ```
//!
//! Only the binary that wrote an image reads it, so the format has no version. Parts are used where
//! they lie in the mapped file, and no damaged one reaches the code that decodes it. Only long runs of
//! the program's own data go unchecked, so that they cost nothing until they are touched.

use super::mapping::{Mapping, PAGE, not_free};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufWriter, Seek, Write};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::FileExt;

const HEADER_BYTES: usize = 16;
const ALIGNMENT: usize = 16;
/// Shorter runs of pages are copied, which keeps the number of mappings within the kernel's limit.
const SHORTEST_MAPPED: usize = 128 << 10;

pub struct ImageWriter<'a> {
    out: BufWriter<&'a File>,
    offset: usize,
}

pub struct ImageReader {
    file: File,
    whole: &'static [u8],
    offset: usize,
}

pub fn damaged() -> io::Error {
    io::Error::other("its saved state is damaged")
}

/// Saved pointers are only good at the addresses that they were saved from.
pub(super) fn expect_address(saved: usize, actual: usize) -> io::Result<()> {
    if saved == actual { Ok(()) } else { Err(not_free(saved)) }
}

/// The pages of `part` that the process has ever touched, and so may hold something.
fn touched_pages(part: Range<usize>) -> io::Result<Vec<usize>> {
    const PRESENT_OR_SWAPPED: u64 = 3 << 62;
    let (map, page_size) = (File::open("/proc/self/pagemap")?, crate::target::page_size());
    let (mut entries, mut touched) = (vec![0_u64; 1 << 14], Vec::new());
    for start in part.clone().step_by(entries.len() * page_size) {
        map.read_exact_at(bytemuck::cast_slice_mut(&mut entries), (start / page_size * 8) as u64)?;
        for (page, entry) in (start..part.end).step_by(page_size).zip(&entries) {
            if entry & PRESENT_OR_SWAPPED != 0 {
                touched.push(page / PAGE * PAGE);
            }
        }
    }
    touched.dedup();
    Ok(touched)
}

/// The runs of pages in `part` that are not all zeros.
///
/// # Safety
/// `part` must be whole, readable pages that nothing changes meanwhile.
pub(super) unsafe fn filled_runs(part: Range<usize>) -> io::Result<Vec<Range<usize>>> {
    let mut pages = touched_pages(part)?;
    // SAFETY: the caller vouches for every page within `part`.
    pages.retain(|&page| unsafe { *(page as *const [u8; PAGE]) != [0; PAGE] });
    Ok(pages.chunk_by(|a, b| a + PAGE == *b).map(|run| run[0]..run[0] + run.len() * PAGE).collect())
}

fn checksum(bytes: &[u8], offset: usize) -> u64 {
    foldhash::quality::FixedState::default().hash_one((offset, bytes))
}

impl<'a> ImageWriter<'a> {
    /// Goes on where `file` stands.
    pub fn new(mut file: &'a File) -> io::Result<ImageWriter<'a>> {
        Ok(ImageWriter { offset: file.stream_position()? as usize, out: BufWriter::new(file) })
    }

    fn aligned(&mut self, bytes: &[u8], alignment: usize) -> io::Result<()> {
        let start = (self.offset + HEADER_BYTES).next_multiple_of(alignment);
        let header = [bytes.len() as u64, checksum(bytes, start)];
        let parts = [bytemuck::bytes_of(&header), &[0; PAGE][..start - self.offset - HEADER_BYTES], bytes];
        self.offset = start + bytes.len();
        parts.into_iter().try_for_each(|part| self.out.write_all(part))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.aligned(bytes, ALIGNMENT)
    }

    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.bytes(&postcard::to_stdvec(value).map_err(io::Error::other)?)
    }

    /// Writes the pages that are not all zeros.
    ///
    /// # Safety
    /// `part` must be whole, readable pages that nothing changes meanwhile.
    pub(super) unsafe fn pages(&mut self, part: Range<usize>) -> io::Result<()> {
        // SAFETY: the caller vouches for every range within `part`.
        let contents =
            |run: &Range<usize>| unsafe { std::slice::from_raw_parts(run.start as *const u8, run.len()) };
        // SAFETY: as above.
        let runs = unsafe { filled_runs(part)? };
        self.value(&runs)?;
        runs.iter().try_for_each(|run| self.aligned(contents(run), run_alignment(run)))
    }

    /// Gives the length of the file.
    pub fn finish(mut self) -> io::Result<usize> {
        self.out.flush().map(|()| self.offset)
    }
}

fn run_alignment(run: &Range<usize>) -> usize {
    if run.len() < SHORTEST_MAPPED { ALIGNMENT } else { PAGE }
}

impl ImageReader {
    /// Reads the image in this part of the running executable.
    pub fn of_executable(part: Range<usize>) -> io::Result<ImageReader> {
        let file = File::open("/proc/self/exe")
            .map_err(|error| io::Error::other(format!("/proc/self/exe: {error}")))?;
        if (file.metadata()?.len() as usize) < part.end {
            return Err(io::Error::other("its file has been cut short or stripped"));
        }
        let start =
            std::mem::ManuallyDrop::new(Mapping::of_file(0, file.as_fd(), part.end, libc::PROT_READ)?)
                .range()
                .start;
        // SAFETY: the mapping is never undone, and the kernel lets nobody write to a running executable.
        let whole = unsafe { std::slice::from_raw_parts(start as *const u8, part.end) };
        Ok(ImageReader { file, whole, offset: part.start })
    }

    fn aligned(&mut self, alignment: usize, is_checked: bool) -> io::Result<&'static [u8]> {
        let header =
            self.whole.get(self.offset..).and_then(|rest| rest.get(..HEADER_BYTES)).ok_or_else(damaged)?;
        let [length, sum]: [u64; 2] = bytemuck::pod_read_unaligned(header);
        let start = (self.offset + HEADER_BYTES).next_multiple_of(alignment);
        self.offset = start.saturating_add(length as usize);
        match self.whole.get(start..self.offset) {
            Some(bytes) if !is_checked || checksum(bytes, start) == sum => Ok(bytes),
            _ => Err(damaged()),
        }
    }

    pub fn bytes(&mut self) -> io::Result<&'static [u8]> {
        self.aligned(ALIGNMENT, true)
    }

    pub fn value<T: Deserialize<'static>>(&mut self) -> io::Result<T> {
        postcard::from_bytes(self.bytes()?).map_err(|_| damaged())
    }

    /// Puts back what [`ImageWriter::pages`] wrote.
    ///
    /// # Safety
    /// `part` must be whole, writable pages that belong to the caller, and to which no reference exists.
    pub(super) unsafe fn pages(&mut self, part: Range<usize>) -> io::Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.pages_checked_below(part, SHORTEST_MAPPED) }
    }

    /// As [`ImageReader::pages`], checking the runs that are shorter than `unchecked`.
    ///
    /// # Safety
    /// The same.
    pub(super) unsafe fn pages_checked_below(
        &mut self,
        part: Range<usize>,
        unchecked: usize,
    ) -> io::Result<()> {
        for run in self.value::<Vec<Range<usize>>>()? {
            let bytes = self.aligned(run_alignment(&run), run.len() < unchecked)?;
            if run.start < part.start || part.end < run.end || run.len() != bytes.len() {
                return Err(damaged());
            }
            let (target, offset) = (run.start as *mut u8, (self.offset - run.len()) as i64);
            // SAFETY: the run lies within `part`, so only the caller's pages are written or replaced.
            unsafe {
                let (rights, flags) =
                    (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
                if run.len() < SHORTEST_MAPPED {
                    target.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                } else if libc::mmap(target.cast(), run.len(), rights, flags, self.file.as_raw_fd(), offset)
                    == libc::MAP_FAILED
                {
                    return Err(io::Error::last_os_error());
                }
            }
        }
        Ok(())
    }
}
