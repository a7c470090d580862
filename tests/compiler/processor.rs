//! Runs one variant on the real processor, from a state that a [`Model`] describes.

#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

use crate::model::{Ending, FRAME_CELLS, MEMORY_BYTES, Model};
use bytemuck::{Pod, Zeroable};
use dynasmrt::{DynasmApi, SimpleAssembler, dynasm};
use pathforth::emit;
use pathforth::ir::Op;
use pathforth::select::Step;
use pathforth::table::packed::{GLUE_TARGET, NONE};
use pathforth::table::{self, Bank, Operands};
use pathforth_table::target::x64;
use std::mem::offset_of;
use std::sync::atomic::{AtomicUsize, Ordering};

const STACK_CELLS: usize = 48;
const RSP: usize = 4;
const ENDINGS: [Ending; 3] = [Ending::Next, Ending::Branched, Ending::Threw];
const CODE_BYTES: usize = 8192;
const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];

/// Where a division fault goes on.
static THREW: AtomicUsize = AtomicUsize::new(0);

/// Everything that the code under test can reach.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Data {
    registers: [[i64; 16]; 2],
    stacks: [[i64; STACK_CELLS]; 3],
    locals: [i64; FRAME_CELLS],
    memory: [u8; MEMORY_BYTES],
    rust_stack: i64,
}

pub struct TestBench {
    /// The routine for each ending, then the entry, which runs on into the variant.
    code: &'static mut [u8],
    exits: [usize; 3],
    entry: usize,
    variant: usize,
    data: *mut Data,
}

extern "C" fn on_division_fault(_: i32, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted context.
    unsafe { (*context).uc_mcontext.gregs[libc::REG_RIP as usize] = THREW.load(Ordering::Relaxed) as i64 }
}

