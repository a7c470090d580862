//! One Forth machine, and the calls between it and Rust.

use super::code_space::{CodeSpace, GLUE_BYTES};
use super::image::{ImageReader, ImageWriter, damaged, expect_address};
use super::mapping::{Mapping, PAGE};
use super::memory::{Area, Cell as SystemCell, Memory};
use super::signals::{self, Activation, Layout};
use super::stack::Stack;
use super::{Outcome, Throw, glue};
use crate::table::State;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::io;
use std::rc::Rc;

/// The first system of every process has the same addresses, so that an image can come back to them.
const STACKS_ADDRESS: usize = 0x3000_0000_0000;

/// In bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    pub data_space: usize,
    pub data_stack: usize,
    pub float_stack: usize,
    pub locals_stack: usize,
    pub return_stack: usize,
    /// Try for addresses below 2 GiB, which give shorter code.
    pub map_low: bool,
    /// Keep code where Linux `perf` can name it.
    pub anonymous_code: bool,
}

impl Default for Sizes {
    fn default() -> Sizes {
        let stack = 2 << 20;
        Sizes {
            data_space: 1 << 30,
            data_stack: stack,
            float_stack: stack,
            locals_stack: stack,
            return_stack: stack,
            map_low: true,
            anonymous_code: false,
        }
    }
}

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
    /// The return stack at the last THROW or fault in native code, until Rust has taken note.
    pub thrown_from: Cell<usize>,
    pub faulted_at: Cell<usize>,
    pub bad_address: Cell<usize>,
    /// A C function is running, and has not called back.
    pub in_c: Cell<bool>,
    /// What a callback threw, until C has returned.
    pub held_throw: Cell<i64>,
}

/// Where native code threw.
#[derive(Clone, Copy)]
pub struct Thrown {
    pub return_stack: usize,
    /// For a fault: the instruction, and the address that it could not reach.
    pub fault: Option<(usize, usize)>,
}

/// A run of Forth code that ended in a THROW. `thrown` is none if that came out of Rust.
pub struct Unwind {
    pub code: i64,
    pub thrown: Option<Thrown>,
}

/// The system that native code calls back into.
pub trait Host: Sized {
    fn machine(&mut self) -> &mut Machine;
    fn run_word(&mut self, word: u32) -> Outcome;
    /// Compiles the entry or the hot code that `token` stands for, and gives its address.
    fn compile(&mut self, token: i64) -> Outcome<usize>;
}

pub struct Machine {
    pub memory: Memory,
    pub code: CodeSpace,
    pub(super) layout: Rc<Layout>,
    pub sizes: Sizes,
    stacks: Mapping,
}

extern "C" fn call_host<H: Host>(host: *mut H, word: u32) -> i64 {
    // SAFETY: `enter` made the pointer from its `&mut H`, which it does not use until Forth returns.
    let host = unsafe { &mut *host };
    host.run_word(word).map_or_else(|throw| host.machine().pass_on(throw), |()| 0)
}

extern "C" fn call_compiler<H: Host>(host: *mut H, token: i64) -> i64 {
    // SAFETY: as in `call_host`.
    let host = unsafe { &mut *host };
    host.compile(token).map_or_else(|throw| host.machine().pass_on(throw), |address| address as i64)
}

impl Machine {
    /// `canonical` is the cache state in which EXECUTE enters a word.
    pub fn new(sizes: Sizes, canonical: State) -> io::Result<Machine> {
        signals::prepare()?;
        let mut memory = Memory::new(sizes.data_space, sizes.map_low)?;
        let mut code = CodeSpace::new(sizes.anonymous_code)?;

        // Optimised code keeps items of the other three stacks in its frames.
        let own = [sizes.data_stack, sizes.float_stack, sizes.locals_stack, sizes.return_stack]
            .map(|size| size.clamp(PAGE, 1 << 40));
        let bytes = [own[0], own[1], own[2], own.iter().sum()]
            .map(|size| (size + Stack::SLACK).next_multiple_of(PAGE));
        let stacks = Mapping::reserve(STACKS_ADDRESS, bytes.iter().sum::<usize>() + 5 * Stack::GUARD)?;
        let mut next = stacks.range().start;
        let mut stack = |size: usize, bottom, overflow, underflow| -> io::Result<Stack> {
            let cells = next + Stack::GUARD..next + Stack::GUARD + size;
            stacks.open(cells.clone())?;
            next = cells.end;
            memory.set(bottom, (cells.end - Stack::SLACK) as i64);
            Ok(Stack::new(cells.start..cells.end - Stack::SLACK, overflow, underflow))
        };
        let registers = Registers {
            data: stack(bytes[0], SystemCell::DataBottom, Throw::STACK_OVERFLOW, Throw::STACK_UNDERFLOW)?,
            floats: stack(bytes[1], SystemCell::FloatBottom, Throw::FLOAT_OVERFLOW, Throw::FLOAT_UNDERFLOW)?,
            locals: stack(
                bytes[2],
                SystemCell::LocalsBottom,
                Throw::RETURN_OVERFLOW,
                Throw::RETURN_UNDERFLOW,
            )?,
            returns: stack(
                bytes[3],
                SystemCell::ReturnBottom,
                Throw::RETURN_OVERFLOW,
                Throw::RETURN_UNDERFLOW,
            )?,
            rust_stack: Cell::new(0),
            context: Cell::new(0),
            call_host: Cell::new(0),
            call_compiler: Cell::new(0),
            leaves: Cell::new(0),
            thrown_from: Cell::new(0),
            faulted_at: Cell::new(0),
            bad_address: Cell::new(0),
            in_c: Cell::new(false),
            held_throw: Cell::new(0),
        };
        let handler = memory.address_of(SystemCell::Handler);
        let first_header = memory.area(Area::Headers).start as i64;
        let layout = Rc::new_cyclic(|place: &std::rc::Weak<Layout>| {
            let address = place.as_ptr().wrapping_byte_add(std::mem::offset_of!(Layout, registers)).cast();
            let (bytes, glue) = glue::assemble(code.range().start, address, handler, first_header, canonical);
            assert!(bytes.len() <= GLUE_BYTES);
            code.write(code.range().start, &bytes);
            Layout {
                registers,
                glue,
                code: code.range(),
                words: code.for_words(),
                handler: handler as *mut i64,
            }
        });
        memory.layout = Rc::as_ptr(&layout);
        Ok(Machine { memory, code, layout, sizes, stacks })
    }

