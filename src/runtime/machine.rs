//! What all the tasks of one system share: its memory and its native code.

use super::Throw;
use super::budget::Budget;
use super::cells::User;
use super::code_space::{CodeSpace, GLUE_BYTES, MOST_CODE_BYTES};
use super::image::{ImageReader, ImageWriter, expect_address};
use super::layout::Layout;
use super::memory::{AREAS, Area, Details, HEADER_BYTES, Memory, SharedRoutine};
use super::registers::Registers;
use super::task::Task;
use super::{faults, interrupts, os, pending};
use crate::ir::HOLDS_ITEMS;
use crate::table::State;
use crate::target::{self, DetailsLayout, Interface};
use serde::{Deserialize, Serialize};
use std::io;
use std::ops::Range;
use std::rc::Rc;

/// In bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// With none, 1 GiB or what a limit on memory leaves.
    pub data_space: Option<usize>,
    pub data_stack: usize,
    pub float_stack: usize,
    pub locals_stack: usize,
    pub return_stack: usize,
    /// Try for addresses below 2 GiB, which give shorter code.
    pub map_low: bool,
    /// For a system that is to be saved or was: what it holds already. Its addresses then do not depend
    /// on any limit on memory.
    pub image: Option<Filled>,
}

/// Bytes in use.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Filled {
    areas: [usize; AREAS],
    code: usize,
}

impl Default for Sizes {
    fn default() -> Sizes {
        let stack = 2 << 20;
        Sizes {
            data_space: None,
            data_stack: stack,
            float_stack: stack,
            locals_stack: stack,
            return_stack: stack,
            map_low: true,
            image: None,
        }
    }
}

pub struct Machine {
    pub memory: Rc<Memory>,
    pub code: CodeSpace,
    pub(super) layout: Rc<Layout>,
    pub sizes: Sizes,
}

impl Machine {
    /// A machine and its first task. `canonical` is the cache state in which EXECUTE enters a word.
    pub fn new(sizes: Sizes, canonical: State) -> io::Result<(Machine, Task)> {
        faults::prepare()?;
        let mut budget = Budget::of_process();
        loop {
            match (Machine::within(budget, sizes, canonical), budget.halved()) {
                (Err(error), Some(half)) if error.kind() == io::ErrorKind::OutOfMemory => budget = half,
                (result, _) => return result,
            }
        }
    }

    fn within(budget: Budget, sizes: Sizes, canonical: State) -> io::Result<(Machine, Task)> {
        let mut memory =
            Memory::new(budget, sizes.data_space, sizes.map_low, sizes.image.map(|filled| filled.areas))?;
        let code_bytes = budget.table(MOST_CODE_BYTES, sizes.image.unwrap_or_default().code);
        let mut code = CodeSpace::new(memory.area(Area::Headers).len() / HEADER_BYTES, code_bytes)?;
        let stack_sizes = [sizes.data_stack, sizes.float_stack, sizes.locals_stack, sizes.return_stack];
        let (registers, stacks) = Registers::with_stacks(stack_sizes, budget)?;
        let layout = Rc::new_cyclic(|place: &std::rc::Weak<Layout>| {
            let interface = Interface {
                registers: (place.as_ptr() as usize + std::mem::offset_of!(Layout, registers)) as i64,
                fields: Registers::FIELDS,
                handler: User::Handler.address_in(memory.area(Area::User).start),
                busy: User::Busy.address_in(memory.area(Area::User).start),
                interrupt_waits: pending::WAITING.as_ptr() as i64,
                code_to_throw: interrupts::code_to_throw as *const () as i64,
                first_header: memory.area(Area::Headers).start as i64,
                details: DetailsLayout {
                    offset: memory.details_offset(),
                    operand: std::mem::offset_of!(Details, operand) as i32,
                    runs_left: std::mem::offset_of!(Details, runs_left) as i32,
                },
                top_is_cached: canonical.0 == 1,
                holds_items: HOLDS_ITEMS as i32,
                overflow_code: Throw::OUT_OF_RANGE.code as i32,
            };
            let (bytes, glue) = target::assemble_glue(code.origin(), &interface);
            assert!(bytes.len() <= GLUE_BYTES);
            code.write(code.origin(), &bytes);
            Layout { registers, glue, code: code.range(), words: code.for_words(), interface }
        });
        memory.layout = Rc::as_ptr(&layout);
        let memory = Rc::new(memory);
        let task = Task::new(Rc::clone(&memory), Rc::clone(&layout), stacks);
        Ok((Machine { memory, code, layout, sizes }, task))
    }

    fn addresses(&self) -> [usize; 2] {
        [self.memory.area(Area::User).start, self.code.origin()]
    }

    /// The readable memory of the process that does not come back with an image, in ascending order.
    pub fn foreign_mappings(&self, task: &Task) -> io::Result<Vec<Range<usize>>> {
        let stacks = task.data().bottom()..task.returns().bottom();
        let memory = self.memory.area(Area::User).start..self.memory.area(Area::Data).end;
        let own = [memory, self.memory.heap_blocks(), stacks, self.code.range(), self.code.writable_range()];
        let is_own =
            |range: &Range<usize>| own.iter().any(|own| own.start < range.end && range.start < own.end);
        let readable = os::mappings()?.into_iter().filter(|mapped| mapped.is_readable);
        Ok(readable.map(|mapped| mapped.addresses).filter(|range| !is_own(range)).collect())
    }

    /// What to make the machine with that this one is restored into.
    pub fn sizes_for_image(&self) -> io::Result<Sizes> {
        let filled = Filled { areas: self.memory.filled()?, code: self.code.filled() };
        Ok(Sizes { image: Some(filled), ..self.sizes })
    }

    pub fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        image.value(&self.addresses())?;
        self.memory.save(image)
    }

    pub fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        let addresses: [usize; 2] = image.value()?;
        for (saved, own) in addresses.into_iter().zip(self.addresses()) {
            expect_address(saved, own)?;
        }
        self.memory.restore(image)
    }

    /// The address of one of [`target::GLUE`].
    pub fn routine(&self, index: u8) -> usize {
        self.layout.glue.routines[usize::from(index)]
    }

    /// What a header's code cell holds until its word is compiled.
    pub fn compile_routine(&self) -> usize {
        self.layout.glue.compile
    }

    pub fn shared_routine(&self, routine: SharedRoutine) -> i64 {
        self.layout.glue.shared[routine as usize] as i64
    }

    /// Writes the stub of the entry with this index; running it asks the host to compile `token`.
    pub fn write_stub(&mut self, entry: usize, token: i64) {
        let address = self.code.stub(entry);
        self.code.write(address, &target::assemble_stub(address, token, self.compile_routine()));
    }
}
