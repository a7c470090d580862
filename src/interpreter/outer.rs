//! The text interpreter: has each token recognized, and performs its translation.

use super::input::skip_byte_order_mark;
use super::mode::Mode;
use super::translate::Translation;
use super::{FileId, SourceKind, System};
use crate::native::Stage;
use crate::runtime::{self, Bytes, Cell, Outcome, Throw};
use std::path::Path;

impl System {
    /// Interprets the rest of the current line.
    pub fn interpret_line(&mut self) -> Outcome {
        self.run_hook(Cell::BeforeLine)?;
        self.in_stage(Stage::Interpret, System::interpret_tokens)
    }

    fn interpret_tokens(&mut self) -> Outcome {
        loop {
            self.run_hook(Cell::BeforeWord)?;
            runtime::check_interrupt()?;
            let token = self.parse_name();
            if token.is_empty() {
                return Ok(());
            }
            self.translate_token(token, self.mode())?;
            // Guard pages miss a word that only drops.
            self.task.data().check().and(self.task.floats().check())?;
        }
    }

    /// Interprets, compiles or postpones a part of the current line.
    #[inline(always)]
    pub fn translate_token(&mut self, token: Bytes, mode: Mode) -> Outcome {
        self.blame(token);
        match self.recognize(token)? {
            Translation::None => Err(self.undefined(token)),
            translation => self.translate(translation, mode),
        }
    }

    pub fn evaluate(&mut self, text: Bytes) -> Outcome {
        self.with_source(SourceKind::Text, -1, text, System::interpret_line)
    }

    /// Interprets lines up to the end of the current source.
    pub fn interpret_lines(&mut self) -> Outcome {
        while self.refill()? {
            self.interpret_line()?;
            if matches!(self.input.source.kind, SourceKind::File { .. }) {
                self.run_hook(Cell::LineEnd)?;
            }
            self.forget_error();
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
