//! One routine for each C function that Forth calls, and for each word that C calls back.
//!
//! A routine's length depends on its signature alone, so an image gets each back at its old address.

use super::{FP, HOLDS_ITEMS, Labelled, Registers, SP, Stack, Writer};
use crate::runtime::signature::{CType, FLOAT_REGISTERS, INTEGER_REGISTERS, Place, Signature};
use dynasmrt::{DynasmApi, DynasmLabelApi};
use std::mem::offset_of;

const RAX: u8 = 0;
/// Carries a float that goes on the stack; it is no argument register.
const SPARE_FLOAT: u8 = 8;
/// A callback's frame: its argument registers, padding, C's return address, then the other arguments.
const SAVED_BYTES: i32 = 8 * (INTEGER_REGISTERS.len() + FLOAT_REGISTERS + 1) as i32;

/// The cell of a callback's frame that holds an argument.
pub fn frame_index(kind: CType, place: Place) -> usize {
    match place {
        Place::Register(index) => kind.stack() * INTEGER_REGISTERS.len() + index,
        Place::Stack(index) => SAVED_BYTES as usize / 8 + 1 + index,
    }
}

/// Entered like the routine for Rust words, with both stacks in memory.
pub fn call(
    base: usize,
    registers: &Registers,
    unwind: usize,
    signature: &Signature,
    function: usize,
) -> Vec<u8> {
    let mut writer = Writer::new(base, registers);
    let inputs = signature.inputs().map(|count| 8 * i32::from(count));
    for (pointer, stack, bytes) in [(SP, &registers.data, inputs[0]), (FP, &registers.floats, inputs[1])] {
        if bytes > 0 {
            glue!(writer.out
                ; add Rq(pointer), bytes
                ; mov rdx, QWORD stack.bottom() as i64
                ; lea rcx, [rdx + Stack::SLACK as i32]
                ; test eax, HOLDS_ITEMS as i32
                ; cmovnz rdx, rcx
                ; mov ecx, DWORD stack.underflow().code as i32
                ; cmp Rq(pointer), rdx
                ; ja ->underflow
            );
        }
    }
    writer.save_pointers();
    glue!(writer.out; mov rsp, [rdx + field!(rust_stack)]; mov BYTE [rdx + field!(in_c)], 1);
    writer.pass_arguments(signature);
    // A variadic function learns from al how many float registers are in use.
    let floats = i32::from(signature.inputs()[1]).min(FLOAT_REGISTERS as i32);
    glue!(writer.out; mov eax, floats; mov r11, QWORD function as i64; call r11);
    writer.load_pointers();
    glue!(writer.out; mov BYTE [rdx + field!(in_c)], 0; cmp QWORD [rdx + field!(held_throw)], 0; jne ->held);
    signature.result.into_iter().for_each(|kind| writer.push_result(kind));
    glue!(writer.out
        ; ret
        ; ->underflow:
        ; movsxd rax, ecx
        ; mov rdx, QWORD writer.registers
        ; mov [rdx + field!(thrown_from)], rsp
        ; mov QWORD [rdx + field!(faulted_at)], 0
        ; ->held:
        ; mov rcx, [rdx + field!(held_throw)]
        ; test rcx, rcx
        ; cmovnz rax, rcx
        ; mov QWORD [rdx + field!(held_throw)], 0
        ; mov rdx, QWORD unwind as i64
        ; jmp rdx
    );
    writer.finish()
}

/// A C function that calls `receiver` with `arguments` and its frame, and returns what that gives.
pub fn callback(base: usize, receiver: usize, arguments: [i64; 3]) -> Vec<u8> {
    let mut out = Labelled::new(base);
    glue!(out; sub rsp, SAVED_BYTES);
    for (index, register) in INTEGER_REGISTERS.into_iter().enumerate() {
        glue!(out; mov [rsp + 8 * index as i32], Rq(register));
    }
    for index in 0..FLOAT_REGISTERS {
        glue!(out; movsd QWORD [rsp + 8 * (INTEGER_REGISTERS.len() + index) as i32], Rx(index as u8));
    }
    for (register, argument) in INTEGER_REGISTERS.into_iter().zip(arguments) {
        glue!(out; mov Rq(register), QWORD argument);
    }
    glue!(out; mov rcx, rsp; mov rax, QWORD receiver as i64; call rax; movq xmm0, rax; add rsp, SAVED_BYTES; ret);
    out.finalize().expect("it has no labels")
}

impl Writer {
    /// The arguments lie just beyond the tops of the stacks, the first one nearest.
    fn pass_arguments(&mut self, signature: &Signature) {
        let on_stack = signature.places().filter(|(_, place)| matches!(place, Place::Stack(_))).count();
        if on_stack > 0 {
            glue!(self.out; sub rsp, 8 * on_stack.next_multiple_of(2) as i32);
        }
        let mut offsets = [0; 2];
        for (kind, place) in signature.places() {
            offsets[kind.stack()] -= 8;
            let (offset, is_float) = (offsets[kind.stack()], kind.stack() == 1);
            let register = match place {
                Place::Register(index) if is_float => index as u8,
                Place::Register(index) => INTEGER_REGISTERS[index],
                Place::Stack(_) => [RAX, SPARE_FLOAT][kind.stack()],
            };
            match kind {
                CType::Double => glue!(self.out; movsd Rx(register), QWORD [Rq(FP) + offset]),
                CType::Float => {
                    glue!(self.out; movsd Rx(register), QWORD [Rq(FP) + offset]; cvtsd2ss Rx(register), Rx(register))
                }
                CType::Bool => {
                    glue!(self.out; cmp QWORD [Rq(SP) + offset], 0; setne al; movzx Rd(register), al)
                }
                CType::Integer { bytes, signed } => {
                    glue!(self.out; mov Rq(register), [Rq(SP) + offset]);
                    self.extend(register, bytes, signed);
                }
            }
            match place {
                Place::Stack(slot) if is_float => {
                    glue!(self.out; movsd QWORD [rsp + 8 * slot as i32], Rx(register))
                }
                Place::Stack(slot) => glue!(self.out; mov [rsp + 8 * slot as i32], Rq(register)),
                Place::Register(_) => {}
            }
        }
    }

    /// Makes a whole register hold the value of its low bytes.
    fn extend(&mut self, register: u8, bytes: u8, signed: bool) {
        match (bytes, signed) {
            (1, true) => glue!(self.out; movsx Rq(register), Rb(register)),
            (1, false) => glue!(self.out; movzx Rq(register), Rb(register)),
            (2, true) => glue!(self.out; movsx Rq(register), Rw(register)),
            (2, false) => glue!(self.out; movzx Rq(register), Rw(register)),
            (4, true) => glue!(self.out; movsxd Rq(register), Rd(register)),
            (4, false) => glue!(self.out; mov Rd(register), Rd(register)),
            _ => {}
        }
    }

    fn push_result(&mut self, kind: CType) {
        match kind {
            CType::Bool => self.extend(RAX, 1, false),
            CType::Integer { bytes, signed } => self.extend(RAX, bytes, signed),
            CType::Float => glue!(self.out; cvtss2sd xmm0, xmm0),
            CType::Double => {}
        }
        match kind.stack() {
            0 => glue!(self.out; sub Rq(SP), 8; mov [Rq(SP)], rax),
            _ => glue!(self.out; sub Rq(FP), 8; movsd QWORD [Rq(FP)], xmm0),
        }
    }
}
