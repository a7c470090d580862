//! Flattens patterns, variants and rows into arrays.

use crate::trie::{self, Sequence};
use pathforth_table::packed::{self, DATA_HOME, FLOAT_HOME, GLUE_TARGET, NONE};
use pathforth_table::{
    ANY, BANKS, Bank, Boundary, ExpandedPattern, JumpOperand, PatternToken, Register, Row, VariantTable,
};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

/// One byte string compiles in an instant, where thousands of struct literals take seconds.
fn array<T: bytemuck::Pod>(name: &str, element: TokenStream, items: &[T]) -> TokenStream {
    let (name, count) = (Ident::new(name, Span::call_site()), items.len());
    let bytes = Literal::byte_string(bytemuck::cast_slice(items));
    quote!(pub(super) static #name: [#element; #count] = bytemuck::must_cast(*#bytes);)
}

/// An array that holds each sequence once, however often it is added.
struct Pool<T> {
    items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T: Copy + Eq + Hash> Pool<T> {
    fn new() -> Pool<T> {
        Pool { items: Vec::new(), starts: HashMap::new() }
    }

    fn start_of(&mut self, sequence: &[T]) -> usize {
        *self.starts.entry(sequence.to_vec()).or_insert_with(|| {
            self.items.extend(sequence);
            self.items.len() - sequence.len()
        })
    }
}

fn register(register: Option<Register>) -> u8 {
    match register {
        None => 0,
        Some(Register::Fixed(_, number)) => number,
        Some(Register::Home(Bank::Data, index)) => DATA_HOME + index,
        Some(Register::Home(Bank::Float, index)) => FLOAT_HOME + index,
    }
}

fn row(row: &Row, numbers: &mut Pool<i64>) -> Result<packed::PackedRow, &'static str> {
    let mut number = |value| {
        u8::try_from(numbers.start_of(&[value])).or(Err("the forms hold more than 256 different numbers"))
    };
    Ok(packed::PackedRow {
        immediate: number(row.immediate.constant)?,
        offset: number(row.address.offset.constant)?,
        encoding: row.encoding,
        registers: std::array::from_fn(|index| register(row.registers.get(index).copied())),
        base: register(row.address.base),
        index: register(row.address.index.map(|(index, _)| index)),
        immediate_argument: row.immediate.argument.unwrap_or(NONE),
        offset_argument: row.address.offset.argument.unwrap_or(NONE),
        target: match row.target {
            None => NONE,
            Some(JumpOperand::Argument(index)) => index,
            Some(JumpOperand::Glue(routine)) => GLUE_TARGET + routine,
        },
        stack: row.address.stack.map_or(NONE, |bank| bank as u8),
    })
}

/// A state as the selector holds it.
fn state(cached: [u8; 2]) -> u8 {
    cached[Bank::Data] + 4 * cached[Bank::Float]
}

/// The arrays that grow as patterns are added.
struct Packer {
    patterns: Vec<packed::PackedPattern>,
    token_lists: Vec<u16>,
    tokens: Pool<packed::PackedToken>,
    ranges: Pool<[i64; 2]>,
    variants: Vec<packed::PackedVariant>,
    row_lists: Pool<u16>,
    /// The numbers of the table's rows, in the order of their first use.
    rows: Pool<u16>,
    shapes: Pool<packed::VariantShape>,
}

impl Packer {
    /// Gives the index of the first.
    fn add_tokens(&mut self, tokens: &[PatternToken]) -> u32 {
        for token in tokens {
            let range = self.ranges.start_of(&[[token.range.0, token.range.1]]) as u16;
            let number = self.tokens.start_of(&[packed::PackedToken { primitive: token.primitive, range }]);
            self.token_lists.push(number as u16);
        }
        (self.token_lists.len() - tokens.len()) as u32
    }

    fn add_pattern(&mut self, pattern: &ExpandedPattern) -> Result<(), &'static str> {
        let guarded = pattern.tokens.iter().enumerate().filter(|(_, token)| token.range != ANY);
        let first_token = self.add_tokens(&pattern.tokens);
        self.patterns.push(packed::PackedPattern {
            first_variant: self.variants.len() as u32,
            first_token,
            origin: pattern.origin,
            guarded: guarded.map(|(index, _)| 1 << index).sum(),
            variants: pattern.variants.len().try_into().or(Err("a pattern has at most 255 variants"))?,
            tokens: pattern.tokens.len() as u8,
            state_mask: state(pattern.touches.map(|touches| if touches { 0b11 } else { 0 })),
            canonical: u8::from(pattern.boundary == Boundary::Canonical),
        });
        let mut in_order: Vec<_> = pattern.variants.iter().collect();
        in_order.sort_by_key(|variant| (state(variant.before), variant.after));
        for variant in in_order {
            let shape = packed::VariantShape {
                cost: variant.cost,
                same_home: variant.same_home,
                other_home: variant.other_home,
                before: state(variant.before),
                after: state(variant.after),
                rows: variant.rows.len().try_into().or(Err("a variant has at most 255 instructions"))?,
                features: variant.features,
                moved: variant.moved,
                moved_at_exit: variant.moved_at_exit,
            };
            let shape = self.shapes.start_of(&[shape]);
            let rows: Vec<_> = variant.rows.iter().map(|&row| self.rows.start_of(&[row]) as u16).collect();
            self.variants.push(packed::PackedVariant {
                first_row: (self.row_lists.start_of(&rows) as u32).to_le_bytes(),
                shape: shape.try_into().or(Err("the table has too many kinds of variant"))?,
            });
        }
        Ok(())
    }

    /// The omissions, and their reasons as the lines of one text.
    fn add_omissions(&mut self, table: &VariantTable) -> (Vec<packed::PackedOmission>, String) {
        let (mut omissions, mut reasons) = (Vec::new(), Pool::new());
        for same_sequence in table.omissions.chunk_by(|a, b| a.tokens == b.tokens) {
            let first_token = self.add_tokens(&same_sequence[0].tokens).to_le_bytes();
            omissions.extend(same_sequence.iter().map(|omission| packed::PackedOmission {
                first_token,
                tokens: omission.tokens.len() as u8,
                before: omission.before.map_or(NONE, state),
                reason: reasons.start_of(&[omission.reason.as_str()]) as u8,
            }));
        }
        (omissions, reasons.items.join("\n"))
    }
}

