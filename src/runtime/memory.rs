//! The memory that Forth programs can address, and checked access to it from Rust.
//!
//! ```text
//! | cells | user | system | input | headers | details | counters | names | data space | guard |
//! ```
//!
//! It is mapped low when that is free, so that its addresses fit instructions' displacements.
//! Under a limit on memory the areas are smaller. Those of an image stay in place, with gaps between them.

use super::budget::Budget;
use super::cells::Cell;
use super::heap::{GRANULE, Heap, HeapExtent};
use super::image::{ImageReader, ImageWriter, damaged, filled_runs};
use super::layout::{Activation, Layout};
use super::mapping::{PAGE, Spread};
use super::{Outcome, Throw};
use crate::target::home;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::io;
use std::ops::Range;

pub const MOST_WORDS: usize = 1 << 22;
/// An xt is the address of a header: the code that EXECUTE calls, then the body.
pub const HEADER_BYTES: usize = 16;
/// A closure is a header in a block of its own, then the xt that it runs on its body.
pub const CLOSURE_BYTES: usize = HEADER_BYTES + 8;
pub const CLOSURE_BODY: i64 = 8;
pub const CLOSURE_ACTION: i64 = HEADER_BYTES as i64;

/// What compiled code can read about a word whose xt the program has. Zeros stand for any other.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Details {
    /// For a shared routine: the number that it pushes, or the xt that it goes on with.
    pub operand: i64,
    pub name: i64,
    pub name_length: u32,
    /// The distance to the header of the previous word of the same list, or zero.
    pub previous: i32,
    /// How often a DOES> child may still run before it gets code of its own.
    pub runs_left: i32,
    pub flags: u32,
}

/// The code that a header's first cell can point to without having code of its own.
#[derive(Clone, Copy)]
pub enum SharedRoutine {
    /// Pushes the body, and runs the xt in the next cell.
    Closure,
    /// Pushes the body, and runs the operand.
    Child,
    /// Pushes the operand.
    Constant,
}

const GUARD: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    /// The first task's variables and buffers.
    User,
    /// Variables, buffers and strings of built-in words, which MARKER leaves alone.
    System,
    /// The lines being interpreted.
    Input,
    Headers,
    /// The [`Details`] of each word.
    Details,
    Counters,
    /// Names and compiled strings.
    Names,
    Data,
}

const CELL_BYTES: usize = 512;
const USER_BYTES: usize = 8192;
/// What the cells of [`User`] may take.
const USER_CELL_BYTES: usize = 256;
pub(super) const AREAS: usize = Area::Data as usize + 1;
const USUAL_DATA_BYTES: usize = 1 << 30;
/// The lasting copies of strings need this much of the system area.
const LEAST_SYSTEM_BYTES: usize = 4 << 20;

/// The sizes of the areas before data space, given what each holds already.
fn area_sizes(budget: Option<Budget>, filled: [usize; AREAS]) -> [usize; AREAS - 1] {
    let size = |usual, filled| budget.map_or(usual, |budget| budget.table(usual, filled));
    let headers = size(MOST_WORDS * HEADER_BYTES, filled[Area::Headers as usize]);
    [
        USER_BYTES,
        size(16 << 20, filled[Area::System as usize] + LEAST_SYSTEM_BYTES) - CELL_BYTES - USER_BYTES,
        size(256 << 20, 0),
        headers,
        headers / HEADER_BYTES * size_of::<Details>(),
        size(64 << 20, filled[Area::Counters as usize]),
        size(256 << 20, filled[Area::Names as usize]),
    ]
}

/// A range of Forth's memory that could be read when it was checked.
///
/// It stays good until Forth code runs again or the range is freed, so a word must not keep it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bytes {
    address: usize,
    length: usize,
}

impl Bytes {
    pub const EMPTY: Bytes = Bytes { address: 0, length: 0 };

    #[inline]
    pub fn address(self) -> i64 {
        self.address as i64
    }

    /// A copy for Rust to keep. Unlike `to_vec`, it does not abort if the range is too large.
    pub fn try_to_vec(self) -> Outcome<Vec<u8>> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(self.length).map_err(|_| Throw::OUT_OF_MEMORY)?;
        copy.extend_from_slice(&self);
        Ok(copy)
    }

    /// Panics if the part does not lie within.
    #[inline]
    pub fn part(self, part: Range<usize>) -> Bytes {
        assert!(part.start <= part.end && part.end <= self.length);
        Bytes { address: self.address + part.start, length: part.len() }
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let start = if self.length == 0 { std::ptr::dangling() } else { self.address as *const u8 };
        // SAFETY: `Memory` checked the range. That nothing unmaps or changes it while the slice
        // lives is the rule stated on the type, which nobody checks.
        unsafe { std::slice::from_raw_parts(start, self.length) }
    }
}

