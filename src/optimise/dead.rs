//! Removes computations, fetches and parameters that nothing with an effect depends on.

use super::flow::Flow;
use super::graph::{Graph, Kind, Value};
use super::tidy::retain_parameters;
use crate::table::Prim;
use smallvec::SmallVec;

pub fn run(graph: &mut Graph, flow: &Flow) {
    let nodes = flow.order.iter().flat_map(|&block| &graph[block].code).copied();
    let has_effect = |&node: &Value| !(graph[node].is_pure() || graph[node].is_fetch());
    let mut pending: Vec<_> = nodes.filter(has_effect).collect();
    let mut needed = vec![false; graph.nodes.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut needed[value.index()], true) {
            continue;
        }
        let node = &graph[value];
        match node.kind {
            Kind::Result(of) => pending.push(of),
            // An argument is needed only if its parameter is.
            Kind::Op(Prim::BRANCH, _) => {}
            Kind::Parameter => {
                let index = graph[node.block]
                    .parameters
                    .iter()
                    .position(|&each| each == value)
                    .expect("it is a parameter");
                pending.extend(
                    flow[node.block]
                        .predecessors
                        .iter()
                        .map(|&from| graph[graph[from].exit()].operands[index]),
                );
            }
            _ => pending.extend(&node.operands),
        }
    }
    for &block in &flow.order {
        graph[block].code.retain(|node| needed[node.index()]);
        let keep: SmallVec<[bool; 32]> =
            graph[block].parameters.iter().map(|parameter| needed[parameter.index()]).collect();
        if keep.contains(&false) && !flow[block].predecessors.is_empty() {
            retain_parameters(graph, block, &flow[block].predecessors, &keep);
        }
    }
}
