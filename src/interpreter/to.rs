//! What TO and its kin do to a value, a deferred word or a local.

use super::System;
use super::lookup::Named;
use super::mode::Mode;
use super::scopes::{Local, LocalKind};
use crate::dictionary::Meaning;
use crate::ir::WordId;
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;

/// Numbered as the methods of `set-to` expect.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    To,
    PlusTo,
    ActionOf,
    Is,
    Address,
}

impl Operation {
    pub const ALL: [Operation; 5] = [Self::To, Self::PlusTo, Self::ActionOf, Self::Is, Self::Address];
}

impl System {
    pub fn translate_to(&mut self, operation: Operation, target: Named, mode: Mode) -> Outcome {
        let word = match target {
            Named::Word(name) => self.dictionary.resolve(name),
            Named::Local(local) if mode == Mode::Compiling => {
                return self.local(local).and_then(|local| self.compile_to_local(operation, local));
            }
            Named::Local(local) => return Err(self.local_out_of_reach(local)),
        };
        if let Some(method) = self.dictionary[word].to_method {
            return self.translate_to_method(operation, word, method, mode);
        }
        let Some(store) = self.dictionary[word].to else {
            let name = self.dictionary[word].display_name();
            return Err(self.fail(Throw::BAD_NAME, format!("`{name}` is neither a value nor deferred")));
        };
        let action = match (operation, &*self.dictionary[store].name) {
            (Operation::To | Operation::Is, _) => store,
            (Operation::PlusTo, b"!") => self.builtin("+!")?,
            (Operation::PlusTo, b"f!") => self.builtin("f+!")?,
            (Operation::PlusTo, b"2!") => self.builtin("2+!")?,
            (Operation::ActionOf, b"!") => self.builtin("@")?,
            (Operation::Address, _) => self.builtin("noop")?,
            _ => return Err(Throw::UNSUPPORTED),
        };
        self.translate_cell(self.body(word)?, mode)?;
        self.translate_call(action, mode)
    }

    /// A class's table is read now, so that compiled code does no look-up.
    fn translate_to_method(
        &mut self,
        operation: Operation,
        word: WordId,
        method: WordId,
        mode: Mode,
    ) -> Outcome {
        let (xt, of_class) = (self.xt(word), Some(self.builtin("(to-class)")?));
        let class = match self.dictionary[method].meaning {
            Meaning::Created { body, action } if action == of_class => body,
            _ => {
                self.translate_cell(operation as i64, mode)?;
                self.translate_cell(xt, mode)?;
                return self.translate_call(method, mode);
            }
        };
        let memory = &self.machine.memory;
        let (locate, table) = (memory.fetch(class)?, memory.fetch(class + 8)?);
        let action = memory.fetch(table.wrapping_add(8 * operation as i64))?;
        let is = |xt, name| self.dictionary.word_at(xt).is_some_and(|word| self.is_builtin(word, name));
        if is(action, "n/a") {
            return Err(Throw::UNSUPPORTED);
        }
        if is(locate, ">body") {
            self.translate_cell(self.body(word)?, mode)?;
        } else {
            self.translate_cell(xt, mode)?;
            self.translate_xt(locate, mode)?;
        }
        self.translate_xt(action, mode)
    }

    fn compile_to_local(&mut self, operation: Operation, local: Local) -> Outcome {
        match operation {
            Operation::To | Operation::Is => self.compile_local_store(local),
            Operation::ActionOf => self.compile(Prim::LOCAL_FETCH, local.offset),
            Operation::Address => self.compile_local_address(local),
            Operation::PlusTo => {
                let (kind, add) = match local.kind {
                    LocalKind::Float => (local.kind, "f+"),
                    LocalKind::Complex => (local.kind, "(z+)"),
                    LocalKind::Double => (local.kind, "d+"),
                    _ => (LocalKind::Cell, "+"),
                };
                self.compile_local_fetch(Local { kind, ..local })?;
                self.compile_builtin(add)?;
                self.compile_local_store(local)
            }
        }
    }
}
