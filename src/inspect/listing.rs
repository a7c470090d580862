//! Lists a plan: each variant with its states and cost, and perhaps its machine code.

use crate::dictionary::{Dictionary, Meaning};
use crate::interpreter::System;
use crate::ir::{Entry, HOLDS_ITEMS, Op, WordId};
use crate::native::{Compiled, Stage};
use crate::optimise::graph::Graph;
use crate::runtime::Outcome;
use crate::select::Step;
use crate::table::{Argument, Prim};
use crate::target::disassemble;
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Variants,
    Instructions,
}

/// Smaller literals are taken for plain numbers.
pub const LEAST_ADDRESS: i64 = 1 << 20;

/// One operation as Forth-like text, without the names of any words.
pub fn describe_plain_op(op: Op) -> String {
    let (name, argument) = (op.prim.name.trim_start_matches('(').trim_end_matches(')'), op.argument);
    match (op.prim, op.prim.traits.argument) {
        (Prim::LIT, _) if argument.unsigned_abs() < LEAST_ADDRESS as u64 => argument.to_string(),
        (Prim::LIT, _) => format!("${argument:X}"),
        (Prim::FLOAT_LIT, _) => format!("{:e}", f64::from_bits(argument as u64)),
        (Prim::LABEL, _) => format!("L{argument}:"),
        (_, Argument::None | Argument::Entry) => name.into(),
        (_, Argument::Label) => format!("{name} L{argument}"),
        (_, Argument::Home | Argument::FloatHome) => name.replace("home", &format!("h{argument}")),
        (_, Argument::Number) => format!("{name} {argument}"),
    }
}

/// One operation as Forth-like text. `&name` is the address of a word's data, and `'name` its xt.
pub fn describe_op(op: Op, dictionary: &Dictionary) -> String {
    let name_of =
        |word: WordId| dictionary.get(word).map_or("?".into(), |word| word.display_name().into_owned());
    let (plain, argument) = (describe_plain_op(op), op.argument);
    match (op.prim, op.prim.traits.argument) {
        (Prim::LIT, _) if argument >= LEAST_ADDRESS => {
            let owns = |word: &WordId| matches!(dictionary[*word].meaning, Meaning::Created { body, .. } if body == argument);
            let xt = dictionary.word_at(argument).map(|word| format!("'{}", name_of(word)));
            let owner = || (0..dictionary.count() as u32).map(WordId).rfind(owns);
            xt.or_else(|| owner().map(|word| format!("&{}", name_of(word)))).unwrap_or(plain)
        }
        (Prim::HOST, _) => name_of(WordId((argument & !HOLDS_ITEMS) as u32)),
        (_, Argument::Entry) => format!("{plain} {}", name_of(Entry::from_argument(argument).word)),
        _ => plain,
    }
}

/// Compiles a word afresh into the form that it has once it is hot, and gives that to `view`.
pub fn with_final_code<T>(
    forth: &mut System,
    word: WordId,
    watcher: &mut dyn FnMut(&'static str, &Graph, &Dictionary),
    view: impl FnOnce(&Compiled, &Dictionary) -> T,
) -> Outcome<T> {
    let viewed = forth.in_stage(Stage::Select, |System { native, dictionary, machine, .. }| {
        let entry = native.final_entry(dictionary, word);
        let compiled =
            native.compile(dictionary, machine, entry, &mut |pass, graph| watcher(pass, graph, dictionary));
        compiled.map(|compiled| view(&compiled, dictionary))
    });
    viewed.map_err(|refusal| forth.fail(refusal.throw, refusal.message))
}

/// What a step does: its operations, or the kind of move that it is.
pub fn describe_step(step: &Step, ops: &[Op], dictionary: &Dictionary) -> String {
    let covered = ops[step.covers()].iter().map(|&op| describe_op(op, dictionary));
    covered.reduce(|all, next| all + " " + &next).unwrap_or_else(|| match step.adjustment {
        0 if step.after.0 < step.before.0 => "<spill>".into(),
        0 => "<reload>".into(),
        bytes => {
            format!("<{}>", describe_op(Op::new(step.variant.pattern().token(0).0, bytes.into()), dictionary))
        }
    })
}

/// The instructions of the step with this index. An entry of a jump table has none.
pub fn step_instructions(compiled: &Compiled, index: usize) -> Vec<(u64, String)> {
    let (step, range) = (&compiled.plan.steps[index], &compiled.code.steps[index]);
    if compiled.body.ops[step.covers()].first().is_some_and(|op| op.prim == Prim::CASE) {
        return Vec::new();
    }
    disassemble(
        &compiled.code.bytes[range.start as usize..range.end as usize],
        compiled.address + range.start as usize,
    )
}

pub fn render(compiled: &Compiled, dictionary: &Dictionary, detail: Detail) -> String {
    let Compiled { body, plan, code, .. } = compiled;
    let (mut text, mut instructions, mut bytes) = (String::from("\n"), 0, 0);
    for (index, (step, range)) in plan.steps.iter().zip(&code.steps).enumerate() {
        let what = describe_step(step, &body.ops, dictionary);
        let first = body.ops[step.covers()].first().map(|op| op.prim);
        if first == Some(Prim::LABEL) {
            let _ = writeln!(text, "{what}");
            continue;
        }
        let states = format!("{}->{}", step.before, step.after);
        let _ = writeln!(text, "  {what:<39} {states:<8} cost {}", step.variant.cost);
        bytes += range.len();
        if detail == Detail::Instructions {
            for (at, instruction) in step_instructions(compiled, index) {
                let _ = writeln!(text, "      {at:X}  {instruction}");
                instructions += 1;
            }
        }
    }
    let _ = match detail {
        Detail::Variants if plan.pinned > 0 => {
            writeln!(text, "total cost {}, {} labels pinned", plan.cost, plan.pinned)
        }
        Detail::Variants => writeln!(text, "total cost {}", plan.cost),
        Detail::Instructions => writeln!(text, "{instructions} instructions, {bytes} bytes"),
    };
    text
}
