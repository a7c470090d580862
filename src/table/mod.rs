//! The variant table that `build.rs` and `codegen-macros` generate from `primitives/`.

mod meaning;
mod pattern;

pub use generated::{FOLDS_FETCHES, INDEX_SHIFTS};
pub use meaning::{MeaningMachine, Place, Trap};
pub use pathforth_table::{
    Access, Argument, BANKS, Bank, Boundary, CACHE_SIZE, Callee, DISTANCE, LONGEST_PATTERN, OpFlow, Pointer,
    Role, Storage, Term, Traits, packed,
};
pub use pattern::{
    Missing, Operands, Pattern, State, Trie, Variant, encode, features, has_short_jump, is_jump,
    missing_features, number,
};

mod generated {
    use super::meaning::*;
    use super::{Description, Operands, Prim, Rule, packed};
    use crate::target::Encoded;

    include!(concat!(env!("OUT_DIR"), "/table.rs"));
}

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A primitive or phrase. Those that the compiler names in its source have a constant here.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Prim(u16);

/// What a spec says about a primitive.
pub struct Description {
    pub name: &'static str,
    pub doc: &'static str,
    pub effect: &'static str,
    /// The spec's `file:line`.
    pub origin: &'static str,
    /// Items of the data, float and return stacks.
    pub inputs: [u8; 3],
    pub outputs: [u8; 3],
    pub traits: Traits,
    pub gives_flag: bool,
    pub has_meaning: bool,
    /// For each output, the input that it copies, if that is all the primitive does.
    pub shuffle: Option<&'static [u8]>,
    pub phrase: Option<&'static [Term]>,
}

/// An algebraic rewrite; an empty guard always holds.
pub struct Rule {
    pub from: &'static [Term],
    pub to: &'static [Term],
    pub guard: &'static [Term],
    /// It waits until the other rules have done their work, and all of a word's code is known.
    pub late: bool,
    pub origin: &'static str,
}

impl Prim {
    pub fn all() -> impl ExactSizeIterator<Item = Prim> {
        (0..generated::DESCRIPTIONS.len() as u16).map(Prim)
    }

    pub fn named(name: &str) -> Option<Prim> {
        Prim::all().find(|prim| prim.name == name)
    }

    #[inline]
    pub fn from_number(number: u16) -> Prim {
        Prim(number)
    }

    #[inline]
    pub fn number(self) -> u16 {
        self.0
    }

    #[inline(always)]
    pub fn describe(self) -> &'static Description {
        &generated::DESCRIPTIONS[usize::from(self.0)]
    }

    /// The rules whose left side ends in this primitive.
    #[inline]
    pub fn rules(self) -> &'static [Rule] {
        self.part_of(generated::RULES, &generated::RULE_STARTS)
    }

    pub fn has_late_rules(self) -> bool {
        self.rules().last().is_some_and(|rule| rule.late)
    }

    /// Rules whose right side gives the bits that may be set in this primitive's result.
    pub fn bounds(self) -> &'static [Rule] {
        self.part_of(generated::BOUNDS, &generated::BOUND_STARTS)
    }

    #[inline]
    fn part_of(self, rules: &'static [Rule], starts: &[u16]) -> &'static [Rule] {
        let number = usize::from(self.0);
        &rules[starts[number].into()..starts[number + 1].into()]
    }

    /// Runs the meaning. Items are listed stack by stack, the deepest first, and floats as bits.
    pub fn apply(
        self,
        argument: i64,
        inputs: &[i64],
        outputs: &mut [i64],
        machine: &mut dyn MeaningMachine,
    ) -> Result<(), Trap> {
        generated::apply(self.0, argument, inputs, outputs, machine)
    }

    /// Runs a meaning that needs nothing but its inputs.
    pub fn fold(self, inputs: &[i64], outputs: &mut [i64]) -> Result<(), Trap> {
        self.apply(0, inputs, outputs, &mut meaning::Nothing)
    }
}

impl std::ops::Deref for Prim {
    type Target = Description;

    #[inline(always)]
    fn deref(&self) -> &Description {
        self.describe()
    }
}

impl std::fmt::Debug for Prim {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Description {
    #[inline]
    pub fn uses_return_stack(&self) -> bool {
        self.inputs[2] + self.outputs[2] > 0
    }

    /// Whether a word that has it may use the return stack or the locals of the words that call it.
    #[inline]
    pub fn may_reach_callers(&self) -> bool {
        use Pointer::{Locals, Return};
        self.uses_return_stack()
            || matches!(
                self.traits.role,
                Role::GivesPointer(Return | Locals) | Role::SetsPointer(Return | Locals)
            )
    }

    #[inline]
    pub fn uses_floats(&self) -> bool {
        self.inputs[1] + self.outputs[1] > 0
    }
}
