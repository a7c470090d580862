//! Computes values as late as can be, so that they need registers for less long and on fewer paths.
//!
//! What an instruction can do for free is repeated for each user: the offset of an address, and the
//! comparison of a branch. A loop's counter is stepped last, so that it can keep its register.

use super::flow::Flow;
use super::graph::{BlockId, Graph, Node, Value};
use crate::table::Prim;

pub fn run(graph: &mut Graph, flow: &Flow) {
    flow.order.iter().for_each(|&block| repeat_free_operands(graph, block));
    let steps = steps(graph, flow);
    let mut users: Vec<Option<BlockId>> = vec![None; graph.nodes.len()];
    let mut waiting = vec![false; graph.nodes.len()];
    let mut arrivals = vec![Vec::new(); graph.blocks.len()];
    for &block in flow.order.iter().rev() {
        for index in (0..graph[block].code.len()).rev() {
            let node = graph[block].code[index];
            if graph[node].is_pure() && graph[node].results == 1 {
                let Some(user) = users[node.index()] else {
                    waiting[node.index()] = true;
                    continue;
                };
                let target = latest_block(graph, flow, block, user);
                if target != block || steps[node.index()] {
                    (graph[node].block, waiting[node.index()]) = (target, true);
                    arrivals[target.index()].push(node);
                }
            }
            let Node { block: user, operands, .. } = &graph[node];
            for operand in operands.iter().filter(|&&operand| graph[operand].is_pure()) {
                let so_far = &mut users[operand.index()];
                *so_far = Some(so_far.map_or(*user, |other| flow.common_dominator(other, *user)));
            }
        }
    }
    let moved = waiting.clone();
    for &block in &flow.order {
        let old = std::mem::take(&mut graph[block].code);
        let (&exit, rest) = old.split_last().expect("a block has an exit");
        let mut code = Vec::with_capacity(old.len());
        let mut arrived = std::mem::take(&mut arrivals[block.index()]);
        arrived.reverse();
        arrived.sort_by_key(|node| steps[node.index()]);
        let staying = rest.iter().filter(|node| !moved[node.index()]);
        staying.for_each(|&node| place(graph, node, &mut waiting, &mut code));
        for node in arrived {
            if waiting[node.index()] {
                place(graph, node, &mut waiting, &mut code);
            }
        }
        code.push(exit);
        graph[block].code = code;
    }
}

/// Appends `node` after those of its operands that are still waiting for a place.
fn place(graph: &Graph, node: Value, waiting: &mut [bool], code: &mut Vec<Value>) {
    // Chains of values can be far deeper than Rust's stack.
    let mut pending = smallvec::SmallVec::<[Value; 8]>::from_slice(&[node]);
    waiting[node.index()] = false;
    while let Some(&top) = pending.last() {
        match graph[top].operands.iter().find(|operand| waiting[operand.index()]) {
            Some(&operand) => {
                waiting[operand.index()] = false;
                pending.push(operand);
            }
            None => code.extend(pending.pop()),
        }
    }
}

/// For each node, whether it adds to a parameter of its loop's head, for the next round.
pub fn steps(graph: &Graph, flow: &Flow) -> Vec<bool> {
    let mut steps = vec![false; graph.nodes.len()];
    for head in flow.loops.iter().map(|each| each.head) {
        for &from in flow[head].predecessors.iter().filter(|&&from| flow.goes_back(from, head)) {
            for (&argument, parameter) in
                graph[graph[from].exit()].operands.iter().zip(&graph[head].parameters)
            {
                steps[argument.index()] |=
                    graph[argument].is(Prim::ADD) && graph[argument].operands.contains(parameter);
            }
        }
    }
    steps
}

/// The last block between `own` and `user` that runs no more often than `own`.
fn latest_block(graph: &Graph, flow: &Flow, own: BlockId, mut user: BlockId) -> BlockId {
    let is_hotter = |block: BlockId| flow[block].in_loop.is_some_and(|index| !flow.is_in(own, index));
    // Code on the edge back to a loop's head would cost a second jump.
    let is_back_edge = |block: BlockId| {
        graph[block].code.len() == 1 && graph[block].successors.iter().any(|&to| flow.goes_back(block, to))
    };
    // Out of a loop, the operands would have to outlive their successors.
    let is_outside = |block: BlockId| {
        flow[own].in_loop.is_some_and(|index| !flow.is_in(block, index)) && !flow[block].rare
    };
    while user != own && (is_hotter(user) || is_back_edge(user) || is_outside(user)) {
        user = flow[user].dominator;
    }
    user
}

fn repeat_free_operands(graph: &mut Graph, block: BlockId) {
    let old = std::mem::take(&mut graph[block].code);
    let mut code = Vec::with_capacity(old.len() + 2);
    for node in old {
        let offset = graph[node]
            .address()
            .filter(|&address| graph.split_address(address).0.is_some_and(|base| base != address));
        let tested =
            graph[node].operands.first().copied().filter(|_| graph[node].is(Prim::BRANCH_IF_NONZERO));
        let comparison = tested
            .filter(|&flag| graph[flag].is_pure() && graph[flag].prim().is_some_and(|prim| prim.gives_flag));
        if let Some(free) = offset.or(comparison) {
            let copy = graph.add(Node { block, ..graph[free].clone() });
            let position = graph[node].prim().map_or(0, |prim| usize::from(prim.inputs[0]) - 1);
            graph[node].operands[position] = copy;
            code.push(copy);
        }
        code.push(node);
    }
    graph[block].code = code;
}
