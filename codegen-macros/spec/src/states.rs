//! The cache states in which a sequence gets variants. Spills and reloads lead there from the others.

use crate::derive::{Atom, Author, Fusion, Sink};
use crate::model::SpecEntry;
use crate::skipped::Skipped;
use crate::table::{BANKS, Bank, Boundary, CACHE_SIZE};
use std::ops::RangeInclusive;

pub const FULL: u8 = CACHE_SIZE as u8;

pub struct StateRules<'a> {
    entry: &'a SpecEntry,
    fusion: &'a Fusion,
    /// It is a primitive on its own, which gets more variants, since every program needs those.
    is_basic: bool,
    /// The banks whose state matters. The other bank's state passes through.
    pub touches: [bool; 2],
}

impl<'a> StateRules<'a> {
    pub fn new(entry: &'a SpecEntry, fusion: &'a Fusion, is_basic: bool) -> StateRules<'a> {
        let mut rules = StateRules { entry, fusion, is_basic, touches: [false; 2] };
        for bank in BANKS {
            let mut atoms = fusion.feeds.iter().flat_map(|feed| feed.atoms());
            let copies = atoms.any(|atom| matches!(atom, Atom::Copied(copied, _) if copied == bank));
            rules.touches[bank] = fusion.taken[bank] + rules.results(bank) > 0
                || copies
                || entry.traits.boundary != Boundary::Anywhere;
        }
        // A pattern must be listed under some bank.
        rules.touches[Bank::Data] |= !rules.touches[Bank::Float];
        rules
    }

    /// How many items the pattern leaves on one stack.
    fn results(&self, bank: Bank) -> u8 {
        if self.fusion.sink == Sink::Stack { self.entry.outputs[bank].len() as u8 } else { 0 }
    }

    /// Every state that the pattern could start in.
    pub fn starts(&self) -> Vec<[u8; 2]> {
        let [cells, floats] = self.touches.map(|touches| if touches { FULL } else { 0 });
        (0..=cells).flat_map(|cells| (0..=floats).map(move |floats| [cells, floats])).collect()
    }

    /// The states that its variants lead to from one start.
    pub fn ends(&self, before: [u8; 2]) -> Result<Vec<[u8; 2]>, Skipped> {
        let cells = self.ends_in(Bank::Data, before[Bank::Data])?;
        let floats = self.ends_in(Bank::Float, before[Bank::Float])?;
        Ok(cells.flat_map(|cells| floats.clone().map(move |floats| [cells, floats])).collect())
    }

    fn ends_in(&self, bank: Bank, before: u8) -> Result<RangeInclusive<u8>, Skipped> {
        let (taken, results) = (self.fusion.taken[bank], self.results(bank));
        let boundary = self.entry.traits.boundary;
        if boundary != Boundary::Anywhere {
            // Otherwise the variants of every call would be multiplied by the float states.
            if bank == Bank::Float && before > taken {
                return Err(Skipped::FloatsCachedAtBoundary);
            }
            let most = if boundary == Boundary::Canonical { u8::from(bank == Bank::Data) } else { results };
            return Ok(0..=most.min(FULL));
        }

        let unspilled = before.saturating_sub(taken) + results;
        let fitting = unspilled.min(FULL);
        if self.is_basic {
            return Ok(before.min(fitting)..=fitting);
        }
        if bank == Bank::Float && self.touches[Bank::Data] && (before < taken || unspilled > FULL) {
            return Err(Skipped::FloatsOutsideCache);
        }
        // Only a selector without a cache stores a result at once.
        let may_store = bank == Bank::Data && before == 0 && self.fusion.author != Author::Optimiser;
        Ok(if may_store { 0..=fitting } else { fitting..=fitting })
    }
}
