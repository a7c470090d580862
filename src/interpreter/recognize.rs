//! The one path from a token to its translation: `rec-forth`, and the sequences and words that it leads to.
//!
//! Until a program looks up `rec-forth`, its cell holds zero and the built-in recognizers are tried
//! straight from their table. After that the sequences in the program's memory decide. Rust still
//! follows those itself, so only the program's own recognizers pass their results on the stacks.

use super::System;
use super::lookup::Named;
use super::syntax::{self, DEFAULT_RECOGNIZERS};
use super::translate::Translation;
use crate::dictionary::{Meaning, Word};
use crate::runtime::{Bytes, Cell, Outcome, Throw};
use crate::table::Prim;

/// How deep sequences and deferred words may nest, which ends one that holds itself.
const DEEPEST_RECOGNIZER: u32 = 200;

/// The deferred words that the text interpreter calls, besides `rec-forth`.
const HOOKS: [Cell; 3] = [Cell::BeforeLine, Cell::BeforeWord, Cell::LineEnd];

#[derive(Default)]
pub(super) struct Recognition {
    depth: u32,
    /// Any translation but a name will be thrown away.
    pub wants_name: bool,
}

/// What the xt of a recognizer stands for.
enum RecognizerKind {
    BuiltIn(syntax::Recognizer),
    /// The address of its stack.
    Sequence(i64),
    /// The address of the xt that it runs.
    Deferred(i64),
    Other,
}

impl System {
    #[inline(always)]
    pub fn recognize(&mut self, token: Bytes) -> Outcome<Translation> {
        let root = self.get(Cell::Recognizer);
        if root != 0 && !self.builtins.is_reading() {
            return self.run_recognizer(root, token);
        }
        // Most tokens are names, so that recognizer is not called through the table.
        match syntax::name(self, token)? {
            Translation::None => self.recognize_literal(token),
            name => Ok(name),
        }
    }

    fn recognize_literal(&mut self, token: Bytes) -> Outcome<Translation> {
        for (_, recognizer) in &DEFAULT_RECOGNIZERS[1..] {
            let translation = recognizer(self, token)?;
            if !matches!(translation, Translation::None) {
                return Ok(translation);
            }
        }
        Ok(Translation::None)
    }

    /// What `rec-forth-nt?` does.
    pub fn recognize_name(&mut self, token: Bytes) -> Outcome<Option<Named>> {
        let pointers = self.stack_pointers();
        let outer = std::mem::replace(&mut self.recognition.wants_name, true);
        let translation = self.recognize(token);
        self.recognition.wants_name = outer;
        self.set_stack_pointers(pointers);
        Ok(if let Translation::Name(named) = translation? { Some(named) } else { None })
    }

    /// Those of the data and float stacks, by which a translation of any size can be dropped.
    pub fn stack_pointers(&self) -> [usize; 2] {
        [self.data().pointer(), self.floats().pointer()]
    }

    pub fn set_stack_pointers(&self, [data, floats]: [usize; 2]) {
        self.data().set_pointer(data);
        self.floats().set_pointer(floats);
    }

    pub fn run_recognizer(&mut self, xt: i64, token: Bytes) -> Outcome<Translation> {
        if self.recognition.depth == DEEPEST_RECOGNIZER {
            let message = format!("recognizers are nested more than {DEEPEST_RECOGNIZER} deep");
            return Err(self.fail(Throw::RETURN_OVERFLOW, message));
        }
        self.recognition.depth += 1;
        let translation = match self.kind_of(xt) {
            RecognizerKind::BuiltIn(recognizer) => recognizer(self, token),
            RecognizerKind::Sequence(stack) => self.run_sequence(stack, token),
            RecognizerKind::Deferred(cell) => {
                self.machine.memory.fetch(cell).and_then(|xt| self.run_recognizer(xt, token))
            }
            RecognizerKind::Other => self.run_on_stacks(xt, token),
        };
        self.recognition.depth -= 1;
        translation
    }

    /// Tries the recognizers on a stack, from its top. Each may change the stack.
    pub fn run_sequence(&mut self, stack: i64, token: Bytes) -> Outcome<Translation> {
        for index in (0..self.stack_items(stack)?.len() / 8).rev() {
            let Some(xt) = self.stack_items(stack)?.as_chunks().0.get(index).copied() else { continue };
            let translation = self.run_recognizer(i64::from_ne_bytes(xt), token)?;
            if !matches!(translation, Translation::None) {
                return Ok(translation);
            }
        }
        Ok(Translation::None)
    }

    fn run_on_stacks(&mut self, xt: i64, token: Bytes) -> Outcome<Translation> {
        let pointers = self.stack_pointers();
        // The program's code may want more than names for its own parts of the token.
        let wants_name = std::mem::take(&mut self.recognition.wants_name);
        let outcome = self.push_bytes(token).and_then(|()| self.execute_xt(xt));
        self.recognition.wants_name = wants_name;
        let translation = outcome.and_then(|()| self.pop_translation())?;
        if matches!(translation, Translation::None) {
            self.set_stack_pointers(pointers);
        }
        Ok(translation)
    }

