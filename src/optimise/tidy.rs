//! Keeps the graph in its simplest shape: no parameter that is always the same value, no branch
//! whose sides do nothing, and no jump to a block that has no other predecessor.

use super::flow::reverse_postorder;
use super::graph::{BlockId, Graph, Value, Values};
use crate::table::Prim;
use smallvec::SmallVec;

type Predecessors = Vec<SmallVec<[BlockId; 2]>>;

/// True if some value was replaced, so that its users may be simplified.
pub fn tidy(graph: &mut Graph) -> bool {
    let order = reverse_postorder(graph, |_| &[]);
    let mut predecessors: Predecessors = vec![SmallVec::new(); graph.blocks.len()];
    for &block in &order {
        graph[block].successors.iter().for_each(|next| predecessors[next.index()].push(block));
    }
    let mut replaced = false;
    while order[1..]
        .iter()
        .fold(false, |any, &block| any | prune_parameters(graph, block, &predecessors[block.index()]))
    {
        replaced = true;
    }
    for &block in order.iter().rev() {
        drop_idle_branch(graph, block, &mut predecessors);
    }
    for &block in &order {
        absorb_successors(graph, block, &predecessors);
    }
    replaced
}

/// Keeps those parameters of `block`, and arguments for them, that `keep` says.
pub fn retain_parameters(graph: &mut Graph, block: BlockId, predecessors: &[BlockId], keep: &[bool]) {
    let retain = |values: &mut Values| {
        let mut keep = keep.iter();
        values.retain(|_| keep.next() == Some(&true));
    };
    retain(&mut graph[block].parameters);
    for &from in predecessors {
        let jump = graph[from].exit();
        retain(&mut graph[jump].operands);
    }
}

fn prune_parameters(graph: &mut Graph, block: BlockId, predecessors: &[BlockId]) -> bool {
    let mut keep = SmallVec::<[bool; 32]>::new();
    for index in 0..graph[block].parameters.len() {
        let parameter = graph[block].parameters[index];
        let arguments =
            predecessors.iter().map(|&from| graph.resolve(graph[graph[from].exit()].operands[index]));
        let mut others = arguments.filter(|&argument| argument != parameter);
        let only = others.next().filter(|&first| others.all(|other| other == first));
        keep.push(only.is_none());
        only.into_iter().for_each(|only| graph.replace(parameter, only));
    }
    let pruned = keep.contains(&false);
    if pruned {
        retain_parameters(graph, block, predecessors, &keep);
    }
    pruned
}

fn drop_idle_branch(graph: &mut Graph, block: BlockId, predecessors: &mut Predecessors) {
    let [nonzero, zero] = graph[block].successors[..] else { return };
    let destination = |side: BlockId| {
        let [jump] = graph[side].code[..] else { return None };
        let arguments = graph[jump].operands.iter().map(|&argument| graph.resolve(argument));
        graph[jump]
            .is(Prim::BRANCH)
            .then(|| (graph[side].successors[0], arguments.collect::<SmallVec<[Value; 4]>>()))
    };
    if let Some((to, arguments)) = destination(nonzero).filter(|one| Some(one) == destination(zero).as_ref())
    {
        let at = graph.reopen(block);
        graph.jump(at, to, arguments);
        predecessors[to.index()].retain(|from| *from != nonzero && *from != zero);
        predecessors[to.index()].push(block);
    }
}

fn absorb_successors(graph: &mut Graph, block: BlockId, predecessors: &Predecessors) {
    while let [next] = graph[block].successors[..]
        && predecessors[next.index()].len() == 1
        && graph[next].parameters.is_empty()
        && graph[graph[block].exit()].is(Prim::BRANCH)
    {
        graph.reopen(block);
        let absorbed = std::mem::take(&mut graph[next]);
        absorbed.code.iter().for_each(|&node| graph[node].block = block);
        let whole = &mut graph[block];
        whole.code.extend(absorbed.code);
        (whole.successors, whole.falls_to_zero) = (absorbed.successors, absorbed.falls_to_zero);
    }
}
