//! Turns a call whose results are returned as they are into a jump.

use super::flow::Flow;
use super::graph::{Graph, Kind};
use crate::table::Prim;

pub fn run(graph: &mut Graph, flow: &Flow) {
    for &block in &flow.order {
        let [.., call, exit] = graph[block].code[..] else { continue };
        let (Kind::Op(prim, argument), Some(returns)) = (graph[call].kind, graph[exit].prim()) else {
            continue;
        };
        let jump = match (prim, returns) {
            (Prim::CALL, Prim::EXIT) => Prim::TAIL,
            (Prim::EXECUTE, Prim::EXIT) => Prim::TAIL_EXECUTE,
            (Prim::CALL_DIRECT, Prim::RETURN) => Prim::TAIL_DIRECT,
            _ => continue,
        };
        if graph.results(call).eq(graph[exit].operands.iter().copied()) {
            graph.reopen(block);
            (graph[call].kind, graph[call].results) = (Kind::Op(jump, argument), 0);
        }
    }
}
