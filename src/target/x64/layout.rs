//! What the emitter needs in order to place jumps and align loops.

use std::ops::Range;

/// A loop that touches more cache lines than its size needs can run several times slower.
pub const CACHE_LINE: u32 = 64;
pub const LOOP_ALIGNMENT: u32 = 16;

pub const SHORT_JUMP_BYTES: u32 = 2;

/// What the instruction at these offsets holds in order to reach `destination`.
#[inline]
pub fn jump_distance(instruction: Range<u32>, destination: i64) -> i64 {
    destination - i64::from(instruction.end)
}

#[inline]
pub fn short_jump_reaches(distance: i64) -> bool {
    i8::try_from(distance).is_ok()
}

/// Gives the long jump or call at the end of `code` another distance.
#[inline]
pub fn set_jump_distance(code: &mut [u8], distance: i64) {
    *code.last_chunk_mut().expect("it ends in its distance") = (distance as i32).to_le_bytes();
}

/// Appends `count` bytes of the no-operations that Intel's manual recommends.
pub fn pad(code: &mut Vec<u8>, mut count: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0F, 0x1F, 0],
        &[0x0F, 0x1F, 0x40, 0],
        &[0x0F, 0x1F, 0x44, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
        &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
        &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
    ];
    while count > 0 {
        let nop = NOPS[count.min(NOPS.len()) - 1];
        code.extend_from_slice(nop);
        count -= nop.len();
    }
}
