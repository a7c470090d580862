//! The shape of the graph: an order of its blocks, their dominators, their loops and how often they run.
//!
//! It is worked out afresh after every pass that changes edges, and covers only reachable blocks.

use super::graph::{BlockId, Graph};
use crate::table::Role;
use smallvec::SmallVec;
use std::ops::Range;

const ROUNDS_OF_A_LOOP: f32 = 8.0;
const SELDOM: f32 = 0.02;
const RARITY: f32 = 1.0 / 256.0;

#[derive(Clone, Default)]
pub struct BlockPlace {
    /// Its index in the order.
    pub rank: u32,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub dominator: BlockId,
    /// Its numbers, and those of all that it dominates, in a walk of the dominator tree.
    subtree: Range<u32>,
    /// The innermost loop that holds it.
    pub in_loop: Option<usize>,
    /// It follows a wrong guess, or leads only to a THROW.
    pub rare: bool,
    pub frequency: f32,
}

pub struct Loop {
    pub head: BlockId,
    pub parent: Option<usize>,
    /// The part of the order that holds its blocks; where loops overlap it may hold others too.
    pub ranks: Range<usize>,
    exits: Vec<BlockId>,
}

pub struct Flow {
    /// Every edge but those back to a loop's head goes forward in it, and loops are unbroken.
    pub order: Vec<BlockId>,
    places: Vec<BlockPlace>,
    /// Inner loops come before those around them.
    pub loops: Vec<Loop>,
}

impl std::ops::Index<BlockId> for Flow {
    type Output = BlockPlace;

    fn index(&self, block: BlockId) -> &BlockPlace {
        &self.places[block.index()]
    }
}

