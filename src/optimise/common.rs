//! Gives each value its simplest form again, and replaces it by an equal one that is at hand.
//!
//! One walk serves common subexpressions, repeated tests and reused fetches, since each feeds the others.

use super::fetches::Fetches;
use super::flow::Flow;
use super::fold::Folder;
use super::graph::{BlockId, Cursor, Graph, Value, Values};
use super::{Pass, Program};
use crate::table::Prim;
use foldhash::HashMap;

struct Walk<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow,
    folds: bool,
    shares: bool,
    computed: HashMap<(Prim, Values), Value>,
    /// For a value that was branched on, the blocks where it is not zero, and is.
    tested: HashMap<Value, [BlockId; 2]>,
    fetches: Option<Fetches>,
    decided_any: bool,
}

/// True if a branch was decided, so that edges have gone.
pub fn run(graph: &mut Graph, flow: &Flow, program: &Program) -> bool {
    let passes = program.passes;
    let fetches = passes.has(Pass::Fetches).then(|| Fetches::new(graph, program.dictionary_space()));
    let (folds, shares) = (passes.has(Pass::Fold), passes.has(Pass::Common));
    let computed = HashMap::with_capacity_and_hasher(graph.nodes.len() / 2, Default::default());
    let mut walk = Walk {
        graph,
        flow,
        folds,
        shares,
        computed,
        tested: HashMap::default(),
        fetches,
        decided_any: false,
    };
    flow.order.iter().for_each(|&block| walk.block(block));
    walk.graph.update_all_operands();
    walk.decided_any
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        if let Some(fetches) = &mut self.fetches {
            fetches.enter(self.graph, self.flow, block);
        }
        let capacity = self.graph[block].code.len();
        for node in std::mem::replace(&mut self.graph[block].code, Vec::with_capacity(capacity)) {
            let changed = self.graph.update_operands(node);
            let at = Cursor { block, origin: self.graph[node].origin };
            if self.graph[node].is(Prim::BRANCH_IF_NONZERO) {
                self.branch(at, node, changed);
            } else if let Some(results) = self.equal_results(at, node, changed) {
                self.graph.results(node).zip(results).for_each(|(old, new)| self.graph.replace(old, new));
            } else {
                self.graph[block].code.push(node);
            }
        }
        if let Some(fetches) = &mut self.fetches {
            fetches.leave(block);
        }
    }

    fn equal_results(&mut self, at: Cursor, node: Value, changed: bool) -> Option<Values> {
        let prim = self.graph[node].prim()?;
        if !self.graph[node].is_computation() {
            return self.fetches.as_mut()?.visit(self.graph, self.flow, node).map(|known| [known][..].into());
        }
        let mut operands = self.graph[node].operands.clone();
        if changed {
            let simpler = Folder::new(self.graph, at, self.folds).simplify(prim, &mut operands);
            if simpler.is_some() {
                return simpler;
            }
            self.graph[node].operands.clone_from(&operands);
        }
        if prim.traits.commutative && operands[0] > operands[1] {
            operands.reverse();
        }
        let earlier = self.computed.entry((prim, operands)).or_insert(node);
        if *earlier == node || !self.shares || !self.flow.dominates(self.graph[*earlier].block, at.block) {
            *earlier = node;
            return None;
        }
        Some(self.graph.results(*earlier).collect())
    }

    fn branch(&mut self, at: Cursor, node: Value, changed: bool) {
        if changed {
            Folder::new(self.graph, at, self.folds).simplify_branch(node);
        }
        let flag = self.graph[node].operands[0];
        let sides = [0, 1].map(|side| self.graph[at.block].successors[side]);
        let earlier = self.tested.get(&flag).filter(|_| self.shares);
        let known =
            earlier.and_then(|sides| sides.iter().position(|&side| self.flow.dominates(side, at.block)));
        match known.or(self.graph.as_constant(flag).map(|flag| usize::from(flag == 0))) {
            Some(side) => {
                self.graph.jump(at, sides[side], Values::new());
                self.decided_any = true;
            }
            None => {
                self.tested.insert(flag, sides);
                self.graph[at.block].code.push(node);
            }
        }
    }
}
