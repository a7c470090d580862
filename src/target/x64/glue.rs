//! The only machine code that does not come from the table: entry, exit, and calls into Rust and C.
//!
//! Rust runs on its own stack, and rsp is Forth's return stack only between these routines.

#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

use super::registers as x64;
use crate::target::interface::{Fields, Glue, Interface};
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};
use std::ops::Range;

pub(super) type Labelled = VecAssembler<X64Relocation>;

const RAX: u8 = 0;
const RDX: u8 = 2;
pub(super) const SP: u8 = x64::STACK_POINTERS[0];
pub(super) const FP: u8 = x64::STACK_POINTERS[1];
const LP: u8 = x64::LOCALS_POINTER;
const TOP: u8 = x64::CACHE[0][0];
const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];

/// Assembles with the register map's names.
macro_rules! glue {
    ($out:expr; $($code:tt)*) => {
        dynasmrt::dynasm!($out; .arch x64; $($code)*)
    };
}

pub(super) use glue;

/// Room enough for any stub.
pub const STUB_BYTES: usize = 16;

pub(super) struct GlueWriter<'a> {
    pub out: Labelled,
    base: usize,
    pub machine: &'a Interface,
    /// Offsets from the task's registers, whose address the routines keep in rdx.
    pub at: &'a Fields,
}

/// The routines' bytes for `base`, and their addresses.
pub fn assemble_glue(base: usize, machine: &Interface) -> (Vec<u8>, Glue) {
    let mut writer = GlueWriter::new(base, machine);
    let enter = writer.routine(GlueWriter::enter).start;
    let routines: [usize; x64::GLUE.len()] = [
        GlueWriter::host,
        GlueWriter::throw,
        GlueWriter::overflow,
        GlueWriter::compile,
        GlueWriter::leaf,
        GlueWriter::kernel,
    ]
    .map(|each| writer.routine(each).start);
    let shared =
        [GlueWriter::closure, GlueWriter::child, GlueWriter::constant].map(|each| writer.routine(each).start);
    let stop = writer.routine(GlueWriter::stop).start;
    let unwind = writer.routine(GlueWriter::unwind);
    let probe = writer.routine(GlueWriter::probe);
    glue!(writer.out; xor eax, eax; ret);
    (
        writer.finish(),
        Glue { enter, routines: routines.into(), compile: routines[3], shared, stop, unwind, probe },
    )
}

/// What stands in for an entry until it is compiled. `token` tells `compile` which one is wanted.
pub fn assemble_stub(address: usize, token: i64, compile: usize) -> Vec<u8> {
    let mut out = dynasmrt::SimpleAssembler::new();
    glue!(out; mov rax, QWORD token);
    let end = address + out.ops.len() + 5;
    glue!(out; jmp DWORD compile.wrapping_sub(end) as i32);
    out.ops
}

/// Where to write which bytes, so that the call or jump that ends at `end` leads to `target`.
pub fn retargeting(end: usize, target: usize) -> (usize, [u8; 4]) {
    (end - 4, (target.wrapping_sub(end) as i32).to_le_bytes())
}

/// Makes sure that the code just written to this range, through another view, is what runs there.
///
/// x86 keeps fetched instructions coherent with such stores, given a jump in between.
#[inline]
pub fn publish_code(_written: Range<usize>) {}

