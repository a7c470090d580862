//! Builds the stack IR of the definitions that are open.

use super::System;
use super::control::Labels;
use super::locals::Locals;
use super::number::Number;
use crate::dictionary::Meaning;
use crate::ir::{Entry, Op, WordId};
use crate::runtime::{Bytes, Cell, Outcome, Throw};
use crate::table::Prim;

/// The buffer gives back what one huge definition made it grow beyond this.
const SPARE_OPS: usize = 1 << 14;

/// A definition between its `:` and its `;`.
pub(super) struct Definition {
    word: WordId,
    /// The word that `;` reveals: this one, unless this is the part after a DOES>.
    owner: WordId,
    /// Where its operations start.
    start: usize,
    pub labels: Labels,
    pub locals: Locals,
    uses_return_stack: bool,
    quotation: Option<Quotation>,
}

#[derive(Clone, Copy)]
struct Quotation {
    /// STATE and the latest word before it.
    state: i64,
    latest: Option<WordId>,
    capture: Option<Capture>,
}

/// What makes a quotation a closure: the items that it takes along, and where they go.
#[derive(Clone, Copy)]
pub struct Capture {
    pub place: ClosurePlace,
    pub cells: usize,
    pub floats: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ClosurePlace {
    Dictionary,
    Heap,
    /// On the heap, until it has run.
    HeapOnce,
    Locals,
    /// Wherever an xt on the stack allocates.
    Chosen,
}

#[derive(Default)]
pub struct Compiler {
    /// The operations of all open definitions, the innermost last.
    ops: Vec<Op>,
    pub(super) open: Vec<Definition>,
    /// The newest definition, which IMMEDIATE and DOES> change.
    pub latest: Option<WordId>,
    /// The name for the next definition, which then parses none.
    pub next_name: Option<Vec<u8>>,
    /// When this word is finished: run the other on its xt and this number.
    pub sequel: Option<(WordId, WordId, i64)>,
}

impl Compiler {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// The word whose code is being compiled, which RECURSE calls.
    pub fn defining(&self) -> Option<WordId> {
        self.open.last().map(|definition| definition.word)
    }

    /// The operations of the innermost definition so far.
    pub fn ops(&self) -> &[Op] {
        &self.ops[self.open.last().map_or(self.ops.len(), |definition| definition.start)..]
    }

    /// Takes back the last `count` of [`Compiler::ops`].
    pub fn retract(&mut self, count: usize) {
        self.ops.truncate(self.ops.len() - count);
    }
}

impl System {
    #[inline]
    pub(super) fn definition(&mut self) -> Outcome<&mut Definition> {
        if !self.compiler.is_open() {
            return Err(self.fail(Throw::COMPILE_ONLY, "no definition is open to compile into"));
        }
        Ok(self.compiler.open.last_mut().expect("one is open"))
    }

    /// Starts compiling the code of `word`, inside whatever is being compiled.
    pub fn open_definition(&mut self, word: WordId) {
        let (start, labels) = (self.compiler.ops.len(), Labels::new(word));
        self.compiler.open.push(Definition {
            word,
            owner: word,
            start,
            labels,
            locals: Locals::default(),
            uses_return_stack: false,
            quotation: None,
        });
        self.set(Cell::State, -1);
    }

    /// Ends the innermost definition, and gives the word that it belongs to. STATE is left alone.
    pub fn close_definition(&mut self) -> Outcome<WordId> {
        self.check_balance()?;
        self.compile(Prim::EXIT, 0)?;
        let Definition { word, owner, start, locals, uses_return_stack, .. } =
            self.compiler.open.pop().expect("it has just compiled");
        let ops = locals.with_frame(&self.compiler.ops[start..]);
        self.compiler.ops.truncate(start);
        self.compiler.ops.shrink_to(SPARE_OPS);
        let word = &mut self.dictionary[word];
        (word.meaning, word.uses_return_stack) = (Meaning::Colon(ops.into()), uses_return_stack);
        if word.taken && uses_return_stack {
            self.native.xt_taken(&self.dictionary, &mut self.machine, self.task.returns(), owner);
        }
        Ok(owner)
    }

    /// Ends the innermost definition's code, and goes on with that of `part`, as DOES> does.
    pub fn continue_definition_in(&mut self, part: WordId) -> Outcome {
        let quotation = self.definition()?.quotation;
        let owner = self.close_definition()?;
        self.open_definition(part);
        self.definition().map(|definition| (definition.owner, definition.quotation) = (owner, quotation))
    }

