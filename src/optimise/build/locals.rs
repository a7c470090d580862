//! A word's locals are values, unless something else may reach them or there are too many.
//!
//! The others stay where unoptimised code has them, in a frame on the locals stack.

use super::path::Path;
use super::{Builder, Frame};
use crate::ir::Op;
use crate::optimise::graph::Values;
use crate::table::{Bank, Prim, Role, Storage};

/// Every value is copied wherever paths part or meet.
const MOST_VALUES: usize = 64;

#[derive(Default)]
pub struct LocalValues {
    /// The offsets of those that are values, in order.
    pub values: Vec<(i64, Bank)>,
    /// The word makes its frame. The frame's address is then one more value, after the others.
    pub has_frame: bool,
    /// Where its values start among a path's locals.
    pub first: usize,
}

impl LocalValues {
    pub fn of(ops: &[Op], first: usize) -> LocalValues {
        if ops[0].prim.traits.role != Role::Grows(Storage::Local) {
            return LocalValues { first, ..LocalValues::default() };
        }
        let catches = ops.iter().any(|op| op.prim == Prim::TRY);
        let (mut values, mut shared, mut has_branched) = (Vec::new(), Vec::new(), false);
        for op in ops {
            has_branched |= op.label().is_some();
            let bank = if op.prim.uses_floats() { Bank::Float } else { Bank::Data };
            match op.prim.traits.role {
                // It may be the address of a double.
                Role::Addresses(Storage::Local) => shared.extend([op.argument, op.argument + 8]),
                // After a THROW it must have what was stored last.
                Role::Stores(Storage::Local) if catches && has_branched => shared.push(op.argument),
                Role::Fetches(Storage::Local) | Role::Stores(Storage::Local) => {
                    values.push((op.argument, bank))
                }
                _ => {}
            }
        }
        shared.sort_unstable();
        values.sort_unstable();
        values.dedup();
        values.retain(|(offset, _)| shared.binary_search(offset).is_err());
        let has_frame = catches || !shared.is_empty() || values.len() > MOST_VALUES;
        values.truncate(MOST_VALUES);
        LocalValues { values, has_frame, first }
    }

    pub fn banks(&self) -> impl Iterator<Item = Bank> {
        self.values.iter().map(|&(_, bank)| bank).chain(self.has_frame.then_some(Bank::Data))
    }

    fn slot(&self, offset: i64) -> Option<usize> {
        self.values.binary_search_by_key(&offset, |local| local.0).ok().map(|index| self.first + index)
    }

    fn address_slot(&self) -> usize {
        self.first + self.values.len()
    }
}

impl Builder<'_, '_> {
    /// Translates an operation on the locals, and gives its results.
    pub(super) fn local(&mut self, path: &mut Path, frame: &Frame, op: Op, operands: Values) -> Values {
        let (locals, role) = (&frame.locals, op.prim.traits.role);
        match (role, locals.slot(op.argument)) {
            (Role::Grows(_), _) => {
                if locals.has_frame {
                    self.append(path, op.prim, op.argument, operands);
                }
                if op.argument > 0 {
                    self.find_locals(path, locals);
                }
                Values::new()
            }
            (Role::Fetches(_), Some(slot)) => [path.locals[slot]][..].into(),
            (Role::Stores(_), Some(slot)) => {
                path.locals[slot] = operands[0];
                Values::new()
            }
            _ => {
                let (base, offset) = (path.locals[locals.address_slot()], self.graph.number(op.argument));
                let mut folder = self.folder(path);
                let address = folder.apply(Prim::ADD, [base, offset][..].into());
                match (role, op.prim.uses_floats()) {
                    (Role::Fetches(_), false) => folder.apply(Prim::FETCH, address),
                    (Role::Fetches(_), true) => folder.apply(Prim::FLOAT_FETCH, address),
                    (Role::Stores(_), false) => {
                        folder.apply(Prim::STORE, [operands[0], address[0]][..].into())
                    }
                    (Role::Stores(_), true) => {
                        folder.apply(Prim::FLOAT_STORE, [address[0], operands[0]][..].into())
                    }
                    _ => address,
                }
            }
        }
    }

    /// Takes the address of the frame that has just been made, if the word has one.
    pub(super) fn find_locals(&mut self, path: &mut Path, locals: &LocalValues) {
        if locals.has_frame {
            path.locals[locals.address_slot()] = self.append(path, Prim::LOCAL_ADDRESS, 0, Values::new())[0];
        }
    }
}