impl<'a> GlueWriter<'a> {
    pub fn new(base: usize, machine: &'a Interface) -> GlueWriter<'a> {
        let out = Labelled::new_with_capacity(base, 1024, 4, 4, 0, 16, 0);
        GlueWriter { out, base, machine, at: &machine.fields }
    }

    pub fn finish(self) -> Vec<u8> {
        self.out.finalize().expect("every label is defined")
    }

    fn routine(&mut self, write: fn(&mut Self)) -> Range<usize> {
        glue!(self.out; .align 16);
        let start = self.base + self.out.offset().0;
        write(self);
        start..self.base + self.out.offset().0
    }

    pub fn save_pointers(&mut self) {
        glue!(self.out
            ; mov rdx, QWORD self.machine.registers
            ; mov [rdx + self.at.data], Rq(SP)
            ; mov [rdx + self.at.floats], Rq(FP)
            ; movq QWORD [rdx + self.at.locals], Rx(LP)
            ; mov [rdx + self.at.returns], rsp
        );
    }

    fn load_pointers(&mut self) {
        glue!(self.out; mov rdx, QWORD self.machine.registers);
        self.load_pointers_from_rdx();
    }

    pub fn load_pointers_from_rdx(&mut self) {
        glue!(self.out
            ; mov Rq(SP), [rdx + self.at.data]
            ; mov Rq(FP), [rdx + self.at.floats]
            ; movq Rx(LP), QWORD [rdx + self.at.locals]
            ; mov rsp, [rdx + self.at.returns]
        );
    }

    /// Each entry starts with no CATCH frame, so that a THROW comes back here and never skips Rust.
    fn enter(&mut self) {
        CALLEE_SAVED.iter().for_each(|&register| glue!(self.out; push Rq(register)));
        glue!(self.out
            ; mov rdx, QWORD self.machine.registers
            ; mov rax, QWORD self.machine.handler
            ; push QWORD [rdx + self.at.rust_stack]
            ; push QWORD [rdx + self.at.context]
            ; push QWORD [rdx + self.at.returns]
            ; push QWORD [rax]
            // With the return address that makes twelve cells, which keeps calls aligned to 16 bytes.
            ; push rax
            ; mov QWORD [rax], 0
            ; mov [rdx + self.at.context], rsi
            ; mov [rdx + self.at.rust_stack], rsp
        );
        self.load_pointers();
        if self.machine.top_is_cached {
            glue!(self.out; mov Rq(TOP), [Rq(SP)]; add Rq(SP), 8);
        }
        glue!(self.out; mov rax, rdi; call QWORD [rax]);
        if self.machine.top_is_cached {
            glue!(self.out; sub Rq(SP), 8; mov [Rq(SP)], Rq(TOP));
        }
        self.save_pointers();
        glue!(self.out
            ; xor eax, eax
            ; ->leave:
            ; mov rsp, [rdx + self.at.rust_stack]
            ; mov DWORD [rdx + self.at.data + self.at.caller], 0
            ; mov DWORD [rdx + self.at.floats + self.at.caller], 0
            ; pop rcx
            ; pop QWORD [rcx]
            ; pop QWORD [rdx + self.at.returns]
            ; pop QWORD [rdx + self.at.context]
            ; pop QWORD [rdx + self.at.rust_stack]
        );
        CALLEE_SAVED.iter().rev().for_each(|&register| glue!(self.out; pop Rq(register)));
        glue!(self.out; ret);
    }

    /// Runs the Rust word whose number is in rax, or the C call that its header's body cell points to.
    fn host(&mut self) {
        glue!(self.out
            ; mov rdx, QWORD self.machine.first_header
            ; mov esi, eax
            ; and esi, !self.machine.holds_items
            ; lea rdx, [rdx + rsi * 8]
            ; mov rdx, [rdx + rsi * 8 + 8]
            ; test rdx, rdx
            ; jz >rust
            ; jmp rdx
            ; rust:
        );
        self.save_pointers();
        glue!(self.out
            ; mov rsp, [rdx + self.at.rust_stack]
            ; mov rdi, [rdx + self.at.context]
            ; mov [rdx + self.at.data + self.at.caller], eax
            ; mov [rdx + self.at.floats + self.at.caller], eax
            ; call QWORD [rdx + self.at.call_host]
        );
        self.load_pointers();
        glue!(self.out; test rax, rax; jnz ->unwind; ret);
    }

    /// Calls the function whose number is in rax: with xmm0 and xmm1, or with the task, rdx and their bits.
    fn leaf(&mut self) {
        glue!(self.out
            ; mov rsi, rdx
            ; movq rdx, xmm1
            ; movq rcx, xmm0
            ; mov rdi, QWORD self.machine.registers
            ; mov r9, rsp
            ; mov rsp, [rdi + self.at.rust_stack]
            ; push r9
            ; movq r9, Rx(LP)
            ; push r9
            ; push Rq(SP)
            ; push Rq(FP)
            ; mov r9, [rdi + self.at.leaves]
            ; mov rdi, [rdi + self.at.task]
            ; call QWORD [r9 + rax * 8]
            ; pop Rq(FP)
            ; pop Rq(SP)
            ; movq Rx(LP), QWORD [rsp]
            ; mov rsp, [rsp + 8]
            // A loop may spend so nearly all its time in leaves that no signal finds it in between.
            ; mov rdi, QWORD self.machine.interrupt_waits
            ; cmp BYTE [rdi], 0
            ; jne >interrupted
            ; back:
            ; ret
            ; interrupted:
            ; mov rdi, QWORD self.machine.busy
            ; cmp QWORD [rdi], 0
            ; jne <back
            ; mov rdx, QWORD self.machine.registers
            ; mov [rdx + self.at.thrown_from], rsp
            ; mov QWORD [rdx + self.at.faulted_at], 0
            ; jmp ->stop
        );
    }

    /// Makes the system call that rax points to. The kernel takes r10 and overwrites r11.
    fn kernel(&mut self) {
        glue!(self.out; push Rq(SP); push Rq(FP));
        for (register, offset) in [7u8, 6, 2, 10, 8, 9].into_iter().zip((8..).step_by(8)) {
            glue!(self.out; mov Rq(register), [rax + offset]);
        }
        glue!(self.out; mov rax, [rax]; syscall; pop Rq(FP); pop Rq(SP); ret);
    }

    fn throw(&mut self) {
        glue!(self.out
            ; ->throw:
            ; mov rdx, QWORD self.machine.registers
            ; mov rcx, QWORD self.machine.handler
            ; mov rsi, [rcx]
            ; mov r8, rsp
            ; xor r9d, r9d
            ; test rsi, rsi
            ; jnz ->caught
            ; mov [rdx + self.at.thrown_from], rsp
            ; mov QWORD [rdx + self.at.faulted_at], 0
            ; jmp ->unwind
        );
    }

    fn stop(&mut self) {
        glue!(self.out
            ; ->stop:
            ; mov rdx, QWORD self.machine.registers
            ; mov rsp, [rdx + self.at.rust_stack]
            ; mov rax, QWORD self.machine.code_to_throw
            ; call rax
            ; jmp ->unwind
        );
    }

    fn overflow(&mut self) {
        glue!(self.out; mov rax, self.machine.overflow_code; jmp ->throw);
    }

    /// Has Rust compile what the token in rax stands for, and goes on there with every argument intact.
    fn compile(&mut self) {
        let cells = [&x64::HOMES[0][..x64::VOLATILE_HOMES], &[TOP]].concat();
        let slots = || (0i32..).step_by(8);
        let first_float = 8 * cells.len() as i32;
        let frame = (8 * (cells.len() + x64::HOMES[1].len())).next_multiple_of(16) as i32;
        glue!(self.out; ->compile:);
        self.save_pointers();
        glue!(self.out; mov rsp, [rdx + self.at.rust_stack]; sub rsp, frame);
        cells
            .iter()
            .zip(slots())
            .for_each(|(&register, slot)| glue!(self.out; mov [rsp + slot], Rq(register)));
        for (&register, slot) in x64::HOMES[1].iter().zip(slots()) {
            glue!(self.out; movsd QWORD [rsp + first_float + slot], Rx(register));
        }
        glue!(self.out
            ; mov rdi, [rdx + self.at.context]
            ; mov rsi, rax
            ; call QWORD [rdx + self.at.call_compiler]
        );
        cells
            .iter()
            .zip(slots())
            .for_each(|(&register, slot)| glue!(self.out; mov Rq(register), [rsp + slot]));
        for (&register, slot) in x64::HOMES[1].iter().zip(slots()) {
            glue!(self.out; movsd Rx(register), QWORD [rsp + first_float + slot]);
        }
        self.load_pointers();
        // No code address is negative, and every error of the compiler is.
        glue!(self.out; test rax, rax; js ->unwind; jmp rax);
    }

    /// Pushes the cell at an offset from a register, in the state in which EXECUTE enters a word.
    fn push_cell(&mut self, base: u8, offset: i32) {
        glue!(self.out; sub Rq(SP), 8);
        if self.machine.top_is_cached {
            glue!(self.out; mov [Rq(SP)], Rq(TOP); mov Rq(TOP), [Rq(base) + offset]);
        } else {
            glue!(self.out; mov Rq(TOP), [Rq(base) + offset]; mov [Rq(SP)], Rq(TOP));
        }
    }

    /// Points rdx to the details of the word whose xt is in rax.
    fn find_details(&mut self) {
        glue!(self.out; mov rdx, QWORD self.machine.details.offset; lea rdx, [rdx + rax * 2]);
    }

    /// A closure's cells are its code, its body and its action.
    fn closure(&mut self) {
        self.push_cell(RAX, 8);
        glue!(self.out; mov rax, [rax + 16]; jmp QWORD [rax]);
    }

    fn child(&mut self) {
        self.find_details();
        glue!(self.out; sub DWORD [rdx + self.machine.details.runs_left], 1; js ->compile);
        self.push_cell(RAX, 8);
        glue!(self.out; mov rax, [rdx + self.machine.details.operand]; jmp QWORD [rax]);
    }

    fn constant(&mut self) {
        self.find_details();
        self.push_cell(RDX, self.machine.details.operand);
        glue!(self.out; ret);
    }

    /// A CATCH frame holds the previous frame, the locals, float and data pointers, and a return address.
    fn unwind(&mut self) {
        glue!(self.out
            ; ->unwind:
            ; mov rdx, QWORD self.machine.registers
            ; mov rcx, QWORD self.machine.handler
            ; mov rsi, [rcx]
            ; test rsi, rsi
            ; jz ->leave
        );
        self.find_record();
        let (limit, log) = (self.at.returns + self.at.limit, self.at.caught);
        glue!(self.out
            ; mov r8, [rdx + self.at.bad_address]
            ; mov [rdi + log.bad_address], r8
            ; mov r9, [rdx + self.at.faulted_at]
            ; mov r8, [rdx + self.at.thrown_from]
            ; test r8, r8
            ; jnz >native
            ; mov r9, log.from_rust
            ; mov r8, rsi
            ; native:
            // After an overflow the pointer stands a little beyond the stack.
            ; cmp r8, [rdx + limit]
            ; cmovb r8, [rdx + limit]
            ; ->caught:
        );
        self.log_caught();
        glue!(self.out
            ; mov rsp, rsi
            ; pop QWORD [rcx]
            ; pop rsi
            ; movq Rx(LP), rsi
            ; pop Rq(FP)
            ; pop Rq(SP)
        );
        if self.machine.top_is_cached {
            glue!(self.out; mov Rq(TOP), rax; add Rq(SP), 8);
        } else {
            glue!(self.out; mov [Rq(SP)], rax);
        }
        // A `ret` would be predicted to go to the thrower's caller.
        glue!(self.out; pop rdx; jmp rdx);
    }

    /// Points rdi to the next record of the log of caught THROWs.
    fn find_record(&mut self) {
        let log = self.at.caught;
        glue!(self.out
            ; mov edi, [rdx + log.written]
            ; and edi, log.all_bytes - 1
            ; add rdi, [rdx + log.records]
        );
    }

    /// Logs the code in rax and the origin in r9, with the cells from r8 up to the CATCH frame at rsi.
    fn log_caught(&mut self) {
        let log = self.at.caught;
        self.find_record();
        glue!(self.out
            ; mov [rdi + log.code], rax
            ; mov [rdi + log.origin], r9
            // The pointers of the data and float stacks are about to come from the frame.
            ; mov Rd(FP), log.most_cells
            ; cmp QWORD [rdx + log.written], log.many_bytes
            ; jb >bounded
            ; mov Rd(FP), log.few_cells
            ; bounded:
            // Only branches depend on the frame's place, so the processor need not wait for that.
            ; xor r9d, r9d
            ; cmp r8, rsi
            ; jae >copied
            ; copy:
            ; mov Rq(SP), [r8]
            ; mov [rdi + r9 * 8 + log.cells], Rq(SP)
            ; inc r9d
            ; add r8, 8
            ; cmp r8, rsi
            ; jae >copied
            ; cmp r9d, Rd(FP)
            ; jb <copy
            ; copied:
            ; mov [rdi + log.length], r9
            ; add QWORD [rdx + log.written], log.record_bytes
        );
    }

    /// Touches the last byte, then one in each page.
    fn probe(&mut self) {
        glue!(self.out
            ; mov rax, rsi
            ; touch:
            ; movzx ecx, BYTE [rax]
            ; test dl, dl
            ; jz >read
            ; mov [rax], cl
            ; read:
            ; mov rax, rdi
            ; or rdi, 4095
            ; inc rdi
            ; cmp rdi, rsi
            ; jbe <touch
            ; mov eax, 1
            ; ret
        );
    }
}
