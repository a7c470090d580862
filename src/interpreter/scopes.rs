//! The locals of one definition, and which of them are visible.
//!
//! Each local was declared while some others were visible, so the locals form a tree, and a scope is
//! the path from one of them to the root. A hash table holds the names on the present path. Moving
//! to another scope costs only the locals in which the two differ.

use crate::dictionary::hash_name;
use crate::ir::{Op, WordId};
use crate::table::Prim;
use hashbrown::HashTable;
use std::ops::Range;

/// Less than the guard beneath the locals stack, so that no frame reaches past that.
pub const LARGEST_FRAME: i64 = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum LocalKind {
    Cell,
    Character,
    Double,
    Float,
    /// Two floats.
    Complex,
    /// An xt, which naming the local runs.
    Action,
    /// This many bytes, whose address naming the local gives.
    Buffer(u32),
}

impl LocalKind {
    pub fn holds_floats(self) -> bool {
        matches!(self, LocalKind::Float | LocalKind::Complex)
    }

    pub fn bytes(self) -> i64 {
        match self {
            LocalKind::Double | LocalKind::Complex => 16,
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

/// A local with a name, in the definition of a word. It is aligned so that a look-up's result is copied whole.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(8))]
pub struct LocalId {
    pub(super) definition: WordId,
    pub(super) index: u32,
}

/// The visible locals, by the index of the newest.
pub(super) type Scope = Option<u32>;

pub(super) struct Declared {
    pub local: Local,
    /// The word that stands for it, once a program has asked for one.
    pub word: Option<WordId>,
    name: Range<u32>,
    hash: u64,
    outer: Scope,
    /// The local of the same name that it hides.
    hidden: Option<u32>,
    is_visible: bool,
}

#[derive(Default)]
pub(super) struct Locals {
    pub declared: Vec<Declared>,
    names: Vec<u8>,
    /// The newest visible local of each name.
    by_name: HashTable<u32>,
    /// The [`signature`] of every local, which rules out most other names at once.
    signatures: u64,
    scope: Scope,
    pub frame_bytes: i64,
}

/// One bit, from a name's length and its first letter in either case.
#[inline]
fn signature(name: &[u8]) -> u64 {
    1 << ((usize::from(name.first().map_or(0, |first| first & 31)) + 7 * name.len()) % 64)
}

impl Locals {
    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub fn name(&self, index: u32) -> &[u8] {
        let Range { start, end } = self.declared[index as usize].name;
        &self.names[start as usize..end as usize]
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        if self.signatures == 0 || self.signatures & signature(name) == 0 {
            return None;
        }
        self.by_name.find(hash_name(name), |&index| self.name(index).eq_ignore_ascii_case(name)).copied()
    }

    /// Makes a local visible from here on. False if there is no memory for it.
    pub fn declare(&mut self, name: &[u8], local: Local) -> bool {
        let Locals { declared, names, by_name, .. } = self;
        if declared.try_reserve(1).is_err()
            || names.try_reserve(name.len()).is_err()
            || by_name.try_reserve(1, |&index| declared[index as usize].hash).is_err()
        {
            return false;
        }
        let (hidden, start) = (self.find(name), self.names.len() as u32);
        self.names.extend(name);
        self.signatures |= signature(name);
        self.declared.push(Declared {
            local,
            word: None,
            name: start..self.names.len() as u32,
            hash: hash_name(name),
            outer: self.scope,
            hidden,
            is_visible: false,
        });
        self.show(self.declared.len() as u32 - 1);
        true
    }

    /// The locals of `other` that are visible now.
    pub fn common(&self, mut other: Scope) -> Scope {
        while let Some(entry) =
            other.map(|index| &self.declared[index as usize]).filter(|entry| !entry.is_visible)
        {
            other = entry.outer;
        }
        other
    }

    pub fn enter(&mut self, scope: Scope) {
        let common = self.common(scope);
        while let Some(newest) = self.scope.filter(|_| self.scope != common) {
            self.hide(newest);
        }
        let path = std::iter::successors(scope, |&index| self.declared[index as usize].outer);
        let missing: Vec<_> = path.take_while(|&index| Some(index) != common).collect();
        for index in missing.into_iter().rev() {
            self.show(index);
        }
    }

    /// The local must have been declared in the present scope.
    fn show(&mut self, index: u32) {
        let Declared { hash, hidden, .. } = self.declared[index as usize];
        match self.by_name.find_mut(hash, |&each| Some(each) == hidden) {
            Some(slot) => *slot = index,
            None => _ = self.by_name.insert_unique(hash, index, |&each| self.declared[each as usize].hash),
        }
        self.declared[index as usize].is_visible = true;
        self.scope = Some(index);
    }

    /// The local must be the newest that is visible.
    fn hide(&mut self, index: u32) {
        let Declared { hash, hidden, outer, .. } = self.declared[index as usize];
        let mut slot = self.by_name.find_entry(hash, |&each| each == index).expect("it is visible");
        match hidden {
            Some(hidden) => *slot.get_mut() = hidden,
            None => _ = slot.remove(),
        }
        self.declared[index as usize].is_visible = false;
        self.scope = outer;
    }

    /// A definition's operations, with the frame made at its start and released at each exit.
    /// None if there is no memory for them.
    pub fn with_frame(&self, ops: &[Op]) -> Option<Vec<Op>> {
        let mut all = Vec::new();
        if self.frame_bytes == 0 {
            all.try_reserve_exact(ops.len()).ok()?;
            all.extend(ops);
            return Some(all);
        }
        let exits = ops.iter().filter(|op| op.prim == Prim::EXIT).count();
        all.try_reserve_exact(1 + ops.len() + exits).ok()?;
        all.push(Op::new(Prim::LOCALS, self.frame_bytes).at(ops[0].position));
        for &op in ops {
            if op.prim == Prim::EXIT {
                all.push(Op::new(Prim::LOCALS, -self.frame_bytes).at(op.position));
            }
            all.push(op);
        }
        Some(all)
    }
}
