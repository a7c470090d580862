//! Runs words' stored IR by the specs' meanings.
//!
//! It uses the instance's own memory and its data and float stacks, so that built-in words and C
//! functions can run as they are. Its return and locals stacks lie at the end of data space.

use crate::meanings::{Cells, outputs_of};
use pathforth::dictionary::Closure;
use pathforth::interpreter::{Executable, System};
use pathforth::ir::{Body, CATCH_FRAME_CELLS, Entry, Op, WordId};
use pathforth::runtime::{Area, Stack, Throw};
use pathforth::table::{Callee, MeaningMachine, OpFlow, Place, Pointer, Prim, Role, Storage, Trap};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_STEPS: usize = 400_000;
pub const TOO_LONG: &str = "it runs too long";
const STACK_BYTES: i64 = 128 << 10;
/// The built-in words that are run by their IR, since they leave or take the caller's items along.
const EVALUATED: [&str; 5] = ["catch", "throw", "abort", "?dup", "roll"];

pub enum Stop {
    Throw(i64),
    /// The program does something whose result is not promised, or runs too long.
    Undefined(String),
}

impl From<Throw> for Stop {
    fn from(throw: Throw) -> Stop {
        Stop::Undefined(format!("{throw:?}"))
    }
}

fn undefined<T>(why: &str) -> Result<T, Stop> {
    Err(Stop::Undefined(why.into()))
}

struct EvaluatedWord {
    ops: Vec<Op>,
    labels: HashMap<i64, usize>,
}

/// Where to go on, and the locals pointer that the code there expects.
#[derive(Clone)]
struct Continuation {
    code: Rc<EvaluatedWord>,
    next: usize,
    locals: i64,
}

/// An open CATCH or TRY.
struct OpenCatch {
    landing: Continuation,
    returns: i64,
    depths: [i64; 2],
    outer_lowest: [i64; 2],
}

pub struct Evaluator<'a> {
    forth: &'a mut System,
    code: HashMap<WordId, Rc<EvaluatedWord>>,
    at: Continuation,
    /// The addresses of the tops of the two stacks.
    returns: i64,
    locals: i64,
    /// A return address is `arbitrary` plus an index into these. The first ends the run.
    continuations: Vec<Continuation>,
    regions: Vec<OpenCatch>,
    /// The least depths of the data and float stacks since the innermost region began.
    lowest: [i64; 2],
    /// Stands for every value that a program must not rely on. It differs between instances.
    arbitrary: i64,
    local: i64,
}

