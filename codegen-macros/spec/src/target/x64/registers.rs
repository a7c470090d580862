//! The registers that forms can name.

use crate::processor::RegisterMap;
use crate::table::target::x64::{CACHE, LOCALS_POINTER, SCRATCH, STACK_POINTERS};
use crate::table::{Bank, Register};

const fn data(number: u8) -> Register {
    Register::Fixed(Bank::Data, number)
}

const fn float(number: u8) -> Register {
    Register::Fixed(Bank::Float, number)
}

pub const SHIFT_COUNT: Register = data(1);
pub const RETURN_POINTER: Register = data(4);

/// The size of a `ymm` register.
pub const WIDE_VECTOR: u8 = 32;

pub const MAP: RegisterMap = RegisterMap {
    scratch: [&SCRATCH[0], &SCRATCH[1]],
    cache: CACHE,
    stack_pointers: STACK_POINTERS,
    return_pointer: RETURN_POINTER,
};

/// Each with its size. A form that changes rcx, rsi or rdi must restore it.
pub const NAMED: &[(&str, Register, u8)] = &[
    ("rax", data(0), 8),
    ("eax", data(0), 4),
    ("ax", data(0), 2),
    ("al", data(0), 1),
    ("rdx", data(2), 8),
    ("edx", data(2), 4),
    ("dx", data(2), 2),
    ("dl", data(2), 1),
    ("rcx", SHIFT_COUNT, 8),
    ("cl", SHIFT_COUNT, 1),
    ("rsi", data(6), 8),
    ("rdi", data(7), 8),
    ("rsp", RETURN_POINTER, 8),
    ("sp", data(STACK_POINTERS[0]), 8),
    ("fp", data(STACK_POINTERS[1]), 8),
    ("lp", float(LOCALS_POINTER), 8),
    ("xmm0", float(0), 8),
    ("xmm1", float(1), 8),
    ("ymm0", float(0), WIDE_VECTOR),
    ("ymm1", float(1), WIDE_VECTOR),
];
