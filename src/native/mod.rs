//! Compiles words when they first run, and keeps track of where their code is.

mod units;

use crate::dictionary::Dictionary;
use crate::emit::{Code, Emitter, Placement, Target};
use crate::ir::{Body, Entry, WordId};
use crate::runtime::{Machine, Throw};
use crate::select::{Limits, Plan, Selector, Unsupported};
use crate::table::{self, State, Trie};
pub use units::{Frame, Unit, Units};

/// How words are compiled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub limits: Limits,
}

/// Why a word has no code.
pub struct Refusal {
    pub throw: Throw,
    pub message: String,
}

impl From<Unsupported> for Refusal {
    fn from(Unsupported(prim): Unsupported) -> Refusal {
        let variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
        let needed = variants.fold(0, |needed, (_, row)| needed | row.features);
        let missing: Vec<_> = table::missing_features(needed, table::features()).collect();
        Refusal {
            throw: Throw::UNSUPPORTED,
            message: format!("`{}` needs a processor with {}", prim.name, missing.join(" or ")),
        }
    }
}

/// A word's code in every form, for listings.
pub struct Compiled<'a> {
    pub body: Body,
    pub plan: &'a Plan,
    pub code: &'a Code,
    pub address: usize,
}

pub struct Native {
    pub settings: Settings,
    pub units: Units,
    selector: Selector,
    emitter: Emitter,
}

impl Native {
    pub fn new(settings: Settings, machine: &Machine) -> Native {
        Native {
            settings,
            units: Units::new(machine),
            selector: Selector::default(),
            emitter: Emitter::default(),
        }
    }

    /// The address of the code that `token` asks for: a header's address, plus one for a direct entry.
    pub fn code_for(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        token: i64,
    ) -> Result<usize, Refusal> {
        let word = dictionary
            .word_at(token & !1)
            .ok_or(Refusal { throw: Throw::BAD_ADDRESS, message: "this is not the xt of a word".into() })?;
        let entry = Entry { word, direct: token & 1 == 1 };
        match self.units.address_of(entry) {
            Some(address) => Ok(address),
            None => Ok(self.compile(dictionary, machine, entry)?.address),
        }
    }

    /// Compiles a word afresh, into the form in which compiled callers finally enter it.
    pub fn final_form(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        word: WordId,
    ) -> Result<Compiled<'_>, Refusal> {
        self.compile(dictionary, machine, Entry::canonical(word))
    }

    fn compile(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        entry: Entry,
    ) -> Result<Compiled<'_>, Refusal> {
        let ops = dictionary.body(entry.word).ok_or_else(|| Refusal {
            throw: Throw::BAD_ADDRESS,
            message: format!("`{}` is not a finished definition", dictionary[entry.word].display_name()),
        })?;
        let body = Body::plain(&ops);
        let limits = self.settings.limits;
        let plan =
            self.selector.select(&body, if entry.direct { State(0) } else { limits.canonical() }, limits)?;
        let address = self.units.next_address();
        let mut resolve = |target| match target {
            Target::Entry(callee) if callee == entry => address,
            Target::Entry(callee) => self.units.address_or_stub(dictionary, machine, callee),
            Target::Glue(routine) => machine.routine(routine),
            Target::Label(_) => unreachable!("the emitter resolves labels"),
        };
        let code = self.emitter.emit(
            &body.ops,
            plan,
            Placement { address, align_loops: true, resolve: &mut resolve },
        );
        let compiled = Compiled { body, plan, code, address };
        if !self.units.add(dictionary, machine, Unit::new(entry.word), &compiled) {
            return Err(Refusal {
                throw: Throw::DICTIONARY_FULL,
                message: "the space for native code is full".into(),
            });
        }
        self.units.set_entry(dictionary, machine, entry, Some(address));
        Ok(compiled)
    }

    /// Drops a word's code, because its meaning has changed.
    pub fn invalidate(&mut self, dictionary: &Dictionary, machine: &mut Machine, word: WordId) {
        self.units.reset(dictionary, machine, word);
    }

    /// Notes that the program now has the word's xt, so that EXECUTE may reach it.
    pub fn xt_taken(&mut self, _dictionary: &Dictionary, _machine: &mut Machine, _word: WordId) {}

    /// Drops the code of `first` and all later words. Gives how many words' places must stay taken.
    pub fn forget(&mut self, dictionary: &Dictionary, machine: &mut Machine, first: WordId) -> usize {
        self.units.forget(dictionary, machine, first)
    }
}
