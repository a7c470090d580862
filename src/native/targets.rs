//! Learns where each EXECUTE usually leads.
//!
//! Code that watches an EXECUTE stores the xt and counts down. Whenever the count runs out, the xt is
//! taken as a sample. Unoptimised code watches every EXECUTE for a while. Optimised code watches the
//! ones that its guesses have missed, and is compiled again if a program has moved on to another target.

use super::counters::Watch;
use super::{Native, Refusal};
use crate::dictionary::{Closure, Dictionary};
use crate::ir::{Entry, WordId};
use crate::optimise::Target;
use crate::runtime::Machine;

/// Samples are judged this many at a time.
const BATCH: usize = 8;
const MOST_COLD_SAMPLES: usize = 4 * BATCH;
/// Each is one more test, and one more copy of a word.
const MOST_TARGETS: usize = 3;

/// The targets that have a quarter of the samples, if together they have most of them.
fn usual(samples: &[Option<Target>]) -> Vec<Target> {
    let count = |target: &Target| samples.iter().filter(|sample| **sample == Some(*target)).count();
    let mut targets = Vec::new();
    for target in samples.iter().flatten() {
        if 4 * count(target) >= samples.len() && !targets.contains(target) {
            targets.push(*target);
        }
    }
    targets.sort_by_key(|target| std::cmp::Reverse(count(target)));
    targets.truncate(MOST_TARGETS);
    if 4 * targets.iter().map(count).sum::<usize>() < 3 * samples.len() {
        targets.clear();
    }
    targets
}

impl Native {
    /// Notes that the EXECUTE which the counter with this index watches, in code of `word`, is about to run `xt`.
    /// Gives how long to wait for the next sample, if one is wanted.
    pub(super) fn sample(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        (counter, watch): (usize, Watch),
        word: WordId,
        xt: i64,
    ) -> Result<Option<u32>, Refusal> {
        let closure =
            || dictionary.closure_at(machine, xt).map(|Closure { action, .. }| Target::Closure(action));
        let samples = self.counters.samples.entry(counter).or_default();
        samples.push(dictionary.word_at(xt).map(Target::Word).or_else(closure));
        let next = watch.interval(self.settings.heat, samples.len());
        if !samples.len().is_multiple_of(BATCH) {
            return Ok(Some(next));
        }
        let found = usual(samples);
        let targets = self.counters.profile.targets_mut(watch.site);
        let Some(guessed) = watch.guessed else {
            *targets = found;
            if samples.len() < MOST_COLD_SAMPLES {
                return Ok(Some(next));
            }
            self.counters.samples.remove(&counter);
            return Ok(None);
        };
        self.counters.samples.remove(&counter);
        for target in found {
            if !targets.contains(&target) && targets.len() < MOST_TARGETS {
                targets.push(target);
            }
        }
        if targets.len() > guessed.into() {
            self.counters.drop_takeovers();
            self.compile(dictionary, machine, Entry::canonical(word), &mut |_, _| {})?;
        }
        Ok(None)
    }
}
