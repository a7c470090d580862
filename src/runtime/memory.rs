//! The memory that Forth programs can address, and checked access to it from Rust.
//!
//! ```text
//! | cells | system | input | headers | counters | names | data space | guard |
//! ```
//!
//! It is mapped low when that is free, so that its addresses fit instructions' displacements.

use super::heap::Heap;
use super::image::{ImageReader, ImageWriter};
use super::mapping::{Mapping, PAGE};
use super::signals::{Activation, Layout};
use super::{Outcome, Throw};
use serde::{Deserialize, Serialize};
use std::io;
use std::ops::Range;

pub const MOST_WORDS: usize = 1 << 22;
/// An xt is the address of a header: the code that EXECUTE calls, then the body.
pub const HEADER_BYTES: usize = 16;

const LOW_ADDRESS: usize = 16 << 20;
const HIGH_ADDRESS: usize = 0x2000_0000_0000;
const GUARD: usize = 1 << 20;

/// The variables that both Rust and Forth use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Handler,
    State,
    Base,
    ToIn,
    Here,
    Block,
    Warnings,
    /// With the next, the text of the last ABORT" as `2!` stores it.
    AbortLength,
    AbortText,
    Context,
    Current,
    SourcePath,
    Argc,
    Argv,
    DataBottom,
    FloatBottom,
    ReturnBottom,
    LocalsBottom,
    Places,
    Precision,
    Messages,
    Epoch,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    /// Variables, buffers and strings of built-in words, which MARKER leaves alone.
    System,
    /// The lines being interpreted.
    Input,
    Headers,
    Counters,
    /// Names and compiled strings.
    Names,
    Data,
}

const CELL_BYTES: usize = 512;
const AREA_SIZES: [usize; 5] =
    [(16 << 20) - CELL_BYTES, 256 << 20, MOST_WORDS * HEADER_BYTES, 64 << 20, 256 << 20];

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
    mapping: Mapping,
    /// The starts of the areas, then the end of the last.
    bounds: [usize; 7],
    /// Bytes handed out so far, by area.
    used: [usize; 5],
    pub heap: Heap,
    pub(super) layout: *const Layout,
}

impl Memory {
    pub(super) fn new(data_bytes: usize, low: bool) -> io::Result<Memory> {
        let data_bytes = data_bytes.min(1 << 46).next_multiple_of(PAGE);
        let size = CELL_BYTES + AREA_SIZES.iter().sum::<usize>() + data_bytes;
        let mapping = Mapping::reserve(if low { LOW_ADDRESS } else { HIGH_ADDRESS }, size + GUARD)?;
        let start = mapping.range().start;
        mapping.open(start..start + size)?;
        let mut bounds = [start + CELL_BYTES; 7];
        for (index, size) in AREA_SIZES.into_iter().chain([data_bytes]).enumerate() {
            bounds[index + 1] = bounds[index] + size;
        }
        let mut memory =
            Memory { mapping, bounds, used: [0; 5], heap: Heap::default(), layout: std::ptr::null() };
        memory.set(Cell::Here, memory.area(Area::Data).start as i64);
        memory.set(Cell::Base, 10);
        Ok(memory)
    }

    /// Saves everything but the lines that were being interpreted.
    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        image.value(&self.used)?;
        // SAFETY: the areas are whole, open pages, and no Forth code runs meanwhile.
        self.saved_parts().into_iter().try_for_each(|part| unsafe { image.pages(part) })?;
        self.heap.save(image)
    }

    pub(super) fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        self.used = image.value()?;
        // SAFETY: the areas are whole, open pages, and `self` is borrowed.
        self.saved_parts().into_iter().try_for_each(|part| unsafe { image.pages(part) })?;
        self.heap.restore(image)
    }

    fn saved_parts(&self) -> [Range<usize>; 2] {
        let input = self.area(Area::Input);
        [self.mapping.range().start..input.start, input.end..self.area(Area::Data).end]
    }

    pub fn area(&self, area: Area) -> Range<usize> {
        self.bounds[area as usize]..self.bounds[area as usize + 1]
    }

    #[inline]
    pub fn address_of(&self, cell: Cell) -> i64 {
        (self.mapping.range().start + 8 * cell as usize) as i64
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> i64 {
        // SAFETY: the cells are at the start of the open mapping, and aligned.
        unsafe { *(self.address_of(cell) as *const i64) }
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: i64) {
        // SAFETY: as in `get`.
        unsafe { *(self.address_of(cell) as *mut i64) = value }
    }

    /// The bytes handed out from an area other than data space.
    pub fn used(&self, area: Area) -> usize {
        self.used[area as usize]
    }

    /// Hands out the next `size` bytes of an area other than data space.
    pub fn take(&mut self, area: Area, size: usize) -> Outcome<i64> {
        let free = self.area(area).start + self.used(area)..self.area(area).end;
        if size > free.len() {
            return Err(Throw::DICTIONARY_FULL);
        }
        self.used[area as usize] += size;
        Ok(free.start as i64)
    }

    /// As [`Memory::take`], on a cell boundary.
    pub fn take_aligned(&mut self, area: Area, size: usize) -> Outcome<i64> {
        self.used[area as usize] = self.used(area).next_multiple_of(8);
        self.take(area, size)
    }

    /// Copies `bytes` into an area other than data space.
    pub fn keep(&mut self, area: Area, bytes: &[u8]) -> Outcome<Bytes> {
        let address = self.take(area, bytes.len())?;
        self.write(address, bytes)?;
        Ok(Bytes { address: address as usize, length: bytes.len() })
    }

    /// Gives back all but the first `used` bytes of an area.
    pub fn rewind(&mut self, area: Area, used: usize) {
        self.used[area as usize] = used.min(self.used(area));
    }

    /// Moves HERE, and gives where it was.
    pub fn allot(&mut self, size: i64) -> Outcome<i64> {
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
        let (start, own) = (address as usize, self.mapping.range().start..self.bounds[6]);
        let accessible = match start.checked_add(length as usize) {
            _ if length == 0 => true,
            Some(end) if own.contains(&start) => end <= own.end,
            Some(end) if self.heap.open().contains(&start) => end <= self.heap.open().end,
            Some(end) => self.probe(start..end, for_writing),
            None => false,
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

    /// The caller must not read the same range through a [`Bytes`] meanwhile.
    #[inline]
    pub fn bytes_mut(&mut self, address: i64, length: i64) -> Outcome<&mut [u8]> {
        self.check(address, length, true)?;
        let start = if length == 0 { std::ptr::dangling_mut() } else { address as *mut u8 };
        // SAFETY: the range was just checked, and Forth code cannot run while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(start, length as usize) })
    }

    /// For bytes that may overlap the destination, use [`Memory::copy`].
    #[inline]
    pub fn write(&mut self, address: i64, bytes: &[u8]) -> Outcome {
        self.bytes_mut(address, bytes.len() as i64)?.copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    pub fn copy(&mut self, from: Bytes, to: i64) -> Outcome {
        self.check(to, from.length as i64, true)?;
        // SAFETY: both ranges were checked, and `copy` allows them to overlap.
        unsafe { std::ptr::copy(from.address as *const u8, to as *mut u8, from.length) };
        Ok(())
    }

    pub fn fetch(&self, address: i64) -> Outcome<i64> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(address, 8)?))
    }

    pub fn store(&mut self, address: i64, value: i64) -> Outcome {
        self.write(address, &value.to_le_bytes())
    }
}
