//! Flattens patterns, variants and rows into arrays, and builds the trie that matches patterns.

use pathforth_table::packed::{self, DATA_HOME, FLOAT_HOME, GLUE_TARGET, NONE, Node};
use pathforth_table::{ANY, Bank, Boundary, Pattern, Register, Row, Table, Target};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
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

fn row(row: &Row, numbers: &mut Pool<i64>) -> Result<packed::Row, &'static str> {
    let mut number = |value| {
        u8::try_from(numbers.start_of(&[value])).or(Err("the forms hold more than 256 different numbers"))
    };
    Ok(packed::Row {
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
            Some(Target::Argument(index)) => index,
            Some(Target::Glue(routine)) => GLUE_TARGET + routine,
        },
        stack: row.address.stack.map_or(NONE, |bank| bank as u8),
    })
}

/// Fills in `nodes[node]` for `patterns`, which agree in their first `depth` primitives.
fn grow(nodes: &mut Vec<Node>, node: usize, patterns: &[(u16, &Pattern)], depth: usize) {
    let (ending, longer) =
        patterns.split_at(patterns.partition_point(|(_, each)| each.tokens.len() == depth));
    let groups: Vec<_> =
        longer.chunk_by(|a, b| a.1.tokens[depth].primitive == b.1.tokens[depth].primitive).collect();
    let first_child = nodes.len();
    nodes[node] = Node {
        primitive: patterns[0].1.tokens[depth - 1].primitive,
        first_child: first_child as u16,
        children: groups.len() as u16,
        first_pattern: patterns[0].0,
        patterns: ending.len() as u16,
    };
    nodes.resize(first_child + groups.len(), Node::default());
    for (index, group) in groups.into_iter().enumerate() {
        grow(nodes, first_child + index, group, depth + 1);
    }
}

pub fn arrays(table: &Table) -> Result<TokenStream, &'static str> {
    let mut sorted: Vec<_> = table.patterns.iter().collect();
    sorted
        .sort_by_cached_key(|pattern| pattern.tokens.iter().map(|token| token.primitive).collect::<Vec<_>>());
    let numbered: Vec<_> = (0..=u16::MAX).zip(sorted).collect();
    let mut nodes = vec![Node::default(); table.primitives.len()];
    for group in numbered[2..].chunk_by(|a, b| a.1.tokens[0].primitive == b.1.tokens[0].primitive) {
        grow(&mut nodes, group[0].1.tokens[0].primitive.into(), group, 1);
    }
    if nodes.len() > usize::from(u16::MAX) || table.patterns.iter().any(|pattern| pattern.tokens.len() > 16) {
        return Err("the table holds at most 65,535 sequences of at most 16 operations each");
    }

    let (mut patterns, mut tokens, mut variants) = (Vec::new(), Vec::new(), Vec::new());
    let (mut ranges, mut row_lists, mut shapes) = (vec![[ANY.0, ANY.1]], Pool::<u16>::new(), Pool::new());
    let mut kinds = Pool::new();
    for &(_, pattern) in &numbered {
        let guarded = pattern.tokens.iter().enumerate().filter(|(_, token)| token.range != ANY);
        patterns.push(packed::Pattern {
            first_variant: variants.len() as u32,
            first_token: tokens.len() as u32,
            origin: pattern.origin,
            guarded: guarded.map(|(index, _)| 1 << index).sum(),
            variants: pattern.variants.len() as u8,
            tokens: pattern.tokens.len() as u8,
            state_mask: u8::from(pattern.touches[0]) * 0b0011 + u8::from(pattern.touches[1]) * 0b1100,
            canonical: u8::from(pattern.boundary == Boundary::Canonical),
        });
        for token in &pattern.tokens {
            let bounds = [token.range.0, token.range.1];
            let range = ranges.iter().position(|&known| known == bounds).unwrap_or_else(|| {
                ranges.push(bounds);
                ranges.len() - 1
            });
            tokens
                .push(kinds.start_of(&[packed::Token { primitive: token.primitive, range: range as u16 }])
                    as u16);
        }
        let mut in_order: Vec<_> = pattern.variants.iter().collect();
        in_order.sort_by_key(|variant| (variant.before[1], variant.before[0], variant.after));
        for variant in in_order {
            let shape = packed::Shape {
                cost: variant.cost,
                same_home: variant.same_home,
                other_home: variant.other_home,
                before: variant.before[0] + 4 * variant.before[1],
                after: variant.after[0] + 4 * variant.after[1],
                rows: variant.rows.len() as u8,
                features: variant.features,
                moved: variant.moved,
                moved_at_exit: variant.moved_at_exit,
            };
            variants.push(packed::Variant {
                first_row: (row_lists.start_of(&variant.rows) as u32).to_le_bytes(),
                shape: shapes
                    .start_of(&[shape])
                    .try_into()
                    .or(Err("the table has too many kinds of variant"))?,
            });
        }
    }
    let mut numbers = Pool::new();
    let rows = table.rows.iter().map(|each| row(each, &mut numbers)).collect::<Result<Vec<_>, _>>()?;
    let arrays = [
        array("NODES", quote!(packed::Node), &nodes),
        array("PATTERNS", quote!(packed::Pattern), &patterns),
        array("TOKEN_LISTS", quote!(u16), &tokens),
        array("TOKENS", quote!(packed::Token), &kinds.items),
        array("RANGES", quote!([i64; 2]), &ranges),
        array("VARIANTS", quote!(packed::Variant), &variants),
        array("ROW_LISTS", quote!(u16), &row_lists.items),
        array("SHAPES", quote!(packed::Shape), &shapes.items),
        array("ROWS", quote!(packed::Row), &rows),
        array("NUMBERS", quote!(i64), &numbers.items),
    ];
    Ok(quote!(#(#arrays)*))
}
