//! Execution tokens, as they pass between Rust and the program. An xt is a word's header or a closure.

use super::System;
use super::mode::Mode;
use crate::dictionary::{Closure, Meaning};
use crate::ir::WordId;
use crate::runtime::{Outcome, Throw};

/// Code of its own saves a DOES> child only a jump, so it must run this many times as often as a hot word.
const CHILD_HEAT_FACTOR: u32 = 64;

/// What an xt from the program stands for.
#[derive(Clone, Copy)]
pub enum Executable {
    Word(WordId),
    Closure(Closure),
}

impl System {
    /// The word's xt, for handing to the program.
    #[inline]
    pub fn xt(&mut self, word: WordId) -> i64 {
        if !std::mem::replace(&mut self.dictionary[word].taken, true) {
            self.publish(word);
        }
        self.dictionary.header(word)
    }

    /// The xt of a word that the program has named, as with a tick.
    pub fn named_xt(&mut self, word: WordId) -> i64 {
        self.native.expect_execution(&self.dictionary, &mut self.machine, self.task.returns(), word);
        self.xt(word)
    }

    /// Tells compiled code about a change to a word, if the program has its xt.
    pub fn publish(&mut self, word: WordId) {
        if !self.dictionary[word].taken {
            return;
        }
        if let Meaning::Created { action: Some(action), .. } = self.dictionary[word].meaning {
            // EXECUTE of the word goes on to its action's xt.
            self.xt(action);
        }
        self.native.xt_taken(&self.dictionary, &mut self.machine, self.task.returns(), word);
        let runs = self.native.settings.heat.saturating_mul(CHILD_HEAT_FACTOR);
        self.dictionary.publish(&self.machine, word, runs.try_into().unwrap_or(i32::MAX));
    }

    #[inline]
    pub fn executable_at(&mut self, xt: i64) -> Outcome<Executable> {
        if let Some(word) = self.dictionary.word_at(xt) {
            return Ok(Executable::Word(word));
        }
        match self.dictionary.closure_at(&self.machine, xt) {
            Some(closure) => Ok(Executable::Closure(closure)),
            None => Err(self.fail(Throw::BAD_ADDRESS, format!("{xt} is not the xt of a word"))),
        }
    }

    /// The word that an xt stands for. Each call makes a new one for a closure, so this is for
    /// keeping an xt in a definition; to run one, use [`System::execute_xt`].
    #[inline]
    pub fn word_at(&mut self, xt: i64) -> Outcome<WordId> {
        match self.executable_at(xt)? {
            Executable::Word(word) => Ok(word),
            Executable::Closure(Closure { body, action }) => {
                let word = self.add_nameless(Meaning::Created { body, action: Some(action) })?;
                self.dictionary[word].uses_return_stack = self.dictionary[action].uses_return_stack;
                Ok(word)
            }
        }
    }

    /// What EXECUTE does.
    pub fn execute_xt(&mut self, xt: i64) -> Outcome {
        self.translate_xt(xt, Mode::Interpreting)
    }

    #[inline]
    pub fn push_xt(&mut self, word: WordId) -> Outcome {
        let xt = self.xt(word);
        self.push(xt)
    }

    /// Pushes zero for none. The program may execute a name token, so it counts as an xt.
    #[inline]
    pub fn push_name_token(&mut self, word: Option<WordId>) -> Outcome {
        let token = word.map_or(0, |word| self.xt(word));
        self.push(token)
    }

    /// Pops an xt, and gives what [`System::word_at`] does.
    pub fn pop_xt(&mut self) -> Outcome<WordId> {
        let xt = self.pop()?;
        self.word_at(xt)
    }

    #[inline]
    pub fn pop_executable(&mut self) -> Outcome<Executable> {
        let xt = self.pop()?;
        self.executable_at(xt)
    }
}
