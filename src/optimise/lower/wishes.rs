//! Which home each value would like, so that it need not be moved later.
//!
//! A direct call wants its arguments in certain homes, and a jump wants each argument where its
//! parameter is. A value passes its wish on to the operand that its instruction overwrites. So in
//! `1+ 2* recurse` the item stays in the first home all along.

use super::registers::{Home, conventional};
use super::trees::Trees;
use crate::optimise::flow::Flow;
use crate::optimise::graph::{BlockId, Graph, Value};
use crate::table::Prim;

/// Wishes can form a circle around a loop.
const LONGEST_CHAIN: usize = 6;

#[derive(Clone, Copy)]
enum Wish {
    Home(Home),
    /// Whatever this value has or wishes for.
    Like(Value),
}

pub struct Wishes(Vec<Option<Wish>>);

impl Wishes {
    /// Goes backward, from each user to its operands.
    pub fn collect(graph: &Graph, flow: &Flow, trees: &Trees) -> Wishes {
        let mut wishes = Wishes(vec![None; graph.nodes.len()]);
        for &block in flow.order.iter().rev() {
            for &node in graph[block].code.iter().rev() {
                if trees.is_inner(node) {
                    continue;
                }
                if graph[node].passes_in_homes() || graph[node].is(Prim::BRANCH) {
                    wishes.for_arguments(graph, trees, block, node, flow[block].rare);
                } else if let Some(operand) = trees.first_leaf(graph, node) {
                    wishes.0[operand.index()].get_or_insert(Wish::Like(node));
                }
            }
        }
        wishes
    }

    fn for_arguments(&mut self, graph: &Graph, trees: &Trees, block: BlockId, node: Value, is_rare: bool) {
        let mut wish = |argument: Value, wish: Wish| {
            let Some(value) = trees.source(graph, argument) else { return };
            // A rare path must not overrule the usual ones.
            if !is_rare || self.0[value.index()].is_none() {
                self.0[value.index()] = Some(wish);
            }
        };
        let arguments = graph[node].operands.iter().copied();
        if graph[node].passes_in_homes() {
            for (home, argument) in conventional(graph, arguments) {
                wish(argument, Wish::Home(home));
            }
        } else {
            for (argument, &parameter) in arguments.zip(&graph[graph[block].successors[0]].parameters) {
                wish(argument, Wish::Like(parameter));
            }
        }
    }

    pub fn home_for(&self, mut value: Value) -> Option<Home> {
        for _ in 0..LONGEST_CHAIN {
            match self.0[value.index()]? {
                Wish::Home(home) => return Some(home),
                Wish::Like(other) => value = other,
            }
        }
        None
    }

    /// Draws the values that want to be like this one to its home.
    pub fn fix(&mut self, value: Value, home: Home) {
        self.0[value.index()] = Some(Wish::Home(home));
    }

    /// The first argument for a parameter has got a home, which the others should follow.
    pub fn lead(&mut self, argument: Value, home: Home) {
        if let Some(Wish::Like(parameter)) = self.0[argument.index()]
            && self.home_for(argument).is_none()
        {
            self.fix(parameter, home);
        }
    }
}
