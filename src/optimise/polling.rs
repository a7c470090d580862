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

    let mut found = HashSet::default();
    loop {
        if paths_matter {
            pending.append(&mut other_branches);
        }
        let Some(value) = pending.pop() else { return found };
        let value = graph.definer(graph.resolve(value));
        let node = &graph[value];
        if graph.as_constant(value).is_some() || !flow.is_in(node.block, index) || !found.insert(value) {
            continue;
        }
        pending.extend(&node.operands);
        if node.is_fetch() && !stores.is_empty() {
            pending.append(&mut stores);
            paths_matter = true;
        }
        if node.kind == Kind::Parameter {
            let position = graph[node.block].parameters.iter().position(|&each| each == value);
            let position = position.expect("it is a parameter");
            let sources =
                if node.block == head { &ways_back[..] } else { &flow[node.block].predecessors[..] };
            let argument = |from: BlockId| graph[graph[from].exit()].operands.get(position).copied();
            pending.extend(sources.iter().copied().filter_map(argument));
            paths_matter |= sources.len() > 1;
        }
    }
}
