//! A small machine that runs straight operations by their meanings.

use crate::meanings::{Cells, one_nan, outputs_of};
use pathforth::ir::Op;
use pathforth::table::{MeaningMachine, OpFlow, Place, Prim, Trap};

/// Enough that an offset into a frame can need more than one byte.
pub const FRAME_CELLS: usize = 20;
pub const MEMORY_BYTES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The data, float and return stacks, the deepest item first. Slots lie on the return stack.
    pub stacks: [Vec<i64>; 3],
    pub homes: [Vec<i64>; 2],
    pub locals: [i64; FRAME_CELLS],
    pub memory: [u8; MEMORY_BYTES],
    /// The address of `memory`.
    pub origin: i64,
    /// An address outside `memory` that an operation tried to reach.
    pub missed: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Next,
    Branched,
    Threw,
}

impl MeaningMachine for Model {
    fn load(&mut self, address: i64, size: usize) -> Result<i64, Trap> {
        Ok(self.bytes(address, size)?.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn store(&mut self, address: i64, size: usize, value: i64) -> Result<(), Trap> {
        self.bytes(address, size).map(|bytes| bytes.copy_from_slice(&value.to_le_bytes()[..size]))
    }

    fn place(&mut self, place: Place, index: i64) -> Result<&mut i64, Trap> {
        let index = index as usize;
        match place {
            Place::Home => self.homes[0].get_mut(index),
            Place::FloatHome => self.homes[1].get_mut(index),
            Place::Slot => self.stacks[2].iter_mut().nth_back(index / 8),
            Place::Local => self.locals.get_mut(index / 8),
        }
        .ok_or(Trap::Unknown)
    }
}

impl Model {
    /// Calls, returns and words that move a stack pointer are beyond it; programs test those.
    pub fn knows(prim: Prim) -> bool {
        let branches = matches!(prim.traits.flow, OpFlow::JumpIfZero | OpFlow::JumpIfNonzero);
        let special = matches!(prim.name, "pick" | "fpick" | "(label)" | "(branch)");
        prim.has_meaning || prim.shuffle.is_some() || branches || special
    }

    fn bytes(&mut self, address: i64, size: usize) -> Result<&mut [u8], Trap> {
        let offset = address.wrapping_sub(self.origin) as usize;
        if offset > MEMORY_BYTES - size {
            self.missed = Some(address);
            return Err(Trap::Unknown);
        }
        Ok(&mut self.memory[offset..offset + size])
    }

    /// The error is the index of an operation whose meaning does not cover its inputs.
    pub fn run(&mut self, ops: &[Op]) -> Result<Ending, usize> {
        for (index, &op) in ops.iter().enumerate() {
            match self.step(op) {
                Ok(Ending::Next) => {}
                Ok(ending) => return Ok(ending),
                Err(Trap::Throw(code)) => {
                    self.stacks = [vec![code], vec![], vec![]];
                    return Ok(Ending::Threw);
                }
                Err(Trap::Unknown) => return Err(index),
            }
        }
        Ok(Ending::Next)
    }

    fn step(&mut self, op: Op) -> Result<Ending, Trap> {
        let mut inputs = Cells::new();
        for (stack, count) in self.stacks.iter_mut().zip(op.prim.inputs) {
            inputs.extend(stack.drain(stack.len() - usize::from(count)..));
        }
        let branch = |taken: bool| Ok(if taken { Ending::Branched } else { Ending::Next });
        let outputs = match (op.prim.traits.flow, op.prim.name) {
            (OpFlow::Jump, _) => return branch(true),
            (OpFlow::JumpIfZero, _) => return branch(inputs[0] == 0),
            (OpFlow::JumpIfNonzero, _) => return branch(inputs[0] != 0),
            (_, "(label)") => Cells::new(),
            (_, "pick" | "fpick") => {
                let mut stack = self.stacks[usize::from(op.prim.uses_floats())].iter();
                Cells::from_slice(&[*stack.nth_back(inputs[0] as usize).ok_or(Trap::Unknown)?])
            }
            _ => outputs_of(op, &inputs, self)?,
        };
        let mut outputs = outputs.into_iter();
        for (stack, count) in self.stacks.iter_mut().zip(op.prim.outputs) {
            stack.extend(outputs.by_ref().take(count.into()));
        }
        Ok(Ending::Next)
    }

    pub fn with_one_nan(mut self) -> Model {
        self.stacks[1].iter_mut().chain(&mut self.homes[1]).for_each(|bits| *bits = one_nan(*bits));
        self
    }
}
