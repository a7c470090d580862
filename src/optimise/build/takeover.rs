//! Starts at the head of a loop that unoptimised code is running, and takes over its frame.
//!
//! A prologue moves the cells of the return stack and the locals to the data and float stacks, before
//! the new code makes its own frame.

use super::path::Path;
use super::{Builder, Frame};
use crate::ir::{CATCH_FRAME_CELLS, Op};
use crate::optimise::trace::{CatchRegion, Item};
use crate::table::{Bank, Prim};
use std::ops::Range;

/// How many loops around the running one may each be translated once more.
const MOST_COPIED: usize = 4;

/// The regions among a word's cells, outermost first, each with the index of its first cell.
fn regions(cells: &[Item]) -> Vec<(usize, CatchRegion)> {
    let frames = cells.iter().enumerate().filter_map(|(index, cell)| match *cell {
        Item::Frame(region) => Some((index, region)),
        _ => None,
    });
    frames.step_by(CATCH_FRAME_CELLS).collect()
}

impl Builder<'_, '_> {
    /// None if the frame cannot be taken over.
    pub(super) fn enter_running_loop(&mut self, frame: &mut Frame, label: usize) -> Option<()> {
        let cells = self.cells_at(frame, label)?.to_vec();
        let regions = regions(&cells);
        self.write_prologue(frame, cells.len(), &regions)?;
        let mut path = self.paths.pop()?;
        for (slot, &(_, bank)) in frame.locals.values.iter().enumerate().rev() {
            path.locals[slot] = self.pop(&mut path, bank);
        }
        self.find_locals(&mut path, &frame.locals);
        let values: Vec<_> = cells.iter().map(|_| self.pop(&mut path, Bank::Data)).collect();
        for &(start, CatchRegion { landing, handler }) in &regions {
            path.returns.extend_from_slice(&values[path.returns.len()..start]);
            self.name_landing(&mut path, frame, landing);
            let handler = self.graph.number(handler?);
            self.link_again(&mut path, handler, &values[start + 1..]);
        }
        path.returns.extend_from_slice(&values[path.returns.len()..]);

        let start = frame.labels[label].at? as usize;
        let around = frame.labels_within(0..start).filter_map(|outer| Some((outer, frame.extent(outer)?)));
        let around: Vec<_> = around.filter(|(_, extent)| extent.end > start).collect();
        if regions.is_empty() && around.len() <= MOST_COPIED && loops_nest(frame) {
            self.finish_rounds(frame, path, start, around);
        } else {
            frame.waiting[label].push(path);
            self.translate(frame, 0..frame.ops.len());
        }
        Some(())
    }

    fn write_prologue(
        &mut self,
        frame: &Frame,
        cells: usize,
        regions: &[(usize, CatchRegion)],
    ) -> Option<()> {
        let origin = self.origin;
        for index in (0..cells).rev() {
            self.prologue.push(origin.op(Prim::R_FROM, 0));
            // The top cell of a CATCH frame points to the one around it.
            if let Some((_, region)) = regions.iter().find(|region| region.0 + CATCH_FRAME_CELLS - 1 == index)
            {
                let unlink = [(Prim::DUP, 0), (Prim::LIT, region.handler?), (Prim::STORE, 0)];
                self.prologue.extend(unlink.map(|(prim, argument)| origin.op(prim, argument)));
            }
        }
        for &(offset, bank) in &frame.locals.values {
            self.prologue
                .push(origin.op([Prim::LOCAL_FETCH, Prim::FLOAT_LOCAL_FETCH][bank as usize], offset));
        }
        let first = frame.ops[0];
        if first.prim == Prim::LOCALS && !frame.locals.has_frame {
            self.prologue.push(Op { argument: -first.argument, ..first });
        }
        Some(())
    }

    /// Translates the present round of each loop around `next` apart, so that those stay proper loops.
    fn finish_rounds(
        &mut self,
        frame: &mut Frame,
        path: Path,
        mut next: usize,
        around: Vec<(usize, Range<usize>)>,
    ) {
        self.paths.push(path);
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
fn loops_nest(frame: &Frame) -> bool {
    let mut open_ends = Vec::new();
    for extent in frame.labels_within(0..frame.ops.len()).filter_map(|label| frame.extent(label)) {
        open_ends.retain(|&outer| outer > extent.start);
        if open_ends.iter().any(|&outer| outer < extent.end) {
            return false;
        }
        open_ends.push(extent.end);
    }
    true
}
