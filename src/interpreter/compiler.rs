//! Builds the stack IR of the definitions that are open.

use super::System;
use super::control::Labels;
use super::number::Number;
use super::scopes::Locals;
use crate::dictionary::Meaning;
use crate::ir::{Entry, Op, WordId};
use crate::runtime::{Area, Bytes, Cell, Outcome, Throw};
use crate::table::Prim;

/// The buffer gives back what one huge definition made it grow beyond this.
const SPARE_OPS: usize = 1 << 14;
/// Finished definitions may together take this many times the room of the open ones.
const FINISHED_ROOM: usize = 4;

/// A definition between its `:` and its `;`.
pub(super) struct Definition {
    pub word: WordId,
    /// The word that `;` reveals: this one, unless this is the part after a DOES>.
    owner: WordId,
    /// Where its operations start.
    start: usize,
    pub labels: Labels,
    pub locals: Locals,
    /// What had been charged before it was opened.
    charged_before: usize,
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
    /// What the open definitions take besides: themselves, their labels and their locals.
    charged_bytes: usize,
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

    /// Keeps only the outermost `depth` open definitions, of which there must be more.
    fn drop_definitions(&mut self, depth: usize) {
        let Definition { start, charged_before, .. } = self.open[depth];
        self.open.truncate(depth);
        self.charged_bytes = charged_before;
        self.ops.truncate(start);
        if depth == 0 {
            self.ops.shrink_to(SPARE_OPS);
        }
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
    pub fn open_definition(&mut self, word: WordId) -> Outcome {
        let charged_before = self.compiler.charged_bytes;
        self.charge(size_of::<Definition>())?;
        if self.compiler.open.try_reserve(1).is_err() {
            return Err(self.out_of_memory());
        }
        self.compiler.open.push(Definition {
            word,
            owner: word,
            start: self.compiler.ops.len(),
            labels: Labels::new(word),
            locals: Locals::default(),
            charged_before,
            uses_return_stack: false,
            quotation: None,
        });
        self.set(Cell::State, -1);
        Ok(())
    }

    /// The bytes that open definitions may take for their operations, and as many again for the rest.
    /// This ends a macro that never stops. It is the room for names, and so shrinks under `ulimit`.
    #[inline]
    fn room(&self) -> usize {
        self.machine.memory.area(Area::Names).len()
    }

    /// Counts memory that the open definitions are about to take.
    #[inline]
    pub(super) fn charge(&mut self, bytes: usize) -> Outcome {
        if self.compiler.charged_bytes + bytes > self.room() {
            let message = "the open definitions are too many, or have too many labels and locals";
            return Err(self.fail(Throw::DICTIONARY_FULL, message));
        }
        self.compiler.charged_bytes += bytes;
        Ok(())
    }

    #[cold]
    pub(super) fn out_of_memory(&mut self) -> Throw {
        self.fail(Throw::DICTIONARY_FULL, "there is no memory left for definitions")
    }

    /// Ends the innermost definition, and gives the word that it belongs to. STATE is left alone.
    pub fn close_definition(&mut self) -> Outcome<WordId> {
        self.check_balance()?;
        self.compile(Prim::EXIT, 0)?;
        let definition = self.compiler.open.last().expect("it has just compiled");
        let Definition { word, owner, uses_return_stack, .. } = *definition;
        let most = FINISHED_ROOM * self.room() / size_of::<Op>();
        // A program that has caught this error still needs built-in words, some not read yet.
        if self.dictionary.op_count() + self.compiler.ops().len() > most && !self.builtins.is_reading() {
            let message = format!("all definitions together are limited to {most} operations");
            return Err(self.fail(Throw::DICTIONARY_FULL, message));
        }
        let Some(ops) = definition.locals.with_frame(self.compiler.ops()) else {
            return Err(self.out_of_memory());
        };
        self.compiler.drop_definitions(self.compiler.depth() - 1);
        self.dictionary.set_ops(word, ops);
        self.sources.note_needed(self.input.source.token);
        self.dictionary[word].uses_return_stack = uses_return_stack;
        self.native.finish(&self.dictionary, &mut self.machine, self.task.returns(), word);
        Ok(owner)
    }

    /// Ends the innermost definition's code, and goes on with that of `part`, as DOES> does.
    pub fn continue_definition_in(&mut self, part: WordId) -> Outcome {
        let (quotation, state) = (self.definition()?.quotation, self.get(Cell::State));
        let owner = self.close_definition()?;
        self.open_definition(part)?;
        self.set(Cell::State, state);
        self.definition().map(|definition| (definition.owner, definition.quotation) = (owner, quotation))
    }

    /// Starts a nameless definition inside whatever is going on.
    pub fn open_quotation(&mut self) -> Outcome {
        let word = self.add_nameless(Meaning::Unfinished)?;
        let (state, latest) = (self.get(Cell::State), self.compiler.latest.replace(word));
        self.open_definition(word)?;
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
            self.compiler.sequel.take_if(|(word, ..)| *word >= first.word);
            self.compiler.drop_definitions(depth);
            self.set(Cell::State, 0);
        }
    }

    #[inline]
    pub fn compile(&mut self, prim: Prim, argument: i64) -> Outcome {
        let definition = self.definition()?;
        definition.uses_return_stack |= prim.may_reach_callers() || prim == Prim::FRAME_VARIABLE;
        definition.labels.note(prim);
        if self.compiler.ops.len() == self.compiler.ops.capacity() {
            self.grow_ops()?;
        }
        self.compiler.ops.push(Op::new(prim, argument).at(self.input.source.token));
        Ok(())
    }

    #[cold]
    fn grow_ops(&mut self) -> Outcome {
        let (count, most) = (self.compiler.ops.len(), self.room() / size_of::<Op>());
        if count >= most {
            let message = format!("a definition is limited to {most} operations");
            return Err(self.fail(Throw::DICTIONARY_FULL, message));
        }
        let more = count.max(64).min(most - count);
        self.compiler.ops.try_reserve_exact(more).map_err(|_| self.out_of_memory())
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
