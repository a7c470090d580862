//! Writes the graph as stack IR again.
//!
//! A value with one use stays a postfix tree, which the selector keeps in the cache. Any other
//! gets a home register, or a slot in a frame on the return stack when the homes run out.

mod edges;
mod frame;
mod homes;
mod layout;
mod liveness;
mod moves;
mod registers;
mod trees;
mod wishes;
mod write;

use super::Program;
use super::flow::Flow;
use super::graph::Graph;
use crate::ir::{Body, Entry, Op, WordId};
use crate::table::{Callee, Role};
pub use write::FloatPool;

pub fn lower(graph: &Graph, flow: &Flow, program: &mut Program, word: WordId) -> Body {
    let trees = trees::Trees::of(graph, flow);
    let liveness = liveness::Liveness::of(graph, flow, &trees);
    let writer = write::Writer { graph, trees: &trees, floats: program.floats, memory: program.memory };
    let mut allocation = homes::allocate(writer, flow, &liveness);
    let may_recurse = |op: &Op| match op.prim.traits.role {
        _ if op.prim.traits.flow != Default::default() => false,
        Role::Calls(Callee::Xt) => true,
        Role::Calls(Callee::Word | Callee::Direct) => {
            let callee = Entry::from_argument(op.argument).word;
            callee == word || program.summaries.known(callee).indirect
        }
        _ => false,
    };
    let frame = frame::place_slots(graph, flow, &liveness, &mut allocation, &may_recurse);
    layout::lay_out(graph, flow, allocation.blocks, &frame, program.passes)
}
