//! Words that reach into their callers' part of the return stack, as `r> drop` does.
//!
//! The callers that such a word reaches are never optimised. EXECUTE can run one only once the program
//! has taken its xt; from then on every EXECUTE is taken to reach as far.

use super::{Level, Native, Refusal};
use crate::dictionary::{Dictionary, Meaning};
use crate::ir::{Entry, WordId};
use crate::optimise::{Reach, Summaries};
use crate::runtime::{Machine, Stack, Throw};

/// Optimised code that was running when EXECUTE came to reach further than that code allows for.
#[derive(Default)]
pub struct StaleFrames {
    /// It is among this many of the first units.
    units: usize,
    checks: u64,
    /// A word has been let through that could reach that code only by what it EXECUTEs.
    has_waived: bool,
}

impl Native {
    /// Notes that the program has the word's xt.
    ///
    /// A program that looks up or lists words gets those of `>r` and `sp@` without a thought of running
    /// them. So a primitive counts only from [`Native::expect_execution`] on, or once it is executed.
    pub fn xt_taken(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        word: WordId,
    ) {
        match dictionary[word].meaning {
            Meaning::Primitive(_) if self.settings.level != Level::Eager => {
                if dictionary[word].uses_return_stack {
                    self.units.reset(dictionary, machine, word);
                }
            }
            // The xt of its action is taken too.
            Meaning::Constant(_) | Meaning::Created { .. } => {}
            _ => self.allow_for(dictionary, machine, returns, word),
        }
    }

    /// Notes that the program has named a word in order to get its xt.
    pub fn expect_execution(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        word: WordId,
    ) {
        if matches!(dictionary[word].meaning, Meaning::Primitive(_)) && self.expected_primitives.insert(word)
        {
            self.allow_for(dictionary, machine, returns, word);
        }
    }

    /// Notes that a word has reached its `;`.
    #[inline]
    pub fn finish(&mut self, dictionary: &Dictionary, machine: &mut Machine, returns: &Stack, word: WordId) {
        // A word that was compiled meanwhile calls it, and may have been given to the program.
        if self.summaries.finish(word) || dictionary[word].taken {
            self.allow_for(dictionary, machine, returns, word);
        }
    }

    /// Drops the code that relies on EXECUTE never running this word.
    pub(super) fn allow_for(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        word: WordId,
    ) {
        if matches!(dictionary[word].meaning, Meaning::Unfinished | Meaning::Unread) {
            return;
        }
        self.check_exposure(dictionary, machine, word);
        let may_reach = dictionary[word].uses_return_stack && self.exposure.any_may_reach;
        if !may_reach || self.settings.level == Level::Plain {
            return;
        }
        let reach = self.summaries.of(dictionary, word).reach;
        let wider = self.summaries.indirect_reach().with(reach);
        if wider != self.summaries.indirect_reach() {
            let is_affected = |native: &Native, index: usize| {
                let unit = &native.units.all()[index];
                unit.optimised && native.summaries.known(unit.word).indirect
            };
            if self.units.active(returns).any(|index| is_affected(self, index)) {
                self.stale_frames =
                    Some(StaleFrames { units: self.units.all().len(), checks: 0, has_waived: false });
            }
            self.drop_code(dictionary, machine, is_affected);
            self.summaries.allow_indirect_reach(wider);
        }
        if reach != Reach::NONE && self.stale_frames.is_some() {
            self.units.reset(dictionary, machine, word);
        }
    }

    /// While older optimised code is running, each EXECUTE of such a word comes here to be checked.
    pub(super) fn guard_stale_frames(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        word: WordId,
    ) -> Result<(), Refusal> {
        let Some(stale) = &mut self.stale_frames else { return Ok(()) };
        let reach = self.summaries.of(dictionary, word).reach;
        if reach == Reach::NONE {
            return Ok(());
        }
        let (units, old) = (&self.units, stale.units);
        let is_stale = |&index: &usize| index < old && units.all()[index].optimised;
        let stop_checking = || {
            let code = units.address_of(Entry::canonical(word)).unwrap_or(machine.compile_routine());
            machine.memory.store(dictionary.header(word), code as i64).expect("headers are mapped");
        };
        stale.checks += 1;
        if stale.checks.is_power_of_two() && !units.active(returns).any(|index| is_stale(&index)) {
            self.stale_frames = None;
            stop_checking();
            return Ok(());
        }
        machine
            .memory
            .store(dictionary.header(word), machine.compile_routine() as i64)
            .expect("headers are mapped");

        // No word reaches past the place where Rust entered Forth.
        let glue = machine.code.range().start..machine.code.for_words().start;
        let count = if reach == Reach::ALL || stale.has_waived { usize::MAX } else { reach.cells.into() };
        let cells = returns.cells_from_top().take(count).take_while(|cell| !glue.contains(cell));
        let Some(index) = cells.filter_map(|cell| units.index_at(cell.wrapping_sub(1))).find(is_stale) else {
            return Ok(());
        };
        if Summaries::default().of(dictionary, word).reach == Reach::NONE {
            // Whatever does the reaching comes here itself, and is then held against every frame.
            stale.has_waived = true;
            stop_checking();
            return Ok(());
        }
        let [word, caller] = [word, units.all()[index].word]
            .map(|word| dictionary.get(word).map(|word| word.display_name()).unwrap_or_default());
        let message = format!(
            "`{word}` reaches the return address of `{caller}`, which was optimised and running before the xt of `{word}` was taken; \
             take the xt earlier, or run with -O0"
        );
        Err(Refusal { throw: Throw::RETURN_IMBALANCE, message })
    }
}