pub struct Memory {
    mapping: Spread,
    areas: [Range<usize>; AREAS],
    /// Where the areas start that reach the end of data space without a gap.
    unbroken_from: usize,
    /// Bytes handed out so far, by area.
    used: [std::cell::Cell<usize>; AREAS - 1],
    /// Made when it is first needed.
    heap: RefCell<Option<Heap>>,
    pub(super) layout: *const Layout,
}

impl Memory {
    /// `image` is what each area holds already, for a system that is to be saved or was.
    pub(super) fn new(
        budget: Budget,
        data_bytes: Option<usize>,
        low: bool,
        image: Option<[usize; AREAS]>,
    ) -> io::Result<Memory> {
        let filled = image.unwrap_or_default();
        let data_bytes = data_bytes.unwrap_or_else(|| budget.data_space(USUAL_DATA_BYTES, filled[AREAS - 1]));
        let sizes = area_sizes(Some(budget), filled);
        let has_gaps = image.is_some() && budget.is_tight();
        let spacing = if has_gaps { area_sizes(None, filled) } else { sizes };
        let mut next = CELL_BYTES;
        let offsets: [Range<usize>; AREAS] = std::array::from_fn(|area| {
            let start = next;
            next += spacing.get(area).unwrap_or(&0);
            start..start + sizes.get(area).unwrap_or(&data_bytes.min(1 << 46).next_multiple_of(PAGE))
        });
        let (home, data) = (if low { home::LOW_MEMORY } else { home::HIGH_MEMORY }, &offsets[AREAS - 1]);
        let mapping = if has_gaps {
            Spread::with_gaps(home, &Memory::parts(&offsets, 0))?
        } else {
            Spread::reserved(home, data.end + GUARD, std::slice::from_ref(&(0..data.end)))?
        };
        let memory = Memory {
            unbroken_from: mapping.start + if has_gaps { data.start } else { 0 },
            areas: offsets.map(|area| mapping.start + area.start..mapping.start + area.end),
            mapping,
            used: Default::default(),
            heap: RefCell::default(),
            layout: std::ptr::null(),
        };
        memory.set(Cell::Here, memory.area(Area::Data).start as i64);
        memory.note_data_end();
        // Until there is a heap, every address has the same tag: the low byte of this zero.
        memory.set(Cell::HeapTags, memory.address_of(Cell::HeapGranules));
        memory.used[Area::User as usize].set(USER_CELL_BYTES);
        Ok(memory)
    }

    /// The areas as whole pages: the cells at `start` and the user area go with the system area.
    fn parts(areas: &[Range<usize>; AREAS], start: usize) -> Vec<Range<usize>> {
        let mut parts = areas[Area::System as usize..].to_vec();
        parts[0].start = start;
        parts
    }

    fn note_data_end(&self) {
        self.set(Cell::DataEnd, self.area(Area::Data).end as i64);
    }

    /// The bytes of each area that an image has to hold.
    pub(super) fn filled(&self) -> io::Result<[usize; AREAS]> {
        let (data, here) = (self.area(Area::Data), self.get(Cell::Here) as usize);
        let written = self.filled_runs(data.clone())?.last().map_or(data.start, |run| run.end);
        // A program may have pointed HERE at memory of its own.
        let data_bytes = written.max(if data.contains(&here) { here } else { 0 }) - data.start;
        Ok(std::array::from_fn(|area| self.used.get(area).map_or(data_bytes, std::cell::Cell::get)))
    }

    /// The parts of a range of this memory outside of which it holds only zeros.
    pub fn filled_runs(&self, range: Range<usize>) -> io::Result<Vec<Range<usize>>> {
        let holds = |part: &Range<usize>| part.start <= range.start && range.end <= part.end;
        assert!(self.areas.iter().any(holds) || holds(&self.heap_blocks()));
        // SAFETY: the areas and the heap's blocks lie in open pages.
        let runs = unsafe { filled_runs(range.start / PAGE * PAGE..range.end.next_multiple_of(PAGE))? };
        Ok(runs.into_iter().map(|run| run.start.max(range.start)..run.end.min(range.end)).collect())
    }

    /// Shows `visit` all that the program and the library have stored, but for long runs of zeros.
    pub fn visit_program_data(&self, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
        let areas = [Area::System, Area::Names, Area::Data].map(|area| self.area(area));
        for part in areas.into_iter().chain([self.heap_blocks()]) {
            for run in self.filled_runs(part.clone())? {
                // An address that is not aligned may have its zeros on the next page.
                visit(&Bytes { address: run.start, length: (run.end + 7).min(part.end) - run.start });
            }
        }
        Ok(())
    }

