//! Lists the generated table, as text or as the value behind its JSON form.

mod missing;
mod sought;

use super::listing::describe_plain_op;
use crate::emit;
use crate::ir::Op;
use crate::table::packed::{GLUE_TARGET, NONE, PackedRow};
use crate::table::{self, Argument, Bank, Pattern, Prim, State, Variant};
use crate::target::{GLUE, disassemble, with_destination};
use missing::{Gaps, LeftOut};
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

/// Stands in for any number, where the pattern allows it.
const EXAMPLE_NUMBER: i64 = 16;

#[derive(Serialize)]
pub struct Listing {
    /// Says why the very sequence that was asked for is no pattern, though longer ones contain it.
    #[serde(skip)]
    caveat: Option<String>,
    patterns: Vec<PatternEntry>,
    left_out: Vec<LeftOut>,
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
enum PatternKind {
    Transitions,
    Primitive,
    Superinstruction,
}

#[derive(Serialize)]
struct PatternEntry {
    name: String,
    kind: PatternKind,
    spec: &'static str,
    operations: Vec<OperationEntry>,
    variants: Vec<VariantEntry>,
    missing: Vec<MissingState>,
}

#[derive(Serialize)]
struct MissingState {
    before: Cached,
    reason: &'static str,
}

#[derive(Serialize)]
struct OperationEntry {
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

fn instruction(row: &PackedRow, ops: &[Op]) -> String {
    let mut code = Vec::new();
    table::encode(row.encoding, &emit::operands(row, [0, 0], ops), &mut code);
    let text = disassemble(&code, 0).into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("; ");
    let target = match row.target {
        NONE => return text,
        GLUE_TARGET.. => format!("glue.{}", GLUE[usize::from(row.target - GLUE_TARGET)]),
        index if ops[usize::from(index)].prim == Prim::CASE => return format!("{} target", table::DISTANCE),
        _ => "target".into(),
    };
    with_destination(&text, &target)
}

fn entry(pattern: Pattern, gaps: &Gaps) -> PatternEntry {
    let tokens = sought::operations_of(pattern);
    let (kind, name) = match tokens.len() {
        0 if pattern == Pattern::transitions(Bank::Data) => {
            (PatternKind::Transitions, "spills and reloads of cells".into())
        }
        0 => (PatternKind::Transitions, "spills and reloads of floats".into()),
        1 => (PatternKind::Primitive, sought::name_of(&tokens)),
        _ => (PatternKind::Superinstruction, sought::name_of(&tokens)),
    };
    let operations = tokens.iter().map(|&(prim, range)| OperationEntry {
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
    let spec = if kind == PatternKind::Transitions { "" } else { pattern.origin() };
    let missing = gaps.states.get(&tokens).into_iter().flatten();
    let missing = missing
        .map(|&(state, reason)| MissingState { before: Cached::new(state.0, pattern.state_mask), reason });
    let (operations, variants, missing) = (operations.collect(), variants.collect(), missing.collect());
    PatternEntry { name, kind, spec, operations, variants, missing }
}

impl Listing {
    /// The patterns that contain a sequence of primitives, shortest first; for an empty one, all.
    pub fn of(sequence: &str) -> Result<Listing, String> {
        let wanted = sought::spell(sequence)?;
        if wanted.is_empty() && !sequence.trim().is_empty() {
            return Err(format!("`{sequence}` compiles to nothing"));
        }
        let gaps = Gaps::around(&wanted);
        let found =
            Pattern::all().filter(|&pattern| sought::contains(&sought::operations_of(pattern), &wanted));
        let mut patterns: Vec<_> = found.map(|pattern| entry(pattern, &gaps)).collect();
        let words =
            wanted.iter().map(|&(prim, number)| number.map_or(prim.name.into(), |number| number.to_string()));
        let words = words.collect::<Vec<_>>().join(" ");
        if patterns.is_empty() {
            return Err(format!("no superinstruction covers `{words}`: {}", gaps.explain(&wanted)));
        }
        patterns.sort_by_key(|pattern| pattern.operations.len());
        let count = |kind: PatternKind| patterns.iter().filter(move |pattern| pattern.kind == kind);
        let variants = || patterns.iter().flat_map(|pattern| &pattern.variants);
        let totals = Totals {
            primitives: count(PatternKind::Primitive)
                .map(|pattern| pattern.operations[0].primitive)
                .collect::<foldhash::HashSet<_>>()
                .len(),
            superinstructions: count(PatternKind::Superinstruction).count(),
            patterns: patterns.len(),
            variants: variants().count(),
            instructions: variants().map(|variant| variant.instructions.len()).sum(),
        };
        let caveat = gaps.exact.map(|reason| format!("`{words}` alone is left out: {reason}"));
        Ok(Listing { caveat, patterns, left_out: gaps.left_out, totals })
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
        if let Some(caveat) = &self.caveat {
            writeln!(out, "{caveat}\n")?;
        }
        for PatternEntry { name, spec, operations, variants, missing, .. } in &self.patterns {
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
            for alike in missing.chunk_by(|a, b| a.reason == b.reason) {
                let states: Vec<_> = alike.iter().map(|state| state.before.to_string()).collect();
                writeln!(out, "    none from {}: {}", states.join(" "), alike[0].reason)?;
            }
            writeln!(out)?;
        }
        for group in &self.left_out {
            writeln!(out, "{group}")?;
        }
        let Totals { primitives, superinstructions, patterns, variants, instructions } = self.totals;
        writeln!(
            out,
            "primitives {primitives}, superinstructions {superinstructions}, patterns {patterns}, \
             variants {variants}, instructions {instructions}"
        )
    }
}
