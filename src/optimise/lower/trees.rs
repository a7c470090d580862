//! Decides which values are computed inside their user's expression. The others are roots.

use crate::optimise::flow::Flow;
use crate::optimise::graph::{Graph, Kind, Value};
use crate::optimise::sink;
use crate::table::Prim;

/// Trees are written by recursion.
const DEEPEST: u8 = 16;

pub struct Trees {
    inner: Vec<bool>,
    pub uses: Vec<u32>,
}

/// What a tree's nodes would be moved down to.
#[derive(Clone, Copy, Default)]
struct Root {
    effects_after: u32,
    steps_after: u32,
    depth: u8,
}

impl Trees {
    pub fn of(graph: &Graph, flow: &Flow) -> Trees {
        let mut trees = Trees { inner: vec![false; graph.nodes.len()], uses: vec![0; graph.nodes.len()] };
        for &node in flow.order.iter().flat_map(|&block| &graph[block].code) {
            graph[node].operands.iter().for_each(|operand| trees.uses[operand.index()] += 1);
        }
        let steps = sink::steps(graph, flow);
        let mut wanted_by: Vec<Option<(Value, Root)>> = vec![None; graph.nodes.len()];
        for &block in &flow.order {
            let mut here = Root::default();
            for &node in graph[block].code.iter().rev() {
                let this = &graph[node];
                let fits = |&(user, root): &(Value, Root)| {
                    // Passing a loop's step would keep the counter's old value alive beside the new.
                    let is_test = graph[user].is(Prim::BRANCH_IF_NONZERO);
                    let may_move =
                        this.is_pure() || (this.is_fetch() && root.effects_after == here.effects_after);
                    may_move && (is_test || root.steps_after == here.steps_after) && root.depth < DEEPEST
                };
                let wanted = wanted_by[node.index()]
                    .filter(|_| trees.uses[node.index()] == 1 && this.results == 1)
                    .filter(fits);
                trees.inner[node.index()] = wanted.is_some();
                if wanted.is_none() {
                    here.effects_after += u32::from(
                        !(this.is_pure() || this.is_fetch() || matches!(this.kind, Kind::Pop | Kind::Push)),
                    );
                    here.steps_after += u32::from(steps[node.index()]);
                }
                let root = wanted.map_or(here, |(_, root)| Root { depth: root.depth + 1, ..root });
                for &operand in this.operands.iter().filter(|&&operand| graph[operand].block == block) {
                    wanted_by[operand.index()] = Some((node, root));
                }
            }
        }
        trees
    }

    pub fn is_inner(&self, value: Value) -> bool {
        self.inner[value.index()]
    }

    /// Visits the values that `value`'s expression reads from homes or slots, or itself if it is one.
    pub fn leaves(&self, graph: &Graph, value: Value, visit: &mut impl FnMut(Value)) {
        if self.is_inner(value) {
            self.operand_leaves(graph, value, visit);
        } else if graph.as_constant(value).is_none() {
            visit(value);
        }
    }

    pub fn operand_leaves(&self, graph: &Graph, node: Value, visit: &mut impl FnMut(Value)) {
        graph[node].operands.iter().for_each(|&operand| self.leaves(graph, operand, visit));
    }

    /// The value in whose home an argument would best be computed: itself, unless it is inside a tree.
    pub fn source(&self, graph: &Graph, argument: Value) -> Option<Value> {
        if self.is_inner(argument) { self.first_leaf(graph, argument) } else { Some(argument) }
    }

    /// The leaf whose register a two-address instruction would like to overwrite for `node`.
    pub fn first_leaf(&self, graph: &Graph, node: Value) -> Option<Value> {
        let mut first = None;
        self.operand_leaves(graph, node, &mut |leaf| {
            first = first.or((graph[leaf].bank == graph[node].bank).then_some(leaf))
        });
        first
    }
}
