//! The slow half of ALLOCATE, FREE and RESIZE; `src/forth/heap.fs` is the quick one.
//!
//! A large block is a run of pages. Small ones are cut from *spans*, runs that hold one class each.
//! A task takes a span's free blocks onto its list in batches, and hands its lists back when they
//! grow long. A span whose blocks have all come back is free pages again, for any use.
//!
//! Programs overrun their blocks and free them twice, so nothing among the blocks is trusted: the links
//! of the lists are checked against the tags, and everything else lies in tables of its own.

mod pages;
mod region;

use super::image::{ImageReader, ImageWriter, damaged};
use super::mapping::PAGE;
use pages::Pages;
pub(super) use region::GRANULE;
use region::{MOST_BYTES, PAGE_ENTRY_BYTES, Part};
use std::collections::BTreeSet;
use std::io;
use std::ops::Range;

const CLASSES: usize = 96;
/// Added to the tag of a block that is on a task's list. One that its span has back has the tag zero.
const LISTED: u8 = 0x80;
const FIRST_BATCH_BYTES: usize = 1024;
/// What a task's lists may gain before they are handed back.
const LISTED_BYTES: i64 = 2 << 20;

/// A task's free blocks, as `src/forth/heap.fs` lays them out.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C)]
pub struct FreeLists {
    room: i64,
    _unused: i64,
    /// For each class from one on: the address of its first block, and the size of each.
    lists: [[usize; 2]; CLASSES],
}

// SAFETY: it is made of integers, without padding.
unsafe impl bytemuck::Pod for FreeLists {}

/// What is known of a page.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct PageEntry {
    /// At the start of a large block: its pages.
    large_pages: u32,
    /// At the start of a span: how many of its blocks are in use or on a task's list.
    blocks_out: u16,
    /// Within a span: the pages back to its start.
    into_span: u16,
}

const _: () = assert!(size_of::<PageEntry>() == PAGE_ENTRY_BYTES);

/// The inverse of `(class)`: the largest size that has this class.
fn class_size(class: u8) -> usize {
    let class = usize::from(class);
    if class <= 64 { class * GRANULE } else { ((class - 1) % 8 + 9) << ((class - 1) / 8 - 1) }
}

fn span_size(class: u8) -> usize {
    (8 * class_size(class)).max(16 << 10).next_multiple_of(PAGE)
}

/// Where compiled code finds the blocks and their tags.
pub struct HeapExtent {
    pub blocks: Range<usize>,
    pub tags: usize,
}

pub struct Heap {
    pages: Pages,
    /// The class and the offset of each span that has enough free blocks to be worth a visit.
    roomy: BTreeSet<(u8, usize)>,
    /// For each class, the most blocks that a refill has listed. Listing one touches its page.
    batches: [u16; CLASSES],
}

