//! Finds the fetches by which a loop may be waiting for another thread.
//!
//! In `begin ready @ until` nothing changes `ready`, and still each round must fetch it. That holds
//! for every fetch on which the end of a loop depends, whether through values, branches or memory.

use super::flow::Flow;
use super::graph::{BlockId, Graph, Kind, Value};
use foldhash::HashSet;

/// The nodes of the loop with this index on which its end depends.
pub fn deciders(graph: &Graph, flow: &Flow, index: usize) -> HashSet<Value> {
    let head = flow.loops[index].head;
    let ways_back: Vec<_> =
        flow[head].predecessors.iter().copied().filter(|&from| flow.is_in(from, index)).collect();
    let (mut pending, mut other_branches, mut stores) = (Vec::new(), Vec::new(), Vec::new());
    // Whether the path that a round takes matters to the end.
    let mut paths_matter = false;
    for block in flow.blocks_of(index) {
        let successors = &graph[block].successors;
        if successors.iter().any(|&next| !flow.is_in(next, index)) {
            pending.push(graph[block].exit());
            paths_matter |= ways_back.iter().any(|&from| !flow.dominates(block, from));
        } else if successors.len() > 1 {
            other_branches.push(graph[block].exit());
        }
        let is_store = |node: &&Value| graph[**node].address().is_some() && !graph[**node].is_fetch();
        stores.extend(graph[block].code.iter().filter(is_store));
    }
    paths_matter |= pending.is_empty();

    let mut search =
        PollingSearch { graph, flow, index, ways_back, other_branches, stores, pending: Vec::new() };
    search.pending.extend(pending.into_iter().map(|exit| (exit, Use::Value)));
    if paths_matter {
        search.follow_branches();
    }
    let mut seen = HashSet::default();
    while let Some((value, how)) = search.pending.pop() {
        let value = graph.definer(graph.resolve(value));
        let is_inside = graph.as_constant(value).is_none() && flow.is_in(graph[value].block, index);
        if is_inside && !(how == Use::Address && is_field_offset(graph, value)) && seen.insert((value, how)) {
            search.follow(value, how);
        }
    }
    seen.into_iter().map(|(value, _)| value).collect()
}

/// In an address, the data of a DOES> child is the place of a field or an array. It is no variable.
fn is_field_offset(graph: &Graph, node: Value) -> bool {
    let address = graph[node].address().and_then(|address| graph.as_constant(graph.resolve(address)));
    graph[node].is_fetch() && address.is_some_and(|address| graph.child_bodies.contains(&address))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Value,
    /// It only says where to fetch.
    Address,
}

struct PollingSearch<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    index: usize,
    ways_back: Vec<BlockId>,
    // Each of these two is emptied once it turns out to matter.
    other_branches: Vec<Value>,
    stores: Vec<Value>,
    pending: Vec<(Value, Use)>,
}

impl PollingSearch<'_> {
    fn follow_branches(&mut self) {
        self.pending.extend(self.other_branches.drain(..).map(|branch| (branch, Use::Value)));
    }

    /// Goes on to all that a node's result depends on.
    fn follow(&mut self, value: Value, how: Use) {
        let (graph, node) = (self.graph, &self.graph[value]);
        for &operand in &node.operands {
            self.pending.push((operand, if node.address() == Some(operand) { Use::Address } else { how }));
        }
        if node.is_fetch() && !self.stores.is_empty() {
            self.pending.extend(self.stores.drain(..).map(|store| (store, Use::Value)));
            self.follow_branches();
        }
        if node.kind == Kind::Parameter {
            let position = graph[node.block].parameters.iter().position(|&each| each == value);
            let position = position.expect("it is a parameter");
            let is_head = node.block == self.flow.loops[self.index].head;
            let sources = if is_head { &self.ways_back[..] } else { &self.flow[node.block].predecessors[..] };
            let arguments =
                sources.iter().filter_map(|&from| graph[graph[from].exit()].operands.get(position));
            self.pending.extend(arguments.map(|&argument| (argument, how)));
            if sources.len() > 1 {
                self.follow_branches();
            }
        }
    }
}
