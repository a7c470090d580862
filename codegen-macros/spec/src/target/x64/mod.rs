//! What the generator knows of x86-64: the words of its forms, its moves and its conditions.

mod reference;
mod registers;

use crate::instruction::{Instruction, Operand};
use crate::mistake::{Mistake, SpecPlace};
use crate::model::{Expression, Name, Statement};
use crate::processor::{Classified, Processor, RegisterMap, Syntax};
use crate::table::target::x64::GLUE;
use crate::table::{Address, Bank, JumpOperand};

const SYNTAX: Syntax = Syntax {
    keyword: "x64",
    title: "x86-64",
    architecture: "x86_64",
    literals: &[
        ("imm8", i8::MIN as i64, i8::MAX as i64),
        ("imm32", i32::MIN as i64, i32::MAX as i64),
        ("uimm32", 0, u32::MAX as i64),
        ("imm64", i64::MIN, i64::MAX),
    ],
    offsets: (i32::MIN as i64, i32::MAX as i64),
    registers: registers::NAMED,
    fixed_classes: &["rax", "rdx", "xmm0", "xmm1"],
    views: &[("b", 1), ("w", 2), ("d", 4), ("y", registers::WIDE_VECTOR)],
    memory_sizes: &[("BYTE", 1), ("WORD", 2), ("DWORD", 4), ("QWORD", 8), ("OWORD", 16), ("YWORD", 32)],
    prefixes: &["lock", "rep", "repe", "repz", "repne", "repnz"],
    conditions: &[
        ["e", "ne"],
        ["z", "nz"],
        ["l", "ge"],
        ["g", "le"],
        ["b", "ae"],
        ["a", "be"],
        ["s", "ns"],
        ["o", "no"],
        ["p", "np"],
    ],
    glue: &GLUE,
    address_hint: "[base + index * 1, 2, 4 or 8 + offset]",
};

pub struct X64;

impl Processor for X64 {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn registers(&self) -> &'static RegisterMap {
        &registers::MAP
    }

    fn copy(&self, bank: Bank, to: Operand, from: Operand, place: SpecPlace) -> Instruction {
        let mnemonic = match (bank, to, from) {
            (Bank::Data, ..) => "mov",
            // movsd between registers would wait for the old upper half.
            (Bank::Float, Operand::Register(..), Operand::Register(..)) => "movaps",
            (Bank::Float, ..) => "movsd",
        };
        Instruction { prefix: None, mnemonic: mnemonic.into(), operands: vec![to, from], place }
    }

    fn jump_if(&self, code: &str, label: u8, place: SpecPlace) -> Instruction {
        let operands = vec![Operand::Target(JumpOperand::Argument(label))];
        Instruction { prefix: None, mnemonic: format!("j{code}"), operands, place }
    }

    fn materialise(&self, code: &Name, output: &Name) -> Vec<Statement> {
        let name = |text: &str| Name { text: text.into(), place: code.place };
        let statement =
            |mnemonic: &str, operands| Statement { prefix: None, mnemonic: name(mnemonic), operands };
        let low_byte = Expression::Name(name("al"), None);
        let flag = |view| Expression::Name(output.clone(), view);
        if code.text == "b" {
            return vec![statement("sbb", vec![flag(None), flag(None)])];
        }
        vec![
            statement(&format!("set{}", code.text), vec![low_byte.clone()]),
            statement("movzx", vec![flag(Some(4)), low_byte]),
            statement("neg", vec![flag(None)]),
        ]
    }

    fn can_address(&self, address: &Address) -> bool {
        // The number of rsp as an index stands for no index at all.
        let index_fits = address.index.is_none_or(|(index, scale)| {
            matches!(scale, 1 | 2 | 4 | 8) && index != registers::RETURN_POINTER
        });
        index_fits && i32::try_from(address.offset.constant).is_ok()
    }

    fn is_register_move(&self, instruction: &Instruction) -> bool {
        matches!(instruction.mnemonic.as_str(), "mov" | "movaps")
            && instruction.operands.iter().all(|operand| matches!(operand, Operand::Register(..)))
    }

    fn check_mnemonic(&self, mnemonic: &str, place: SpecPlace) -> Result<(), Mistake> {
        reference::lines_for(mnemonic, place).map(drop)
    }

    fn classify(&self, instruction: &Instruction) -> Result<Classified, Mistake> {
        reference::classify(instruction)
    }
}
