//! Checks the rules of the graph. Debug builds run it after every pass.

use super::flow::Flow;
use super::graph::{Graph, Kind, Value};
use crate::table::Prim;

/// Panics, naming the pass, if the graph breaks a rule.
pub fn verify(graph: &Graph, pass: &str) {
    let flow = Flow::of(graph);
    let mut defined = vec![false; graph.nodes.len()];
    for &block in &flow.order {
        let require =
            |holds: bool, rule: &str| assert!(holds, "after `{pass}`, in block {}: {rule}", block.0);
        let (code, successors) = (&graph[block].code, &graph[block].successors);
        graph[block].parameters.iter().for_each(|parameter| defined[parameter.index()] = true);
        for &node in code {
            require(graph[node].block == block, "a node must know its block");
            require(
                graph[node].is_exit() == (node == graph[block].exit()),
                "the last node, and no other, must be an exit",
            );
            for operand in graph[node].operands.iter().map(|&operand| graph.resolve(operand)) {
                let is_ready = defined[operand.index()] && flow.dominates(graph.block_of(operand), block);
                require(
                    is_ready || matches!(graph[operand].kind, Kind::Constant(_)),
                    "an operand must be defined on every path",
                );
            }
            if let Some(prim) = graph[node].prim().filter(|prim| prim.has_meaning) {
                let floats = graph[node].operands.iter().map(|&operand| graph[operand].bank as u8);
                let wanted = [0, 1]
                    .into_iter()
                    .flat_map(|bank| std::iter::repeat_n(bank, prim.inputs[usize::from(bank)].into()));
                require(floats.eq(wanted), "operands must be those of the spec");
            }
            for result in graph.results(node) {
                require(
                    !std::mem::replace(&mut defined[result.index()], true),
                    "a value must be defined once",
                );
            }
        }
        let exit = &graph[graph[block].exit()];
        if exit.is(Prim::BRANCH) {
            let banks = |values: &[Value]| values.iter().map(|&value| graph[value].bank).collect::<Vec<_>>();
            require(
                banks(&exit.operands) == banks(&graph[successors[0]].parameters),
                "arguments must suit their parameters",
            );
        } else {
            let is_private =
                |&next: &_| flow[next].predecessors.len() == 1 && graph[next].parameters.is_empty();
            require(
                successors.iter().all(is_private),
                "a branch's successors must have no other predecessor",
            );
        }
    }
}
