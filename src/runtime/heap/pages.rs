//! Hands out runs of whole pages, joins them when they come back, and returns them to the kernel.
//!
//! `rlsf` works on a small-scale map of the pages, so nothing that it trusts lies where a program's
//! overrun would reach. Everything here counts in bytes from the start of the blocks.

use super::region::{MOST_BYTES, Part, Region, STATE_BYTES, STEP};
use crate::runtime::image::{ImageReader, ImageWriter, damaged, expect_address};
use crate::runtime::mapping::PAGE;
use fixedbitset::FixedBitSet;
use std::alloc::Layout;
use std::io;
use std::ops::Range;
use std::ptr::NonNull;

/// Only with levels for every size does it join the parts that are added to it.
type Map = rlsf::Tlsf<'static, u64, u16, 59, 16>;

const _: () = assert!(size_of::<Map>() <= STATE_BYTES);

/// What `rlsf` keeps before each piece that is aligned to a cell.
const PIECE_HEADER: usize = rlsf::GRANULARITY / 2;
/// How many freed bytes keep their pages. It doubles while returned pages are needed again.
const RETAINED: Range<usize> = 4 << 20..64 << 20;

pub struct Pages {
    pub region: Region,
    /// The free pages that still take memory.
    idle: FixedBitSet,
    idle_bytes: usize,
    most_idle_bytes: usize,
    /// Pages have been returned since the limit last changed.
    has_returned: bool,
}

fn physical_memory() -> usize {
    // SAFETY: `sysconf` touches no memory of the caller.
    (unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as usize).saturating_mul(crate::target::page_size())
}

fn piece_layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes / Part::Map.scale() - PIECE_HEADER, 8)
        .expect("it is within the heap's limit")
}

fn page_numbers(offsets: &Range<usize>) -> Range<usize> {
    offsets.start / PAGE..offsets.end / PAGE
}

impl Pages {
    pub fn new() -> io::Result<Pages> {
        let region = Region::new()?;
        // SAFETY: the state is open, and large enough.
        unsafe { (region.start as *mut Map).write(Map::new()) };
        let idle = FixedBitSet::new();
        Ok(Pages { region, idle, idle_bytes: 0, most_idle_bytes: RETAINED.start, has_returned: false })
    }

