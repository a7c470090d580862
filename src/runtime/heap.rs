//! The region behind ALLOCATE, which holds all of the allocator's own state too.
//!
//! ```text
//! | state | map | tags | blocks |
//! ```
//!
//! Programs overrun their blocks and free them twice, so nothing among the blocks is trusted.
//! `rlsf` hands out and joins the pieces of a small-scale map of the blocks, and a tag byte for each
//! 16 bytes says what starts there. Small blocks are cut from larger runs and reused by size; the
//! links of their free lists lie in the blocks, and are checked against the tags.

use super::image::{ImageReader, ImageWriter, damaged, expect_address};
use super::mapping::{Mapping, PAGE};
use std::alloc::Layout;
use std::io;
use std::ops::Range;
use std::ptr::NonNull;

const ADDRESS: usize = crate::target::home::HEAP;
const MOST_BYTES: usize = 256 << 30;
const GRANULE: usize = 16;
/// Bytes of blocks for each byte of the map, and for each tag.
const SCALE: usize = 16;
const MAP: usize = size_of::<State>().next_multiple_of(PAGE);
const TAGS: usize = MAP + MOST_BYTES / SCALE;
const BLOCKS: usize = TAGS + MOST_BYTES / SCALE;

/// What `rlsf` keeps before each piece that is aligned to a cell.
const PIECE_HEADER: usize = rlsf::GRANULARITY / 2;
const LARGEST_SMALL: usize = 1792;
const RUN: usize = 64 << 10;
const GROWTH: usize = 4 << 20;
/// Freed blocks of these sizes keep their pages for a while; larger ones lose them at once.
const RETAINED: Range<usize> = 128 << 10..32 << 20;

/// A small block's tag is its size in granules, with this added while it is free.
const FREE: u8 = 0x80;
const LARGE: u8 = 0x7F;

struct State {
    /// Only with levels for every size does it join the parts that are added to it.
    map: rlsf::Tlsf<'static, u64, u16, 59, 16>,
    /// By size in granules; zero ends a list.
    free: [usize; LARGEST_SMALL / GRANULE + 1],
    /// What is left to cut small blocks from.
    run: Range<usize>,
    retained: [Range<usize>; 4],
}

#[derive(Default)]
pub struct Heap {
    mapping: Option<Mapping>,
    /// The blocks that can be reached, whose map and tags are open too. Empty until the first is needed.
    open: Range<usize>,
}

/// There are four sizes for each doubling, so that freed blocks fit later requests.
fn rounded(size: usize) -> usize {
    let size = size.max(1);
    let mask = (1 << size.ilog2() >> 2).max(GRANULE) - 1;
    (size + mask) & !mask
}

fn physical_memory() -> usize {
    // SAFETY: `sysconf` touches no memory of the caller.
    (unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as usize).saturating_mul(crate::target::page_size())
}

impl Heap {
    /// The addresses that can be read and written.
    #[inline]
    pub fn open(&self) -> &Range<usize> {
        &self.open
    }

