//! What the generator knows of x86-64: register names, moves and conditions.

use crate::instruction::{Instruction, Operand};
use crate::mistake::Place;
use crate::model::{Expression, Name, Statement};
use crate::table::{Bank, Register, Target};
pub use pathforth_table::target::x64::*;

pub const RETURN_POINTER: Register = Register::Fixed(Bank::Data, 4);
pub const SHIFT_COUNT: Register = Register::Fixed(Bank::Data, 1);
pub const FIXED_CLASSES: [&str; 4] = ["rax", "rdx", "xmm0", "xmm1"];

/// The registers that a form may name, with their sizes. A form that uses rcx must restore it.
pub const NAMED: [(&str, Register, u8); 16] = {
    const fn data(number: u8) -> Register {
        Register::Fixed(Bank::Data, number)
    }
    [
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
        ("rsp", RETURN_POINTER, 8),
        ("sp", data(STACK_POINTERS[0]), 8),
        ("fp", data(STACK_POINTERS[1]), 8),
        ("lp", Register::Fixed(Bank::Float, LOCALS_POINTER), 8),
        ("xmm0", Register::Fixed(Bank::Float, 0), 8),
        ("xmm1", Register::Fixed(Bank::Float, 1), 8),
    ]
};

pub fn named(name: &str) -> Option<(Register, u8)> {
    NAMED.iter().find(|entry| entry.0 == name).map(|entry| (entry.1, entry.2))
}

/// Each condition code beside its opposite.
pub const CONDITIONS: [[&str; 2]; 9] = [
    ["e", "ne"],
    ["z", "nz"],
    ["l", "ge"],
    ["g", "le"],
    ["b", "ae"],
    ["a", "be"],
    ["s", "ns"],
    ["o", "no"],
    ["p", "np"],
];

pub fn opposite(code: &str) -> Option<&'static str> {
    CONDITIONS.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&each| each == code)?]))
}

/// Copies one item. No move changes the processor's flags.
pub fn copy(bank: Bank, to: Operand, from: Operand, place: Place) -> Instruction {
    let mnemonic = match (bank, to, from) {
        (Bank::Data, ..) => "mov",
        // movsd between registers would wait for the old upper half.
        (Bank::Float, Operand::Register(..), Operand::Register(..)) => "movaps",
        (Bank::Float, ..) => "movsd",
    };
    Instruction { mnemonic: mnemonic.into(), operands: vec![to, from], place }
}

pub fn jump_if(code: &str, label: u8, place: Place) -> Instruction {
    let operands = vec![Operand::Target(Target::Argument(label))];
    Instruction { mnemonic: format!("j{code}"), operands, place }
}

/// Turns a condition into a Forth flag in `output`.
pub fn materialise(code: &Name, output: &Name) -> [Statement; 3] {
    let name = |text: &str| Name { text: text.into(), place: code.place };
    let low_byte = Expression::Name(name("al"), None);
    let flag = |view| Expression::Name(output.clone(), view);
    [
        Statement { mnemonic: name(&format!("set{}", code.text)), operands: vec![low_byte.clone()] },
        Statement { mnemonic: name("movzx"), operands: vec![flag(Some(4)), low_byte] },
        Statement { mnemonic: name("neg"), operands: vec![flag(None)] },
    ]
}

/// Whether the instruction only copies between registers, which renaming makes nearly free.
pub fn is_register_move(instruction: &Instruction) -> bool {
    matches!(instruction.mnemonic.as_str(), "mov" | "movaps")
        && instruction.operands.iter().all(|operand| matches!(operand, Operand::Register(..)))
}
