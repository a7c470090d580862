//! Writes a short innermost loop twice over, so that it takes its branch back half as often.
//!
//! It works on the finished stack IR, where both copies use the same homes and need no moves.

use super::flow::Flow;
use super::graph::Graph;
use crate::ir::{Body, Op, loops};
use crate::table::Prim;

const LONGEST: usize = 48;

/// The branches that go back this often, or more, close loops that run long.
const LONG_RUNNING: f32 = 0.9;

pub fn run(body: &mut Body, graph: &Graph, flow: &Flow) {
    let edges_back =
        (0..flow.loops.len()).filter_map(|index| flow.only_ways_into(index)).map(|(_, back)| back);
    let long = edges_back.filter(|&back| graph[back].chance.is_some_and(|chance| chance >= LONG_RUNNING));
    let tests: Vec<_> = long.map(|back| graph[graph[flow[back].dominator].exit()].origin.position).collect();
    let mut labels = Vec::new();
    loops::find(&body.ops, body.cold, &mut labels);
    let mut next_label = labels.len() as i64;
    let mut extents: Vec<_> = labels
        .iter()
        .filter_map(|label| Some(label.at? as usize..=label.last_branch_back? as usize))
        .collect();
    extents.sort_by_key(|extent| std::cmp::Reverse(*extent.start()));
    let mut untouched = body.ops.len();
    for extent in extents {
        let (start, end) = extent.into_inner();
        if end >= std::mem::replace(&mut untouched, start) || end - start > LONGEST {
            continue;
        }
        let (inner, back) = (&body.ops[start + 1..end], body.ops[end]);
        let opposite = match back.prim {
            Prim::BRANCH_IF_ZERO => Prim::BRANCH_IF_NONZERO,
            Prim::BRANCH_IF_NONZERO => Prim::BRANCH_IF_ZERO,
            _ => continue,
        };
        // Where data decides the end, a second exit is one more branch to mispredict.
        // A count ends in a test for equality, which takes its inputs in either order.
        let is_counted = inner.last().is_some_and(|op| op.prim.gives_flag && op.prim.traits.commutative);
        if !is_counted
            || !tests.contains(&back.position)
            || inner.iter().any(|op| op.prim.traits.boundary != Default::default())
        {
            continue;
        }
        let own: Vec<_> = inner.iter().filter(|op| op.prim == Prim::LABEL).map(|op| op.argument).collect();
        let renumber = |op: &Op| {
            let position = op.label().and_then(|_| own.iter().position(|&label| label == op.argument));
            position.map_or(*op, |position| Op { argument: next_label + 1 + position as i64, ..*op })
        };
        let [leave, exit] = [opposite, Prim::LABEL].map(|prim| Op { prim, argument: next_label, ..back });
        let second: Vec<_> = [leave].into_iter().chain(inner.iter().map(renumber)).chain([back]).collect();
        body.ops[end] = exit;
        body.insert(end, &second);
        next_label += 1 + own.len() as i64;
    }
}