impl Heap {
    pub(super) fn new() -> io::Result<Heap> {
        Ok(Heap { pages: Pages::new()?, roomy: BTreeSet::new(), batches: [0; CLASSES] })
    }

    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        self.pages.save(image)?;
        image.value(&self.roomy)
    }

    pub(super) fn restore(image: &mut ImageReader) -> io::Result<Heap> {
        let heap = Heap { pages: Pages::restore(image)?, roomy: image.value()?, batches: [0; CLASSES] };
        let fits = |&(class, span): &(u8, usize)| {
            (1..=CLASSES as u8).contains(&class)
                && span.saturating_add(span_size(class)) <= heap.pages.region.size
        };
        if heap.roomy.iter().all(fits) { Ok(heap) } else { Err(damaged()) }
    }

    pub(super) fn extent(&self) -> HeapExtent {
        let region = &self.pages.region;
        HeapExtent { blocks: region.range(Part::Blocks, 0..region.size), tags: region.address(Part::Tags, 0) }
    }

    fn address(&self, offset: usize) -> usize {
        self.pages.region.address(Part::Blocks, offset)
    }

    /// The offset of an address at which a block could start.
    fn offset(&self, address: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.address(0));
        (offset < self.pages.region.size && offset.is_multiple_of(GRANULE)).then_some(offset)
    }

    /// What one of the region's parts holds for an offset.
    #[inline(always)]
    fn cell<T>(&mut self, part: Part, offset: usize) -> &mut T {
        assert!(offset < self.pages.region.size);
        // SAFETY: the parts are open up to the size. Callers ask for the aligned type that the part holds.
        unsafe { &mut *(self.pages.region.address(part, offset) as *mut T) }
    }

    fn tag(&mut self, offset: usize) -> &mut u8 {
        self.cell(Part::Tags, offset)
    }

    fn link(&mut self, offset: usize) -> &mut usize {
        self.cell(Part::Blocks, offset)
    }

    fn entry(&mut self, offset: usize) -> &mut PageEntry {
        self.cell(Part::Pages, offset / PAGE * PAGE)
    }

    fn erase(&mut self, offsets: Range<usize>) {
        assert!(offsets.end <= self.pages.region.size);
        // SAFETY: the blocks are open up to the size.
        unsafe { (self.address(offsets.start) as *mut u8).write_bytes(0, offsets.len()) };
    }

    fn new_span(&mut self, class: u8) -> Option<usize> {
        let span = self.pages.take(span_size(class))?;
        for (into_span, page) in (0..).zip((span..span + span_size(class)).step_by(PAGE)) {
            *self.entry(page) = PageEntry { into_span, ..PageEntry::default() };
        }
        Some(span)
    }

    /// Fills an empty list from a span, and gives the address of one more block, which is in use.
    pub fn refill(&mut self, lists: &mut FreeLists, class: u8) -> Option<usize> {
        let span = match self.roomy.range((class, 0)..(class + 1, 0)).next().copied() {
            Some(found) => self.roomy.take(&found)?.1,
            None => self.new_span(class)?,
        };
        let (size, capacity) = (class_size(class), span_size(class) / class_size(class));
        let batch = &mut self.batches[usize::from(class) - 1];
        *batch = (2 * *batch).max(FIRST_BATCH_BYTES.div_ceil(size) as u16).min(capacity as u16);
        let (batch, free) = (*batch, capacity as u16 - self.entry(span).blocks_out);
        if batch < free {
            self.roomy.insert((class, span));
        }
        let taken = batch.min(free);
        self.entry(span).blocks_out += taken;
        let (mut next, mut left) = (0, taken);
        let mut block = span + capacity * size;
        loop {
            block = block.checked_sub(size).filter(|&block| block >= span)?;
            if *self.tag(block) != 0 {
                continue;
            }
            left -= 1;
            if left == 0 {
                break;
            }
            (*self.tag(block), *self.link(block)) = (LISTED | class, next);
            next = self.address(block);
        }
        *self.tag(block) = class;
        lists.lists[usize::from(class) - 1] = [next, size];
        lists.room -= i64::from(taken - 1) * size as i64;
        Some(self.address(block))
    }

    /// Takes back all of a task's free blocks.
    pub fn trim(&mut self, lists: &mut FreeLists) {
        for (class, [first, _]) in (1..).zip(&mut lists.lists) {
            let capacity = span_size(class) / class_size(class);
            let worth_a_visit = capacity - capacity / 8;
            let mut next = std::mem::take(first);
            while let Some(block) = self.offset(next)
                && *self.tag(block) == LISTED | class
            {
                (*self.tag(block), next) = (0, std::mem::take(self.link(block)));
                let span = (block / PAGE - usize::from(self.entry(block).into_span)) * PAGE;
                self.entry(span).blocks_out -= 1;
                let out = usize::from(self.entry(span).blocks_out);
                if out == 0 {
                    self.roomy.remove(&(class, span));
                    self.pages.give_back(span..span + span_size(class));
                } else if out == worth_a_visit {
                    self.roomy.insert((class, span));
                }
            }
        }
        lists.room = LISTED_BYTES;
    }

    /// Erases all but the link of a block that has just been listed, and sees to it that the next comes here too.
    pub fn wipe_listed(&mut self, lists: &mut FreeLists, address: usize) {
        lists.room = i64::MIN / 2;
        if let Some(block) = self.offset(address) {
            let size = class_size(*self.tag(block) & !LISTED);
            self.erase(block + size_of::<usize>()..block + size);
        }
    }

    /// Returns all free pages to the kernel, which also erases them.
    pub fn return_free_pages(&mut self) {
        self.pages.return_idle();
    }

    pub fn allocate_pages(&mut self, size: usize) -> Option<usize> {
        let bytes = size.checked_next_multiple_of(PAGE).filter(|&bytes| bytes <= MOST_BYTES)?;
        let block = self.pages.take(bytes)?;
        self.entry(block).large_pages = (bytes / PAGE) as u32;
        Some(self.address(block))
    }

    /// The offsets of the large block that starts at an address.
    fn large_block(&mut self, address: usize) -> Option<Range<usize>> {
        let start = self.offset(address).filter(|start| start.is_multiple_of(PAGE))?;
        let pages = self.entry(start).large_pages as usize;
        (pages > 0).then_some(start..start + pages * PAGE)
    }

    /// The bytes of the block that starts at an address, if one is in use there.
    pub fn capacity(&mut self, address: usize) -> Option<usize> {
        match *self.tag(self.offset(address)?) {
            class @ 1..LISTED => Some(class_size(class)),
            _ => self.large_block(address).map(|block| block.len()),
        }
    }

    /// None unless a large block starts at the address.
    pub fn free_pages(&mut self, address: usize) -> Option<()> {
        let block = self.large_block(address)?;
        self.entry(block.start).large_pages = 0;
        self.pages.give_back(block);
        Some(())
    }

    /// A large block stays as it is if this fails. With `wipe`, what it gives up is erased.
    pub fn resize_pages(&mut self, address: usize, size: usize, wipe: bool) -> Option<usize> {
        let block = self.large_block(address).filter(|_| size <= MOST_BYTES)?;
        if wipe && size < block.len() {
            self.erase(block.start + size..block.end);
        }
        if (block.len() / 2..=block.len()).contains(&size) {
            return Some(address);
        }
        // Growing by half or more keeps the copying linear.
        let roomy = if size > block.len() { size.max(block.len() + block.len() / 2) } else { size };
        for bytes in [roomy, size].map(|size| size.next_multiple_of(PAGE)) {
            if let Some(moved) = self.pages.resize(block.clone(), bytes) {
                self.entry(block.start).large_pages = 0;
                self.entry(moved).large_pages = (bytes / PAGE) as u32;
                return Some(self.address(moved));
            }
        }
        None
    }
}
