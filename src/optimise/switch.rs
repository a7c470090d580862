//! Turns a chain of tests of one value against dense constants, as CASE makes, into a jump table.

use super::flow::Flow;
use super::fold::Folder;
use super::graph::{BlockId, Cursor, Graph, Value, Values};
use crate::table::Prim;

const FEWEST_CASES: usize = 5;
/// Table entries for each case.
const SPARSEST: u64 = 8;

/// One test of a chain.
#[derive(Clone, Copy)]
struct Test {
    subject: Value,
    constant: i64,
    equal: BlockId,
    unequal: BlockId,
}

fn test_in(graph: &Graph, block: BlockId) -> Option<Test> {
    let exit = &graph[graph[block].exit()];
    let (&[flag], &[nonzero, zero], true) =
        (&exit.operands[..], &graph[block].successors[..], exit.is(Prim::BRANCH_IF_NONZERO))
    else {
        return None;
    };
    Some(match graph[flag].operands[..] {
        [subject, other] if graph[flag].is(Prim::EQUAL) => {
            Test { subject, constant: graph.as_constant(other)?, equal: nonzero, unequal: zero }
        }
        _ => Test { subject: flag, constant: 0, equal: zero, unequal: nonzero },
    })
}

/// True if any table was made.
pub fn run(graph: &mut Graph, flow: &Flow) -> bool {
    let mut in_chain = vec![false; graph.blocks.len()];
    let mut uses = vec![0u32; graph.nodes.len()];
    for &node in flow.order.iter().flat_map(|&block| &graph[block].code) {
        graph[node].operands.iter().for_each(|operand| uses[operand.index()] += 1);
    }
    let tables = graph.tables.len();
    for &block in &flow.order {
        let Some(first) = test_in(graph, block).filter(|_| !in_chain[block.index()]) else { continue };
        // What else such a block computes is lost with it, so nothing may use that.
        let only_tests = |block: BlockId| {
            let (&exit, rest) = graph[block].code.split_last().expect("a block has an exit");
            let is_private = |&node: &Value| uses[node.index()] == u32::from(graph[exit].operands[0] == node);
            rest.iter().all(|node| graph[*node].is_pure() && graph[*node].results == 1 && is_private(node))
        };
        let next = |test: &Test| {
            test_in(graph, test.unequal)
                .filter(|next| next.subject == first.subject && only_tests(test.unequal))
        };
        let chain: Vec<_> = std::iter::successors(Some(first), next).collect();
        chain[..chain.len() - 1].iter().for_each(|test| in_chain[test.unequal.index()] = true);
        let (low, high) = chain.iter().fold((i64::MAX, i64::MIN), |(low, high), test| {
            (low.min(test.constant), high.max(test.constant))
        });
        if chain.len() >= FEWEST_CASES && high.abs_diff(low) < SPARSEST * chain.len() as u64 {
            make_table(graph, block, &chain, low, high - low + 1);
        }
    }
    graph.tables.len() > tables
}

fn make_table(graph: &mut Graph, block: BlockId, chain: &[Test], low: i64, size: i64) {
    let at = graph.reopen(block);
    let (low_value, size_value) = (graph.number(low), graph.number(size));
    let mut folder = Folder::new(graph, at, true);
    let index = folder.apply(Prim::SUBTRACT, [chain[0].subject, low_value][..].into())[0];
    let in_range = folder.apply(Prim::BELOW, [index, size_value][..].into());
    let [inside, outside, hole] = [(); 3].map(|()| graph.add_block(graph[block].rare));
    graph.close(at, (Prim::BRANCH_IF_NONZERO, 0), in_range, &[inside, outside]);
    graph[block].falls_to_zero = false;

    let (mut successors, mut table) = (Vec::new(), vec![u32::MAX; size as usize]);
    for test in chain {
        (graph[test.equal].chance, graph[test.unequal].chance) = (None, None);
        let entry = &mut table[(test.constant - low) as usize];
        if *entry == u32::MAX {
            *entry = successors.len() as u32;
            successors.push(test.equal);
        }
    }
    table.iter_mut().for_each(|entry| *entry = (*entry).min(successors.len() as u32));
    successors.extend((table.len() > successors.len()).then_some(hole));
    graph.close(
        Cursor { block: inside, ..at },
        (Prim::SWITCH, graph.tables.len() as i64),
        [index][..].into(),
        &successors,
    );
    graph.tables.push(table);
    for block in [outside, hole] {
        graph.jump(Cursor { block, ..at }, chain[chain.len() - 1].unequal, Values::new());
    }
}
