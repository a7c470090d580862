//! Stack IR: what a word keeps, what the optimiser takes and gives, and what the selector reads.
//!
//! A body is a flat list of primitives. Labels are primitives too, numbered from zero in each body.

pub mod loops;

use crate::table::{Argument, Prim, Term};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A word's number in the dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WordId(pub u32);

impl WordId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Added to the number of a Rust word where its caller keeps other items in registers.
pub const HOLDS_ITEMS: i64 = 1 << 30;

/// From the top: the frame around it, the locals, float and data pointers, and where a THROW goes.
pub const CATCH_FRAME_CELLS: usize = 5;

/// A byte offset into all the source read so far. Zero stands for nowhere.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Pod, Zeroable,
)]
#[repr(transparent)]
pub struct Position(pub u32);

/// A way into a word's native code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub word: WordId,
    /// Items come in homes, not on the stacks.
    pub direct: bool,
}

impl Entry {
    pub fn canonical(word: WordId) -> Entry {
        Entry { word, direct: false }
    }

    pub fn index(self) -> usize {
        self.word.index() * 2 + usize::from(self.direct)
    }

    pub fn argument(self) -> i64 {
        self.index() as i64
    }

    pub fn from_argument(argument: i64) -> Entry {
        Entry { word: WordId((argument / 2) as u32), direct: argument % 2 == 1 }
    }
}

/// Which word an operation came from, and whether a frame lies on the return stack around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Context(u16);

impl Context {
    const FRAMED: u16 = 1 << 15;
    pub const MOST_INLINED: usize = Self::FRAMED as usize - 1;

    /// Inside the body's inlined call with this index.
    pub fn inside(inlined: usize) -> Context {
        Context(inlined as u16 + 1)
    }

    pub fn inlined(self) -> Option<usize> {
        usize::from(self.0 & !Self::FRAMED).checked_sub(1)
    }

    pub fn with_frame(self, framed: bool) -> Context {
        Context(self.0 | if framed { Self::FRAMED } else { 0 })
    }

    pub fn has_frame(self) -> bool {
        self.0 & Self::FRAMED != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Op {
    pub prim: Prim,
    pub context: Context,
    pub position: Position,
    pub argument: i64,
}

impl Op {
    pub fn new(prim: Prim, argument: i64) -> Op {
        Op { prim, context: Context::default(), position: Position::default(), argument }
    }

    pub fn at(self, position: Position) -> Op {
        Op { position, ..self }
    }

    /// The label that this operation defines or branches to.
    #[inline(always)]
    pub fn label(self) -> Option<usize> {
        (self.prim.traits.argument == Argument::Label).then_some(self.argument as usize)
    }

    /// The label that this operation branches to.
    pub fn target(self) -> Option<usize> {
        self.label().filter(|_| self.prim != Prim::LABEL)
    }

    /// Whether any primitive that it stands for passes the test.
    #[inline]
    pub fn has(self, test: impl Fn(Prim) -> bool) -> bool {
        let mut found = false;
        self.spell_out(|each| found |= test(each.prim));
        found
    }

    /// Calls `each` with the primitives that this operation stands for: itself, unless it is a phrase.
    #[inline(always)]
    pub fn spell_out(self, mut each: impl FnMut(Op)) {
        let Some(phrase) = self.prim.phrase else { return each(self) };
        for &term in phrase {
            each(match term {
                Term::Primitive(number) => Op { prim: Prim::from_number(number), ..self },
                Term::Literal(argument) => Op { prim: Prim::LIT, argument, ..self },
                _ => unreachable!("only rules have variables"),
            });
        }
    }
}

/// A call that the optimiser replaced by the callee's body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Inlined {
    pub word: WordId,
    pub call: Position,
    pub caller: Context,
}

/// Code ready for the selector: it has no phrases, and every path ends in a primitive that leaves.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub ops: Vec<Op>,
    pub inlined: Vec<Inlined>,
    /// How many operations at the end are rarely run. Their branches back make no loops.
    pub cold: usize,
    /// The size of the frame, where an operation's context has one.
    pub frame_cells: u32,
    /// Where each block starts, and how often it runs for one call. Only optimised code has these.
    pub frequencies: Vec<(u32, f32)>,
    /// It counts its runs, and will be replaced if it matters.
    pub is_provisional: bool,
}

impl Body {
    /// Adds operations before the one at `position`. They run as often as that one does.
    pub fn insert(&mut self, position: usize, ops: &[Op]) {
        self.ops.splice(position..position, ops.iter().copied());
        for (start, _) in self.frequencies.iter_mut().filter(|(start, _)| *start as usize > position) {
            *start += ops.len() as u32;
        }
    }

    pub fn frequency_at(&self, position: usize) -> Option<f32> {
        let following = self.frequencies.partition_point(|&(start, _)| start as usize <= position);
        Some(self.frequencies.get(following.checked_sub(1)?)?.1)
    }

    /// A word's own operations, as they are.
    pub fn plain(ops: &[Op]) -> Body {
        let mut body = Body { ops: Vec::with_capacity(ops.len() * 2), ..Body::default() };
        ops.iter().for_each(|op| op.spell_out(|each| body.ops.push(each)));
        body
    }
}
