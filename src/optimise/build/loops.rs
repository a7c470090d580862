//! Labels, and the heads of loops, whose blocks are made before all paths to them are known.

use super::path::Path;
use super::{Builder, Frame};
use crate::ir::Op;
use crate::optimise::depths::{Depths, walk};
use crate::optimise::graph::BlockId;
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
            let all = self.paths.iter_mut().chain(&mut frame.exits).chain(frame.waiting.iter_mut().flatten());
            all.filter(|path| path.block.index() >= first_block).for_each(|path| path.share = share);
        }
        self.paths.append(&mut left);
        extent.end
    }

    fn depths(&self, frame: &Frame, range: Range<usize>) -> Depths {
        let (summaries, dictionary) = (&*self.program.summaries, self.program.dictionary);
        walk(frame.ops, range, |op| summaries.step(dictionary, op, (frame.word, summaries.known(frame.word))))
    }

    /// How many cells the frame has on the return stack at `label`.
    fn return_depth(&self, frame: &Frame, label: usize) -> Option<usize> {
        self.depths(frame, 0..frame.ops.len()).labels[label].1.map(|depth| depth[2] as usize)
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
            let Some(depth) = self.return_depth(frame, label) else { return };
            let mut zeros = |banks: &mut dyn Iterator<Item = Bank>| {
                banks.map(|bank| self.graph.constant(bank, 0)).collect()
            };
            Path {
                items: [Bank::Data, Bank::Float]
                    .map(|bank| zeros(&mut std::iter::repeat_n(bank, needed[bank as usize]))),
                returns: zeros(&mut std::iter::repeat_n(Bank::Data, frame.return_base + depth)),
                locals: zeros(&mut self.local_banks.iter().copied()),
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

    /// Starts at the head of a loop that unoptimised code is running, and takes over its frame.
    ///
    /// The present round of each loop around it is translated apart, so that those stay proper loops.
    pub(super) fn enter_running_loop(&mut self, frame: &mut Frame, label: usize) {
        let depth = self.return_depth(frame, label).expect("a running loop can be reached");
        // The cells go by way of the data and float stacks, before the new code makes its own frame.
        let fetch = |(slot, &bank): (i64, &Bank)| {
            self.origin.op([Prim::LOCAL_FETCH, Prim::FLOAT_LOCAL_FETCH][bank as usize], 8 * slot)
        };
        self.prologue = vec![self.origin.op(Prim::R_FROM, 0); depth];
        self.prologue.extend((0..).zip(&self.local_banks).map(fetch));
        self.prologue.extend(
            frame
                .ops
                .first()
                .filter(|op| op.prim == Prim::LOCALS)
                .map(|op| Op { argument: -op.argument, ..*op }),
        );
        self.each_path(|builder, path| {
            for slot in (0..path.locals.len()).rev() {
                path.locals[slot] = builder.pop(path, builder.local_banks[slot]);
            }
            path.returns = (0..depth).map(|_| builder.pop(path, Bank::Data)).collect();
        });

        let mut next = frame.labels[label].at.expect("it has a loop") as usize;
        let around = frame.labels_within(0..next).filter_map(|outer| Some((outer, frame.extent(outer)?)));
        let around: Vec<_> = around.filter(|(_, extent)| extent.end > next).collect();
        for (outer, extent) in around.into_iter().rev() {
            self.translate(frame, next..extent.end);
            let mut left = std::mem::replace(&mut self.paths, std::mem::take(&mut frame.waiting[outer]));
            frame.forget_heads(extent.clone());
            self.translate(frame, extent.clone());
            self.paths.append(&mut left);
            next = extent.end;
        }
        self.translate(frame, next..frame.ops.len());
    }
}

/// Whether no two loops overlap, unless one lies within the other.
pub fn loops_nest(ops: &[Op]) -> bool {
    let mut labels = Vec::new();
    crate::ir::loops::find(ops, 0, &mut labels);
    let mut extents: Vec<_> =
        labels.iter().filter_map(|label| label.at.zip(label.last_branch_back)).collect();
    extents.sort_by_key(|&(start, _)| start);
    let mut open_ends = Vec::new();
    extents.into_iter().all(|(start, end)| {
        open_ends.retain(|&outer| outer > start);
        open_ends.push(end);
        open_ends.iter().all(|&outer| outer >= end)
    })
}
