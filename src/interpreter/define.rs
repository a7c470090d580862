//! Making new words, and changing the newest.

use super::System;
use crate::dictionary::{Meaning, Word};
use crate::ir::WordId;
use crate::runtime::{Area, Bytes, Cell, Outcome, Throw};

impl System {
    /// Adds a word without a name, which leaves the latest definition as it is.
    pub fn add_nameless(&mut self, meaning: Meaning) -> Outcome<WordId> {
        self.add_word(Bytes::EMPTY, meaning)
    }

    pub(super) fn add_word(&mut self, name: Bytes, meaning: Meaning) -> Outcome<WordId> {
        let word = Word::new(name, meaning, self.current()?, self.input.source.token);
        self.sources.note_needed(word.position);
        self.dictionary.add(&mut self.machine, word)
    }

    /// Parses a name and adds a word that becomes the latest, but cannot be found yet.
    pub fn define_hidden(&mut self, meaning: Meaning) -> Outcome<WordId> {
        let name = match self.compiler.next_name.take() {
            Some(name) if name.is_empty() => Bytes::EMPTY,
            Some(name) => self.machine.memory.keep(Area::Names, &name)?,
            None => {
                let name = self.expect_name()?;
                self.blame(name);
                self.machine.memory.keep(Area::Names, &name)?
            }
        };
        let word = self.add_word(name, meaning)?;
        self.compiler.latest = Some(word);
        Ok(word)
    }

    /// Parses a name and defines it.
    pub fn define(&mut self, meaning: Meaning) -> Outcome<WordId> {
        let word = self.define_hidden(meaning)?;
        self.reveal(word).map(|()| word)
    }

    /// Makes a word findable. If it hides another, it resolves a FORWARD or, while WARNINGS is on, gives a warning.
    pub fn reveal(&mut self, word: WordId) -> Outcome {
        self.dictionary.reveal(word);
        self.publish(word);
        let Some(hidden) = self.dictionary.lists.hidden_by(word) else { return Ok(()) };
        if let Meaning::Created { body, action: Some(action) } = self.dictionary[hidden].meaning
            && self.is_builtin(action, "(forward)")
        {
            let xt = self.xt(word);
            return self.machine.memory.store(body, xt);
        }
        if self.get(Cell::Warnings) != 0 {
            let Word { name, position, .. } = self.dictionary[word];
            return self.warn(&format!("`{}` is redefined", super::quote(&name)), position);
        }
        Ok(())
    }

    /// Parses a name and defines a colon word whose code `compile` gives.
    pub fn define_colon(&mut self, compile: impl FnOnce(&mut System) -> Outcome) -> Outcome<WordId> {
        let (state, depth) = (self.get(Cell::State), self.compiler.depth());
        let word = self.define_hidden(Meaning::Unfinished)?;
        self.open_definition(word)?;
        compile(self)
            .and_then(|()| self.close_definition())
            .inspect_err(|_| self.abandon_definitions(depth))?;
        self.set(Cell::State, state);
        self.reveal(word).map(|()| word)
    }

    /// Aligns HERE, and gives it. The padding is spaces, as in Gforth.
    pub fn align(&mut self) -> Outcome<i64> {
        let padding = self.get(Cell::Here).wrapping_neg() as usize & 7;
        if padding != 0 {
            self.append(&[b' '; 7][..padding])?;
        }
        Ok(self.get(Cell::Here))
    }

    /// Parses a name and defines a word whose body starts at HERE.
    pub fn create(&mut self, action: Option<WordId>) -> Outcome<WordId> {
        let body = self.align()?;
        self.define(Meaning::Created { body, action })
    }

    /// What >BODY gives.
    pub fn body(&self, word: WordId) -> Outcome<i64> {
        self.machine.memory.fetch(self.dictionary.header(word) + 8)
    }

    /// Says what >BODY gives for a word whose meaning has no body.
    pub fn set_body(&mut self, word: WordId, body: i64) -> Outcome {
        self.machine.memory.store(self.dictionary.header(word) + 8, body)
    }

    /// Makes a built-in word that has not been used yet push `body` and run `action`.
    pub fn make_child(&mut self, word: WordId, body: i64, action: WordId) -> Outcome {
        self.dictionary[word].meaning = Meaning::Created { body, action: Some(action) };
        self.set_body(word, body)
    }

    /// Appends to data space.
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> Outcome {
        let here = self.machine.memory.allot(bytes.len() as i64)?;
        self.machine.memory.write(here, bytes)
    }

    pub fn latest(&mut self) -> Outcome<WordId> {
        self.compiler.latest.ok_or_else(|| self.fail(Throw::BAD_NAME, "nothing has been defined yet"))
    }

    /// Changes a property of the latest word.
    pub fn change_latest(&mut self, change: impl FnOnce(&mut Word)) -> Outcome {
        let word = self.latest()?;
        change(&mut self.dictionary[word]);
        self.publish(word);
        Ok(())
    }

    /// Gives the latest word a new action, as DOES> does.
    pub fn set_does(&mut self, action: WordId) -> Outcome {
        let word = self.latest()?;
        let mut actions = std::iter::successors(Some(action), |&each| self.dictionary.call(each).1);
        let body = self.body(word)?;
        let has_data =
            matches!(self.dictionary[word].meaning, Meaning::Created { .. } | Meaning::Constant(_));
        if !has_data || actions.any(|each| self.dictionary.resolve(each) == word) {
            let message = format!(
                "DOES> cannot change `{}`, which CREATE did not make",
                self.dictionary[word].display_name()
            );
            return Err(self.fail(Throw::NOT_CREATED, message));
        }
        self.note_patch(word, action);
        let uses_return_stack = self.dictionary[action].uses_return_stack;
        let entry = &mut self.dictionary[word];
        (entry.meaning, entry.optimizer, entry.uses_return_stack) =
            (Meaning::Created { body, action: Some(action) }, None, uses_return_stack);
        self.native.invalidate(&self.dictionary, &mut self.machine, word);
        self.publish(word);
        Ok(())
    }
}
