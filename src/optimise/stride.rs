//! Simplifies the test of a +LOOP whose step is a constant.
//!
//! A step that is a power of two leaves the index's low bits alone, so the loop can cross its limit
//! at only one index, which is known before it starts. The test is then a plain comparison.

use super::flow::Flow;
use super::fold::Folder;
use super::graph::{BlockId, Cursor, Graph, Kind, Value};
use crate::table::Prim;

/// A loop's parameter that each round adds a constant to.
struct Induction {
    start: Value,
    parameter: Value,
    next: Value,
    step: i64,
}

pub fn run(graph: &mut Graph, flow: &Flow) {
    for (index, head) in flow.loops.iter().map(|each| each.head).enumerate() {
        let Some((before, back)) = flow.only_ways_into(index) else { continue };
        let [latch] = flow[back].predecessors[..] else { continue };
        let branch = &graph[graph[latch].exit()];
        if !branch.is(Prim::BRANCH_IF_NONZERO) {
            continue;
        }
        let test = branch.operands[0];
        for position in 0..graph[head].parameters.len() {
            let [start, next] = [before, back].map(|from| graph[graph[from].exit()].operands[position]);
            let (parameter, (base, step)) = (graph[head].parameters[position], graph.split_address(next));
            if base == Some(parameter) && step != 0 && flow.dominates(graph.block_of(next), latch) {
                simplify_test(
                    graph,
                    flow,
                    (index, before, latch),
                    test,
                    &Induction { start, parameter, next, step },
                );
            }
        }
    }
}

fn simplify_test(
    graph: &mut Graph,
    flow: &Flow,
    (index, before, latch): (usize, BlockId, BlockId),
    test: Value,
    counter: &Induction,
) {
    let &Induction { start, parameter, next, step } = counter;
    let crossed = if step > 0 { Prim::BELOW } else { Prim::NOT_BELOW };
    let (&[distance, bound], true) = (&graph[test].operands[..], graph[test].is(crossed)) else { return };
    let limit = match (graph.split_address(distance), &graph[distance].operands[..]) {
        _ if graph.as_constant(bound) != Some(step) => return,
        ((Some(base), offset), _) if base == parameter => graph.number(step.wrapping_sub(offset)),
        (_, &[minuend, limit]) if graph[distance].is(Prim::SUBTRACT) && minuend == next => limit,
        _ => return,
    };
    if flow.is_in(graph.block_of(limit), index) {
        return;
    }
    let (prim, operands) = if step.unsigned_abs().is_power_of_two() {
        let [mask, below] =
            [step.unsigned_abs().wrapping_sub(1) as i64, step.min(0)].map(|number| graph.number(number));
        let last = insert(graph, before, |graph, at| {
            let mut apply = |prim, a, b| Folder::new(graph, at, true).apply(prim, [a, b][..].into())[0];
            let distance = apply(Prim::SUBTRACT, start, limit);
            let low_bits = apply(Prim::AND, distance, mask);
            let end = apply(Prim::ADD, limit, low_bits);
            apply(Prim::ADD, end, below)
        });
        (Prim::EQUAL, [next, last])
    } else {
        // Folding a constant limit into the step has made the test need the old index too.
        let distance = insert(graph, latch, |graph, at| {
            graph.append(at, Kind::Op(Prim::SUBTRACT, 0), [next, limit][..].into(), [1, 0])
        });
        (crossed, [distance, bound])
    };
    let flag =
        insert(graph, latch, |graph, at| graph.append(at, Kind::Op(prim, 0), operands[..].into(), [1, 0]));
    let branch = graph[latch].exit();
    graph[branch].operands[0] = flag;
}

/// Appends nodes just before a block's exit.
fn insert(graph: &mut Graph, block: BlockId, append: impl FnOnce(&mut Graph, Cursor) -> Value) -> Value {
    let (exit, at) = (graph[block].exit(), graph.reopen(block));
    let value = append(graph, at);
    graph[block].code.push(exit);
    value
}
