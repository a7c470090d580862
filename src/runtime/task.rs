//! One thread of Forth: its stacks, its user area, and through that its handler and its output.

use super::caught::CaughtLog;
use super::cells::User;
use super::image::{ImageReader, ImageWriter, damaged, expect_address};
use super::layout::Layout;
use super::mapping::Spread;
use super::memory::{Area, Bytes, Memory};
use super::stack::Stack;
use super::{Outcome, Throw};
use std::io::{self, Write};
use std::rc::Rc;

enum Explanation {
    Message(String),
    /// Programs probe for files in loops, so this is put into words only for a report.
    CannotOpen(Vec<u8>),
}

pub struct Task {
    pub memory: Rc<Memory>,
    pub(super) layout: Rc<Layout>,
    stacks: Spread,
    user_area: usize,
    /// The newest error code that has more to say than its standard message, in case it is reported.
    explanation: Option<(Throw, Explanation)>,
    /// Takes standard output in place of the kernel, once [`User::Diversion`] is true.
    diversion: Box<dyn Write>,
    /// The text that a leaf has last made.
    lent: Vec<u8>,
}

impl Task {
    pub(super) fn new(memory: Rc<Memory>, layout: Rc<Layout>, stacks: Spread) -> Task {
        let user_area = memory.area(Area::User).start;
        let task = Task {
            memory,
            layout,
            stacks,
            user_area,
            explanation: None,
            diversion: Box::new(io::sink()),
            lent: Vec::new(),
        };
        task.set_user(User::Base, 10);
        for (cell, stack) in [
            (User::DataBottom, task.data()),
            (User::FloatBottom, task.floats()),
            (User::LocalsBottom, task.locals()),
            (User::ReturnBottom, task.returns()),
        ] {
            task.set_user(cell, stack.bottom() as i64);
        }
        task
    }

    /// Saves the items on the data and float stacks.
    pub fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        let items = |stack: &Stack| {
            (0..stack.depth().max(0) as usize).rev().flat_map(|depth| stack.peek(depth)).collect()
        };
        image.value(&(self.stacks.start, [self.data(), self.floats()].map::<_, Vec<i64>>(items)))
    }

    pub fn restore(&self, image: &mut ImageReader) -> io::Result<()> {
        let (address, items): (usize, [Vec<i64>; 2]) = image.value()?;
        expect_address(address, self.stacks.start)?;
        for (stack, items) in [self.data(), self.floats()].into_iter().zip(items) {
            items.into_iter().try_for_each(|item| stack.push(item)).map_err(|_| damaged())?;
        }
        Ok(())
    }

    #[inline]
    pub fn data(&self) -> &Stack {
        &self.layout.registers.data
    }

    #[inline]
    pub fn floats(&self) -> &Stack {
        &self.layout.registers.floats
    }

    #[inline]
    pub fn caught(&self) -> &CaughtLog {
        &self.layout.registers.caught
    }

    pub fn locals(&self) -> &Stack {
        &self.layout.registers.locals
    }

    pub fn returns(&self) -> &Stack {
        &self.layout.registers.returns
    }

    #[inline]
    pub fn user_address(&self, cell: User) -> i64 {
        cell.address_in(self.user_area)
    }

    #[inline]
    pub fn user(&self, cell: User) -> i64 {
        // SAFETY: the user area lies in the open mapping that `memory` keeps, and is aligned.
        unsafe { *(self.user_address(cell) as *const i64) }
    }

    #[inline]
    pub fn set_user(&self, cell: User, value: i64) {
        // SAFETY: as in `user`.
        unsafe { *(self.user_address(cell) as *mut i64) = value }
    }

    /// Keeps a message for an error or an ior, to be shown if that is thrown and nothing catches it.
    #[cold]
    pub fn explain(&mut self, throw: Throw, message: impl Into<String>) -> Throw {
        self.explanation = Some((throw, Explanation::Message(message.into())));
        throw
    }

    /// Notes the file that an ior could not open; an empty name stands for any other failure.
    pub fn explain_ior(&mut self, ior: Throw, name: &[u8]) {
        self.explanation = (!name.is_empty()).then(|| (ior, Explanation::CannotOpen(name.into())));
    }

    pub fn divert(&mut self, sink: Box<dyn Write>) {
        self.diversion = sink;
        self.set_user(User::Diversion, -1);
    }

    pub fn diversion(&mut self) -> &mut dyn Write {
        &mut self.diversion
    }

    /// The address of a copy of `text`, which lasts until the next.
    pub fn lend(&mut self, text: &[u8]) -> i64 {
        self.lent.clear();
        self.lent.extend_from_slice(text);
        self.lent.as_ptr() as i64
    }

    /// The pair that passes between Forth and a leaf beside the registers, in the order of a stack comment.
    pub fn results(&self) -> [i64; 2] {
        [User::FirstResult, User::Results].map(|cell| self.user(cell))
    }

    pub fn set_results(&self, [first, second]: [i64; 2]) {
        self.set_user(User::FirstResult, first);
        self.set_user(User::Results, second);
    }

    pub fn take_explanation(&mut self, code: i64) -> Option<String> {
        match self.explanation.take_if(|(throw, _)| throw.code == code)? {
            (_, Explanation::Message(message)) => Some(message),
            (ior, Explanation::CannotOpen(name)) => {
                Some(format!("cannot open `{}`: {}", String::from_utf8_lossy(&name), ior.description()))
            }
        }
    }

    #[inline]
    pub fn push(&self, value: i64) -> Outcome {
        self.data().push(value)
    }

    #[inline]
    pub fn pop(&self) -> Outcome<i64> {
        self.data().pop()
    }

    /// Pushes in the order of a stack comment.
    #[inline]
    pub fn push_all<const N: usize>(&self, values: [i64; N]) -> Outcome {
        self.data().push_all(values)
    }

    /// Pops into the order of a stack comment.
    #[inline]
    pub fn pop_all<const N: usize>(&self) -> Outcome<[i64; N]> {
        self.data().pop_all()
    }

    #[inline]
    pub fn push_flag(&self, flag: bool) -> Outcome {
        self.push(-i64::from(flag))
    }

    #[inline]
    pub fn push_double(&self, value: i128) -> Outcome {
        self.push_all([value as i64, (value >> 64) as i64])
    }

    #[inline]
    pub fn pop_double(&self) -> Outcome<i128> {
        let [low, high] = self.pop_all()?;
        Ok(i128::from(high) << 64 | i128::from(low as u64))
    }

    #[inline]
    pub fn push_float(&self, value: f64) -> Outcome {
        self.floats().push(value.to_bits() as i64)
    }

    #[inline]
    pub fn pop_float(&self) -> Outcome<f64> {
        Ok(f64::from_bits(self.floats().pop()? as u64))
    }

    #[inline]
    pub fn push_bytes(&self, bytes: Bytes) -> Outcome {
        self.push_all([bytes.address(), bytes.len() as i64])
    }

    /// Pops an address and a length, which must be readable.
    #[inline]
    pub fn pop_bytes(&self) -> Outcome<Bytes> {
        let [address, length] = self.pop_all()?;
        self.memory.bytes(address, length)
    }
}
