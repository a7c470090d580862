//! What interpreting and compiling do with a cell or a word.

use super::System;
use crate::runtime::Outcome;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Interpreting,
    Compiling,
}

impl System {
    #[inline]
    pub fn mode(&self) -> Mode {
        if self.is_compiling() { Mode::Compiling } else { Mode::Interpreting }
    }

    pub fn translate_cell(&mut self, value: i64, mode: Mode) -> Outcome {
        if mode == Mode::Compiling { self.compile_literal(value) } else { self.push(value) }
    }

    pub fn translate_builtin(&mut self, name: &str, mode: Mode) -> Outcome {
        let word = self.builtin(name)?;
        if mode == Mode::Compiling { self.compile_word(word) } else { self.execute(word) }
    }
}
