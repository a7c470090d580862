//! Locals. Each has its own slot in one frame on the locals stack, made when the word is entered.

use super::{Compiler, System};
use crate::ir::Op;
use crate::runtime::{Cell, Outcome, Throw};
use crate::table::Prim;

/// Less than the guard beneath the locals stack, so that no frame reaches past that.
pub const LARGEST_FRAME: i64 = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum LocalKind {
    Cell,
    Character,
    Double,
    Float,
    /// An xt, which naming the local runs.
    Action,
    /// This many bytes, whose address naming the local gives.
    Buffer(u32),
}

impl LocalKind {
    pub fn bytes(self) -> i64 {
        match self {
            LocalKind::Double => 16,
            LocalKind::Buffer(bytes) => i64::from(bytes.max(1) + 7) & !7,
            _ => 8,
        }
    }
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
    pub fn with_frame(&self, ops: &[Op]) -> Vec<Op> {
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

impl System {
    /// Makes room in the frame for a local without a name.
    pub fn reserve_local(&mut self, kind: LocalKind) -> Outcome<Local> {
        let locals = &mut self.definition()?.locals;
        let local = Local { kind, offset: locals.bytes };
        if local.offset + kind.bytes() > LARGEST_FRAME {
            return Err(self.fail(Throw::OUT_OF_RANGE, "the locals of one definition are limited to 16 MiB"));
        }
        locals.bytes += kind.bytes();
        Ok(local)
    }

    /// Makes a local visible from here on. Nothing is stored in it yet.
    pub fn declare_local(&mut self, name: &[u8], kind: LocalKind) -> Outcome<Local> {
        let local = self.reserve_local(kind)?;
        let locals = &mut self.definition()?.locals;
        locals.named.push((name.into(), local, locals.scope));
        locals.scope = Scope(locals.named.len());
        Ok(local)
    }

    /// Parses the next name only if it is that of a local.
    pub fn parse_local(&mut self) -> Outcome<Option<Local>> {
        let (rest, name) = (self.get(Cell::ToIn), self.expect_name()?);
        let local = self.compiler.find_local(&name);
        if local.is_none() {
            self.set(Cell::ToIn, rest);
        }
        Ok(local)
    }

    /// Compiles what naming the local does.
    pub fn compile_local_fetch(&mut self, local: Local) -> Outcome {
        match local.kind {
            LocalKind::Buffer(_) => return self.compile_local_address(local),
            LocalKind::Float => return self.compile(Prim::FLOAT_LOCAL_FETCH, local.offset),
            LocalKind::Double => self.compile(Prim::LOCAL_FETCH, local.offset + 8)?,
            _ => {}
        }
        self.compile(Prim::LOCAL_FETCH, local.offset)?;
        if local.kind == LocalKind::Action { self.compile(Prim::EXECUTE, 0) } else { Ok(()) }
    }

    pub fn compile_local_address(&mut self, local: Local) -> Outcome {
        self.compile(Prim::LP_FETCH, 0)?;
        self.compile_literal(local.offset)?;
        self.compile(Prim::ADD, 0)
    }

    pub fn compile_local_store(&mut self, Local { kind, offset }: Local) -> Outcome {
        match kind {
            LocalKind::Buffer(_) => {
                return Err(self.fail(Throw::BAD_NAME, "this local gives an address, which cannot change"));
            }
            LocalKind::Float => return self.compile(Prim::FLOAT_LOCAL_STORE, offset),
            LocalKind::Character => self.compile_literal(0xFF).and_then(|()| self.compile_builtin("and"))?,
            _ => {}
        }
        self.compile(Prim::LOCAL_STORE, offset)?;
        if kind == LocalKind::Double { self.compile(Prim::LOCAL_STORE, offset + 8) } else { Ok(()) }
    }
}
