//! The sequence that `pathforth table` is asked for, and which sequences of the table contain it.

use crate::ir::Op;
use crate::table::{Pattern, Prim};

/// An operation of a pattern, with the least and the greatest argument that it may have.
pub type RangedOp = (Prim, [i64; 2]);

/// A primitive, with the argument that it must allow.
pub type SoughtOp = (Prim, Option<i64>);

/// The operations that a sequence of primitives, phrases and numbers stands for.
pub fn spell(sequence: &str) -> Result<Vec<SoughtOp>, String> {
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

pub fn operations_of(pattern: Pattern) -> Vec<RangedOp> {
    (0..pattern.length()).map(|index| pattern.token(index)).collect()
}

pub fn equals(operations: &[RangedOp], wanted: &[SoughtOp]) -> bool {
    let fits = |(&(own, [least, greatest]), &(prim, argument)): (&RangedOp, &SoughtOp)| {
        own == prim && argument.is_none_or(|argument| (least..=greatest).contains(&argument))
    };
    operations.len() == wanted.len() && operations.iter().zip(wanted).all(fits)
}

pub fn contains(operations: &[RangedOp], wanted: &[SoughtOp]) -> bool {
    wanted.is_empty() || operations.windows(wanted.len()).any(|part| equals(part, wanted))
}

/// The operations as words, with the number in place of a literal that can have only one.
pub fn name_of(operations: &[RangedOp]) -> String {
    let names = operations.iter().map(|&(prim, [least, greatest])| match prim {
        Prim::LIT if least == greatest => least.to_string(),
        _ => prim.name.into(),
    });
    names.collect::<Vec<_>>().join(" ")
}
