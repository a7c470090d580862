//! Operations that see the data and float stacks as memory.
//!
//! Once a program has let the address of a stack out of sight, any fetch or store may be one of them.
//! Each then tests its address, and only one that lies in a stack waits for every item to be there.

use super::join::Odds;
use super::path::{self, Path};
use super::{Builder, Frame};
use crate::optimise::graph::Values;
use crate::table::{Bank, Prim};

impl Builder<'_, '_> {
    /// A fetch or store, on one of the current paths.
    pub(super) fn access(&mut self, mut path: Path, frame: &Frame, prim: Prim) {
        let operands = self.take(&mut path, prim.inputs);
        let address = operands[usize::from(prim.inputs[0]) - 1];
        let is_in_dictionary = self
            .graph
            .as_constant(address)
            .is_some_and(|address| self.program.dictionary_space().contains(&address));
        let [on_stack, elsewhere] = match self.program.exposed_stacks.clone() {
            _ if is_in_dictionary => [None, Some(path)],
            _ if frame.looks_at_stack => [Some(path), None],
            None => [None, Some(path)],
            Some(stacks) => {
                let [start, size] =
                    [stacks.start, stacks.end - stacks.start].map(|number| self.graph.number(number));
                let offset = self.folder(&path).apply(Prim::SUBTRACT, [address, start][..].into())[0];
                let is_inside = self.folder(&path).apply(Prim::BELOW, [offset, size][..].into())[0];
                self.branch(path, is_inside, Odds { nonzero: Some(0.0), falls_to_zero: true })
            }
        };
        if let Some(mut path) = on_stack {
            self.graph[path.block].rare |= elsewhere.is_some();
            self.flush(&mut path);
            self.append(&path, Prim::FLUSH, 0, Values::new());
            let results = self.append(&path, prim, 0, operands.clone());
            self.append(&path, Prim::FLUSH, 0, Values::new());
            self.give(&mut path, &results, prim.outputs);
            self.paths.push(path);
        }
        if let Some(mut path) = elsewhere {
            if !is_in_dictionary {
                self.give_back_borrowed(&mut path);
            }
            let results = self.folder(&path).apply(prim, operands);
            self.give(&mut path, &results, prim.outputs);
            self.paths.push(path);
        }
    }

    /// PICK and its kin, whose top operand is a depth.
    pub(super) fn index(&mut self, path: &mut Path, prim: Prim, operands: Values) -> Values {
        let bank = if prim.uses_floats() { Bank::Float } else { Bank::Data };
        let depth = self.graph.as_constant(operands[0]).and_then(|depth| usize::try_from(depth).ok());
        let only_copies = operands.len() == 1 && prim.outputs[bank as usize] == 1;
        let Some(depth) = depth.filter(|&depth| only_copies && depth < path::MOST_HELD) else {
            self.flush(path);
            return self.append(path, prim, 0, operands);
        };
        path.borrowed[bank as usize] += (depth + 1).saturating_sub(path.counts()[bank as usize]);
        self.hold_at_least(path, bank, depth + 1);
        path.items[bank as usize].iter().nth_back(depth).into_iter().copied().collect()
    }
}
