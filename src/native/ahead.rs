//! Compiles a program ahead of time, and carries its code in an image.

use super::{Level, Native, Refusal, Settings};
use crate::dictionary::{Dictionary, Meaning};
use crate::ir::{Entry, WordId};
use crate::optimise::Start;
use crate::runtime::{Area, ImageReader, ImageWriter, Machine, Stack};
use crate::table::{self, Callee, Prim, Role};
use std::io;

fn all_words(dictionary: &Dictionary) -> impl Iterator<Item = WordId> {
    (0..dictionary.count() as u32).map(WordId)
}

impl Native {
    /// Drops all code, none of which may be running.
    fn start_again(&mut self, dictionary: &Dictionary, machine: &mut Machine, returns: &Stack) {
        let expected = std::mem::take(&mut self.expected_primitives);
        *self = Native::without_code(self.settings, machine, self.exposure.clone());
        machine.memory.rewind(Area::Counters, 0);
        for word in all_words(dictionary) {
            self.units.set_entry(dictionary, machine, Entry::canonical(word), None);
            if dictionary[word].taken {
                self.xt_taken(dictionary, machine, returns, word);
            }
        }
        for word in expected {
            self.expect_execution(dictionary, machine, returns, word);
        }
    }

    /// Replaces all code by that of `main`, of the words whose xts were taken, and of what they call.
    /// Gives how many words have code.
    pub fn compile_ahead(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        main: WordId,
    ) -> Result<usize, Refusal> {
        self.start_again(dictionary, machine, returns);
        self.check_exposure(dictionary, machine, main);
        let is_expected = |word| {
            !matches!(dictionary[word].meaning, Meaning::Primitive(_))
                || self.expected_primitives.contains(&word)
        };
        let taken = all_words(dictionary).filter(|&word| dictionary[word].taken && is_expected(word));
        let mut pending: Vec<_> = taken.chain([main]).map(Entry::canonical).collect();
        while let Some(entry) = pending.pop() {
            let can_run = dictionary
                .get(entry.word)
                .is_some_and(|word| !matches!(word.meaning, Meaning::Unread | Meaning::Unfinished));
            if can_run && self.units.address_of(entry).is_none() {
                let first_call = self.units.call_count();
                self.compile_for_later(dictionary, machine, returns, entry)?;
                pending.extend(self.units.callees_from(first_call));
            }
        }
        let has_code = |word| {
            [false, true].into_iter().any(|direct| self.units.address_of(Entry { word, direct }).is_some())
        };
        Ok(all_words(dictionary).filter(|&word| has_code(word)).count())
    }

    /// Only the running program shows where an EXECUTE leads. So a word that is left with one gets code
    /// that counts, and is optimised when it is hot, just as when it runs from source.
    fn compile_for_later(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        entry: Entry,
    ) -> Result<(), Refusal> {
        let start = if entry.direct { Start::Direct } else { Start::Canonical };
        let may_wait = self.settings.level == Level::Tiered && !entry.direct;
        let executes = |prim: Prim| prim.traits.role == Role::Calls(Callee::Xt);
        match self.optimised(dictionary, machine, entry.word, start, &mut |_, _| {}) {
            Some(draft) if may_wait && draft.body.ops.iter().any(|op| executes(op.prim)) => {
                self.code_for(dictionary, machine, returns, dictionary.header(entry.word)).map(drop)
            }
            Some(draft) => self.install(dictionary, machine, draft).map(drop),
            None => self.compile(dictionary, machine, entry, &mut |_, _| {}).map(drop),
        }
    }

    fn usable_features(settings: Settings) -> u8 {
        table::features() & !settings.limits.avoided_features
    }

    pub fn save(&self, machine: &Machine, image: &mut ImageWriter) -> io::Result<()> {
        let Native {
            settings,
            units,
            summaries,
            counters,
            floats,
            guards,
            exposure,
            expected_primitives,
            losses,
            stale_frames: _,
            selector: _,
            emitter: _,
            observer: _,
        } = self;
        image.value(&Native::usable_features(*settings))?;
        image.value(&(units, summaries, counters, floats))?;
        image.value(&(guards, exposure, expected_primitives, losses))?;
        image.bytes(machine.code.words_up_to(units.next_address()))
    }

    /// On a processor that lacks something which the code may use, words are compiled again as they run.
    pub fn restore(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        image: &mut ImageReader,
    ) -> io::Result<()> {
        let assumed: u8 = image.value()?;
        (self.units, self.summaries, self.counters, self.floats) = image.value()?;
        (self.guards, self.exposure, self.expected_primitives, self.losses) = image.value()?;
        machine.code.restore_words(image.bytes()?)?;
        self.units.rewrite_stubs(dictionary, machine);
        if assumed & !Native::usable_features(self.settings) != 0 {
            self.start_again(dictionary, machine, returns);
        }
        Ok(())
    }
}