    fn kind_of(&self, xt: i64) -> RecognizerKind {
        let Some(word) = self.dictionary.word_at(xt).map(|name| self.dictionary.resolve(name)) else {
            return RecognizerKind::Other;
        };
        match self.dictionary[word].meaning {
            Meaning::Host(..) => {
                let found = DEFAULT_RECOGNIZERS.iter().find(|(name, _)| self.is_builtin(word, name));
                found.map_or(RecognizerKind::Other, |&(_, recognizer)| RecognizerKind::BuiltIn(recognizer))
            }
            Meaning::Created { body, action: Some(action) } => match self.dictionary[action] {
                Word { meaning: Meaning::Primitive(Prim::PERFORM), .. } => RecognizerKind::Deferred(body),
                _ if self.is_builtin(action, "(rec-sequence)") => RecognizerKind::Sequence(body),
                _ => RecognizerKind::Other,
            },
            _ => RecognizerKind::Other,
        }
    }

    /// The stack of the sequence that `xt` is, or leads to through deferred words.
    pub fn sequence_at(&self, mut xt: i64) -> Option<i64> {
        for _ in 0..DEEPEST_RECOGNIZER {
            match self.kind_of(xt) {
                RecognizerKind::Sequence(stack) => return Some(stack),
                RecognizerKind::Deferred(cell) => xt = self.machine.memory.fetch(cell).ok()?,
                RecognizerKind::BuiltIn(_) | RecognizerKind::Other => break,
            }
        }
        None
    }

    /// A stack is a string variable: zero, or the address of a length with that many bytes after it.
    fn stack_items(&self, stack: i64) -> Outcome<Bytes> {
        let memory = &self.machine.memory;
        match memory.fetch(stack)? {
            0 => Ok(Bytes::EMPTY),
            block => memory.bytes(block.wrapping_add(8), memory.fetch(block)?),
        }
    }

    /// Runs the deferred word that has this cell, if the program has ever looked it up.
    #[inline]
    pub(super) fn run_hook(&mut self, hook: Cell) -> Outcome {
        match self.get(hook) {
            xt if xt == 0 || self.builtins.is_reading() => Ok(()),
            xt => self.execute_xt(xt),
        }
    }

    /// Takes what a MARKER has removed out of the hooks and recognizers, so that text can still be read.
    pub(super) fn drop_removed_recognizers(&mut self) -> Outcome {
        for hook in HOOKS {
            if self.get(hook) != 0 {
                self.replace_if_removed(self.machine.memory.address_of(hook), "noop")?;
            }
        }
        if self.get(Cell::Recognizer) == 0 {
            return Ok(());
        }
        self.replace_if_removed(self.machine.memory.address_of(Cell::Recognizer), "(default-recognizers)")?;
        let (mut pending, mut seen) = (vec![self.get(Cell::Recognizer)], foldhash::HashSet::default());
        while let Some(xt) = pending.pop() {
            match self.kind_of(xt) {
                _ if !seen.insert(xt) => {}
                RecognizerKind::Deferred(cell) => pending.push(self.replace_if_removed(cell, "rec-none")?),
                RecognizerKind::Sequence(stack) => pending.extend(self.keep_living_items(stack)?),
                RecognizerKind::BuiltIn(_) | RecognizerKind::Other => {}
            }
        }
        Ok(())
    }

    fn is_living(&self, xt: i64) -> bool {
        let word = self
            .dictionary
            .word_at(xt)
            .or_else(|| Some(self.dictionary.closure_at(&self.machine, xt)?.action));
        word.is_some_and(|word| !matches!(self.dictionary[word].meaning, Meaning::Unfinished))
    }

    /// Gives the xt that the cell then holds.
    fn replace_if_removed(&mut self, cell: i64, builtin: &str) -> Outcome<i64> {
        let mut xt = self.machine.memory.fetch(cell)?;
        if !self.is_living(xt) {
            xt = self.builtin(builtin).map(|word| self.xt(word))?;
            self.machine.memory.store(cell, xt)?;
        }
        Ok(xt)
    }

    fn keep_living_items(&mut self, stack: i64) -> Outcome<Vec<i64>> {
        let items = self.stack_items(stack)?;
        let mut living: Vec<_> = items.as_chunks().0.iter().map(|&xt| i64::from_ne_bytes(xt)).collect();
        living.retain(|&xt| self.is_living(xt));
        if 8 * living.len() < items.len() {
            self.machine.memory.write(items.address(), bytemuck::cast_slice(&living))?;
            self.machine.memory.store(items.address() - 8, 8 * living.len() as i64)?;
        }
        Ok(living)
    }
}
