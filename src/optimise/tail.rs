//! Turns a call whose results are returned as they are into a jump.

use super::flow::Flow;
use super::graph::{Graph, Kind};
use crate::table::{Callee, Prim, Role};

pub fn run(graph: &mut Graph, flow: &Flow) {
    for &block in &flow.order {
        let [.., call, exit] = graph[block].code[..] else { continue };
        let (Kind::Op(_, argument), Role::Returns) = (graph[call].kind, graph[exit].role()) else { continue };
        let jump = match (graph[call].role(), graph[exit].passes_in_homes()) {
            (Role::Calls(Callee::Word), false) => Prim::TAIL,
            (Role::Calls(Callee::Xt), false) => Prim::TAIL_EXECUTE,
            (Role::Calls(Callee::Direct), true) => Prim::TAIL_DIRECT,
            _ => continue,
        };
        if graph.results(call).eq(graph[exit].operands.iter().copied()) {
            graph.reopen(block);
            (graph[call].kind, graph[call].results) = (Kind::Op(jump, argument), 0);
        }
    }
}
