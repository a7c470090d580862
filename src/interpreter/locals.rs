//! Locals. Each has its own slot in one frame on the locals stack, made when the word is entered.

use super::System;
use super::mode::Mode;
use super::report::quote;
use super::scopes::{Declared, LARGEST_FRAME, Local, LocalId, LocalKind};
use crate::dictionary::Meaning;
use crate::ir::WordId;
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;

impl LocalId {
    /// As the body of the word that stands for the local.
    fn to_cell(self) -> i64 {
        i64::from(self.definition.0) << 32 | i64::from(self.index)
    }

    pub fn from_cell(cell: i64) -> LocalId {
        LocalId { definition: WordId((cell >> 32) as u32), index: cell as u32 }
    }
}

impl System {
    /// Makes room in the frame for a local without a name.
    pub fn reserve_local(&mut self, kind: LocalKind) -> Outcome<Local> {
        let locals = &mut self.definition()?.locals;
        let local = Local { kind, offset: locals.frame_bytes };
        if local.offset + kind.bytes() > LARGEST_FRAME {
            let throw =
                if kind.bytes() > LARGEST_FRAME { Throw::OUT_OF_RANGE } else { Throw::DICTIONARY_FULL };
            return Err(self.fail(throw, "the locals of one definition are limited to 16 MiB"));
        }
        locals.frame_bytes += kind.bytes();
        Ok(local)
    }

    /// Makes a local visible from here on. Nothing is stored in it yet.
    pub fn declare_local(&mut self, name: &[u8], kind: LocalKind) -> Outcome<Local> {
        let local = self.reserve_local(kind)?;
        self.charge(size_of::<Declared>() + name.len())?;
        if self.definition()?.locals.declare(name, local) { Ok(local) } else { Err(self.out_of_memory()) }
    }

    #[inline]
    pub fn find_local(&self, name: &[u8]) -> Option<LocalId> {
        let definition = self.compiler.open.last()?;
        Some(LocalId { index: definition.locals.find(name)?, definition: definition.word })
    }

    /// None unless the local belongs to the definition that is being compiled.
    fn declared(&mut self, local: LocalId) -> Option<&mut Declared> {
        let definition = self.compiler.open.last_mut().filter(|open| open.word == local.definition)?;
        definition.locals.declared.get_mut(local.index as usize)
    }

    pub(super) fn local(&mut self, local: LocalId) -> Outcome<Local> {
        self.declared(local).map(|declared| declared.local).ok_or_else(|| self.local_out_of_reach(local))
    }

    #[cold]
    pub(super) fn local_out_of_reach(&mut self, local: LocalId) -> Throw {
        let is_own = self.declared(local).is_some();
        let message = match self.compiler.open.last().filter(|_| is_own) {
            Some(open) => {
                format!("the local `{}` can only be compiled here", quote(open.locals.name(local.index)))
            }
            None => "a local can only be used inside its own definition".into(),
        };
        self.fail(Throw::COMPILE_ONLY, message)
    }

    /// A word for FIND and its kin to give. It is in no list, and running or compiling it compiles the local.
    pub(super) fn word_for_local(&mut self, local: LocalId) -> Outcome<WordId> {
        let made = self.declared(local).and_then(|declared| declared.word);
        if let Some(word) = made.filter(|&word| self.local_for_word(word) == Some(local)) {
            return Ok(word);
        }
        let (action, optimizer) = (self.builtin("(compile-local)")?, self.builtin("(local,)")?);
        let name = self.definition()?.locals.name(local.index).to_vec();
        let name = self.keep_text(&name)?;
        let word = self.add_word(name, Meaning::Created { body: local.to_cell(), action: Some(action) })?;
        // Programs peek at the body of whatever FIND gives, and this one is no address.
        self.set_body(word, 0)?;
        let entry = &mut self.dictionary[word];
        (entry.immediate, entry.compile_only, entry.optimizer) = (true, true, Some(optimizer));
        self.declared(local).into_iter().for_each(|declared| declared.word = Some(word));
        Ok(word)
    }

    pub(super) fn local_for_word(&mut self, word: WordId) -> Option<LocalId> {
        let Meaning::Created { body, .. } = self.dictionary.get(word)?.meaning else { return None };
        let local = LocalId::from_cell(body);
        (self.declared(local)?.word == Some(word)).then_some(local)
    }

    /// As in Gforth, the code that a postponed local makes gets the value which the local has then.
    pub fn translate_local(&mut self, id: LocalId, mode: Mode) -> Outcome {
        let local = self.local(id)?;
        let (kind, compiler) = match (mode, local.kind) {
            (Mode::Interpreting, _) => return Err(self.local_out_of_reach(id)),
            (Mode::Compiling, _) => return self.compile_local_fetch(local),
            (Mode::Postponing, LocalKind::Action) => (LocalKind::Cell, "compile,"),
            (Mode::Postponing, LocalKind::Double) => (local.kind, "2literal"),
            (Mode::Postponing, LocalKind::Float) => (local.kind, "fliteral"),
            (Mode::Postponing, LocalKind::Complex) => (local.kind, "(z-literal)"),
            (Mode::Postponing, _) => (local.kind, "literal"),
        };
        self.compile_local_fetch(Local { kind, ..local })?;
        self.compile_builtin(compiler)
    }

    /// Compiles what naming the local does.
    pub fn compile_local_fetch(&mut self, local: Local) -> Outcome {
        match local.kind {
            LocalKind::Buffer(_) => return self.compile_local_address(local),
            LocalKind::Float => return self.compile(Prim::FLOAT_LOCAL_FETCH, local.offset),
            LocalKind::Complex => {
                self.compile(Prim::FLOAT_LOCAL_FETCH, local.offset)?;
                return self.compile(Prim::FLOAT_LOCAL_FETCH, local.offset + 8);
            }
            LocalKind::Double => self.compile(Prim::LOCAL_FETCH, local.offset + 8)?,
            _ => {}
        }
        self.compile(Prim::LOCAL_FETCH, local.offset)?;
        if local.kind == LocalKind::Action { self.compile(Prim::EXECUTE, 0) } else { Ok(()) }
    }

    pub fn compile_local_address(&mut self, local: Local) -> Outcome {
        self.compile(Prim::LOCAL_ADDRESS, local.offset)
    }

    pub fn compile_local_store(&mut self, Local { kind, offset }: Local) -> Outcome {
        match kind {
            LocalKind::Buffer(_) => {
                return Err(self.fail(Throw::BAD_NAME, "this local gives an address, which cannot change"));
            }
            LocalKind::Float => return self.compile(Prim::FLOAT_LOCAL_STORE, offset),
            LocalKind::Complex => {
                self.compile(Prim::FLOAT_LOCAL_STORE, offset + 8)?;
                return self.compile(Prim::FLOAT_LOCAL_STORE, offset);
            }
            LocalKind::Character => self.compile_literal(0xFF).and_then(|()| self.compile_builtin("and"))?,
            _ => {}
        }
        self.compile(Prim::LOCAL_STORE, offset)?;
        if kind == LocalKind::Double { self.compile(Prim::LOCAL_STORE, offset + 8) } else { Ok(()) }
    }
}
