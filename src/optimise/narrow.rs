//! Applies the specs' late rules: those that ask which bits of a value may be set, or that would
//! hide something from the other rules. They find rotations, needless masks and unsigned divisions.
//!
//! Needs: a finished graph. Leaves the blocks and edges as they are, and dead nodes behind.

use super::flow::Flow;
use super::fold::Folder;
use super::graph::{Cursor, Graph, Value};
use super::known_bits::KnownBits;
use crate::table::Prim;

pub fn run(graph: &mut Graph, flow: &Flow) {
    let (mut bits, mut replaced_any) = (KnownBits::new(graph, flow), false);
    for &block in &flow.order {
        let has_late_rules =
            |graph: &Graph, node: Value| graph[node].prim().is_some_and(Prim::has_late_rules);
        if !replaced_any && !graph[block].code.iter().any(|&node| has_late_rules(graph, node)) {
            continue;
        }
        let capacity = graph[block].code.len();
        for node in std::mem::replace(&mut graph[block].code, Vec::with_capacity(capacity)) {
            let changed = replaced_any && graph.update_operands(node);
            let at = Cursor { block, origin: graph[node].origin };
            if changed && graph[node].is(Prim::BRANCH_IF_NONZERO) {
                Folder::new(graph, at, true).simplify_branch(node);
            } else if let Some(prim) = graph[node].prim().filter(|prim| changed || prim.has_late_rules()) {
                let mut operands = graph[node].operands.clone();
                if let Some(results) = Folder::late(graph, at, &mut bits).simplify(prim, &mut operands) {
                    graph.results(node).zip(results).for_each(|(old, new)| graph.replace(old, new));
                    replaced_any = true;
                    continue;
                }
                graph[node].operands = operands;
            }
            graph[block].code.push(node);
        }
    }
    graph.update_all_operands();
}