    fn addresses(&self) -> [usize; 3] {
        [
            self.memory.address_of(SystemCell::Handler) as usize,
            self.code.range().start,
            self.stacks.range().start,
        ]
    }

    /// Saves the memory, and the items on the data and float stacks.
    pub fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        let items = |stack: &Stack| {
            (0..stack.depth().max(0) as usize).rev().flat_map(|depth| stack.peek(depth)).collect()
        };
        image.value(&(self.addresses(), [self.data(), self.floats()].map::<_, Vec<i64>>(items)))?;
        self.memory.save(image)
    }

    pub fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        let (addresses, items): ([usize; 3], [Vec<i64>; 2]) = image.value()?;
        addresses
            .into_iter()
            .zip(self.addresses())
            .try_for_each(|(saved, own)| expect_address(saved, own))?;
        for (stack, items) in [self.data(), self.floats()].into_iter().zip(items) {
            items.into_iter().try_for_each(|item| stack.push(item)).map_err(|_| damaged())?;
        }
        self.memory.restore(image)
    }

    #[inline]
    pub fn data(&self) -> &Stack {
        &self.layout.registers.data
    }

    #[inline]
    pub fn floats(&self) -> &Stack {
        &self.layout.registers.floats
    }

    pub fn locals(&self) -> &Stack {
        &self.layout.registers.locals
    }

    pub fn returns(&self) -> &Stack {
        &self.layout.registers.returns
    }

    /// The cell of the return stack at `address`, if that lies within it.
    pub fn return_cell(&self, address: usize) -> Option<usize> {
        self.returns().read(address).ok().map(|cell| cell as usize)
    }

    /// The address of one of [`crate::table::x64::GLUE`].
    pub fn routine(&self, index: u8) -> usize {
        self.layout.glue.routines[usize::from(index)]
    }

    /// What a header's code cell holds until its word is compiled.
    pub fn compile_routine(&self) -> usize {
        self.layout.glue.compile()
    }

    /// Writes the stub of the entry with this index; running it asks the host to compile `token`.
    pub fn write_stub(&mut self, entry: usize, token: i64) {
        let address = self.code.stub(entry);
        self.code.write(address, &glue::stub(address, token, self.compile_routine()));
    }

    fn pass_on(&mut self, throw: Throw) -> i64 {
        self.layout.registers.thrown_from.set(0);
        throw.code
    }

    /// Runs the word whose header is at `xt`. After a THROW the stacks have their earlier depths.
    ///
    /// Forth can store to any address, so the host trusts the program as it would a C library.
    #[inline]
    pub fn enter<H: Host>(host: &mut H, xt: i64) -> Result<(), Unwind> {
        let layout = Rc::clone(&host.machine().layout);
        let registers = &layout.registers;
        registers.call_host.set(call_host::<H> as *const () as usize);
        registers.call_compiler.set(call_compiler::<H> as *const () as usize);
        registers.leaves.set(super::leaves::Addresses::<H>::ALL.as_ptr() as usize);
        let stacks = [&registers.data, &registers.floats, &registers.locals];
        let pointers = stacks.map(Stack::pointer);
        let _active = Activation::new(&layout);
        // SAFETY: this is the entry routine, in code space that `host` keeps mapped. It keeps the
        // registers that the ABI says survive, and every fault and THROW returns through it.
        let code = unsafe {
            std::mem::transmute::<usize, extern "C" fn(i64, *mut H) -> i64>(layout.glue.enter)(xt, host)
        };
        if code == 0 {
            return Ok(());
        }
        stacks.iter().zip(pointers).for_each(|(stack, pointer)| stack.set_pointer(pointer));
        let fault = Some(registers.faulted_at.get())
            .filter(|&at| at != 0)
            .map(|at| (at, registers.bad_address.get()));
        let thrown = Some(registers.thrown_from.take()).filter(|&from| from != 0);
        Err(Unwind { code, thrown: thrown.map(|return_stack| Thrown { return_stack, fault }) })
    }
}