impl TestBench {
    /// It takes over the process's SIGFPE and is never freed, so it belongs in a process of its own.
    pub fn new() -> TestBench {
        // SAFETY: the mapping is new and lasts for ever. The handler has the signature that SA_SIGINFO
        // asks for, and runs on the alternative stack that Rust gives each thread.
        let (code, data) = unsafe {
            let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_32BIT;
            let start =
                libc::mmap(std::ptr::null_mut(), CODE_BYTES + size_of::<Data>(), protection, flags, -1, 0);
            assert_ne!(start, libc::MAP_FAILED);
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_division_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGFPE, &action, std::ptr::null_mut());
            (std::slice::from_raw_parts_mut(start.cast(), CODE_BYTES), start.byte_add(CODE_BYTES).cast())
        };
        let place = |bank: i32, number: u8| data as i32 + 128 * bank + 8 * i32::from(number);
        let (mut out, rust_stack) =
            (SimpleAssembler::new(), data as i32 + offset_of!(Data, rust_stack) as i32);
        let exits = [0, 1, 2].map(|ending| {
            let start = out.ops.len();
            for n in 0..16 {
                dynasm!(out; .arch x64; mov [place(0, n)], Rq(n); movsd QWORD [place(1, n)], Rx(n));
            }
            dynasm!(out; .arch x64; mov rsp, [rust_stack]; mov eax, ending);
            CALLEE_SAVED.iter().rev().for_each(|&n| dynasm!(out; .arch x64; pop Rq(n)));
            dynasm!(out; .arch x64; ret);
            start
        });
        let entry = out.ops.len();
        CALLEE_SAVED.iter().for_each(|&n| dynasm!(out; .arch x64; push Rq(n)));
        dynasm!(out; .arch x64; mov [rust_stack], rsp);
        for n in 0..16 {
            dynasm!(out; .arch x64; mov Rq(n), [place(0, n)]; movsd Rx(n), QWORD [place(1, n)]);
        }
        code[..out.ops.len()].copy_from_slice(&out.ops);
        THREW.store(code.as_ptr() as usize + exits[2], Ordering::Relaxed);
        TestBench { code, exits, entry, variant: out.ops.len(), data }
    }

    /// The address of the model's memory.
    pub fn origin(&self) -> i64 {
        self.data as i64 + offset_of!(Data, memory) as i64
    }

    /// The address of the top item of a stack that has `depth` items in memory.
    fn top(&self, stack: usize, depth: usize) -> i64 {
        self.data as i64 + (offset_of!(Data, stacks) + 8 * (STACK_CELLS * (stack + 1) - depth)) as i64
    }

    /// Writes the step's instructions, and gives them.
    pub fn assemble(&mut self, step: &Step, ops: &[Op]) -> Vec<u8> {
        let mut out = SimpleAssembler::new();
        let distance = |exit: usize, end: usize| exit as i32 - (self.variant + end) as i32;
        for row in step.variant.instructions() {
            let (operands, start) = (emit::operands(row, step.lag, ops), out.ops.len());
            table::encode(row.encoding, &operands, &mut out.ops);
            if row.target != NONE {
                let offset =
                    distance(self.exits[if row.target < GLUE_TARGET { 1 } else { 2 }], out.ops.len());
                out.ops.truncate(start);
                table::encode(row.encoding, &Operands { offset, ..operands }, &mut out.ops);
            }
        }
        let length = out.ops.len();
        dynasm!(out; .arch x64; jmp DWORD distance(self.exits[0], length + 5));
        self.code[self.variant..][..out.ops.len()].copy_from_slice(&out.ops);
        out.ops.truncate(length);
        out.ops
    }

    /// Runs what was assembled. `junk` fills the registers and stack cells that hold nothing.
    pub fn run(&mut self, step: &Step, start: &Model, junk: i64) -> Result<(Ending, Model), String> {
        let before = self.lay_out(step, start, junk);
        // SAFETY: the entry saves and the exits restore what the ABI says survives. The variant's
        // inputs keep it within `data` if it is right; if it is not, only this process suffers.
        let (ending, after) = unsafe {
            self.data.write_volatile(before);
            let enter: extern "C" fn() -> usize = std::mem::transmute(self.code.as_ptr().add(self.entry));
            (ENDINGS[enter()], self.data.read_volatile())
        };
        let pointers = |data: &Data| {
            (
                x64::STACK_POINTERS.map(|n| data.registers[0][usize::from(n)]),
                data.registers[1][usize::from(x64::LOCALS_POINTER)],
            )
        };
        if pointers(&before) != pointers(&after) {
            return Err("it moved a stack pointer".into());
        }
        Ok((ending, self.read_back(step, ending, &after).ok_or("a stack left its bounds")?))
    }

    fn lay_out(&self, step: &Step, model: &Model, junk: i64) -> Data {
        let (registers, stacks) = ([[junk; 16]; 2], [[!junk; STACK_CELLS]; 3]);
        let mut data = Data { registers, stacks, locals: model.locals, memory: model.memory, rust_stack: 0 };
        for (stack, items) in model.stacks.iter().enumerate() {
            let cached = [Bank::Data, Bank::Float].get(stack).map_or(0, |&bank| step.before.cached(bank));
            let (in_memory, cached) = items.split_at(items.len() - usize::from(cached));
            data.stacks[stack].iter_mut().rev().zip(in_memory).for_each(|(cell, &item)| *cell = item);
            let top = self.top(stack, in_memory.len());
            if stack == 2 {
                data.registers[0][RSP] = top;
                continue;
            }
            data.registers[0][usize::from(x64::STACK_POINTERS[stack])] = top - i64::from(step.lag[stack]);
            for (&n, &item) in
                x64::CACHE[stack].iter().zip(cached).chain(x64::HOMES[stack].iter().zip(&model.homes[stack]))
            {
                data.registers[stack][usize::from(n)] = item;
            }
        }
        data.registers[1][usize::from(x64::LOCALS_POINTER)] =
            self.data as i64 + offset_of!(Data, locals) as i64;
        data
    }

    fn read_back(&self, step: &Step, ending: Ending, data: &Data) -> Option<Model> {
        let mut model =
            Model { locals: data.locals, memory: data.memory, origin: self.origin(), ..Model::default() };
        let in_memory = |stack: usize, top: i64| {
            let depth =
                usize::try_from(self.top(stack, 0) - top).ok().filter(|&bytes| bytes <= 8 * STACK_CELLS)? / 8;
            Some(data.stacks[stack].iter().rev().take(depth).copied().collect())
        };
        let moved = if ending == Ending::Branched { step.variant.moved_at_exit } else { step.variant.moved };
        for (index, bank) in [Bank::Data, Bank::Float].into_iter().enumerate() {
            let pointer = data.registers[0][usize::from(x64::STACK_POINTERS[index])];
            let content = |&n: &u8| data.registers[index][usize::from(n)];
            model.stacks[index] =
                in_memory(index, pointer + i64::from(step.lag[index]) + 8 * i64::from(moved[index]))?;
            model.stacks[index]
                .extend(x64::CACHE[index][..step.after.cached(bank).into()].iter().map(content));
            model.homes[index] = x64::HOMES[index].iter().map(content).collect();
        }
        model.stacks[2] = in_memory(2, data.registers[0][RSP])?;
        Some(model)
    }
}
