//! The bytes of the instructions that were encoded last.
//!
//! Most instructions name only cache registers and stack cells, and a few hundred of those make up most
//! of any program. Copying one takes a tenth of the time that encoding it does.

use crate::table::packed::PackedRow;

const ENTRIES_LOG: u32 = 8;
/// No instruction is longer.
const MOST_BYTES: usize = 15;

#[derive(Clone, Copy, Default)]
struct Remembered {
    /// Zero in an empty entry.
    key: u64,
    bytes: [u8; MOST_BYTES],
    length: u8,
}

pub struct RecentCode(Box<[Remembered; 1 << ENTRIES_LOG]>);

impl Default for RecentCode {
    fn default() -> RecentCode {
        RecentCode(Box::new([Remembered::default(); _]))
    }
}

/// A row that takes nothing from its operations is the same instruction whenever its stack has the same lag.
#[inline(always)]
fn key_and_index(row: &'static PackedRow, lag: i32) -> (u64, usize) {
    // The rows lie within one array, so the low half of an address tells them apart.
    let key = (std::ptr::from_ref(row).addr() as u64) << 32 | u64::from(lag.cast_unsigned()) | 1;
    (key, (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - ENTRIES_LOG)) as usize)
}

impl RecentCode {
    /// Appends the row's instruction, if it is known. A lag is a multiple of eight.
    #[inline(always)]
    pub fn append(&self, row: &'static PackedRow, lag: i32, code: &mut Vec<u8>) -> bool {
        let (key, index) = key_and_index(row, lag);
        let entry = &self.0[index];
        if entry.key == key {
            let end = code.len() + usize::from(entry.length);
            // Copying a fixed number of bytes takes no call.
            code.extend(entry.bytes);
            code.truncate(end);
        }
        entry.key == key
    }

    #[inline]
    pub fn remember(&mut self, row: &'static PackedRow, lag: i32, instruction: &[u8]) {
        let (key, index) = key_and_index(row, lag);
        let entry = &mut self.0[index];
        entry.bytes[..instruction.len()].copy_from_slice(instruction);
        (entry.key, entry.length) = (key, instruction.len() as u8);
    }
}