/// The reachable blocks in reverse postorder. Those that `first` gives for a block come as late as can be.
pub fn reverse_postorder<'a>(graph: &Graph, first: impl Fn(BlockId) -> &'a [BlockId]) -> Vec<BlockId> {
    let (mut order, mut seen) = (Vec::with_capacity(graph.blocks.len()), vec![false; graph.blocks.len()]);
    let mut stack = vec![(BlockId::ENTRY, 0usize)];
    seen[0] = true;
    while let Some((block, visited)) = stack.last_mut() {
        let (early, successors) = (first(*block), &graph[*block].successors);
        // The successor that the source fell through to is visited last, so that it comes next.
        let index = visited.wrapping_sub(early.len());
        let index = if graph[*block].falls_to_zero {
            index
        } else {
            successors.len().wrapping_sub(index.wrapping_add(1))
        };
        let next = early.get(*visited).or_else(|| successors.get(index)).copied();
        *visited += 1;
        match next {
            Some(next) if !std::mem::replace(&mut seen[next.index()], true) => stack.push((next, 0)),
            Some(_) => {}
            None => order.extend(stack.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

impl Flow {
    pub fn of(graph: &Graph) -> Flow {
        let mut flow = Flow {
            order: Vec::new(),
            places: vec![BlockPlace::default(); graph.blocks.len()],
            loops: Vec::new(),
        };
        flow.set_order(reverse_postorder(graph, |_| &[]));
        for &block in &flow.order {
            graph[block]
                .successors
                .iter()
                .for_each(|next| flow.places[next.index()].predecessors.push(block));
        }
        flow.find_dominators();
        flow.find_loops(graph);
        flow.estimate_frequencies(graph);
        flow
    }

    fn set_order(&mut self, order: Vec<BlockId>) {
        (0..).zip(&order).for_each(|(rank, block)| self.places[block.index()].rank = rank);
        self.order = order;
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self[a].subtree.contains(&self[b].subtree.start)
    }

    /// The last block through which every path to both passes.
    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self[a].rank > self[b].rank { &mut a } else { &mut b };
            *later = self[*later].dominator;
        }
        a
    }

    /// The loops around a block, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self[block].in_loop, |&inner| self.loops[inner].parent)
    }

    pub fn is_in(&self, block: BlockId, index: usize) -> bool {
        self.loops_around(block).any(|each| each == index)
    }

    pub fn blocks_of(&self, index: usize) -> impl Iterator<Item = BlockId> {
        self.order[self.loops[index].ranks.clone()]
            .iter()
            .copied()
            .filter(move |&block| self.is_in(block, index))
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<usize> {
        self[block].in_loop.filter(|&index| self.loops[index].head == block)
    }

    /// The block that enters a loop and the one that goes back, if there is one of each.
    pub fn only_ways_into(&self, index: usize) -> Option<(BlockId, BlockId)> {
        let [a, b] = self[self.loops[index].head].predecessors[..] else { return None };
        Some(if self.is_in(a, index) { (b, a) } else { (a, b) })
    }

    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self[to].rank <= self[from].rank
    }

    /// The iteration of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let (mut first_round, mut again) = (true, true);
        while std::mem::take(&mut again) {
            for rank in 1..self.order.len() {
                let block = self.order[rank];
                let known = self[block]
                    .predecessors
                    .iter()
                    .copied()
                    .filter(|&from| !first_round || !self.goes_back(from, block));
                let dominator = known.reduce(|a, b| self.common_dominator(a, b)).unwrap_or_default();
                again |= match first_round {
                    true => self[block].predecessors.iter().any(|&from| self.goes_back(from, block)),
                    false => dominator != self[block].dominator,
                };
                self.places[block.index()].dominator = dominator;
            }
            first_round = false;
        }
        let mut sizes = vec![1; self.places.len()];
        self.order[1..]
            .iter()
            .rev()
            .for_each(|&block| sizes[self[block].dominator.index()] += sizes[block.index()]);
        // Each block hands out the numbers of its subtree from the end.
        let mut unused = sizes.clone();
        self.places[0].subtree = 0..sizes[0];
        for &block in &self.order[1..] {
            let dominator = self.places[block.index()].dominator;
            let end = self.places[dominator.index()].subtree.start + unused[dominator.index()];
            unused[dominator.index()] -= sizes[block.index()];
            self.places[block.index()].subtree = end - sizes[block.index()]..end;
        }
    }

    fn find_loops(&mut self, graph: &Graph) {
        let mut pending = Vec::new();
        for rank in (0..self.order.len()).rev() {
            let (head, index) = (self.order[rank], self.loops.len());
            pending.extend(self[head].predecessors.iter().filter(|&&from| self.dominates(head, from)));
            if pending.is_empty() {
                continue;
            }
            self.loops.push(Loop { head, parent: None, ranks: 0..0, exits: Vec::new() });
            self.places[head.index()].in_loop = Some(index);
            while let Some(block) = pending.pop() {
                let entered_at = match self.loops_around(block).last() {
                    Some(outermost) if outermost == index => continue,
                    Some(outermost) => {
                        self.loops[outermost].parent = Some(index);
                        self.loops[outermost].head
                    }
                    None => {
                        self.places[block.index()].in_loop = Some(index);
                        block
                    }
                };
                pending.extend(&self[entered_at].predecessors);
            }
        }
        if !self.loops.is_empty() {
            self.gather_loops(graph);
        }
    }

    /// Orders the blocks again, with each loop's exits after all of its blocks.
    fn gather_loops(&mut self, graph: &Graph) {
        for &block in &self.order {
            for &next in &graph[block].successors {
                let left: SmallVec<[usize; 4]> =
                    self.loops_around(block).take_while(|&index| !self.is_in(next, index)).collect();
                left.into_iter().for_each(|index| self.loops[index].exits.push(next));
            }
        }
        let order = reverse_postorder(graph, |block| {
            self.loop_headed_by(block).map_or(&[], |index| &self.loops[index].exits)
        });
        self.set_order(order);
        for rank in 0..self.order.len() {
            let around: SmallVec<[usize; 4]> = self.loops_around(self.order[rank]).collect();
            around.into_iter().for_each(|index| {
                self.loops[index].ranks = self[self.loops[index].head].rank as usize..rank + 1
            });
        }
    }

    fn estimate_frequencies(&mut self, graph: &Graph) {
        let mut doomed = vec![false; self.places.len()];
        for &block in self.order.iter().rev() {
            doomed[block.index()] = match &graph[block].successors[..] {
                [] => graph[graph[block].exit()].role() == Role::Throws,
                successors => successors.iter().all(|next| doomed[next.index()]),
            };
        }
        self.places[0].frequency = 1.0;
        for rank in 0..self.order.len() {
            let block = self.order[rank];
            let repeats = if self.loop_headed_by(block).is_some() { ROUNDS_OF_A_LOOP } else { 1.0 };
            let mut forward = self[block].predecessors.iter().filter(|&&from| !self.goes_back(from, block));
            let is_rare = |block: BlockId| graph[block].rare || (doomed[block.index()] && !doomed[0]);
            // A loop that has not been reached so far may yet be where the time goes.
            let inherits = repeats == 1.0 && forward.all(|&from| self[from].rare);
            let dominator = self[block].dominator;
            let stays = self[dominator].in_loop.is_none_or(|index| self.is_in(block, index));
            let is_seldom = stays && graph[block].chance.is_some_and(|chance| chance < SELDOM);
            let rare = rank > 0 && (is_rare(block) || is_seldom || inherits);
            let place = &mut self.places[block.index()];
            (place.frequency, place.rare) = (place.frequency * repeats, rare);

            let leaves = |next: BlockId| self[block].in_loop.is_some_and(|index| !self.is_in(next, index));
            let is_exit = graph[block].successors.iter().any(|&next| leaves(next));
            let odds = |next: BlockId| match graph[next].chance {
                _ if is_rare(next) => RARITY,
                _ if leaves(next) => 1.0 / ROUNDS_OF_A_LOOP,
                Some(chance) if !is_exit => chance.max(RARITY),
                _ => 1.0,
            };
            let odds: SmallVec<[f32; 2]> = graph[block].successors.iter().map(|&next| odds(next)).collect();
            let share = self[block].frequency / odds.iter().sum::<f32>();
            for (&next, odds) in graph[block].successors.iter().zip(odds) {
                if !self.goes_back(block, next) {
                    self.places[next.index()].frequency += share * odds;
                }
            }
        }
    }
}
