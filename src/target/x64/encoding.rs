//! Takes what dynasm writes for one instruction, and makes it as short as GNU `as` would.
//!
//! dynasm chooses an encoding while pathforth is being built, before the registers and numbers are
//! known, so it must choose one that suits them all. Here they are known:
//!
//! ```text
//!                      prefixes  REX or VEX  opcode  ModRM  SIB  offset  immediate
//! cmp DWORD [rsi], 1             40          81      7C     26   00      01 00 00 00
//! becomes                                    83      3E                  01
//! ```

use dynasmrt::{AssemblyOffset, DynasmApi};

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const EMPTY_REX: u8 = 0x40;
const REX_W: u8 = 8;
const REX_X: u8 = 2;
const REX_B: u8 = 1;
const LONG_VEX: u8 = 0xC4;
const SHORT_VEX: u8 = 0xC5;
const XOP: u8 = 0x8F;
const ESCAPE: u8 = 0x0F;

/// The fields of a ModRM byte. Those of a SIB byte lie in the same places.
const MODE: u8 = 0b11_000_000;
const MIDDLE: u8 = 0b00_111_000;
const LOW: u8 = 0b00_000_111;
const BYTE_OFFSET: u8 = 0b01_000_000;
/// The low bits of rsp and r12, which as a base need a SIB byte, and as an index mean none.
const LIKE_RSP: u8 = 4;
/// The low bits of rbp and r13, which as a base need an offset.
const LIKE_RBP: u8 = 5;

/// An instruction has at most 15 bytes, and room behind it lets them be moved 16 at a time.
const MOVED: usize = 16;
const ROOM: usize = 2 * MOVED;

/// One instruction, as it is being written.
pub struct Encoded<'a> {
    bytes: &'a mut [u8; ROOM],
    length: usize,
    /// It is a number that stands among the instructions.
    pub is_data: bool,
    /// It has an operand in memory with a base register.
    pub has_base: bool,
    /// It names the low byte of a register that has none without a REX prefix.
    pub needs_rex: bool,
}

