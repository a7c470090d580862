//! Translations: what a token stands for, and what interpreting, compiling or postponing it does.
//!
//! Rust keeps a translation as a value. A program sees it as items on the stacks with a translation
//! token on top: zero for none, the xt of a built-in `translate-` word, or the address of three xts.

use super::System;
use super::lookup::Named;
use super::mode::Mode;
use super::to::Operation;
use super::tokens::Executable;
use crate::dictionary::Closure;
use crate::ir::WordId;
use crate::runtime::{Bytes, Outcome, Throw};
use crate::table::Prim;

/// Its tag fills a cell, so that it is copied in whole cells.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Translation {
    None,
    Name(Named),
    Cell(i64),
    /// The low cell, then the high one.
    Double([i64; 2]),
    Float(f64),
    Complex([f64; 2]),
    String(Bytes),
    /// The start of a string with escapes, whose rest may still have to be parsed.
    ScanString(Bytes),
    /// The name of an environment variable.
    Environment(Bytes),
    To(Operation, Named),
    /// A token that the program has defined. The other items are on the stacks.
    Custom(i64),
}

impl System {
    /// Performs one of a translation's three actions.
    #[inline]
    pub fn translate(&mut self, translation: Translation, mode: Mode) -> Outcome {
        match translation {
            Translation::Name(Named::Word(name)) => self.translate_name(name, mode),
            Translation::Cell(value) => self.translate_cell(value, mode),
            _ => self.translate_other(translation, mode),
        }
    }

    fn translate_other(&mut self, translation: Translation, mode: Mode) -> Outcome {
        match translation {
            Translation::None => Err(Throw::UNDEFINED),
            Translation::Name(Named::Word(name)) => self.translate_name(name, mode),
            Translation::Name(Named::Local(local)) => self.translate_local(local, mode),
            Translation::Cell(value) => self.translate_cell(value, mode),
            Translation::Double(cells) => {
                cells.into_iter().try_for_each(|cell| self.translate_cell(cell, mode))
            }
            Translation::Float(value) => self.translate_float(value, mode),
            Translation::Complex(parts) => {
                parts.into_iter().try_for_each(|part| self.translate_float(part, mode))
            }
            Translation::String(text) => self.translate_string(&text, mode),
            Translation::ScanString(start) => {
                let text = self.scan_string(start)?;
                self.translate_string(&text, mode)
            }
            Translation::Environment(name) => {
                self.translate_string(&name, mode)?;
                self.translate_builtin("getenv", mode)
            }
            Translation::To(operation, target) => self.translate_to(operation, target, mode),
            Translation::Custom(token) => {
                let action = self.machine.memory.fetch(token.wrapping_add(8 * mode as i64));
                match action {
                    Ok(action) => self.execute_xt(action),
                    Err(throw) => Err(self.fail(throw, format!("{token} is not a translation token"))),
                }
            }
        }
    }

    #[inline]
    fn translate_name(&mut self, name: WordId, mode: Mode) -> Outcome {
        if mode == Mode::Interpreting {
            let word = self.dictionary.resolve(name);
            if self.dictionary[word].compile_only && !self.compiler.is_open() {
                return Err(self.needs_definition(name));
            }
            return self.execute(word);
        }
        match (self.compilation(name), mode) {
            ((word, false), Mode::Compiling) | ((word, true), Mode::Postponing) => self.compile_word(word),
            ((word, true), _) => self.execute(word),
            ((word, false), _) => self.translate_call(word, Mode::Postponing),
        }
    }

    #[cold]
    fn needs_definition(&mut self, name: WordId) -> Throw {
        let message =
            format!("`{}` can only be used inside a definition", self.dictionary[name].display_name());
        self.fail(Throw::COMPILE_ONLY, message)
    }

    /// Runs a word, compiles it or postpones that, whether it is immediate or not.
    pub fn translate_call(&mut self, word: WordId, mode: Mode) -> Outcome {
        match mode {
            Mode::Interpreting => self.execute(word),
            Mode::Compiling => self.compile_word(word),
            Mode::Postponing => {
                self.compile_literal(self.dictionary.header(word))?;
                self.compile_builtin("compile,")
            }
        }
    }

