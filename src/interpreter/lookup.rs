//! Finding a name, among the locals and then in the search order.

use super::System;
use super::scopes::LocalId;
use crate::dictionary::{ListId, Meaning};
use crate::ir::WordId;
use crate::runtime::Outcome;

/// What a name can stand for.
#[derive(Clone, Copy)]
pub enum Named {
    /// It may be a synonym.
    Word(WordId),
    Local(LocalId),
}

impl System {
    #[inline(always)]
    pub fn look_up(&mut self, name: &[u8]) -> Outcome<Option<Named>> {
        if let Some(local) = self.find_local(name) {
            return Ok(Some(Named::Local(local)));
        }
        self.order()?;
        let found =
            if self.builtins.is_reading() { self.find_builtin(name) } else { self.dictionary.find(name) };
        found.map(|word| self.ready(word).map(Named::Word)).transpose()
    }

    /// What FIND-NAME does. The result may be a synonym, or a word that stands for a local.
    #[inline]
    pub fn find_name(&mut self, name: &[u8]) -> Outcome<Option<WordId>> {
        self.look_up(name)?.map(|named| self.name_token(named)).transpose()
    }

    #[inline]
    pub fn find_name_in(&mut self, list: ListId, name: &[u8]) -> Outcome<Option<WordId>> {
        self.dictionary.find_in(list, name).map(|word| self.ready(word)).transpose()
    }

    /// Reads a built-in word's source if that has not happened yet. Every word given out passes here.
    #[inline]
    pub fn ready(&mut self, word: WordId) -> Outcome<WordId> {
        let meant = self.dictionary.resolve(word);
        if matches!(self.dictionary[meant].meaning, Meaning::Unread) {
            self.read_builtin(meant)?;
        }
        Ok(word)
    }

    #[inline]
    pub fn name_token(&mut self, named: Named) -> Outcome<WordId> {
        match named {
            Named::Word(word) => Ok(word),
            Named::Local(local) => self.word_for_local(local),
        }
    }

    pub(super) fn push_named(&mut self, named: Named) -> Outcome {
        let word = self.name_token(named)?;
        self.push_xt(word)
    }

    pub(super) fn pop_named(&mut self) -> Outcome<Named> {
        let word = self.pop_xt()?;
        Ok(self.local_for_word(word).map_or(Named::Word(word), Named::Local))
    }

    /// Parses a name, which must be that of a word or a local.
    pub fn parse_named(&mut self) -> Outcome<Named> {
        let name = self.expect_name()?;
        self.recognize_name(name)?.ok_or_else(|| self.undefined(name))
    }

    /// Parses a name and gives its name token; it must be defined.
    pub fn parse_name_token(&mut self) -> Outcome<WordId> {
        let named = self.parse_named()?;
        self.name_token(named)
    }

    /// Parses a name and gives the word that it stands for.
    pub fn parse_word(&mut self) -> Outcome<WordId> {
        self.parse_name_token().map(|name| self.dictionary.resolve(name))
    }

    /// What a name does while compiling: a word, and whether to run it instead of compiling it.
    #[inline]
    pub fn compilation(&self, name: WordId) -> (WordId, bool) {
        let word = self.dictionary.resolve(name);
        match self.dictionary[word].compilation {
            Some(action) => (action, true),
            None => (word, self.dictionary[word].immediate || self.dictionary[name].immediate),
        }
    }
}
