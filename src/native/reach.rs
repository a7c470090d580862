//! Words that reach their callers' return addresses, as `r> drop` does.
//!
//! A direct caller of such a word is never optimised. EXECUTE can reach one only once the program
//! has taken its xt; from then on no word with an EXECUTE is optimised either.

use super::{Native, Refusal};
use crate::dictionary::Dictionary;
use crate::ir::{Entry, WordId};
use crate::runtime::{Machine, Stack, Throw};

impl Native {
    /// Notes that the program now has the word's xt.
    pub fn xt_taken(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        word: WordId,
    ) {
        if !dictionary[word].uses_return_stack || self.settings.level == super::Level::Plain {
            return;
        }
        let reach = self.summaries.of(dictionary, word).reach;
        let is_affected = |native: &Native, index: usize| {
            let unit = &native.units.all()[index];
            unit.optimised && native.summaries.known(unit.word).indirect
        };
        if reach > self.summaries.indirect_reach() {
            self.has_stale_frames |= self.units.active(returns).any(|index| is_affected(self, index));
            for index in 0..self.units.all().len() {
                if let Some(caller) = self.units.living_word(index).filter(|_| is_affected(self, index)) {
                    self.units.reset(dictionary, machine, caller);
                }
            }
            self.counters.drop_takeovers();
            self.summaries.allow_indirect_reach(reach);
        }
        if reach > 0 && self.has_stale_frames {
            self.units.reset(dictionary, machine, word);
        }
    }

    /// While older optimised code is running, each EXECUTE of such a word comes here to be checked.
    pub(super) fn guard_stale_frames(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        entry: Entry,
    ) -> Result<(), Refusal> {
        let reach = if self.has_stale_frames { self.summaries.of(dictionary, entry.word).reach } else { 0 };
        if reach == 0 {
            return Ok(());
        }
        machine
            .memory
            .store(dictionary.header(entry.word), machine.compile_routine() as i64)
            .expect("headers are mapped");
        let cells =
            (returns.pointer()..).step_by(8).take(reach.into()).map_while(|address| returns.cell_at(address));
        let Some(unit) =
            cells.filter_map(|cell| self.units.unit_at(cell.wrapping_sub(1))).find(|unit| unit.optimised)
        else {
            return Ok(());
        };
        let [word, caller] = [entry.word, unit.word]
            .map(|word| dictionary.get(word).map(|word| word.display_name()).unwrap_or_default());
        let message = format!(
            "`{word}` reaches the return address of `{caller}`, which was optimised and running before the xt of `{word}` was taken; \
             take the xt earlier, or run with -O0"
        );
        Err(Refusal { throw: Throw::RETURN_IMBALANCE, message })
    }
}
