//! One routine for each C function that Forth calls, and for each word that C calls back.
//!
//! A routine's length depends on its signature alone, so an image gets each back at its old address.

#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

use super::glue::{FP, GlueWriter, Labelled, SP, glue};
use crate::target::interface::{Glue, Interface, StackEnd};
use crate::target::signature::{CType, Signature};
use dynasmrt::{DynasmApi, DynasmLabelApi};

/// rdi, rsi, rdx, rcx, r8 and r9.
const INTEGER_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];
const FLOAT_REGISTERS: usize = 8;
const RAX: u8 = 0;
/// Carries a float that goes on the stack; it is no argument register.
const SPARE_FLOAT: u8 = 8;
/// A callback's frame: its argument registers, padding, C's return address, then the other arguments.
pub(super) const SAVED_BYTES: i32 = 8 * (INTEGER_REGISTERS.len() + FLOAT_REGISTERS + 1) as i32;

#[derive(Clone, Copy)]
enum Passed {
    /// Counted within the registers of its own kind.
    InRegister(usize),
    OnStack(usize),
}

/// Where the System V ABI puts each argument. Those of a variadic function travel like any others.
fn arguments(signature: &Signature) -> impl Iterator<Item = (CType, Passed)> {
    let (mut seen, mut on_stack) = ([0; 2], 0);
    signature.parameters.iter().map(move |&kind| {
        let index = seen[kind.stack()];
        seen[kind.stack()] += 1;
        if index < [INTEGER_REGISTERS.len(), FLOAT_REGISTERS][kind.stack()] {
            return (kind, Passed::InRegister(index));
        }
        on_stack += 1;
        (kind, Passed::OnStack(on_stack - 1))
    })
}

/// Each argument of a callback, with the offset of its cell in the frame.
pub fn callback_arguments(signature: &Signature) -> impl Iterator<Item = (CType, usize)> {
    arguments(signature).map(|(kind, passed)| match passed {
        Passed::InRegister(index) => (kind, 8 * (kind.stack() * INTEGER_REGISTERS.len() + index)),
        Passed::OnStack(index) => (kind, SAVED_BYTES as usize + 8 + 8 * index),
    })
}

/// Entered like the routine for Rust words, with the data and float stacks in memory.
pub fn assemble_c_call(
    base: usize,
    machine: &Interface,
    glue: &Glue,
    stacks: [StackEnd; 2],
    signature: &Signature,
    function: usize,
) -> Vec<u8> {
    let mut writer = GlueWriter::new(base, machine);
    let inputs = signature.inputs().map(|count| 8 * i32::from(count));
    for (pointer, stack, bytes) in [(SP, &stacks[0], inputs[0]), (FP, &stacks[1], inputs[1])] {
        if bytes > 0 {
            glue!(writer.out
                ; add Rq(pointer), bytes
                ; mov rdx, QWORD stack.bottom
                ; lea rcx, [rdx + stack.slack]
                ; test eax, machine.holds_items
                ; cmovnz rdx, rcx
                ; mov ecx, DWORD stack.underflow_code
                ; cmp Rq(pointer), rdx
                ; ja ->underflow
            );
        }
    }
    writer.save_pointers();
    glue!(writer.out; mov rsp, [rdx + writer.at.rust_stack]);
    writer.pass_arguments(signature);
    // A variadic function learns from al how many float registers are in use.
    let floats = i32::from(signature.inputs()[1]).min(FLOAT_REGISTERS as i32);
    // A callback that handles a signal uses Forth's stacks whenever `in_c` is set, so that must be
    // neither before the arguments are read nor after rsp is Forth's again.
    glue!(writer.out
        ; mov r10, QWORD machine.registers
        ; mov BYTE [r10 + writer.at.in_c], 1
        ; mov eax, floats
        ; mov r11, QWORD function as i64
        ; call r11
        ; mov rdx, QWORD machine.registers
        ; mov BYTE [rdx + writer.at.in_c], 0
        ; cmp QWORD [rdx + writer.at.held_throw], 0
        ; jne ->held
    );
    writer.load_pointers_from_rdx();
    signature.result.into_iter().for_each(|kind| writer.push_result(kind));
    glue!(writer.out
        ; ret
        ; ->underflow:
        ; movsxd rax, ecx
        ; mov rdx, QWORD machine.registers
        ; mov [rdx + writer.at.thrown_from], rsp
        ; mov QWORD [rdx + writer.at.faulted_at], 0
        ; mov rdx, QWORD glue.unwind.start as i64
        ; jmp rdx
        ; ->held:
        ; mov rdx, QWORD glue.stop as i64
        ; jmp rdx
    );
    writer.finish()
}

/// A C function that calls `receiver` with `arguments` and its frame, and does what its `CallbackResult` says.
pub fn assemble_callback(base: usize, glue: &Glue, receiver: usize, arguments: [i64; 3]) -> Vec<u8> {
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
    glue!(out
        ; mov rcx, rsp
        ; mov rax, QWORD receiver as i64
        ; call rax
        ; test dl, dl
        ; jnz >give_up
        ; movq xmm0, rax
        ; add rsp, SAVED_BYTES
        ; ret
        ; give_up:
        ; mov rax, QWORD glue.stop as i64
        ; jmp rax
    );
    out.finalize().expect("its label is defined")
}

impl GlueWriter<'_> {
    /// The arguments lie just beyond the tops of the stacks, the first one nearest.
    fn pass_arguments(&mut self, signature: &Signature) {
        let on_stack = arguments(signature).filter(|(_, place)| matches!(place, Passed::OnStack(_))).count();
        if on_stack > 0 {
            glue!(self.out; sub rsp, 8 * on_stack.next_multiple_of(2) as i32);
        }
        let mut offsets = [0; 2];
        for (kind, place) in arguments(signature) {
            offsets[kind.stack()] -= 8;
            let (offset, is_float) = (offsets[kind.stack()], kind.stack() == 1);
            let register = match place {
                Passed::InRegister(index) if is_float => index as u8,
                Passed::InRegister(index) => INTEGER_REGISTERS[index],
                Passed::OnStack(_) => [RAX, SPARE_FLOAT][kind.stack()],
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
                Passed::OnStack(slot) if is_float => {
                    glue!(self.out; movsd QWORD [rsp + 8 * slot as i32], Rx(register))
                }
                Passed::OnStack(slot) => glue!(self.out; mov [rsp + 8 * slot as i32], Rq(register)),
                Passed::InRegister(_) => {}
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
