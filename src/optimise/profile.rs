//! Which way each branch has gone, and where each EXECUTE has led, as running code counted it.

use crate::ir::WordId;
use crate::runtime::Memory;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A branch that has run less often says nothing yet.
const FEWEST_SAMPLES: u32 = 64;

/// A conditional branch, with the addresses of its two 32-bit tallies.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Site {
    /// Its index among the word's operations.
    pub at: u32,
    pub reached: i64,
    pub fallen_through: i64,
}

/// An EXECUTE, by its word and its index among that word's operations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExecuteSite {
    pub word: WordId,
    pub at: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Word(WordId),
    /// Any closure with this action.
    Closure(WordId),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Profile {
    /// By word, in the order of their operations.
    sites: Vec<Box<[Site]>>,
    /// The likeliest first. These are only guesses, so one may name a word that has been forgotten.
    targets: BTreeMap<ExecuteSite, Vec<Target>>,
}

impl Profile {
    pub fn set(&mut self, word: WordId, sites: &[Site]) {
        self.sites.resize(self.sites.len().max(word.index() + 1), Box::default());
        self.sites[word.index()] = sites.into();
    }

    pub fn forget(&mut self, first: WordId) {
        self.sites.truncate(first.index());
        self.targets.split_off(&ExecuteSite { word: first, at: 0 });
    }

    pub fn targets(&self, site: ExecuteSite) -> &[Target] {
        self.targets.get(&site).map_or(&[], Vec::as_slice)
    }

    pub fn targets_mut(&mut self, site: ExecuteSite) -> &mut Vec<Target> {
        self.targets.entry(site).or_default()
    }

    /// How likely it is that the branch at operation `at` is taken.
    pub fn chance(&self, memory: &Memory, word: WordId, at: usize) -> Option<f32> {
        let sites = self.sites.get(word.index())?;
        let site = sites[sites.binary_search_by_key(&at, |site| site.at as usize).ok()?];
        let tally =
            |address| memory.bytes(address, 4).ok().map(|bytes| bytemuck::pod_read_unaligned::<u32>(&bytes));
        let reached = tally(site.reached).filter(|&reached| reached >= FEWEST_SAMPLES)?;
        Some(reached.saturating_sub(tally(site.fallen_through)?) as f32 / reached as f32)
    }
}
