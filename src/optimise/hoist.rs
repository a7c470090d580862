//! Moves what does not change in a loop to just before it.
//!
//! Only what cannot fail is moved, since the loop may never have reached it.

use super::fetches::{Span, Stores};
use super::flow::Flow;
use super::graph::{Graph, Value};
use super::polling;
use crate::table::Prim;
use std::ops::Range;

/// Each hoisted value wants a register for the whole loop.
const MOST_HOISTED: usize = 8;

pub fn run(graph: &mut Graph, flow: &Flow, dictionary: &Range<i64>) {
    for index in 0..flow.loops.len() {
        let head = flow.loops[index].head;
        let mut entries = flow[head].predecessors.iter().filter(|&&from| !flow.is_in(from, index));
        let (Some(&before), None) = (entries.next(), entries.next()) else { continue };
        let usual: Vec<_> = flow.blocks_of(index).filter(|&block| !flow[block].rare).collect();
        // Across a call the value would have to be reloaded anyway.
        if usual.iter().flat_map(|&block| &graph[block].code).any(|&node| graph[node].is_call()) {
            continue;
        }
        let stores = Stores::of_loop(graph, flow, index);
        let deciders =
            if stores.are_known() { polling::deciders(graph, flow, index) } else { Default::default() };
        let mut hoisted = Vec::new();
        for block in usual.into_iter().filter(|&block| flow[block].frequency >= flow[before].frequency) {
            let mut code = std::mem::take(&mut graph[block].code);
            code.retain(|&node| {
                let is_safe = match Span::of(graph, node) {
                    Some(span) => {
                        graph[node].is_fetch()
                            && span.is_within(dictionary)
                            && stores.spare(span)
                            && !deciders.contains(&node)
                    }
                    None => graph[node].is_pure() && !is_free(graph, node),
                };
                let is_invariant = |&operand: &Value| !flow.is_in(graph.block_of(operand), index);
                let moves =
                    is_safe && hoisted.len() < MOST_HOISTED && graph[node].operands.iter().all(is_invariant);
                if moves {
                    graph[node].block = before;
                    hoisted.push(node);
                }
                !moves
            });
            graph[block].code = code;
        }
        let code = &mut graph[before].code;
        code.splice(code.len() - 1..code.len() - 1, hoisted);
    }
}

/// A comparison fuses with its branch, and an offset with its address.
fn is_free(graph: &Graph, node: Value) -> bool {
    graph[node].prim().is_some_and(|prim| {
        prim.gives_flag || (prim == Prim::ADD && graph.split_address(node).0 != Some(node))
    })
}
