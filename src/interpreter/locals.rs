//! Locals. Each has its own slot in one frame on the locals stack, made when the word is entered.

use super::{Compiler, Forth};
use crate::ir::Op;
use crate::runtime::Outcome;
use crate::table::Prim;

#[derive(Clone, Copy, PartialEq)]
pub enum LocalKind {
    Cell,
    Double,
    Float,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub kind: LocalKind,
    /// In bytes, from the start of the frame.
    pub offset: i64,
}

/// The visible locals: one more than the index of the newest, which links to the others.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Scope(usize);

#[derive(Default)]
pub(super) struct Locals {
    named: Vec<(Box<[u8]>, Local, Scope)>,
    pub scope: Scope,
    bytes: i64,
}

impl Locals {
    /// The locals that are visible in both.
    pub fn common(&self, mut a: Scope, mut b: Scope) -> Scope {
        while a != b {
            let newer = if a > b { &mut a } else { &mut b };
            *newer = self.named[newer.0 - 1].2;
        }
        a
    }

    /// A definition's operations, with the frame made at its start and released at each exit.
    pub fn with_frame(&self, ops: &[Op]) -> Box<[Op]> {
        if self.bytes == 0 {
            return ops.into();
        }
        let frame = |bytes: i64, beside: &Op| Op::new(Prim::LOCALS, bytes).at(beside.position);
        let rest = ops
            .iter()
            .flat_map(|op| (op.prim == Prim::EXIT).then(|| frame(-self.bytes, op)).into_iter().chain([*op]));
        [frame(self.bytes, &ops[0])].into_iter().chain(rest).collect()
    }
}

impl Compiler {
    #[inline]
    pub fn find_local(&self, name: &[u8]) -> Option<Local> {
        let locals = &self.open.last()?.locals;
        let at = |scope: Scope| locals.named.get(scope.0.wrapping_sub(1));
        let mut visible = std::iter::successors(at(locals.scope), |entry| at(entry.2));
        visible.find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1)
    }
}

impl Forth {
    /// Makes a local visible from here on. Nothing is stored in it yet.
    pub fn declare_local(&mut self, name: &[u8], kind: LocalKind) -> Outcome<Local> {
        let locals = &mut self.definition()?.locals;
        let local = Local { kind, offset: locals.bytes };
        locals.bytes += if kind == LocalKind::Double { 16 } else { 8 };
        locals.named.push((name.into(), local, locals.scope));
        locals.scope = Scope(locals.named.len());
        Ok(local)
    }

    pub fn compile_local_fetch(&mut self, Local { kind, offset }: Local) -> Outcome {
        if kind == LocalKind::Double {
            self.compile(Prim::LOCAL_FETCH, offset + 8)?;
        }
        self.compile(
            if kind == LocalKind::Float { Prim::FLOAT_LOCAL_FETCH } else { Prim::LOCAL_FETCH },
            offset,
        )
    }

    pub fn compile_local_store(&mut self, Local { kind, offset }: Local) -> Outcome {
        self.compile(
            if kind == LocalKind::Float { Prim::FLOAT_LOCAL_STORE } else { Prim::LOCAL_STORE },
            offset,
        )?;
        if kind == LocalKind::Double { self.compile(Prim::LOCAL_STORE, offset + 8) } else { Ok(()) }
    }
}