    /// Zeroes a part of an area, without touching pages that hold nothing.
    pub fn erase(&self, range: Range<usize>) -> io::Result<()> {
        for run in self.filled_runs(range)? {
            self.bytes_mut(run.start as i64, run.len() as i64).expect("the areas are open").fill(0);
        }
        Ok(())
    }

    /// Saves everything but the lines that were being interpreted.
    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        image.value(&self.used)?;
        // SAFETY: the areas are whole, open pages, and no Forth code runs meanwhile.
        self.saved_parts().into_iter().try_for_each(|part| unsafe { image.pages(part) })?;
        let heap = self.heap.borrow();
        image.value(&heap.is_some())?;
        heap.iter().try_for_each(|heap| heap.save(image))
    }

    pub(super) fn restore(&self, image: &mut ImageReader) -> io::Result<()> {
        let used: [usize; AREAS - 1] = image.value()?;
        if used.iter().zip(&self.areas).any(|(&used, area)| used > area.len()) {
            return Err(damaged());
        }
        self.used.iter().zip(used).for_each(|(area, used)| area.set(used));
        // SAFETY: the areas are whole, open pages, and no Forth code has run yet.
        unsafe {
            for part in self.saved_parts() {
                if part == self.area(Area::Data) {
                    image.pages(part)?
                } else {
                    image.pages_checked_below(part, usize::MAX)?
                }
            }
        }
        self.note_data_end();
        if image.value()? {
            self.heap.replace(Some(Heap::restore(image)?));
        }
        Ok(())
    }

    fn saved_parts(&self) -> Vec<Range<usize>> {
        let mut parts = Memory::parts(&self.areas, self.mapping.start);
        parts.retain(|part| *part != self.area(Area::Input));
        parts
    }

    /// Works on the heap, and tells compiled code how far that reaches then. None if there can be no heap.
    pub fn with_heap<T>(&self, action: impl FnOnce(&mut Heap) -> Option<T>) -> Option<T> {
        let mut heap = self.heap.borrow_mut();
        let heap = match &mut *heap {
            Some(heap) => heap,
            none => none.insert(Heap::new().ok()?),
        };
        let result = action(heap);
        let HeapExtent { blocks, tags } = heap.extent();
        self.set(Cell::HeapStart, blocks.start as i64);
        self.set(Cell::HeapTags, tags as i64);
        self.set(Cell::HeapGranules, (blocks.len() / GRANULE) as i64);
        result
    }

    #[inline]
    pub(super) fn heap_blocks(&self) -> Range<usize> {
        let start = self.get(Cell::HeapStart) as usize;
        start..start + GRANULE * self.get(Cell::HeapGranules) as usize
    }

    /// Where memory that is known to be open ends, if `address` lies in the system's own or in the heap.
    #[inline]
    fn known_end(&self, address: usize) -> Option<usize> {
        [self.shared_range(), self.heap_blocks()]
            .into_iter()
            .find(|range| range.contains(&address))
            .map(|range| range.end)
    }

    /// Addresses that can all be reached: the cells and the areas, or only data space if there are gaps.
    #[inline]
    pub fn shared_range(&self) -> Range<usize> {
        self.unbroken_from..self.area(Area::Data).end
    }

    /// Added to twice a word's xt, this gives the address of its details.
    pub fn details_offset(&self) -> i64 {
        const { assert!(size_of::<Details>() == 2 * HEADER_BYTES) };
        self.area(Area::Details).start as i64 - 2 * self.area(Area::Headers).start as i64
    }

    #[inline]
    pub fn area(&self, area: Area) -> Range<usize> {
        self.areas[area as usize].clone()
    }

    #[inline]
    pub fn address_of(&self, cell: Cell) -> i64 {
        (self.mapping.start + 8 * cell as usize) as i64
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> i64 {
        // SAFETY: the cells are at the start of the open mapping, and aligned.
        unsafe { *(self.address_of(cell) as *const i64) }
    }

    #[inline]
    pub fn set(&self, cell: Cell, value: i64) {
        // SAFETY: as in `get`.
        unsafe { *(self.address_of(cell) as *mut i64) = value }
    }

    /// The bytes handed out from an area other than data space.
    pub fn used(&self, area: Area) -> usize {
        self.used[area as usize].get()
    }

    /// Hands out the next `size` bytes of an area other than data space.
    pub fn take(&self, area: Area, size: usize) -> Outcome<i64> {
        let free = self.area(area).start + self.used(area)..self.area(area).end;
        if size > free.len() {
            return Err(Throw::DICTIONARY_FULL);
        }
        self.used[area as usize].set(self.used(area) + size);
        Ok(free.start as i64)
    }

    /// As [`Memory::take`], on a cell boundary.
    pub fn take_aligned(&self, area: Area, size: usize) -> Outcome<i64> {
        self.used[area as usize].set(self.used(area).next_multiple_of(8));
        self.take(area, size)
    }

    /// Copies `bytes` into an area other than data space.
    pub fn keep(&self, area: Area, bytes: &[u8]) -> Outcome<Bytes> {
        let address = self.take(area, bytes.len())?;
        self.write(address, bytes)?;
        Ok(Bytes { address: address as usize, length: bytes.len() })
    }

    /// Gives back all but the first `used` bytes of an area.
    pub fn rewind(&self, area: Area, used: usize) {
        self.used[area as usize].set(used.min(self.used(area)));
    }

    /// Moves HERE, and gives where it was.
    pub fn allot(&self, size: i64) -> Outcome<i64> {
        let (here, data) = (self.get(Cell::Here), self.area(Area::Data));
        let moved = here.checked_add(size).ok_or(Throw::DICTIONARY_FULL)?;
        // A program may have pointed HERE at memory of its own, and then keeps its own bounds.
        let within = |address: i64| (data.start..=data.end).contains(&(address as usize));
        if within(here) && !within(moved) {
            return Err(Throw::DICTIONARY_FULL);
        }
        self.set(Cell::Here, moved);
        Ok(here)
    }

    /// Rust must never fault, so every range is checked, or touched by glue that may fault.
    #[inline]
    fn check(&self, address: i64, length: i64, for_writing: bool) -> Outcome {
        let start = address as usize;
        let accessible = match (start.checked_add(length as usize), self.known_end(start)) {
            _ if length == 0 => true,
            (Some(end), Some(known)) => end <= known,
            (Some(end), None) => self.probe(start..end, for_writing),
            (None, _) => false,
        };
        if accessible { Ok(()) } else { Err(Throw::BAD_ADDRESS) }
    }

    fn probe(&self, range: Range<usize>, for_writing: bool) -> bool {
        // SAFETY: the machine that owns this memory set `layout` to its own, which outlives it.
        let layout = unsafe { &*self.layout };
        let _active = Activation::new(layout);
        // SAFETY: this is the probe routine, which changes no byte and whose faults the handler ends.
        let probe: extern "C" fn(usize, usize, bool) -> bool =
            unsafe { std::mem::transmute(layout.glue.probe.start) };
        probe(range.start, range.end - 1, for_writing)
    }

    #[inline]
    pub fn bytes(&self, address: i64, length: i64) -> Outcome<Bytes> {
        self.check(address, length, false)?;
        Ok(Bytes { address: address as usize, length: length as usize })
    }

    /// As much of a range as can be checked at once, and at least its first byte. The length is unsigned.
    #[inline]
    pub fn leading_bytes(&self, address: i64, length: i64) -> Outcome<Bytes> {
        let start = address as usize;
        let Some(end) = self.known_end(start) else {
            return self.bytes(address, (length as usize).min(PAGE - start % PAGE) as i64);
        };
        Ok(Bytes { address: start, length: (length as usize).min(end - start) })
    }

    /// The caller must neither run Forth code nor reach the same range in another way meanwhile.
    #[inline]
    #[allow(clippy::mut_from_ref, reason = "the bytes are Forth's, and no part of `self`")]
    pub fn bytes_mut(&self, address: i64, length: i64) -> Outcome<&mut [u8]> {
        self.check(address, length, true)?;
        let start = if length == 0 { std::ptr::dangling_mut() } else { address as *mut u8 };
        // SAFETY: the range was just checked. That nothing else reaches it is the rule above, which nobody checks.
        Ok(unsafe { std::slice::from_raw_parts_mut(start, length as usize) })
    }

    /// For bytes that may overlap the destination, use [`Memory::copy`].
    #[inline]
    pub fn write(&self, address: i64, bytes: &[u8]) -> Outcome {
        self.bytes_mut(address, bytes.len() as i64)?.copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    pub fn copy(&self, from: Bytes, to: i64) -> Outcome {
        self.check(to, from.length as i64, true)?;
        // SAFETY: both ranges were checked, and `copy` allows them to overlap.
        unsafe { std::ptr::copy(from.address as *const u8, to as *mut u8, from.length) };
        Ok(())
    }

    #[inline]
    pub fn fetch(&self, address: i64) -> Outcome<i64> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(address, 8)?))
    }

    #[inline]
    pub fn store(&self, address: i64, value: i64) -> Outcome {
        self.write(address, &value.to_le_bytes())
    }
}