    #[inline]
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        if self.open.is_empty() {
            self.reserve()?;
        }
        if size > LARGEST_SMALL {
            return self.allocate_large(size);
        }
        let size = rounded(size);
        let granules = (size / GRANULE) as u8;
        let mut address = self.state().free[usize::from(granules)];
        if self.tag(address) == FREE | granules {
            // SAFETY: it has a tag, so it is an aligned address among the open blocks.
            self.state().free[usize::from(granules)] = unsafe { *(address as *const usize) };
        } else {
            // The list is empty, or the program has overwritten a link.
            address = self.cut(size)?;
        }
        self.set_tag(address, granules);
        Some(address)
    }

    /// Gives none unless a block in use starts at `address`.
    #[inline]
    pub fn free(&mut self, address: usize) -> Option<()> {
        match self.tag(address) {
            LARGE => self.free_large(address),
            granules @ 1..LARGE => {
                let next = std::mem::replace(&mut self.state().free[usize::from(granules)], address);
                // SAFETY: as in `allocate`.
                unsafe { *(address as *mut usize) = next };
                self.set_tag(address, FREE | granules);
            }
            _ => return None,
        }
        Some(())
    }

    /// The block stays as it is if this fails.
    pub fn resize(&mut self, address: usize, size: usize) -> Option<usize> {
        let capacity = self.capacity(address)?;
        if (capacity / 4..=capacity).contains(&size) {
            return Some(address);
        }
        // Growing by half or more keeps the copying linear.
        let roomy = if size > capacity { size.max(capacity + capacity / 2) } else { size };
        let moved = self.allocate(roomy).or_else(|| self.allocate(size))?;
        // SAFETY: both are blocks in use, so they are open and apart, and each holds this much.
        unsafe { std::ptr::copy_nonoverlapping(address as *const u8, moved as *mut u8, size.min(capacity)) };
        self.free(address).map(|()| moved)
    }

    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        image.value(&self.open)?;
        // SAFETY: these are the open parts of the region, and no Forth code runs meanwhile.
        self.open_parts().try_for_each(|part| unsafe { image.pages(part) })
    }

    pub(super) fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        let open: Range<usize> = image.value()?;
        if open.is_empty() {
            return Ok(());
        }
        let mapping = Mapping::reserve(ADDRESS, BLOCKS + MOST_BYTES)?;
        expect_address(open.start.wrapping_sub(BLOCKS), mapping.range().start)?;
        self.open = Some(open).filter(|open| open.len() <= MOST_BYTES).ok_or_else(damaged)?;
        self.open_parts().try_for_each(|part| mapping.open(part))?;
        self.mapping = Some(mapping);
        // SAFETY: these parts have just been opened.
        self.open_parts().try_for_each(|part| unsafe { image.pages(part) })
    }

    fn open_parts(&self) -> impl Iterator<Item = Range<usize>> {
        let scaled = |part, start| self.part(start)..self.scaled(part, self.open.end);
        (!self.open.is_empty())
            .then(|| [scaled(MAP, 0), scaled(TAGS, TAGS), self.open.clone()])
            .into_iter()
            .flatten()
    }

    pub fn capacity(&self, address: usize) -> Option<usize> {
        match self.tag(address) {
            // SAFETY: `take` left the size in the block's piece of the map.
            LARGE => Some(unsafe { self.piece(address).cast().read() }),
            granules @ 1..LARGE => Some(usize::from(granules) * GRANULE),
            _ => None,
        }
    }

    /// Where a part of the region starts.
    #[inline]
    fn part(&self, offset: usize) -> usize {
        self.open.start.wrapping_sub(BLOCKS - offset)
    }

    #[inline]
    fn state(&mut self) -> &mut State {
        debug_assert!(self.mapping.is_some());
        // SAFETY: `reserve` wrote it, and every caller comes after that or has found a tag.
        unsafe { &mut *(self.part(0) as *mut State) }
    }

    /// Where an address among the blocks falls in the map or in the tags.
    #[inline]
    fn scaled(&self, part: usize, address: usize) -> usize {
        self.part(part) + (address - self.open.start) / SCALE
    }

    /// Zero where no block starts.
    #[inline]
    fn tag(&self, address: usize) -> u8 {
        if !self.open.contains(&address) || !address.is_multiple_of(GRANULE) {
            return 0;
        }
        // SAFETY: the tags of the open blocks are open.
        unsafe { *(self.scaled(TAGS, address) as *const u8) }
    }

    #[inline]
    fn set_tag(&mut self, address: usize, tag: u8) {
        debug_assert!(self.open.contains(&address));
        // SAFETY: every caller passes the address of an open block.
        unsafe { *(self.scaled(TAGS, address) as *mut u8) = tag };
    }

    fn piece(&self, address: usize) -> NonNull<u8> {
        NonNull::new((self.scaled(MAP, address) + PIECE_HEADER) as *mut u8).expect("it is mapped")
    }

    #[cold]
    fn reserve(&mut self) -> Option<()> {
        let mapping = Mapping::reserve(ADDRESS, BLOCKS + MOST_BYTES).ok()?;
        let start = mapping.range().start;
        mapping.open(start..start + MAP).ok()?;
        let state = State { map: rlsf::Tlsf::new(), free: [0; _], run: 0..0, retained: Default::default() };
        // SAFETY: those pages have just been opened.
        unsafe { (start as *mut State).write(state) };
        *self = Heap { mapping: Some(mapping), open: start + BLOCKS..start + BLOCKS };
        self.grow(0)
    }

    /// Opens more than `size` further bytes of blocks.
    #[cold]
    fn grow(&mut self, size: usize) -> Option<()> {
        let added = self.open.end..self.open.end + (size + size / 8 + PAGE).next_multiple_of(GROWTH);
        let mapping = self.mapping.as_ref().filter(|mapping| added.end <= mapping.range().end)?;
        // The kernel would promise any size, and end the process when the pages are touched.
        (size <= physical_memory()).then_some(())?;
        let [map, tags] =
            [MAP, TAGS].map(|part| self.scaled(part, added.start)..self.scaled(part, added.end));
        [map.clone(), tags, added.clone()].into_iter().try_for_each(|part| mapping.open(part)).ok()?;
        let (piece, first) = (NonNull::new(map.start as *mut u8)?, self.open.is_empty());
        let (piece, pool) = (NonNull::slice_from_raw_parts(piece, map.len()), &mut self.state().map);
        // SAFETY: this part of the map is open and unused, and follows the part that was added last.
        unsafe {
            if first {
                pool.insert_free_block_ptr(piece);
            } else {
                pool.append_free_block_ptr(piece);
            }
        }
        self.open.end = added.end;
        Some(())
    }

    /// Takes `size` bytes of blocks, which the map can express.
    fn take(&mut self, size: usize) -> Option<usize> {
        let layout = Layout::from_size_align(size / SCALE - PIECE_HEADER, 8).ok()?;
        let piece = self.state().map.allocate(layout).or_else(|| {
            self.grow(size)?;
            self.state().map.allocate(layout)
        })?;
        // SAFETY: the piece is ours, aligned, and at least a cell long.
        unsafe { piece.cast().write(size) };
        let address = self.open.start + (piece.addr().get() - PIECE_HEADER - self.part(MAP)) * SCALE;
        // What is in use again must keep its pages.
        for retained in &mut self.state().retained {
            if retained.start < address + size && address < retained.end {
                retained.start = retained.end.min(address + size);
            }
        }
        Some(address)
    }

    fn cut(&mut self, size: usize) -> Option<usize> {
        if self.state().run.len() < size {
            let start = self.take(RUN)?;
            self.state().run = start..start + RUN;
        }
        let run = &mut self.state().run;
        run.start += size;
        Some(run.start - size)
    }

    fn allocate_large(&mut self, size: usize) -> Option<usize> {
        (size <= MOST_BYTES).then_some(())?;
        let address = self.take(size.next_multiple_of(rlsf::GRANULARITY * SCALE))?;
        self.set_tag(address, LARGE);
        Some(address)
    }

    fn free_large(&mut self, address: usize) {
        let (mut freed, piece) =
            (address..address + self.capacity(address).unwrap_or(0), self.piece(address));
        self.set_tag(address, 0);
        // SAFETY: by its tag, `take` allocated this piece, with this alignment, and it is still in use.
        unsafe { self.state().map.deallocate(piece, 8) };
        if RETAINED.contains(&freed.len()) {
            let retained = &mut self.state().retained;
            // The oldest makes room, unless one has been used again.
            let leaving = retained.iter().position(Range::is_empty).unwrap_or(0);
            retained[leaving..].rotate_left(1);
            let [.., newest] = retained;
            std::mem::swap(&mut freed, newest);
        } else if freed.len() < RETAINED.start {
            return;
        }
        if let Some(mapping) = &self.mapping {
            mapping.discard(freed);
        }
    }
}
