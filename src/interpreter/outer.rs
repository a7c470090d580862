//! The text interpreter: finds each name or number, and runs or compiles it.

use super::input::skip_byte_order_mark;
use super::number::Number;
use super::{FileId, SourceKind, System};
use crate::dictionary::{ListId, Meaning};
use crate::ir::WordId;
use crate::native::Stage;
use crate::runtime::{self, Bytes, Cell, Outcome, Throw};
use std::path::Path;

impl System {
    #[inline]
    pub fn is_compiling(&self) -> bool {
        self.get(Cell::State) != 0
    }

    /// Finds a name in the search order. The result may be a synonym.
    #[inline]
    pub fn find_name(&mut self, name: &[u8]) -> Outcome<Option<WordId>> {
        self.order()?;
        let found =
            if self.builtins.is_reading() { self.find_builtin(name) } else { self.dictionary.find(name) };
        found.map(|word| self.ready(word)).transpose()
    }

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

    /// Parses a name and gives its name token; it must be defined.
    pub fn parse_name_token(&mut self) -> Outcome<WordId> {
        let name = self.expect_name()?;
        self.find_name(&name)?.ok_or_else(|| self.undefined(name))
    }

    /// Parses a name and gives the word that it stands for.
    pub fn parse_word(&mut self) -> Outcome<WordId> {
        self.parse_name_token().map(|name| self.dictionary.resolve(name))
    }

    /// Interprets the rest of the current line.
    pub fn interpret_line(&mut self) -> Outcome {
        self.in_stage(Stage::Interpret, System::interpret_names)
    }

    fn interpret_names(&mut self) -> Outcome {
        loop {
            let name = self.parse_name();
            if name.is_empty() {
                return runtime::check_interrupt();
            }
            self.blame(name);
            self.interpret_name(name)?;
        }
    }

    #[inline]
    fn interpret_name(&mut self, name: Bytes) -> Outcome {
        let compiling = self.is_compiling();
        if compiling && let Some(local) = self.compiler.find_local(&name) {
            return self.compile_local_fetch(local);
        }
        let found = match self.find_name(&name)? {
            Some(found) => found,
            None => match self.parse_number(&name) {
                Some(number) if compiling => return self.compile_number(number),
                Some(number) => return self.push_number(number),
                None => self.word_for_prefix(name)?,
            },
        };
        let word = self.dictionary.resolve(found);
        match self.compilation(found) {
            (action, false) if compiling => return self.compile_word(action),
            (action, true) if compiling => self.execute(action)?,
            _ if self.dictionary[word].compile_only && !self.compiler.is_open() => {
                let message = format!(
                    "`{}` can only be used inside a definition",
                    self.dictionary[found].display_name()
                );
                return Err(self.fail(Throw::COMPILE_ONLY, message));
            }
            _ => self.execute(word)?,
        }
        // Guard pages miss a word that only drops.
        self.task.data().check().and(self.task.floats().check())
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

    pub fn push_number(&mut self, number: Number) -> Outcome {
        match number {
            Number::Single(value) => self.push(value),
            Number::Double(value, _) => self.push_double(value),
            Number::Float(value) => self.push_float(value),
        }
    }

    pub fn evaluate(&mut self, text: Bytes) -> Outcome {
        self.with_source(SourceKind::Text, -1, text, System::interpret_line)
    }

    /// Interprets lines up to the end of the current source.
    pub fn interpret_lines(&mut self) -> Outcome {
        while self.refill()? {
            self.interpret_line()?;
            self.errors.settle();
        }
        Ok(())
    }

    /// Runs `action` with a kept text as the input source. `id` is what SOURCE-ID gives meanwhile.
    pub fn with_file(
        &mut self,
        file: FileId,
        id: i64,
        action: impl FnOnce(&mut System) -> Outcome,
    ) -> Outcome {
        let text = self.sources.text(file);
        let start = text.len() - skip_byte_order_mark(text).len();
        self.with_source(SourceKind::File { file, line: start, next: start }, id, Bytes::EMPTY, action)
    }

    pub fn interpret_standard_input(&mut self) -> Outcome {
        self.with_source(SourceKind::User, 0, Bytes::EMPTY, System::interpret_lines)
    }

    /// Interprets text that comes from no file, under a name for messages.
    pub fn interpret_text(&mut self, name: &str, text: &[u8]) -> Outcome {
        let file = self.sources.add(Path::new(name), text.to_vec().into(), 1);
        self.with_file(file, -1, System::interpret_lines)
    }

    /// Runs `action`, which must finish every definition that it starts.
    pub fn expect_closed(&mut self, action: impl FnOnce(&mut System) -> Outcome) -> Outcome {
        let depth = self.compiler.depth();
        action(self)?;
        let Some(word) =
            self.compiler.defining().filter(|_| self.compiler.depth() > depth && self.is_compiling())
        else {
            return Ok(());
        };
        let message =
            format!("the input ends inside the definition of `{}`", self.dictionary[word].display_name());
        let throw = self.fail_at(Throw::END_OF_FILE, message, self.dictionary[word].position);
        self.abandon_definitions(depth);
        Err(throw)
    }
}
