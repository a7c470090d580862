//! How word sets are declared.
//!
//! A word set has words written in Rust and a text of words written in Forth. In that text every
//! definition starts a line, below `\` lines that describe it:
//!
//! ```text
//! \ Doubles a number.            \ Internal: hidden from programs.     \ A variable.
//! : double ( n -- n2 ) 2* ;      : (helper) ( -- ) ... ; immediate     variable counter
//! ```
//!
//! `N constant NAME`, `N buffer: NAME` and a field's `N offset: NAME` work too, and for what each task
//! has, `user NAME` and `N user-buffer: NAME`. After the `;`, `seldom` marks a slow path, and
//! `zero-test: NAME` names a cheaper word. A colon definition is read when it is first looked up,
//! in decimal and with only built-in words visible, so start-up does not pay for it.
//! It must define no other word, not even a quotation or a DOES> part.

use super::System;
use crate::dictionary::Effect;
use crate::forth::BuiltinSource;
use crate::ir::WordId;
use crate::runtime::{Cell, CellFunction, Leaf, Outcome, Task, User};
use std::panic::Location;

pub type Function = fn(&mut System) -> Outcome;

/// Starts the description of a word that only other built-in words can find.
pub const INTERNAL: &str = "Internal:";

pub struct WordSet {
    pub name: &'static str,
    pub words: &'static [Builtin],
    pub sources: &'static [BuiltinSource],
    /// Runs once every set is in the dictionary.
    pub prepare: Option<Function>,
}

/// What a word written in Rust needs, and does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    OnSystem(Function),
    OnTask(fn(&mut Task) -> Outcome),
    Leaf(Leaf),
    Variable(Cell),
    UserVariable(User),
    /// Gives the word its meaning when it is first looked up.
    Lazy(fn(&mut System, WordId) -> Outcome),
}

/// A word written in Rust.
pub struct Builtin {
    pub name: &'static str,
    /// Its stack comment, for people.
    pub comment: &'static str,
    /// Optimised callers rely on it, so it must be exact.
    pub effect: Option<Effect>,
    pub doc: &'static str,
    pub origin: &'static Location<'static>,
    pub(super) action: Action,
    pub(super) immediate: bool,
    pub(super) compile_only: bool,
    pub(super) compilation: Option<&'static Builtin>,
}

/// The effect of a word whose items vary in number, or that looks beneath them or runs the program's code.
pub const VARIES: Option<Effect> = None;

/// The effect of a word that takes and gives these numbers of cells.
pub const fn cells(inputs: u8, outputs: u8) -> Option<Effect> {
    cells_and_floats([inputs, outputs], [0, 0])
}

/// Each pair is the number taken and the number given.
pub const fn cells_and_floats(cells: [u8; 2], floats: [u8; 2]) -> Option<Effect> {
    Some(Effect { inputs: [cells[0], floats[0]], outputs: [cells[1], floats[1]] })
}

#[track_caller]
const fn declare(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    action: Action,
) -> Builtin {
    let origin = Location::caller();
    Builtin {
        name,
        comment,
        effect,
        doc,
        origin,
        action,
        immediate: false,
        compile_only: false,
        compilation: None,
    }
}

/// Declares a word that needs the dictionary, the compiler or the sources.
#[track_caller]
pub const fn word(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    run: Function,
) -> Builtin {
    declare(name, comment, effect, doc, Action::OnSystem(run))
}

/// Declares a word that needs only the running task.
#[track_caller]
pub const fn task_word(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    run: fn(&mut Task) -> Outcome,
) -> Builtin {
    declare(name, comment, effect, doc, Action::OnTask(run))
}

/// Declares a word that takes up to three cells and gives one, and changes no memory.
#[track_caller]
pub const fn reading_leaf(
    name: &'static str,
    comment: &'static str,
    inputs: u8,
    doc: &'static str,
    run: CellFunction,
) -> Builtin {
    declare(name, comment, cells(inputs, 1), doc, Action::Leaf(Leaf::Reading(run)))
}

/// As [`reading_leaf`], for one that may change memory.
#[track_caller]
pub const fn writing_leaf(
    name: &'static str,
    comment: &'static str,
    inputs: u8,
    doc: &'static str,
    run: CellFunction,
) -> Builtin {
    declare(name, comment, cells(inputs, 1), doc, Action::Leaf(Leaf::Writing(run)))
}

/// Declares a function of one float.
#[track_caller]
pub const fn float_leaf(name: &'static str, doc: &'static str, run: extern "C" fn(f64) -> f64) -> Builtin {
    declare(name, "( F: r1 -- r2 )", cells_and_floats([0, 0], [1, 1]), doc, Action::Leaf(Leaf::Float(run)))
}

/// Declares a function of two floats.
#[track_caller]
pub const fn two_float_leaf(
    name: &'static str,
    doc: &'static str,
    run: extern "C" fn(f64, f64) -> f64,
) -> Builtin {
    declare(
        name,
        "( F: r1 r2 -- r3 )",
        cells_and_floats([0, 0], [2, 1]),
        doc,
        Action::Leaf(Leaf::TwoFloats(run)),
    )
}

/// Declares a word that costs nothing until it is looked up. Then `prepare` must give it a meaning.
#[track_caller]
pub const fn lazy(
    name: &'static str,
    comment: &'static str,
    doc: &'static str,
    prepare: fn(&mut System, WordId) -> Outcome,
) -> Builtin {
    declare(name, comment, VARIES, doc, Action::Lazy(prepare))
}

/// Declares a word that gives the address of a variable which Rust uses too.
#[track_caller]
pub const fn variable(name: &'static str, cell: Cell, doc: &'static str) -> Builtin {
    declare(name, "( -- addr )", cells(0, 1), doc, Action::Variable(cell))
}

/// As [`variable`], for one that each task has.
#[track_caller]
pub const fn user_variable(name: &'static str, cell: User, doc: &'static str) -> Builtin {
    declare(name, "( -- addr )", cells(0, 1), doc, Action::UserVariable(cell))
}

impl Builtin {
    pub(super) fn leaf_address(&self) -> usize {
        if let Action::Leaf(leaf) = self.action { leaf.address() } else { 0 }
    }

    pub const fn immediate(self) -> Builtin {
        Builtin { immediate: true, ..self }
    }

    /// An immediate word that makes no sense outside a definition.
    pub const fn compile_only(self) -> Builtin {
        Builtin { immediate: true, compile_only: true, ..self }
    }

    /// Gives the word another behaviour while compiling.
    pub const fn compiling(self, compilation: &'static Builtin) -> Builtin {
        Builtin { compilation: Some(compilation), ..self }
    }
}