impl Encoded<'_> {
    /// Appends the instruction that `write` gives to dynasm.
    #[inline(always)]
    pub fn append(code: &mut Vec<u8>, write: impl FnOnce(&mut Encoded)) {
        let start = code.len();
        code.extend([0; ROOM]);
        let bytes = code.last_chunk_mut().expect("there is room now");
        let mut instruction = Encoded { bytes, length: 0, is_data: false, has_base: false, needs_rex: false };
        write(&mut instruction);
        if !instruction.is_data {
            instruction.shorten();
        }
        let end = start + instruction.length;
        code.truncate(end);
    }

    #[inline(always)]
    fn shorten(&mut self) {
        let (mut start, mut immediate_bytes) = (0, 4);
        while let prefix @ (OPERAND_SIZE_PREFIX | 0xF0 | 0xF2 | 0xF3) = self.byte(start) {
            if prefix == OPERAND_SIZE_PREFIX {
                immediate_bytes = 2;
            }
            start += 1;
        }
        if matches!(self.byte(start), LONG_VEX | XOP) {
            return self.shorten_vex(start);
        }
        let rex = if self.byte(start) & 0xF0 == EMPTY_REX { self.byte(start) } else { 0 };
        let opcode = start + usize::from(rex != 0);
        if self.has_base {
            let opcode_bytes = match (self.byte(opcode), self.byte(opcode + 1)) {
                (ESCAPE, 0x38 | 0x3A) => 3,
                (ESCAPE, _) => 2,
                _ => 1,
            };
            self.shorten_address(opcode + opcode_bytes, rex & REX_X != 0);
        }
        self.shorten_immediate(opcode, rex, if rex & REX_W == 0 { immediate_bytes } else { 4 });
        if rex == EMPTY_REX && !self.needs_rex {
            self.remove(start);
        }
    }

    /// The short prefix implies the first opcode map, no W bit, and a low base and index.
    #[inline(always)]
    fn shorten_vex(&mut self, start: usize) {
        let (first, second) = (self.byte(start + 1), self.byte(start + 2));
        // The prefix holds R, X and B inverted.
        let (r_bit, x_bit, implied) = (0x80, 0x40, 0x61);
        if self.has_base {
            self.shorten_address(start + 4, first & x_bit == 0);
        }
        if self.byte(start) == LONG_VEX && first & !r_bit == implied && second & 0x80 == 0 {
            self.set(start, SHORT_VEX);
            self.set(start + 2, first & r_bit | second);
            self.remove(start + 1);
        }
    }

    /// dynasm always writes a SIB byte and an offset.
    #[inline(always)]
    fn shorten_address(&mut self, at: usize, has_high_index: bool) {
        let (mut modrm, sib) = (self.byte(at), self.byte(at + 1));
        if modrm & LOW != LIKE_RSP || modrm & MODE == MODE {
            return;
        }
        let (base, has_index) = (sib & LOW, has_high_index || sib & MIDDLE != LIKE_RSP << 3);
        if modrm & MODE == BYTE_OFFSET && self.byte(at + 2) == 0 && base != LIKE_RBP {
            modrm &= !MODE;
            self.remove(at + 2);
        }
        if !has_index && base != LIKE_RSP {
            modrm = modrm & !LOW | base;
            self.remove(at + 1);
        }
        self.set(at, modrm);
    }

    /// Some operations have a shorter opcode for a small number, for the number one, or for rax.
    #[inline(always)]
    fn shorten_immediate(&mut self, at: usize, rex: u8, immediate_bytes: usize) {
        let (opcode, modrm) = (self.byte(at), self.byte(at + 1));
        let is_on_rax = modrm & !MIDDLE == MODE && rex & REX_B == 0;
        match opcode {
            // add, or, adc, sbb, and, sub, xor and cmp
            0x81 if self.ends_in_signed_byte(immediate_bytes) => {
                self.set(at, 0x83);
                self.length -= immediate_bytes - 1;
            }
            0x80 | 0x81 if is_on_rax => {
                self.set(at, modrm & MIDDLE | 4 | opcode & 1);
                self.remove(at + 1);
            }
            // test
            0xF6 | 0xF7 if is_on_rax && modrm & MIDDLE == 0 => {
                self.set(at, 0xA8 | opcode & 1);
                self.remove(at + 1);
            }
            // shifts and rotations
            0xC0 | 0xC1 if self.byte(self.length - 1) == 1 => {
                self.set(at, 0xD0 | opcode & 1);
                self.length -= 1;
            }
            _ => {}
        }
    }

    /// Whether the number in the last `size` bytes is its own low byte, with the sign extended.
    #[inline(always)]
    fn ends_in_signed_byte(&self, size: usize) -> bool {
        let first = self.length - size;
        let extension = (self.byte(first).cast_signed() >> 7).cast_unsigned();
        (first + 1..self.length).all(|index| self.byte(index) == extension)
    }

    #[inline(always)]
    fn byte(&self, index: usize) -> u8 {
        self.bytes[index]
    }

    #[inline(always)]
    fn set(&mut self, index: usize, byte: u8) {
        self.bytes[index] = byte;
    }

    #[inline(always)]
    fn remove(&mut self, index: usize) {
        let rest: [u8; MOVED] = *self.bytes[index + 1..].first_chunk().expect("there is room behind it");
        self.bytes[index..index + MOVED].copy_from_slice(&rest);
        self.length -= 1;
    }
}

impl DynasmApi for Encoded<'_> {
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.length)
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline(always)]
    fn push_i32(&mut self, number: i32) {
        self.bytes[self.length..][..4].copy_from_slice(&number.to_le_bytes());
        self.length += 4;
    }

    fn align(&mut self, _: usize, _: u8) {
        unreachable!("forms hold instructions, not directives")
    }
}

impl<Byte: std::borrow::Borrow<u8>> Extend<Byte> for Encoded<'_> {
    #[inline(always)]
    fn extend<Bytes: IntoIterator<Item = Byte>>(&mut self, bytes: Bytes) {
        for byte in bytes {
            self.push(*byte.borrow());
        }
    }
}