/// The patterns that differ only in the arguments that they allow.
///
/// Those that only the optimiser needs come last, so that a short program touches few pages of the table.
fn by_sequence(patterns: &[ExpandedPattern]) -> Vec<(Vec<u16>, Vec<&ExpandedPattern>)> {
    let mut groups: BTreeMap<Vec<u16>, Vec<_>> = BTreeMap::new();
    for pattern in patterns {
        groups.entry(pattern.tokens.iter().map(|token| token.primitive).collect()).or_default().push(pattern);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, alike)| alike[0].is_for_optimiser);
    groups
}

pub fn arrays(table: &VariantTable) -> Result<TokenStream, &'static str> {
    let mut packer = Packer {
        patterns: Vec::new(),
        token_lists: Vec::new(),
        tokens: Pool::new(),
        ranges: Pool::new(),
        variants: Vec::new(),
        row_lists: Pool::new(),
        rows: Pool::new(),
        shapes: Pool::new(),
    };
    let (transitions, patterns) = table.patterns.split_at(BANKS.len());
    for pattern in transitions {
        packer.add_pattern(pattern)?;
    }
    let mut sequences = Vec::new();
    for (primitives, alike) in by_sequence(patterns) {
        let first = packer.patterns.len();
        for pattern in alike {
            packer.add_pattern(pattern)?;
        }
        sequences.push(Sequence { primitives, patterns: first..packer.patterns.len() });
    }
    let nodes = trie::build(table.primitives.len(), &sequences)?;
    let (omissions, reasons) = packer.add_omissions(table);
    let mut numbers = Pool::new();
    let rows = packer.rows.items.iter().map(|&number| row(&table.rows[usize::from(number)], &mut numbers));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let arrays = [
        array("NODES", quote!(packed::TrieNode), &nodes),
        array("PATTERNS", quote!(packed::PackedPattern), &packer.patterns),
        array("TOKEN_LISTS", quote!(u16), &packer.token_lists),
        array("TOKENS", quote!(packed::PackedToken), &packer.tokens.items),
        array("RANGES", quote!([i64; 2]), &packer.ranges.items),
        array("VARIANTS", quote!(packed::PackedVariant), &packer.variants),
        array("ROW_LISTS", quote!(u16), &packer.row_lists.items),
        array("SHAPES", quote!(packed::VariantShape), &packer.shapes.items),
        array("ROWS", quote!(packed::PackedRow), &rows),
        array("NUMBERS", quote!(i64), &numbers.items),
        array("OMISSIONS", quote!(packed::PackedOmission), &omissions),
    ];
    Ok(quote!(#(#arrays)* pub(super) static REASONS: &str = #reasons;))
}
