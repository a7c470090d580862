//! Where the latest THROWs that a CATCH took came from, in case one is thrown again and reported.
//!
//! The glue writes these records while it unwinds, since the return stack is then still as it was.

use crate::target::CaughtLayout;
use std::cell::{Cell, UnsafeCell};
use std::mem::{MaybeUninit, offset_of};

const RECORDS: usize = 32;
const MOST_CELLS: usize = 60;
/// A program that catches this many in one line of source is doing so for speed, and pays for fewer cells.
const MANY_RECORDS: usize = 1 << 16;
const FEW_CELLS: usize = 3;
const FROM_RUST: isize = -1;
const _: () = assert!(size_of::<[CaughtRecord; RECORDS]>().is_power_of_two());

#[repr(C)]
struct CaughtRecord {
    code: i64,
    /// Zero for a THROW, the instruction for a fault, or [`FROM_RUST`].
    origin: isize,
    /// Written only for a fault.
    bad_address: MaybeUninit<usize>,
    /// How many of the cells are written.
    length: usize,
    cells: [MaybeUninit<usize>; MOST_CELLS],
}

/// A THROW that was caught.
pub struct Caught {
    /// For a fault: the instruction, and the address that it could not reach.
    pub fault: Option<(usize, usize)>,
    /// The return stack from its top toward the CATCH frame. None if Rust has noted the error already.
    pub cells: Option<Vec<usize>>,
}

#[repr(C)]
pub struct CaughtLog {
    /// The bytes of all the records so far. Their places are used in turn.
    written: Cell<usize>,
    records: Box<UnsafeCell<MaybeUninit<[CaughtRecord; RECORDS]>>>,
}

impl CaughtLog {
    /// `offset` is where the log lies among the task's registers.
    pub(super) const fn layout(offset: usize) -> CaughtLayout {
        CaughtLayout {
            written: (offset + offset_of!(CaughtLog, written)) as i32,
            records: (offset + offset_of!(CaughtLog, records)) as i32,
            all_bytes: size_of::<[CaughtRecord; RECORDS]>() as i32,
            record_bytes: size_of::<CaughtRecord>() as i32,
            code: offset_of!(CaughtRecord, code) as i32,
            origin: offset_of!(CaughtRecord, origin) as i32,
            bad_address: offset_of!(CaughtRecord, bad_address) as i32,
            length: offset_of!(CaughtRecord, length) as i32,
            cells: offset_of!(CaughtRecord, cells) as i32,
            most_cells: MOST_CELLS as i32,
            many_bytes: (MANY_RECORDS * size_of::<CaughtRecord>()) as i32,
            few_cells: FEW_CELLS as i32,
            from_rust: FROM_RUST as i32,
        }
    }

    /// No page of it is touched until something is caught.
    pub(super) fn new() -> CaughtLog {
        // SAFETY: the box holds a `MaybeUninit`, for which any content is valid.
        CaughtLog { written: Cell::new(0), records: unsafe { Box::new_uninit().assume_init() } }
    }

    #[inline]
    pub fn clear(&self) {
        self.written.set(0);
    }

    /// Those with this code, newest first.
    pub fn with_code(&self, code: i64) -> impl Iterator<Item = Caught> {
        let numbers = (0..self.written.get() / size_of::<CaughtRecord>()).rev().take(RECORDS);
        numbers.filter_map(move |number| {
            // SAFETY: the glue counts a record once it has written it, and no Forth code is running.
            let record = unsafe { &*self.records.get().cast::<CaughtRecord>().add(number % RECORDS) };
            if record.code != code {
                return None;
            }
            if record.origin == FROM_RUST {
                return Some(Caught { fault: None, cells: None });
            }
            // SAFETY: `length` says how many cells the glue has written.
            let cells = record.cells[..record.length].iter().map(|cell| unsafe { cell.assume_init() });
            // SAFETY: the glue writes the address of every fault.
            let fault = || (record.origin as usize, unsafe { record.bad_address.assume_init() });
            Some(Caught { fault: (record.origin != 0).then(fault), cells: Some(cells.collect()) })
        })
    }
}
