//! Lists the generated table, as text or as the value behind its JSON form.

use super::listing::describe_plain_op;
use crate::emit;
use crate::ir::Op;
use crate::table::packed::{GLUE_TARGET, NONE, Row};
use crate::table::{self, Argument, Assembler, Bank, Pattern, Prim, State, Variant};
use crate::target::{GLUE, disassemble, with_destination};
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

/// Stands in for any number, where the pattern allows it.
const EXAMPLE_NUMBER: i64 = 16;

#[derive(Serialize)]
pub struct Listing {
    patterns: Vec<PatternEntry>,
    totals: Totals,
}

#[derive(Serialize)]
struct Totals {
    primitives: usize,
    superinstructions: usize,
    patterns: usize,
    variants: usize,
    instructions: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Transitions,
    Primitive,
    Superinstruction,
}

#[derive(Serialize)]
struct PatternEntry {
    name: String,
    kind: Kind,
    spec: &'static str,
    operations: Vec<Operation>,
    variants: Vec<VariantEntry>,
}

#[derive(Serialize)]
struct Operation {
    primitive: &'static str,
    /// As strings, because many readers of JSON keep only 53 bits of a number.
    range: Option<[String; 2]>,
}

#[derive(Serialize)]
struct VariantEntry {
    before: Cached,
    after: Cached,
    cost: u16,
    features: Vec<&'static str>,
    example: String,
    instructions: Vec<String>,
}

/// None for a stack whose state passes through.
#[derive(Serialize)]
struct Cached {
    cells: Option<u8>,
    floats: Option<u8>,
}

impl Cached {
    fn new(state: u8, mask: u8) -> Cached {
        let of = |bank| (State(mask).cached(bank) != 0).then(|| State(state).cached(bank));
        Cached { cells: of(Bank::Data), floats: of(Bank::Float) }
    }
}

/// A primitive, with the argument that it must allow.
type Wanted = (Prim, Option<i64>);

/// The operations that a sequence of primitives, phrases and numbers stands for.
fn spell(sequence: &str) -> Result<Vec<Wanted>, String> {
    let mut wanted = Vec::new();
    for name in sequence.split_whitespace() {
        match (Prim::named(&name.to_lowercase()), name.parse()) {
            (Some(Prim::LIT), _) => wanted.push((Prim::LIT, None)),
            (Some(prim), _) => Op::new(prim, 0)
                .spell_out(|op| wanted.push((op.prim, (op.prim == Prim::LIT).then_some(op.argument)))),
            (None, Ok(number)) => wanted.push((Prim::LIT, Some(number))),
            (None, Err(_)) => {
                return Err(format!("`{name}` is not a primitive; `see {name}` shows other words"));
            }
        }
    }
    Ok(wanted)
}

fn contains(pattern: Pattern, wanted: &[Wanted]) -> bool {
    (0..(pattern.length() + 1).saturating_sub(wanted.len())).any(|start| {
        wanted.iter().zip(start..).all(|(&(prim, argument), index)| {
            let (own, [least, greatest]) = pattern.token(index);
            own == prim && argument.is_none_or(|argument| (least..=greatest).contains(&argument))
        })
    })
}

/// Operations that the variant can cover.
fn example(variant: Variant) -> Vec<Op> {
    let (pattern, mut homes) = (variant.pattern(), 0..);
    let shared = (variant.same_home != 0).then(|| homes.next()).flatten();
    let op = |index: usize| {
        let (prim, [least, greatest]) = pattern.token(index);
        let shares = variant.same_home >> index & 1 == 1 || index + 1 == pattern.length();
        let argument = match prim.traits.argument {
            Argument::Home | Argument::FloatHome => {
                shared.filter(|_| shares).or_else(|| homes.next()).unwrap_or(0)
            }
            Argument::Number if prim == Prim::FLOAT_LIT => 1.5f64.to_bits() as i64,
            Argument::Number => EXAMPLE_NUMBER * (index as i64 + 1),
            _ => 0,
        };
        Op::new(prim, argument.clamp(least, greatest))
    };
    (0..pattern.length()).map(op).collect()
}

fn instruction(row: &Row, ops: &[Op]) -> String {
    let mut code = Assembler::new();
    table::encode(
        row.encoding,
        &emit::operands(row, [0, 0], |index| ops[usize::from(index)].argument),
        &mut code,
    );
    let text = disassemble(&code.ops, 0).into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("; ");
    let target = match row.target {
        NONE => return text,
        GLUE_TARGET.. => format!("glue.{}", GLUE[usize::from(row.target - GLUE_TARGET)]),
        index if ops[usize::from(index)].prim == Prim::CASE => return format!("{} target", table::DISTANCE),
        _ => "target".into(),
    };
    with_destination(&text, &target)
}

