//! Patterns, their variants, and the trie that finds them.

use super::{Bank, Prim, generated, packed};
use std::sync::OnceLock;

/// How many items of each stack are in registers: cells in the low two bits, floats above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(pub u8);

impl State {
    pub fn cached(self, bank: Bank) -> u8 {
        self.0 >> (2 * bank as u8) & 3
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

/// A primitive, a superinstruction, or the transitions of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern(u16);

impl Pattern {
    pub fn all() -> impl ExactSizeIterator<Item = Pattern> {
        (0..generated::PATTERNS.len() as u16).map(Pattern)
    }

    pub fn transitions(bank: Bank) -> Pattern {
        Pattern(bank as u16)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The number of operations that it covers.
    pub fn length(self) -> usize {
        self.tokens.into()
    }

    /// The operation at `index`, with the least and the greatest argument that it may have.
    pub fn token(self, index: usize) -> (Prim, [i64; 2]) {
        let token = generated::TOKENS[self.first_token as usize + index];
        (Prim(token.primitive), generated::RANGES[usize::from(token.range)])
    }

    pub fn variants(self) -> impl ExactSizeIterator<Item = (Variant, &'static packed::Shape)> {
        let first = self.first_variant as usize;
        let rows = generated::VARIANTS[first..first + usize::from(self.variants)].iter().enumerate();
        rows.map(move |(index, row)| {
            (Variant((first + index) as u32), &generated::SHAPES[usize::from(row.shape)])
        })
    }

    /// The `file:line` of the spec that it comes from.
    pub fn origin(self) -> &'static str {
        generated::ORIGINS.lines().nth(self.origin.into()).unwrap_or_default()
    }
}

impl std::ops::Deref for Pattern {
    type Target = packed::Pattern;

    fn deref(&self) -> &packed::Pattern {
        &generated::PATTERNS[usize::from(self.0)]
    }
}

/// A pattern's code for one pair of states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant(u32);

impl Variant {
    fn packed(self) -> &'static packed::Variant {
        &generated::VARIANTS[self.0 as usize]
    }

    pub fn pattern(self) -> Pattern {
        Pattern(self.packed().pattern)
    }

    pub fn instructions(self) -> impl ExactSizeIterator<Item = &'static packed::Row> {
        let list = &generated::ROW_LISTS[self.packed().first_row as usize..][..self.rows.into()];
        list.iter().map(|&row| &generated::ROWS[usize::from(row)])
    }
}

impl std::ops::Deref for Variant {
    type Target = packed::Shape;

    fn deref(&self) -> &packed::Shape {
        &generated::SHAPES[usize::from(self.packed().shape)]
    }
}

/// The patterns that begin with some sequence of primitives.
#[derive(Clone, Copy)]
pub struct Trie(&'static packed::Node);

impl Trie {
    pub fn starting_with(prim: Prim) -> Trie {
        Trie(&generated::NODES[usize::from(prim.0)])
    }

    pub fn followed_by(self, prim: Prim) -> Option<Trie> {
        let children = &generated::NODES[self.0.first_child.into()..][..self.0.children.into()];
        children
            .binary_search_by_key(&prim.0, |child| child.primitive)
            .ok()
            .map(|index| Trie(&children[index]))
    }

    /// The patterns that end here; they differ in the arguments that they allow.
    pub fn patterns(self) -> impl Iterator<Item = Pattern> {
        (self.0.first_pattern..self.0.first_pattern + self.0.patterns).map(Pattern)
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

pub type Assembler = dynasmrt::SimpleAssembler;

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

pub fn encode(encoding: u16, operands: &Operands, out: &mut Assembler) {
    generated::encode(encoding, operands, out);
}

pub fn has_short_jump(encoding: u16) -> bool {
    generated::HAS_SHORT_JUMP[usize::from(encoding)]
}
