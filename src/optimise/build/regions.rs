//! CATCH and TRY. A region's CATCH frame is five slots of the word's own frame, in the usual layout.
//!
//! A THROW or a fault anywhere in the region arrives at its landing, with nothing in the homes. The
//! graph shows that as one edge, from where the region begins. So the landing sees the values of that
//! moment, which keep their slots throughout, and memory as if anything had been called.

use super::path::Path;
use super::{Builder, Frame};
use crate::ir::CATCH_FRAME_CELLS;
use crate::optimise::graph::{Value, Values};
use crate::table::{Bank, Prim};

const CHANCE_OF_THROW: f32 = 0.25;

impl Builder<'_, '_> {
    /// The operation that names one cell of the frame of the path's next region, counted from its top.
    fn on_cell(&mut self, path: &Path, prim: Prim, cell: usize, operands: Values) -> Values {
        let slot = self.graph.catch_frame(path.regions)[cell];
        self.append(path, prim, slot.0.into(), operands)
    }

    /// Sends a path to the label `landing`, and stores its address.
    pub(super) fn name_landing(&mut self, path: &mut Path, frame: &mut Frame, landing: usize) {
        let rare = self.graph[path.block].rare;
        let [inside, thrown] = [(); 2].map(|()| self.graph.add_block(rare));
        self.graph.close(self.at(path), (Prim::TRY, 0), Values::new(), &[inside, thrown]);
        self.graph[inside].chance = Some(1.0 - CHANCE_OF_THROW);
        self.graph[thrown].chance = Some(CHANCE_OF_THROW);

        let thrown = Path { block: thrown, items: Default::default(), borrowed: [0, 0], ..path.clone() };
        self.on_cell(&thrown, Prim::FRAME, CATCH_FRAME_CELLS - 1, Values::new());
        self.go_to(frame, landing, thrown);

        path.block = inside;
        let address = self.append(path, Prim::R_FROM, 0, Values::new());
        self.on_cell(path, Prim::SLOT_STORE, CATCH_FRAME_CELLS - 1, address);
        path.returns.push(self.graph.number(0));
    }

    /// Completes the frame with the present stacks. The top item, which a THROW replaces, stays known.
    pub(super) fn link_here(&mut self, path: &mut Path) {
        let handler = self.pop(path, Bank::Data);
        let top = path.items[0].last().copied();
        self.flush(path);
        for (cell, prim) in [(3, Prim::SP_FETCH), (2, Prim::FP_FETCH), (1, Prim::LOCAL_ADDRESS)] {
            let pointer = self.append(path, prim, 0, Values::new());
            self.on_cell(path, Prim::SLOT_STORE, cell, pointer);
        }
        self.link(path, handler);
        if let Some(top) = top {
            self.pop(path, Bank::Data);
            path.items[0].push(top);
        }
    }

    /// Completes the frame with the data, float and locals pointers of one that unoptimised code made.
    pub(super) fn link_again(&mut self, path: &mut Path, handler: Value, pointers: &[Value]) {
        for (cell, &pointer) in [3, 2, 1].into_iter().zip(pointers) {
            self.on_cell(path, Prim::SLOT_STORE, cell, [pointer][..].into());
        }
        self.link(path, handler);
    }

    fn link(&mut self, path: &mut Path, handler: Value) {
        let outer = self.append(path, Prim::FETCH, 0, [handler][..].into());
        self.on_cell(path, Prim::SLOT_STORE, 0, outer);
        let address = self.on_cell(path, Prim::SLOT_ADDRESS, 0, Values::new())[0];
        self.append(path, Prim::STORE, 0, [address, handler][..].into());
        // Nothing reads these, or the word would not be regular.
        path.returns.extend([self.graph.number(0); CATCH_FRAME_CELLS - 1]);
        path.regions += 1;
    }

    pub(super) fn unlink(&mut self, path: &mut Path) {
        let handler = self.take(path, Prim::UNLINK.inputs)[0];
        path.regions -= 1;
        let outer = self.on_cell(path, Prim::SLOT_FETCH, 0, Values::new())[0];
        self.append(path, Prim::STORE, 0, [outer, handler][..].into());
    }
}
