//! Runs words' stored IR by the specs' meanings, with no native code.
//!
//! It uses the instance's own memory and its data and float stacks, so that Rust words work.

use crate::meanings::{Items, outputs_of};
use pathforth::interpreter::System;
use pathforth::ir::{Body, Entry, Op, WordId};
use pathforth::runtime::{Area, Host, Stack, Throw};
use pathforth::table::{Flow, Machine, Place, Prim, Trap};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_STEPS: usize = 200_000;
pub const TOO_LONG: &str = "it runs too long";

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

struct Code {
    ops: Vec<Op>,
    labels: HashMap<i64, usize>,
}

/// Where a call returns to, and how many locals its caller has.
struct Continuation {
    code: Rc<Code>,
    next: usize,
    locals: usize,
}

pub struct Evaluator<'a> {
    forth: &'a mut System,
    catch: WordId,
    code: HashMap<WordId, Rc<Code>>,
    returns: Vec<i64>,
    /// A return address is `arbitrary` plus an index into these; none ends a run.
    continuations: Vec<Option<Continuation>>,
    locals: Vec<i64>,
    /// The least depths of the data and float stacks since the innermost CATCH began.
    lowest: [i64; 2],
    /// Stands for every value that a program must not rely on. It differs between instances.
    arbitrary: i64,
    steps: usize,
}

