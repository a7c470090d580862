//! The heap's addresses. Three tables at small scales lie before the blocks, and grow with them.
//!
//! ```text
//! | state | map | pages | tags | blocks |
//! ```

use crate::runtime::mapping::{Mapping, PAGE};
use crate::target::home;
use std::io;
use std::ops::Range;

pub const MOST_BYTES: usize = 256 << 30;
/// Blocks are aligned to this, and each has a tag.
pub const GRANULE: usize = 16;
pub const STATE_BYTES: usize = 16 << 10;
pub const PAGE_ENTRY_BYTES: usize = 8;
/// The blocks grow in steps that are whole pages of every table.
pub const STEP: usize = PAGE * Part::Pages.scale();
/// How many heaps of one process can do without a reservation.
const UNRESERVED_PLACES: usize = 16;

#[derive(Clone, Copy)]
pub enum Part {
    /// What `rlsf` hands out in place of the pages themselves.
    Map,
    Pages,
    Tags,
    Blocks,
}

impl Part {
    const ALL: [Part; 4] = [Part::Map, Part::Pages, Part::Tags, Part::Blocks];

    /// The bytes of blocks for each byte of this part.
    #[inline(always)]
    pub const fn scale(self) -> usize {
        match self {
            Part::Map => PAGE / rlsf::GRANULARITY,
            Part::Pages => PAGE / PAGE_ENTRY_BYTES,
            Part::Tags => GRANULE,
            Part::Blocks => 1,
        }
    }

    /// Each part has a page to spare, since the tag after the last is read too.
    #[inline(always)]
    const fn offset(self) -> usize {
        let (mut offset, mut earlier) = (STATE_BYTES.next_multiple_of(PAGE), 0);
        while earlier < self as usize {
            offset += MOST_BYTES / Part::ALL[earlier].scale() + PAGE;
            earlier += 1;
        }
        offset
    }
}

pub struct Region {
    pub start: usize,
    /// The bytes of blocks that can be reached.
    pub size: usize,
    /// All of its addresses; none where the process may not reserve that much.
    reservation: Option<Mapping>,
    /// Without a reservation, what has been mapped so far.
    pieces: Vec<Mapping>,
}

impl Region {
    /// A region with only its state open. The first of a process is always at the same address.
    pub fn new() -> io::Result<Region> {
        let whole = Part::Blocks.offset() + MOST_BYTES;
        if let Ok(reservation) = Mapping::reserve(home::HEAP, whole) {
            return Region::at(reservation.range().start, Some(reservation));
        }
        // The kernel fills the address space from its other end, so these stay free in practice.
        let mut places = (0..UNRESERVED_PLACES).map(|place| home::HEAP + place * whole.next_power_of_two());
        places.find_map(|start| Region::at(start, None).ok()).ok_or(io::ErrorKind::OutOfMemory.into())
    }

    fn at(start: usize, reservation: Option<Mapping>) -> io::Result<Region> {
        let mut region = Region { start, size: 0, reservation, pieces: Vec::new() };
        let first_tags = region.address(Part::Tags, 0);
        region.open([region.state(), first_tags..first_tags + PAGE])?;
        Ok(region)
    }

    fn state(&self) -> Range<usize> {
        self.start..self.address(Part::Map, 0)
    }

    /// Where a part has what belongs to this offset into the blocks.
    #[inline(always)]
    pub fn address(&self, part: Part, offset: usize) -> usize {
        self.start + part.offset() + offset / part.scale()
    }

    pub fn range(&self, part: Part, offsets: Range<usize>) -> Range<usize> {
        self.address(part, offsets.start)..self.address(part, offsets.end)
    }

    /// Everything that may hold something.
    pub fn open_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        [self.state()].into_iter().chain(Part::ALL.map(|part| self.range(part, 0..self.size)))
    }

    /// Opens further bytes of blocks, a multiple of [`STEP`], with their tables.
    pub fn grow(&mut self, bytes: usize) -> io::Result<()> {
        if bytes > MOST_BYTES - self.size {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let [map, pages, tags, blocks] = Part::ALL.map(|part| self.range(part, self.size..self.size + bytes));
        self.open([blocks, map, pages, tags.start + PAGE..tags.end + PAGE])?;
        self.size += bytes;
        Ok(())
    }

    /// Opens all of the ranges, or none that would be in the way of another try.
    fn open<const N: usize>(&mut self, ranges: [Range<usize>; N]) -> io::Result<()> {
        if let Some(reservation) = &self.reservation {
            return ranges.into_iter().try_for_each(|range| reservation.open(range));
        }
        let mut pieces = Vec::new();
        for range in ranges {
            let piece = Mapping::reserve(range.start, range.len())?;
            if piece.range() != range {
                return Err(io::ErrorKind::AddrInUse.into());
            }
            piece.open(range)?;
            pieces.push(piece);
        }
        self.pieces.append(&mut pieces);
        Ok(())
    }

    /// Gives free blocks, and their tags, back to the kernel. They read as zeros afterwards.
    pub fn discard(&self, offsets: Range<usize>) {
        assert!(offsets.end <= self.size);
        for range in [Part::Blocks, Part::Tags].map(|part| self.range(part, offsets.clone())) {
            let pages = range.start.next_multiple_of(PAGE)..range.end / PAGE * PAGE;
            // SAFETY: the pages are open ones of this region. Mapping new ones over them, unlike
            // MADV_DONTNEED, also does away with those that came from an executable's file.
            unsafe {
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED | libc::MAP_NORESERVE;
                if !pages.is_empty() {
                    libc::mmap(
                        pages.start as *mut _,
                        pages.len(),
                        libc::PROT_READ | libc::PROT_WRITE,
                        flags,
                        -1,
                        0,
                    );
                }
            }
        }
    }
}