    /// As [`System::translate_call`], for a word or a closure.
    pub fn translate_xt(&mut self, xt: i64, mode: Mode) -> Outcome {
        match self.executable_at(xt)? {
            Executable::Word(word) => self.translate_call(word, mode),
            Executable::Closure(Closure { body, action }) => {
                self.translate_cell(body, mode)?;
                self.translate_call(action, mode)
            }
        }
    }

    pub fn translate_builtin(&mut self, name: &str, mode: Mode) -> Outcome {
        let word = self.builtin(name)?;
        self.translate_call(word, mode)
    }

    #[inline]
    pub fn translate_cell(&mut self, value: i64, mode: Mode) -> Outcome {
        if mode == Mode::Interpreting {
            return self.push(value);
        }
        self.compile_literal(value)?;
        if mode == Mode::Postponing { self.compile_builtin("literal") } else { Ok(()) }
    }

    pub fn translate_float(&mut self, value: f64, mode: Mode) -> Outcome {
        if mode == Mode::Interpreting {
            return self.push_float(value);
        }
        self.compile(Prim::FLOAT_LIT, value.to_bits() as i64)?;
        if mode == Mode::Postponing { self.compile_builtin("fliteral") } else { Ok(()) }
    }

    pub fn translate_string(&mut self, text: &[u8], mode: Mode) -> Outcome {
        if mode == Mode::Interpreting {
            return self.push_interpreted(text);
        }
        self.compile_string(text)?;
        if mode == Mode::Postponing { self.compile_builtin("2literal") } else { Ok(()) }
    }

    pub fn push_translation(&mut self, translation: Translation) -> Outcome {
        let token = match translation {
            Translation::None => return self.push(0),
            Translation::Custom(token) => return self.push(token),
            Translation::Name(name) => self.push_named(name).map(|()| "translate-name"),
            Translation::Cell(value) => self.push(value).map(|()| "translate-cell"),
            Translation::Double(cells) => self.push_all(cells).map(|()| "translate-dcell"),
            Translation::Float(value) => self.push_float(value).map(|()| "translate-float"),
            Translation::Complex([real, imaginary]) => {
                self.push_float(real)?;
                self.push_float(imaginary).map(|()| "translate-complex")
            }
            Translation::String(text) => self.push_bytes(text).map(|()| "translate-string"),
            Translation::ScanString(text) => self.push_bytes(text).map(|()| "scan-translate-string"),
            Translation::Environment(name) => self.push_bytes(name).map(|()| "translate-env"),
            Translation::To(operation, target) => {
                self.push(operation as i64)?;
                self.push_named(target).map(|()| "translate-to")
            }
        };
        let token = self.builtin(token?)?;
        self.push_xt(token)
    }

    pub fn pop_translation(&mut self) -> Outcome<Translation> {
        let token = self.pop()?;
        if token == 0 {
            return Ok(Translation::None);
        }
        let word = self.dictionary.word_at(token).filter(|&word| self.builtins.includes(word));
        Ok(match &*word.map_or(Bytes::EMPTY, |word| self.dictionary[word].name) {
            b"translate-name" => Translation::Name(self.pop_named()?),
            b"translate-cell" => Translation::Cell(self.pop()?),
            b"translate-dcell" => Translation::Double(self.pop_all()?),
            b"translate-float" => Translation::Float(self.pop_float()?),
            b"translate-complex" => {
                let imaginary = self.pop_float()?;
                Translation::Complex([self.pop_float()?, imaginary])
            }
            b"translate-string" => Translation::String(self.pop_bytes()?),
            b"scan-translate-string" => Translation::ScanString(self.pop_bytes()?),
            b"translate-env" => Translation::Environment(self.pop_bytes()?),
            b"translate-to" => {
                let target = self.pop_named()?;
                let operation = Operation::ALL.get(self.pop()? as usize).ok_or(Throw::BAD_NUMBER)?;
                Translation::To(*operation, target)
            }
            _ => Translation::Custom(token),
        })
    }
}
