//! The state of one task that compiled code, the glue and Rust all work on.

use super::Throw;
use super::mapping::{Mapping, PAGE};
use super::stack::Stack;
use crate::target::{Fields, home};
use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering, compiler_fence};

/// What the glue reads and writes.
#[repr(C)]
pub struct Registers {
    pub data: Stack,
    pub floats: Stack,
    pub locals: Stack,
    pub returns: Stack,
    pub rust_stack: Cell<usize>,
    pub context: Cell<usize>,
    pub call_host: Cell<usize>,
    pub call_compiler: Cell<usize>,
    pub leaves: Cell<usize>,
    /// The task, as leaves are given it.
    pub task: Cell<usize>,
    /// The return stack at the last THROW or fault in native code, until Rust has taken note.
    pub thrown_from: Cell<usize>,
    pub faulted_at: Cell<usize>,
    pub bad_address: Cell<usize>,
    /// A C function is running, and has not called back.
    in_c: AtomicBool,
    /// What a callback or a signal threw, until C has returned.
    pub held_throw: Cell<i64>,
}

macro_rules! fields {
    ($($name:ident)*) => {
        Fields { $($name: std::mem::offset_of!(Registers, $name) as i32,)* caller: Stack::CALLER }
    };
}

impl Registers {
    pub(super) const FIELDS: Fields = fields!(
        data floats locals returns rust_stack context call_host call_compiler leaves task
        thrown_from faulted_at in_c held_throw
    );

    #[inline]
    pub fn is_in_c(&self) -> bool {
        self.in_c.load(Ordering::Relaxed)
    }

    /// A signal handler may use the stacks while this is set, so no access may move across it.
    #[inline]
    pub fn set_in_c(&self, in_c: bool) {
        compiler_fence(Ordering::SeqCst);
        self.in_c.store(in_c, Ordering::Relaxed);
        compiler_fence(Ordering::SeqCst);
    }

    /// Empty data, float, locals and return stacks of these sizes, and the memory that they lie in.
    pub(super) fn with_stacks(sizes: [usize; 4]) -> io::Result<(Registers, Mapping)> {
        // Optimised code keeps items of the other three stacks in its frames.
        let own = sizes.map(|size| size.clamp(PAGE, 1 << 40));
        let bytes = [own[0], own[1], own[2], own.iter().sum()]
            .map(|size| (size + Stack::SLACK).next_multiple_of(PAGE));
        let stacks = Mapping::reserve(home::STACKS, bytes.iter().sum::<usize>() + 5 * Stack::GUARD)?;
        let mut next = stacks.range().start;
        let mut stack = |size: usize, overflow, underflow| -> io::Result<Stack> {
            let cells = next + Stack::GUARD..next + Stack::GUARD + size;
            stacks.open(cells.clone())?;
            next = cells.end;
            Ok(Stack::new(cells.start..cells.end - Stack::SLACK, overflow, underflow))
        };
        let registers = Registers {
            data: stack(bytes[0], Throw::STACK_OVERFLOW, Throw::STACK_UNDERFLOW)?,
            floats: stack(bytes[1], Throw::FLOAT_OVERFLOW, Throw::FLOAT_UNDERFLOW)?,
            locals: stack(bytes[2], Throw::RETURN_OVERFLOW, Throw::RETURN_UNDERFLOW)?,
            returns: stack(bytes[3], Throw::RETURN_OVERFLOW, Throw::RETURN_UNDERFLOW)?,
            rust_stack: Cell::new(0),
            context: Cell::new(0),
            call_host: Cell::new(0),
            call_compiler: Cell::new(0),
            leaves: Cell::new(0),
            task: Cell::new(0),
            thrown_from: Cell::new(0),
            faulted_at: Cell::new(0),
            bad_address: Cell::new(0),
            in_c: AtomicBool::new(false),
            held_throw: Cell::new(0),
        };
        Ok((registers, stacks))
    }
}