impl Machine for Evaluator<'_> {
    fn load(&mut self, address: i64, size: usize) -> Result<i64, Trap> {
        let bytes = self.forth.machine.memory.bytes(address, size as i64).map_err(|_| Trap::Unknown)?;
        Ok(bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn store(&mut self, address: i64, size: usize, value: i64) -> Result<(), Trap> {
        let memory = &self.forth.machine.memory;
        if !memory.area(Area::Data).contains(&(address as usize)) {
            return Err(Trap::Unknown);
        }
        memory.write(address, &value.to_le_bytes()[..size]).map_err(|_| Trap::Unknown)
    }

    fn place(&mut self, place: Place, offset: i64) -> Result<&mut i64, Trap> {
        assert_eq!(place, Place::Local, "stored IR has no homes or slots");
        self.locals.iter_mut().nth_back(offset as usize / 8).ok_or(Trap::Unknown)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(forth: &'a mut System) -> Evaluator<'a> {
        Evaluator {
            catch: forth.find_name(b"catch").unwrap().unwrap(),
            arbitrary: (forth.task.data().bottom() as i64).wrapping_mul(0x5851_F42D_4C95_7F2D),
            forth,
            code: HashMap::new(),
            returns: Vec::new(),
            continuations: Vec::new(),
            locals: Vec::new(),
            lowest: [0; 2],
            steps: 0,
        }
    }

    fn stack(&self, bank: usize) -> &Stack {
        if bank == 0 { self.forth.task.data() } else { self.forth.task.floats() }
    }

    fn pop(&mut self, stack: usize) -> Result<i64, Stop> {
        if stack == 2 {
            return self.returns.pop().map_or_else(|| undefined("the return stack is empty"), Ok);
        }
        let item = self.stack(stack).pop()?;
        self.lowest[stack] = self.lowest[stack].min(self.stack(stack).depth());
        Ok(item)
    }

    fn pop_xt(&mut self) -> Result<WordId, Stop> {
        let xt = self.pop(0)?;
        Ok(self.forth.word_at(xt)?)
    }

    /// Pushes a return address and gives the word's code.
    fn enter(&mut self, word: WordId, back: Option<Continuation>) -> Result<Rc<Code>, Stop> {
        self.returns.push(self.arbitrary.wrapping_add(self.continuations.len() as i64));
        self.continuations.push(back);
        if !self.code.contains_key(&word) {
            let Some(ops) = self.forth.dictionary.body(word) else { return undefined("unfinished word") };
            let ops = Body::plain(&ops).ops;
            let labels = ops.iter().enumerate().filter(|(_, op)| op.prim == Prim::LABEL);
            let labels = labels.map(|(index, op)| (op.argument, index)).collect();
            self.code.insert(word, Rc::new(Code { ops, labels }));
        }
        Ok(self.code[&word].clone())
    }

    /// Such a word of the library has no meaning to follow, so it runs as native code.
    fn calls_a_leaf(&self, word: WordId) -> bool {
        self.forth.dictionary.body(word).unwrap_or_default().iter().any(|op| match op.prim {
            Prim::CALL => self.calls_a_leaf(Entry::from_argument(op.argument).word),
            prim => matches!(prim, Prim::LEAF | Prim::READING_LEAF | Prim::FLOAT_LEAF | Prim::KERNEL),
        })
    }

    /// Runs `word` as CATCH does, and gives the code.
    pub fn catch(&mut self, word: WordId) -> Result<i64, Stop> {
        let (depths, returns, locals) =
            ([0, 1].map(|bank| self.stack(bank).depth()), self.returns.len(), self.locals.len());
        let outer = std::mem::replace(&mut self.lowest, depths);
        let code = match self.run(word) {
            Ok(()) if self.returns.len() == returns && self.locals.len() == locals => 0,
            Ok(()) => return undefined("a word skipped its CATCH"),
            Err(Stop::Throw(code)) => {
                self.returns.truncate(returns);
                self.locals.truncate(locals);
                for (bank, depth) in depths.into_iter().enumerate() {
                    let stack = self.stack(bank);
                    stack.set_pointer(stack.bottom() - 8 * self.lowest[bank] as usize);
                    (self.lowest[bank]..depth).try_for_each(|_| stack.push(self.arbitrary))?;
                }
                code
            }
            Err(stop) => return Err(stop),
        };
        self.lowest = [0, 1].map(|bank| outer[bank].min(self.lowest[bank]));
        Ok(code)
    }

    fn run(&mut self, word: WordId) -> Result<(), Stop> {
        let (mut code, mut next) = (self.enter(word, None)?, 0);
        loop {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return undefined(TOO_LONG);
            }
            let op = code.ops[next];
            next += 1;
            match (op.prim, op.prim.traits.flow) {
                (Prim::CALL | Prim::EXECUTE, _) => {
                    let callee = if op.prim == Prim::CALL {
                        Entry::from_argument(op.argument).word
                    } else {
                        self.pop_xt()?
                    };
                    if callee == self.catch {
                        let thrown = self.pop_xt().and_then(|word| self.catch(word))?;
                        self.forth.push(thrown)?;
                    } else if self.forth.builtins.includes(callee) && self.calls_a_leaf(callee) {
                        self.forth.execute(callee)?;
                    } else {
                        let back = Continuation { code, next, locals: self.locals.len() };
                        (code, next) = (self.enter(callee, Some(back))?, 0);
                    }
                }
                (Prim::EXIT, _) => {
                    let index = self.pop(2)?.wrapping_sub(self.arbitrary) as usize;
                    match self.continuations.get(index) {
                        Some(Some(back)) if back.locals == self.locals.len() => {
                            (code, next) = (back.code.clone(), back.next)
                        }
                        Some(None) => return Ok(()),
                        _ => return undefined("this is no return address"),
                    }
                }
                (Prim::THROW, _) => return Err(Stop::Throw(self.pop(0)?)),
                (_, Flow::Jump) => next = code.labels[&op.argument],
                (_, flow @ (Flow::JumpIfZero | Flow::JumpIfNonzero)) => {
                    if (self.pop(0)? == 0) == (flow == Flow::JumpIfZero) {
                        next = code.labels[&op.argument];
                    }
                }
                _ => self.step(op)?,
            }
        }
    }

    /// Runs an operation after which the next one follows.
    fn step(&mut self, op: Op) -> Result<(), Stop> {
        match op.prim {
            Prim::LABEL => {}
            Prim::HOST => self.forth.run_word(op.argument as u32)?,
            Prim::LOCALS => {
                self.locals.resize((self.locals.len() as i64 + op.argument / 8) as usize, self.arbitrary)
            }
            _ if op.prim.name == "sp@" => self.forth.push(self.stack(0).pointer() as i64)?,
            _ if matches!(op.prim.name, "pick" | "fpick") => {
                let (bank, place) = (usize::from(op.prim.uses_floats()), self.pop(0)?);
                self.stack(bank).push(self.stack(bank).peek(place as usize)?)?
            }
            _ => return self.apply(op),
        }
        Ok(())
    }

    fn apply(&mut self, op: Op) -> Result<(), Stop> {
        let mut inputs = Items::new();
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
        for bank in 0..2 {
            outputs
                .by_ref()
                .take(op.prim.outputs[bank].into())
                .try_for_each(|item| self.stack(bank).push(item))?;
        }
        self.returns.extend(outputs);
        Ok(())
    }
}