    pub fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        image.value(&(self.region.start, self.region.size))?;
        // SAFETY: these are whole, open pages, and no Forth code runs meanwhile.
        self.region.open_ranges().try_for_each(|range| unsafe { image.pages(range) })
    }

    pub fn restore(image: &mut ImageReader) -> io::Result<Pages> {
        let (mut pages, (start, size)) = (Pages::new()?, image.value::<(usize, usize)>()?);
        expect_address(start, pages.region.start)?;
        if !size.is_multiple_of(STEP) {
            return Err(damaged());
        }
        if size > 0 {
            pages.region.grow(size)?;
        }
        pages.idle.grow(size / PAGE);
        // SAFETY: these pages have just been opened.
        pages.region.open_ranges().try_for_each(|range| unsafe { image.pages(range) })?;
        Ok(pages)
    }

    fn map(&mut self) -> &mut Map {
        // SAFETY: `new` wrote it, and only this borrow of `self` reaches it.
        unsafe { &mut *(self.region.start as *mut Map) }
    }

    fn piece(&self, offset: usize) -> NonNull<u8> {
        NonNull::new((self.region.address(Part::Map, offset) + PIECE_HEADER) as *mut u8)
            .expect("it is mapped")
    }

    /// Opens enough for a run of this size, and an eighth of the heap if that can be had.
    #[cold]
    fn grow(&mut self, bytes: usize) -> Option<()> {
        // The kernel would promise any size, and end the process when the pages are touched.
        if bytes > physical_memory().min(MOST_BYTES) {
            return None;
        }
        // `rlsf` finds only pieces that are larger than a request by up to a sixteenth.
        let (before, least) = (self.region.size, (bytes + bytes / 15 + 2 * PAGE).next_multiple_of(STEP));
        let ample = least.max((before / 8).next_multiple_of(STEP));
        self.region.grow(ample).or_else(|_| self.region.grow(least)).ok()?;
        self.idle.grow(self.region.size / PAGE);
        let added = self.region.range(Part::Map, before..self.region.size);
        let added = NonNull::slice_from_raw_parts(NonNull::new(added.start as *mut u8)?, added.len());
        // SAFETY: this part of the map is open and unused, and follows the part that was added last.
        unsafe {
            if before == 0 {
                self.map().insert_free_block_ptr(added);
            } else {
                self.map().append_free_block_ptr(added);
            }
        }
        Some(())
    }

    /// Has `find` get a piece of the map for this many bytes, if need be after growing.
    fn claim(&mut self, bytes: usize, find: impl Fn(&mut Map) -> Option<NonNull<u8>>) -> Option<usize> {
        let piece = match find(self.map()) {
            Some(piece) => piece,
            None => self.grow(bytes).and_then(|()| find(self.map()))?,
        };
        Some((piece.addr().get() - self.piece(0).addr().get()) * Part::Map.scale())
    }

    pub fn take(&mut self, bytes: usize) -> Option<usize> {
        let start = self.claim(bytes, |map| map.allocate(piece_layout(bytes)))?;
        self.note_used(start..start + bytes);
        Some(start)
    }

    /// `run` must have come from [`Pages::take`] or [`Pages::resize`].
    pub fn give_back(&mut self, run: Range<usize>) {
        let piece = self.piece(run.start);
        // SAFETY: the caller vouches for the piece, which has this alignment.
        unsafe { self.map().deallocate(piece, 8) };
        self.note_freed(run);
    }

    /// Gives a run another size, in its place if it can, and gives where it starts now.
    pub fn resize(&mut self, run: Range<usize>, bytes: usize) -> Option<usize> {
        let piece = self.piece(run.start);
        // SAFETY: as in `give_back`. If this fails, the piece stays as it is.
        let start = self.claim(bytes, |map| unsafe { map.reallocate(piece, piece_layout(bytes)) })?;
        let [from, to] =
            [run.start, start].map(|offset| self.region.address(Part::Blocks, offset) as *mut u8);
        if from != to {
            // SAFETY: both runs are open, and `copy` lets them overlap.
            unsafe { std::ptr::copy(from, to, run.len().min(bytes)) };
        }
        let new = start..start + bytes;
        self.note_used(new.clone());
        for left in [run.start..run.end.min(new.start), run.start.max(new.end)..run.end] {
            if !left.is_empty() {
                self.note_freed(left);
            }
        }
        Some(start)
    }

    fn note_used(&mut self, run: Range<usize>) {
        let reused = PAGE * self.idle.count_ones(page_numbers(&run));
        self.idle.remove_range(page_numbers(&run));
        self.idle_bytes -= reused;
        if reused < run.len() && std::mem::take(&mut self.has_returned) {
            self.most_idle_bytes = (2 * self.most_idle_bytes).min(RETAINED.end);
        }
    }

    fn note_freed(&mut self, run: Range<usize>) {
        if run.len() > RETAINED.end {
            return self.region.discard(run);
        }
        self.idle.insert_range(page_numbers(&run));
        self.idle_bytes += run.len();
        if self.idle_bytes > self.most_idle_bytes {
            self.return_idle();
        }
    }

    /// Returns all free pages to the kernel.
    pub fn return_idle(&mut self) {
        let mut idle = self.idle.ones().peekable();
        while let Some(first) = idle.next() {
            let mut end = first + 1;
            while idle.next_if_eq(&end).is_some() {
                end += 1;
            }
            self.region.discard(first * PAGE..end * PAGE);
        }
        self.idle.clear();
        (self.idle_bytes, self.has_returned) = (0, true);
    }
}