impl MeaningMachine for Evaluator<'_> {
    fn load(&mut self, address: i64, size: usize) -> Result<i64, Trap> {
        let bytes = self.forth.machine.memory.bytes(address, size as i64).map_err(|_| Trap::Unknown)?;
        Ok(bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn store(&mut self, address: i64, size: usize, value: i64) -> Result<(), Trap> {
        let memory = &self.forth.machine.memory;
        let places = [memory.area(Area::Data), self.stack(0).range(), self.stack(1).range()];
        if !places.iter().any(|place| place.contains(&(address as usize))) {
            return Err(Trap::Unknown);
        }
        memory.write(address, &value.to_le_bytes()[..size]).map_err(|_| Trap::Unknown)
    }

    /// A copy of the local, which [`Evaluator::step`] takes and puts back.
    fn place(&mut self, place: Place, _: i64) -> Result<&mut i64, Trap> {
        assert_eq!(place, Place::Local, "stored IR has no homes or slots");
        Ok(&mut self.local)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(forth: &'a mut System) -> Evaluator<'a> {
        let end = forth.machine.memory.area(Area::Data).end as i64 - 4096;
        let nowhere = Rc::new(EvaluatedWord { ops: Vec::new(), labels: HashMap::new() });
        Evaluator {
            arbitrary: (forth.task.data().bottom() as i64).wrapping_mul(0x5851_F42D_4C95_7F2D),
            forth,
            code: HashMap::new(),
            at: Continuation { code: nowhere, next: 0, locals: end - STACK_BYTES },
            returns: end,
            locals: end - STACK_BYTES,
            continuations: Vec::new(),
            regions: Vec::new(),
            lowest: [0; 2],
            local: 0,
        }
    }

    fn stack(&self, bank: usize) -> &Stack {
        if bank == 0 { self.forth.task.data() } else { self.forth.task.floats() }
    }

    fn note_depths(&mut self) {
        self.lowest = [0, 1].map(|bank| self.lowest[bank].min(self.stack(bank).depth()));
    }

    fn pop(&mut self, stack: usize) -> Result<i64, Stop> {
        if stack == 2 {
            self.returns += 8;
            return Ok(self.forth.machine.memory.fetch(self.returns - 8)?);
        }
        let item = self.stack(stack).pop()?;
        self.note_depths();
        Ok(item)
    }

    fn push(&mut self, stack: usize, item: i64) -> Result<(), Stop> {
        if stack == 2 {
            self.returns -= 8;
            return Ok(self.forth.machine.memory.store(self.returns, item)?);
        }
        Ok(self.stack(stack).push(item)?)
    }

    /// Runs the word, and gives the code that it throws.
    pub fn run(&mut self, word: WordId) -> Result<i64, Stop> {
        self.call(word)?;
        for _ in 0..MOST_STEPS {
            let Some(&op) = self.at.code.ops.get(self.at.next) else { return Ok(0) };
            self.at.next += 1;
            match self.step(op) {
                Err(Stop::Throw(code)) if !self.regions.is_empty() => self.unwind(code)?,
                outcome => outcome?,
            }
        }
        undefined(TOO_LONG)
    }

    fn call(&mut self, word: WordId) -> Result<(), Stop> {
        let entry = &self.forth.dictionary[word];
        let is_library = self.forth.builtins.includes(word)
            && !matches!(entry.meaning, pathforth::dictionary::Meaning::Primitive(_))
            && !EVALUATED.contains(&&*entry.display_name());
        if is_library {
            return self.run_natively(word);
        }
        if entry.can_change() || !self.code.contains_key(&word) {
            let Some(ops) = self.forth.dictionary.body(word) else { return undefined("unfinished word") };
            let ops = Body::plain(&ops).ops;
            let labels = ops.iter().enumerate().filter(|(_, op)| op.prim == Prim::LABEL);
            let labels = labels.map(|(index, op)| (op.argument, index)).collect();
            self.code.insert(word, Rc::new(EvaluatedWord { ops, labels }));
        }
        self.push(2, self.arbitrary.wrapping_add(self.continuations.len() as i64))?;
        self.continuations.push(Continuation { locals: self.locals, ..self.at.clone() });
        (self.at.code, self.at.next) = (self.code[&word].clone(), 0);
        Ok(())
    }

    fn run_natively(&mut self, word: WordId) -> Result<(), Stop> {
        let outcome = self.forth.execute(word);
        self.note_depths();
        outcome.map_err(|throw| Stop::Throw(throw.code))
    }

    fn execute(&mut self) -> Result<(), Stop> {
        let xt = self.pop(0)?;
        match self.forth.executable_at(xt)? {
            Executable::Word(word) => self.call(word),
            Executable::Closure(Closure { body, action }) => {
                self.push(0, body).and_then(|()| self.call(action))
            }
        }
    }

    fn exit(&mut self) -> Result<(), Stop> {
        let index = self.pop(2)?.wrapping_sub(self.arbitrary) as usize;
        match self.continuations.get(index) {
            Some(back) if back.locals == self.locals => self.at = back.clone(),
            _ => return undefined("this is no return address"),
        }
        Ok(())
    }

    fn open_region(&mut self, label: i64) -> Result<(), Stop> {
        let (code, depths) = (self.at.code.clone(), [0, 1].map(|bank| self.stack(bank).depth()));
        self.regions.push(OpenCatch {
            landing: Continuation { next: code.labels[&label], code, locals: self.locals },
            returns: self.returns,
            depths,
            outer_lowest: std::mem::replace(&mut self.lowest, depths),
        });
        (0..CATCH_FRAME_CELLS).try_for_each(|_| self.push(2, self.arbitrary))
    }

    fn close_region(&mut self) -> Result<OpenCatch, Stop> {
        let Some(region) = self.regions.pop() else { return undefined("no region is open") };
        self.lowest = [0, 1].map(|bank| region.outer_lowest[bank].min(self.lowest[bank]));
        Ok(region)
    }

    /// The items that the region has taken come back undefined.
    fn unwind(&mut self, code: i64) -> Result<(), Stop> {
        let lowest = self.lowest;
        let OpenCatch { landing, returns, depths, .. } = self.close_region()?;
        for bank in 0..2 {
            let stack = self.stack(bank);
            stack.set_pointer(stack.bottom() - 8 * lowest[bank] as usize);
            (lowest[bank]..depths[bank]).try_for_each(|_| stack.push(self.arbitrary))?;
        }
        (self.returns, self.locals, self.at) = (returns, landing.locals, landing);
        self.pop(0).and_then(|_| self.push(0, code))
    }

    fn step(&mut self, op: Op) -> Result<(), Stop> {
        let Op { prim, argument, .. } = op;
        match (prim.traits.role, prim.traits.flow) {
            (Role::Calls(Callee::Word), _) => self.call(Entry::from_argument(argument).word)?,
            (Role::Calls(Callee::Xt), _) => self.execute()?,
            (Role::Calls(Callee::Host), _) => {
                // A C function is run by the word that follows it, which is the one with its name.
                let word = WordId(argument as u32);
                self.run_natively(WordId(word.0 + u32::from(self.forth.dictionary[word].calls_c)))?
            }
            (Role::Returns, _) => self.exit()?,
            (Role::Throws, _) => return Err(Stop::Throw(self.pop(0)?)),
            (Role::Indexes, _) => self.index(prim)?,
            (Role::Grows(Storage::Local), _) => self.locals -= argument,
            (Role::Addresses(Storage::Local), _) => self.push(0, self.locals + argument)?,
            (Role::Fetches(Storage::Local) | Role::Stores(Storage::Local), _) => {
                self.local = self.forth.machine.memory.fetch(self.locals + argument)?;
                self.apply(op)?;
                self.forth.machine.memory.store(self.locals + argument, self.local)?;
            }
            (Role::GivesPointer(Pointer::Return), _) => self.push(0, self.returns)?,
            (Role::GivesPointer(Pointer::Locals), _) => self.push(0, self.locals)?,
            (Role::GivesPointer(pointer), _) => {
                self.push(0, self.stack(pointer as usize).pointer() as i64)?
            }
            (Role::SetsPointer(Pointer::Return), _) => self.returns = self.pop(0)?,
            (Role::SetsPointer(pointer @ (Pointer::Data | Pointer::Float)), _) => {
                let address = self.pop(0)?;
                self.stack(pointer as usize).set_pointer(address as usize);
                self.note_depths();
            }
            (_, OpFlow::Jump) => self.at.next = self.at.code.labels[&argument],
            (_, flow @ (OpFlow::JumpIfZero | OpFlow::JumpIfNonzero)) => {
                if (self.pop(0)? == 0) == (flow == OpFlow::JumpIfZero) {
                    self.at.next = self.at.code.labels[&argument];
                }
            }
            _ => match prim {
                Prim::LABEL | Prim::PACK | Prim::UNPACK => {}
                Prim::TRY => self.open_region(argument)?,
                Prim::LINK => _ = self.pop(0)?,
                Prim::UNLINK => self.returns = self.pop(0).and_then(|_| self.close_region())?.returns,
                _ => self.apply(op)?,
            },
        }
        Ok(())
    }

    /// PICK only looks, so what it reaches is still defined after a THROW.
    fn index(&mut self, prim: Prim) -> Result<(), Stop> {
        let (bank, depth) = (usize::from(prim.uses_floats()), self.pop(0)?);
        self.push(bank, self.stack(bank).peek(depth as usize)?)
    }

    fn apply(&mut self, op: Op) -> Result<(), Stop> {
        let mut inputs = Cells::new();
        for stack in (0..3).rev() {
            for _ in 0..op.prim.inputs[stack] {
                inputs.push(self.pop(stack)?);
            }
        }
        inputs.reverse();
        let mut outputs = match outputs_of(op, &inputs, self) {
            Ok(outputs) => outputs.into_iter(),
            Err(Trap::Throw(code)) => return Err(Stop::Throw(code)),
            Err(Trap::Unknown) => return undefined(&format!("`{}` has no meaning here", op.prim.name)),
        };
        for stack in 0..3 {
            for item in outputs.by_ref().take(op.prim.outputs[stack].into()) {
                self.push(stack, item)?;
            }
        }
        Ok(())
    }
}