fn entry(pattern: Pattern) -> PatternEntry {
    let tokens: Vec<_> = (0..pattern.length()).map(|index| pattern.token(index)).collect();
    let names = tokens.iter().map(|&(prim, [least, greatest])| match prim {
        Prim::LIT if least == greatest => least.to_string(),
        _ => prim.name.into(),
    });
    let (kind, name) = match tokens.len() {
        0 if pattern == Pattern::transitions(Bank::Data) => {
            (Kind::Transitions, "spills and reloads of cells".into())
        }
        0 => (Kind::Transitions, "spills and reloads of floats".into()),
        length => (
            if length == 1 { Kind::Primitive } else { Kind::Superinstruction },
            names.collect::<Vec<_>>().join(" "),
        ),
    };
    let operations = tokens.iter().map(|&(prim, range)| Operation {
        primitive: prim.name,
        range: (range != [i64::MIN, i64::MAX]).then(|| range.map(|bound| bound.to_string())),
    });
    let variants = pattern.variants().map(|(variant, row)| {
        let ops = example(variant);
        VariantEntry {
            before: Cached::new(row.before, pattern.state_mask),
            after: Cached::new(row.after, pattern.state_mask),
            cost: row.cost,
            features: table::missing_features(row.features, 0).collect(),
            example: ops.iter().map(|&op| describe_plain_op(op)).collect::<Vec<_>>().join(" "),
            instructions: variant.instructions().map(|row| instruction(row, &ops)).collect(),
        }
    });
    let spec = if kind == Kind::Transitions { "" } else { pattern.origin() };
    PatternEntry { name, kind, spec, operations: operations.collect(), variants: variants.collect() }
}

impl Listing {
    /// The patterns that contain a sequence of primitives, shortest first; for an empty one, all.
    pub fn of(sequence: &str) -> Result<Listing, String> {
        let wanted = spell(sequence)?;
        if wanted.is_empty() && !sequence.trim().is_empty() {
            return Err(format!("`{sequence}` compiles to nothing"));
        }
        let mut patterns: Vec<_> =
            Pattern::all().filter(|&pattern| contains(pattern, &wanted)).map(entry).collect();
        if patterns.is_empty() {
            let parts = wanted
                .iter()
                .map(|&(prim, argument)| argument.map_or(prim.name.into(), |number| number.to_string()));
            return Err(format!("no superinstruction covers `{}`", parts.collect::<Vec<_>>().join(" ")));
        }
        patterns.sort_by_key(|pattern| pattern.operations.len());
        let count = |kind: Kind| patterns.iter().filter(move |pattern| pattern.kind == kind);
        let variants = || patterns.iter().flat_map(|pattern| &pattern.variants);
        let totals = Totals {
            primitives: count(Kind::Primitive)
                .map(|pattern| pattern.operations[0].primitive)
                .collect::<foldhash::HashSet<_>>()
                .len(),
            superinstructions: count(Kind::Superinstruction).count(),
            patterns: patterns.len(),
            variants: variants().count(),
            instructions: variants().map(|variant| variant.instructions.len()).sum(),
        };
        Ok(Listing { patterns, totals })
    }
}

impl Display for Cached {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.cells.map_or(Ok(()), |cells| write!(out, "{cells}"))?;
        self.floats.map_or(Ok(()), |floats| write!(out, "f{floats}"))
    }
}

impl Display for Listing {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for PatternEntry { name, spec, operations, variants, .. } in &self.patterns {
            let ranges = operations.iter().filter_map(|operation| operation.range.as_ref());
            let ranges = ranges
                .filter(|[least, greatest]| least != greatest)
                .map(|range| format!("  {}", range.join("..")));
            writeln!(out, "{}", format!("{name}  {spec}{}", ranges.collect::<String>()).trim_end())?;
            let mut shown = name;
            for VariantEntry { before, after, cost, features, example, instructions } in variants {
                if !example.is_empty() && std::mem::replace(&mut shown, example) != example {
                    writeln!(out, "  as in {example}")?;
                }
                let needs: String = features.iter().map(|feature| format!("  (needs {feature})")).collect();
                let states = format!("{before}->{after}");
                let line = format!("    {states:<9} cost {cost:<3} {}{needs}", instructions.join("; "));
                writeln!(out, "{}", line.trim_end())?;
            }
            writeln!(out)?;
        }
        let Totals { primitives, superinstructions, patterns, variants, instructions } = self.totals;
        writeln!(
            out,
            "primitives {primitives}, superinstructions {superinstructions}, patterns {patterns}, \
             variants {variants}, instructions {instructions}"
        )
    }
}
