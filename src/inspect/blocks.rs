//! Prints IR as basic blocks: stack IR, and the graph that the optimiser's passes work on.

use super::listing::{describe_op, describe_plain_op};
use crate::dictionary::Dictionary;
use crate::ir::Op;
use crate::optimise::flow;
use crate::optimise::graph::{Graph, Kind, Value};
use crate::table::{Argument, Bank, OpFlow, Prim};
use std::fmt::Write;

/// One statement a line: a line ends where an operation leaves no result.
pub fn stack_ir(ops: &[Op], dictionary: &Dictionary) -> String {
    let (mut text, mut line, mut in_block) = (String::from("entry:\n"), String::new(), true);
    let flush = |text: &mut String, line: &mut String| {
        if !line.is_empty() {
            let _ = writeln!(text, "   {}", std::mem::take(line));
        }
    };
    for &op in ops {
        let what = describe_op(op, dictionary);
        if op.prim == Prim::LABEL {
            flush(&mut text, &mut line);
            text += &(what + "\n");
        } else {
            if !in_block {
                text += "next:\n";
            }
            line += &format!(" {what}");
        }
        in_block = op.target().is_none() && op.prim.traits.flow == OpFlow::Next || op.prim == Prim::CASE;
        if !in_block || line.len() > 72 || op.prim.outputs[..2] == [0, 0] {
            flush(&mut text, &mut line);
        }
    }
    text
}

pub fn graph(graph: &Graph, dictionary: &Dictionary) -> String {
    let name = |value: Value| {
        let value = graph.resolve(value);
        match (graph.as_constant(value), graph[value].bank) {
            (Some(bits), Bank::Data) => describe_op(Op::new(Prim::LIT, bits), dictionary),
            (Some(bits), Bank::Float) => describe_plain_op(Op::new(Prim::FLOAT_LIT, bits)),
            (None, Bank::Data) => format!("v{}", value.0),
            (None, Bank::Float) => format!("f{}", value.0),
        }
    };
    let list =
        |values: &mut dyn Iterator<Item = Value>| values.map(|value| name(value) + " ").collect::<String>();
    let mut text = String::new();
    for id in flow::Flow::of(graph).order {
        let block = &graph[id];
        let parameters = list(&mut block.parameters.iter().copied());
        let parameters = if parameters.is_empty() { parameters } else { format!(" ( {parameters})") };
        let _ = writeln!(text, "B{}:{parameters}{}", id.0, if block.rare { " rare" } else { "" });
        for &value in &block.code {
            let node = &graph[value];
            let what = match node.kind {
                Kind::Op(Prim::BRANCH, _) => "go".into(),
                Kind::Op(Prim::BRANCH_IF_ZERO | Prim::BRANCH_IF_NONZERO, _) => "if".into(),
                Kind::Op(prim, _) if prim.traits.argument == Argument::Label => prim.name.into(),
                Kind::Op(prim, argument) => describe_op(Op::new(prim, argument), dictionary),
                Kind::Pop => "pop".into(),
                _ => "push".into(),
            };
            let results =
                if node.results > 0 { list(&mut graph.results(value)) + "= " } else { String::new() };
            let _ = write!(text, "    {results}{}{what}", list(&mut node.operands.iter().copied()));
            for next in block.successors.iter().filter(|_| value == block.exit()) {
                let _ = write!(text, " B{}", next.0);
            }
            text.push('\n');
        }
    }
    text
}
