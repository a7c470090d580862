//! The state of one task that compiled code, the glue and Rust all work on.

use super::Throw;
use super::budget::Budget;
use super::caught::CaughtLog;
use super::mapping::{PAGE, Spread};
use super::stack::Stack;
use crate::target::{Fields, home};
use std::cell::Cell;
use std::io;
use std::ops::Range;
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
    pub caught: CaughtLog,
    /// A C function is running, and has not called back.
    in_c: AtomicBool,
    /// What a callback or a signal threw, until C has returned.
    pub held_throw: Cell<i64>,
}

macro_rules! fields {
    ($($name:ident)*) => {
        Fields {
            $($name: std::mem::offset_of!(Registers, $name) as i32,)*
            caller: Stack::CALLER,
            limit: Stack::LIMIT,
            caught: CaughtLog::layout(std::mem::offset_of!(Registers, caught)),
        }
    };
}

impl Registers {
    pub(super) const FIELDS: Fields = fields!(
        data floats locals returns rust_stack context call_host call_compiler leaves task
        thrown_from faulted_at bad_address in_c held_throw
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
    pub(super) fn with_stacks(sizes: [usize; 4], budget: Budget) -> io::Result<(Registers, Spread)> {
        // Optimised code keeps items of the other three stacks in its frames.
        let own = sizes.map(|size| size.clamp(PAGE, 1 << 40));
        let bytes = [own[0], own[1], own[2], own.iter().sum()]
            .map(|size| (size + Stack::SLACK).next_multiple_of(PAGE));
        let mut end = 0;
        let parts = bytes.map(|size| {
            end += Stack::GUARD + size;
            end - size..end
        });
        let stacks = map_stacks(end + Stack::GUARD, &parts, budget)?;
        let stack = |part: &Range<usize>, overflow, underflow| {
            Stack::new(stacks.start + part.start..stacks.start + part.end - Stack::SLACK, overflow, underflow)
        };
        let registers = Registers {
            data: stack(&parts[0], Throw::STACK_OVERFLOW, Throw::STACK_UNDERFLOW),
            floats: stack(&parts[1], Throw::FLOAT_OVERFLOW, Throw::FLOAT_UNDERFLOW),
            locals: stack(&parts[2], Throw::RETURN_OVERFLOW, Throw::RETURN_UNDERFLOW),
            returns: stack(&parts[3], Throw::RETURN_OVERFLOW, Throw::RETURN_UNDERFLOW),
            rust_stack: Cell::new(0),
            context: Cell::new(0),
            call_host: Cell::new(0),
            call_compiler: Cell::new(0),
            leaves: Cell::new(0),
            task: Cell::new(0),
            thrown_from: Cell::new(0),
            faulted_at: Cell::new(0),
            bad_address: Cell::new(0),
            caught: CaughtLog::new(),
            in_c: AtomicBool::new(false),
            held_throw: Cell::new(0),
        };
        Ok((registers, stacks))
    }
}

/// Under a tight limit the guards are gaps, and each further system of the process takes the next place.
fn map_stacks(size: usize, parts: &[Range<usize>], budget: Budget) -> io::Result<Spread> {
    if !budget.is_tight() {
        return Spread::reserved(home::STACKS, size, parts);
    }
    let mut start = home::STACKS;
    loop {
        match Spread::with_gaps(start, parts) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && start < 2 * home::STACKS => {
                start += size
            }
            result => return result,
        }
    }
}
