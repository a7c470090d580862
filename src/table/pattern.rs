//! Patterns, their variants, and the trie that finds them.

use super::{Bank, Prim, generated, packed};
use crate::target::Encoded;
use std::sync::OnceLock;

/// How many items of each stack are in registers: cells in the low two bits, floats above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(pub u8);

impl State {
    #[inline(always)]
    pub fn cached(self, bank: Bank) -> u8 {
        self.0 >> (2 * bank as u8) & 3
    }

    /// The same, but with `cached` items of one bank.
    #[inline(always)]
    pub fn with(self, bank: Bank, cached: u8) -> State {
        let shift = 2 * bank as u8;
        State(self.0 & !(3 << shift) | cached << shift)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl std::fmt::Display for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.cached(Bank::Float) {
            0 => write!(formatter, "{}", self.0),
            floats => write!(formatter, "{}f{floats}", self.cached(Bank::Data)),
        }
    }
}

#[inline(always)]
fn token(index: usize) -> (Prim, [i64; 2]) {
    let token = generated::TOKENS[usize::from(generated::TOKEN_LISTS[index])];
    (Prim(token.primitive), generated::RANGES[usize::from(token.range)])
}

/// A primitive, a superinstruction, or the transitions of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern(u16);

impl Pattern {
    pub fn all() -> impl ExactSizeIterator<Item = Pattern> + DoubleEndedIterator {
        (0..generated::PATTERNS.len() as u16).map(Pattern)
    }

    pub fn transitions(bank: Bank) -> Pattern {
        Pattern(bank as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The number of operations that it covers.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.tokens.into()
    }

    /// The operation at `index`, with the least and the greatest argument that it may have.
    #[inline(always)]
    pub fn token(self, index: usize) -> (Prim, [i64; 2]) {
        token(self.first_token as usize + index)
    }

    pub fn variants(self) -> impl ExactSizeIterator<Item = (Variant, &'static packed::VariantShape)> {
        let first = self.first_variant as usize;
        let rows = generated::VARIANTS[first..first + usize::from(self.variants)].iter().enumerate();
        rows.map(move |(index, row)| {
            (
                Variant { number: (first + index) as u32, pattern: self.0, shape: row.shape },
                &generated::SHAPES[usize::from(row.shape)],
            )
        })
    }

    /// The `file:line` of the spec that it comes from.
    pub fn origin(self) -> &'static str {
        generated::ORIGINS.lines().nth(self.origin.into()).unwrap_or_default()
    }
}

impl std::ops::Deref for Pattern {
    type Target = packed::PackedPattern;

    #[inline(always)]
    fn deref(&self) -> &packed::PackedPattern {
        &generated::PATTERNS[usize::from(self.0)]
    }
}

/// A sequence that one might expect to have a variant, but which has none.
pub struct Missing {
    /// Each operation, with the least and the greatest argument that it may have.
    pub tokens: Vec<(Prim, [i64; 2])>,
    /// The state in which no variant starts; none if there is no variant at all.
    pub before: Option<State>,
    pub reason: &'static str,
}

impl Missing {
    pub fn all() -> impl Iterator<Item = Missing> {
        let reasons: Vec<_> = generated::REASONS.lines().collect();
        generated::OMISSIONS.iter().map(move |omission| {
            let first = u32::from_le_bytes(omission.first_token) as usize;
            Missing {
                tokens: (first..first + usize::from(omission.tokens)).map(token).collect(),
                before: (omission.before != packed::NONE).then_some(State(omission.before)),
                reason: reasons[usize::from(omission.reason)],
            }
        })
    }
}

/// A pattern's code for one pair of states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    number: u32,
    pattern: u16,
    shape: u16,
}

impl Variant {
    #[inline(always)]
    pub fn pattern(self) -> Pattern {
        Pattern(self.pattern)
    }

    #[inline(always)]
    pub fn instructions(self) -> impl ExactSizeIterator<Item = &'static packed::PackedRow> {
        let first = u32::from_le_bytes(generated::VARIANTS[self.number as usize].first_row);
        let list = &generated::ROW_LISTS[first as usize..][..self.rows.into()];
        list.iter().map(|&row| &generated::ROWS[usize::from(row)])
    }
}

impl std::ops::Deref for Variant {
    type Target = packed::VariantShape;

    #[inline(always)]
    fn deref(&self) -> &packed::VariantShape {
        &generated::SHAPES[usize::from(self.shape)]
    }
}

/// The patterns that begin with some sequence of primitives.
#[derive(Clone, Copy, PartialEq)]
pub struct Trie(u16);

impl Trie {
    #[inline(always)]
    pub fn starting_with(prim: Prim) -> Trie {
        Trie(prim.0)
    }

    #[inline(always)]
    pub fn followed_by(self, prim: Prim) -> Option<Trie> {
        let child = usize::from(generated::NODES[usize::from(self.0)].children) + usize::from(prim.0);
        (generated::NODES.get(child)?.parent == self.0).then_some(Trie(child as u16))
    }

    /// The patterns that end here; they differ in the arguments that they allow.
    #[inline(always)]
    pub fn patterns(self) -> impl Iterator<Item = Pattern> {
        let node = &generated::NODES[usize::from(self.0)];
        (node.first_pattern..node.first_pattern + node.patterns).map(Pattern)
    }
}

/// This processor's features, as the bits that variants need.
pub fn features() -> u8 {
    static DETECTED: OnceLock<u8> = OnceLock::new();
    *DETECTED.get_or_init(generated::detect_features)
}

/// The names of the features that `needed` has and `present` lacks.
pub fn missing_features(needed: u8, present: u8) -> impl Iterator<Item = &'static str> {
    let named = generated::FEATURES.iter().enumerate();
    named.filter(move |(bit, _)| (needed & !present) >> bit & 1 == 1).map(|(_, &name)| name)
}

/// The operands of one instruction. For a jump, `offset` is the distance from its end.
#[derive(Clone, Copy, Default)]
pub struct Operands {
    pub registers: [u8; 4],
    pub base: u8,
    pub index: u8,
    pub short: bool,
    pub offset: i32,
    pub immediate: i64,
}

/// Appends one instruction.
pub fn encode(encoding: u16, operands: &Operands, code: &mut Vec<u8>) {
    Encoded::append(
        code,
        #[inline(always)]
        |out| generated::encode(encoding, operands, out),
    );
}

/// The number that a row gives by its index.
#[inline]
pub fn number(index: u8) -> i64 {
    generated::NUMBERS[usize::from(index)]
}

#[inline]
pub fn has_short_jump(encoding: u16) -> bool {
    generated::HAS_SHORT_JUMP[usize::from(encoding)]
}

/// Whether the instruction's only operand is where it leads.
#[inline]
pub fn is_jump(encoding: u16) -> bool {
    generated::IS_JUMP[usize::from(encoding)]
}
