//! Labels, and the heads of loops, whose blocks are made before all paths to them are known.

use super::path::Path;
use super::{Builder, Frame};
use crate::ir::CATCH_FRAME_CELLS;
use crate::optimise::Program;
use crate::optimise::depths::{Depths, walk};
use crate::optimise::graph::BlockId;
use crate::optimise::trace::Item;
use crate::table::{Bank, Prim};
use std::ops::Range;

/// A loop that may reach deeper than this finds the rest on the real stack.
const MOST_PREFETCHED: usize = 12;
const ROUNDS_ASSUMED: f32 = 4.0;

/// A loop's first block. Every slot of a path is one of its parameters.
#[derive(Clone, Copy)]
pub struct Head {
    block: BlockId,
    counts: [usize; 2],
}

impl Frame<'_> {
    /// From a loop's label to its last branch back.
    pub fn extent(&self, label: usize) -> Option<Range<usize>> {
        let label = self.labels[label];
        Some(label.at? as usize..label.last_branch_back? as usize + 1)
    }

    pub fn labels_within(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        self.ops[range].iter().filter(|op| op.prim == Prim::LABEL).map(|op| op.argument as usize)
    }

    /// Whether every loop that starts within `range` also ends there.
    pub fn encloses_its_loops(&self, range: Range<usize>) -> bool {
        self.labels_within(range.clone())
            .filter_map(|label| self.extent(label))
            .all(|inner| inner.end <= range.end)
    }

    /// Lets the code of a loop be translated once more.
    pub fn forget_heads(&mut self, range: Range<usize>) {
        let labels: Vec<_> = self.labels_within(range).collect();
        labels.into_iter().for_each(|label| self.heads[label] = None);
    }
}

impl Builder<'_, '_> {
    pub(super) fn go_to(&mut self, frame: &mut Frame, label: usize, mut path: Path) {
        let Some(Head { block, counts }) = frame.heads[label] else { return frame.waiting[label].push(path) };
        self.hold_exactly(&mut path, counts);
        self.graph.jump(self.at(&path), block, path.slots().collect());
    }

    /// Passes the label at `index`, and gives the index at which to go on.
    pub(super) fn label(&mut self, frame: &mut Frame, index: usize) -> usize {
        let label = frame.ops[index].argument as usize;
        self.paths.append(&mut frame.waiting[label]);
        let Some(extent) = frame.extent(label) else { return index + 1 };
        let is_whole = frame.encloses_its_loops(extent.clone());
        let has_side_entry =
            !is_whole || frame.labels_within(extent.clone()).any(|inner| !frame.waiting[inner].is_empty());
        if self.paths.is_empty() && !has_side_entry {
            return index + 1;
        }
        self.join();
        let mut left = if has_side_entry { Vec::new() } else { self.unroll(frame, label, extent.clone()) };
        if !self.paths.is_empty() || has_side_entry {
            let (share, first_block) =
                (self.paths.first().map_or(1.0, |path| path.share), self.graph.blocks.len());
            self.open_head(frame, label, extent.clone());
            if !is_whole {
                return index + 1;
            }
            self.loop_depth += 1;
            self.translate(frame, index + 1..extent.end);
            self.loop_depth -= 1;
            // However rarely a round leaves the loop, one of them does.
            let restore = |paths: &mut [Path]| {
                let from_loop = paths.iter_mut().rev().take_while(|path| path.block.index() >= first_block);
                from_loop.for_each(|path| path.share = share);
            };
            restore(&mut self.paths);
            restore(&mut frame.exits);
            for target in frame.ops[extent.clone()].iter().filter_map(|op| op.target()) {
                restore(&mut frame.waiting[target]);
            }
        }
        self.paths.append(&mut left);
        extent.end
    }

    fn depths(&self, frame: &Frame, range: Range<usize>) -> Depths {
        let (summaries, dictionary) = (&*self.program.summaries, self.program.dictionary);
        walk(frame.ops, range, |op| summaries.step(dictionary, op, (frame.word, summaries.known(frame.word))))
    }

    /// The frame's own cells on the return stack at `label`; none if nothing leads there.
    pub(super) fn cells_at<'f>(&self, frame: &'f Frame, label: usize) -> Option<&'f [Item]> {
        let Program { summaries, dictionary, .. } = &*self.program;
        frame.trace.get_or_init(|| summaries.trace(dictionary, frame.word, frame.ops)).cells_at(label)
    }

    fn open_head(&mut self, frame: &mut Frame, label: usize, extent: Range<usize>) {
        self.join();
        let depths = self.depths(frame, extent);
        let needed = [0, 1].map(|bank| (-depths.lowest[bank] as usize).min(MOST_PREFETCHED));
        let mut entering = self.paths.pop();
        let mut path = if let Some(path) = &mut entering {
            self.give_back_borrowed(path);
            // Where the loop calls unknown code, what it does not use is better pushed once.
            let counts = [0, 1]
                .map(|bank| if depths.fixed { path.counts()[bank].max(needed[bank]) } else { needed[bank] });
            self.hold_exactly(path, counts);
            path.clone()
        } else {
            let Some(cells) = self.cells_at(frame, label) else { return };
            let mut zeros = |banks: &mut dyn Iterator<Item = Bank>| {
                banks.map(|bank| self.graph.constant(bank, 0)).collect()
            };
            Path {
                items: [Bank::Data, Bank::Float]
                    .map(|bank| zeros(&mut std::iter::repeat_n(bank, needed[bank as usize]))),
                returns: zeros(&mut std::iter::repeat_n(Bank::Data, frame.return_base + cells.len())),
                locals: zeros(&mut self.local_banks.iter().copied()),
                regions: frame.region_base
                    + cells.iter().filter(|cell| matches!(cell, Item::Frame(_))).count() / CATCH_FRAME_CELLS,
                share: 1.0,
                ..Path::default()
            }
        };
        let block = self.graph.add_block(entering.as_ref().is_some_and(|path| self.graph[path.block].rare));
        (path.block, path.tested, path.share) = (block, None, (path.share * ROUNDS_ASSUMED).min(1.0));
        if !depths.fixed {
            // What it needs was reckoned along paths that may never be taken.
            path.borrowed = path.counts();
        }
        for slot in path.slots_mut() {
            let parameter = self.graph.add_parameter(block, self.graph[*slot].bank);
            self.entered_with.insert(parameter, std::mem::replace(slot, parameter));
        }
        frame.heads[label] = Some(Head { block, counts: path.counts() });
        entering.into_iter().for_each(|entering| self.go_to(frame, label, entering));
        self.paths.push(path);
    }
}
