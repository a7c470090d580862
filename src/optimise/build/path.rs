//! One way of reaching the current operation, and what its stacks hold.

use super::Builder;
use crate::optimise::graph::{BlockId, Kind, Value, Values};
use crate::table::Bank;
use smallvec::SmallVec;

/// More items of one stack than this go to the real stack, which bounds the cost of copying a path.
pub const MOST_HELD: usize = 56;

pub type Items = SmallVec<[Value; 8]>;

#[derive(Clone, Default)]
pub struct Path {
    /// The block that it is filling.
    pub block: BlockId,
    /// The items above the real data and float stacks, the deepest first.
    pub items: [Items; 2],
    /// How many of the deepest items were popped only in case some path needs them, and are still untouched.
    pub borrowed: [usize; 2],
    pub returns: Items,
    pub locals: Items,
    /// How many CATCH frames are among `returns`.
    pub regions: usize,
    /// How likely it is to be taken, in a call of the word or a round of the innermost loop.
    pub share: f32,
    /// The value that it last branched on, and whether that was other than zero.
    pub tested: Option<(Value, bool)>,
}

impl Path {
    pub fn counts(&self) -> [usize; 2] {
        [self.items[0].len(), self.items[1].len()]
    }

    pub fn slots(&self) -> impl Iterator<Item = Value> {
        self.items[0].iter().chain(&self.items[1]).chain(&self.returns).chain(&self.locals).copied()
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let [cells, floats] = &mut self.items;
        cells.iter_mut().chain(floats).chain(&mut self.returns).chain(&mut self.locals)
    }

    fn stack(&mut self, index: usize) -> &mut Items {
        self.items.get_mut(index).unwrap_or(&mut self.returns)
    }
}

impl Builder<'_, '_> {
    pub(super) fn hold_at_least(&mut self, path: &mut Path, bank: Bank, count: usize) {
        while path.items[bank as usize].len() < count {
            let value = self.graph.append(
                self.at(path),
                Kind::Pop,
                Values::new(),
                [Bank::Data, Bank::Float].map(|each| u8::from(each == bank)),
            );
            path.items[bank as usize].insert(0, value);
        }
    }

    pub(super) fn hold_at_most(&mut self, path: &mut Path, bank: Bank, count: usize) {
        let (at, items) = (self.at(path), &mut path.items[bank as usize]);
        let excess = items.len().saturating_sub(count);
        path.borrowed[bank as usize] = path.borrowed[bank as usize].saturating_sub(excess);
        for value in items.drain(..excess) {
            self.graph.append(at, Kind::Push, [value][..].into(), [0, 0]);
        }
    }

    pub(super) fn hold_exactly(&mut self, path: &mut Path, counts: [usize; 2]) {
        for bank in [Bank::Data, Bank::Float] {
            self.hold_at_most(path, bank, counts[bank as usize]);
            self.hold_at_least(path, bank, counts[bank as usize]);
        }
    }

    /// A borrowed item may be none of the word's business, and must then outlast a THROW.
    pub(super) fn give_back_borrowed(&mut self, path: &mut Path) {
        for bank in [Bank::Data, Bank::Float] {
            self.hold_at_most(path, bank, path.counts()[bank as usize] - path.borrowed[bank as usize]);
        }
    }

    /// Puts every item where other code can see it.
    pub(super) fn flush(&mut self, path: &mut Path) {
        self.hold_exactly(path, [0, 0]);
    }

    /// Takes some items of the data, float and return stacks, in that order.
    pub(super) fn take(&mut self, path: &mut Path, counts: [u8; 3]) -> Values {
        let mut taken = Values::new();
        for (index, count) in counts.into_iter().map(usize::from).enumerate().filter(|&(_, count)| count > 0)
        {
            if let Some(&bank) = [Bank::Data, Bank::Float].get(index) {
                self.hold_at_least(path, bank, count);
            }
            let stack = path.stack(index);
            taken.extend_from_slice(&stack[stack.len() - count..]);
            stack.truncate(stack.len() - count);
        }
        path.borrowed = [0, 1].map(|bank| path.borrowed[bank].min(path.items[bank].len()));
        taken
    }

    pub(super) fn pop(&mut self, path: &mut Path, bank: Bank) -> Value {
        self.take(path, [u8::from(bank == Bank::Data), u8::from(bank == Bank::Float), 0])[0]
    }

    /// The opposite of [`Builder::take`].
    pub(super) fn give(&mut self, path: &mut Path, mut values: &[Value], counts: [u8; 3]) {
        for (index, count) in counts.into_iter().map(usize::from).enumerate().filter(|&(_, count)| count > 0)
        {
            path.stack(index).extend_from_slice(&values[..count]);
            values = &values[count..];
        }
        for bank in [Bank::Data, Bank::Float] {
            if path.items[bank as usize].len() > MOST_HELD {
                self.hold_at_most(path, bank, MOST_HELD / 2);
            }
        }
    }
}