    /// Starts a nameless definition inside whatever is going on.
    pub fn open_quotation(&mut self) -> Outcome {
        let word = self.add_nameless(Meaning::Unfinished)?;
        let (state, latest) = (self.get(Cell::State), self.compiler.latest.replace(word));
        self.open_definition(word);
        self.definition()?.quotation = Some(Quotation { state, latest, capture: None });
        Ok(())
    }

    pub fn is_in_quotation(&self) -> bool {
        self.compiler.open.last().is_some_and(|definition| definition.quotation.is_some())
    }

    fn quotation(&mut self) -> Outcome<&mut Quotation> {
        if self.definition()?.quotation.is_none() {
            return Err(self.fail(Throw::UNSTRUCTURED, "there is no `[:` for this to close"));
        }
        Ok(self.definition()?.quotation.as_mut().expect("it is one"))
    }

    /// Makes the open quotation a closure.
    pub fn set_capture(&mut self, capture: Capture) -> Outcome {
        self.quotation().map(|quotation| quotation.capture = Some(capture))
    }

    /// Ends a quotation, and goes back to what it interrupted.
    pub fn close_quotation(&mut self) -> Outcome<(WordId, Option<Capture>)> {
        let Quotation { state, latest, capture } = *self.quotation()?;
        let word = self.close_definition()?;
        self.set(Cell::State, state);
        self.compiler.latest = latest;
        Ok((word, capture))
    }

    /// After an error: drops all but the outermost `depth` open definitions.
    pub fn abandon_definitions(&mut self, depth: usize) {
        if let Some(first) = self.compiler.open.get(depth) {
            self.compiler.ops.truncate(first.start);
            self.compiler.sequel.take_if(|(word, ..)| *word >= first.word);
            self.compiler.open.truncate(depth);
            self.set(Cell::State, 0);
        }
    }

    #[inline]
    pub fn compile(&mut self, prim: Prim, argument: i64) -> Outcome {
        let definition = self.definition()?;
        definition.uses_return_stack |= prim.uses_return_stack() || prim == Prim::RP_STORE;
        definition.labels.note(prim);
        self.compiler.ops.push(Op::new(prim, argument).at(self.input.source.token));
        Ok(())
    }

    /// Compiles code that runs `word`.
    #[inline]
    pub fn compile_word(&mut self, word: WordId) -> Outcome {
        match self.dictionary[word].optimizer {
            Some(optimizer) => self.push(self.dictionary.header(word)).and_then(|()| self.execute(optimizer)),
            None => self.compile_plainly(word),
        }
    }

    /// As [`System::compile_word`], without the word's own optimizer.
    #[inline]
    pub fn compile_plainly(&mut self, word: WordId) -> Outcome {
        let (op, action) = self.dictionary.call(word);
        self.compile(op.prim, op.argument)?;
        if op.prim == Prim::CALL && self.dictionary[Entry::from_argument(op.argument).word].uses_return_stack
        {
            self.definition()?.uses_return_stack = true;
        }
        action.map_or(Ok(()), |action| self.compile_word(action))
    }

    /// Compiles the built-in word of this name, whatever the program has defined since.
    pub fn compile_builtin(&mut self, name: &str) -> Outcome {
        let word = self.builtin(name)?;
        self.compile_word(word)
    }

    pub fn compile_literal(&mut self, value: i64) -> Outcome {
        self.compile(Prim::LIT, value)
    }

    pub fn compile_number(&mut self, number: Number) -> Outcome {
        match number {
            Number::Single(value) => self.compile_literal(value),
            Number::Double(value, _) => {
                self.compile_literal(value as i64).and_then(|()| self.compile_literal((value >> 64) as i64))
            }
            Number::Float(value) => self.compile(Prim::FLOAT_LIT, value.to_bits() as i64),
        }
    }

    /// Keeps text for as long as the definition that is being compiled.
    pub fn keep_text(&mut self, text: &[u8]) -> Outcome<Bytes> {
        self.machine.memory.keep(self.builtins.area_for_text(), text)
    }

    /// Compiles code that pushes the address and length of a copy of `text`.
    pub fn compile_string(&mut self, text: &[u8]) -> Outcome {
        let kept = self.keep_text(text)?;
        self.compile_literal(kept.address())?;
        self.compile_literal(kept.len() as i64)
    }
}
