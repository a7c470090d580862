//! Compiles words when they first run, and again with the optimiser when they turn out to be hot.

mod ahead;
mod counters;
mod exposure;
mod observer;
mod plain;
mod reach;
mod targets;
mod units;

use crate::dictionary::Dictionary;
use crate::emit::{Code, Destination, Emitter, Placement};
use crate::ir::{Body, Entry, Op, WordId};
use crate::optimise::{self, FloatPool, Guards, Passes, Program, Start, Summaries, Watcher};
use crate::runtime::{Machine, SharedRoutine, Stack, Task, Throw};
use crate::select::{Limits, Plan, Selector, Unsupported};
use crate::table::{self, Prim, State, Trie};
use crate::target::CACHE_LINE;
use counters::{Counters, Watch};
use exposure::Exposure;
pub use observer::{Observer, Stage};
use reach::StaleFrames;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use units::Forgotten;
pub use units::{BacktraceFrame, Unit, Units};

/// After MARKERs have taken this many versions of a word's code, it stops inlining what they remove.
const MOST_LOSSES: u32 = 16;

/// When words are optimised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Level {
    Plain,
    /// Once they are hot.
    Tiered,
    /// When they are first called.
    Eager,
}

/// How words are compiled.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub level: Level,
    /// The calls of a word, or rounds of a loop, after which it is hot.
    pub heat: u32,
    pub passes: Passes,
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { level: Level::Tiered, heat: 4000, passes: Passes::default(), limits: Limits::default() }
    }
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
        let missing: Vec<_> = table::missing_features(needed, 0).collect();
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

/// Stack IR that is ready for the selector.
struct Draft {
    body: Body,
    unit: Unit,
    start: Start,
}

pub struct Native {
    pub settings: Settings,
    pub units: Units,
    pub summaries: Summaries,
    pub observer: Observer,
    counters: Counters,
    floats: FloatPool,
    guards: Guards,
    exposure: Exposure,
    /// The primitives that EXECUTE is expected to run.
    expected_primitives: BTreeSet<WordId>,
    stale_frames: Option<StaleFrames>,
    /// How often a word has lost its code with a newer word, and the oldest word removed on those occasions.
    losses: BTreeMap<WordId, (u32, WordId)>,
    selector: Selector,
    emitter: Emitter,
}

impl Native {
    pub fn new(settings: Settings, machine: &Machine, task: &Task) -> Native {
        Native::without_code(settings, machine, Exposure::new(task))
    }

    fn without_code(settings: Settings, machine: &Machine, exposure: Exposure) -> Native {
        Native {
            settings,
            units: Units::new(machine),
            summaries: Summaries::default(),
            observer: Observer::default(),
            counters: Counters::default(),
            floats: FloatPool::default(),
            guards: Guards::default(),
            exposure,
            expected_primitives: BTreeSet::new(),
            stale_frames: None,
            losses: BTreeMap::new(),
            selector: Selector::default(),
            emitter: Emitter::default(),
        }
    }

    /// The address of the code that `token` asks for. That is a counter which has run out, or a
    /// header's address, plus one for the direct entry.
    pub fn code_for(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        token: i64,
    ) -> Result<usize, Refusal> {
        if let Some(counter) = self.counters.at(machine, token) {
            return self.promote(dictionary, machine, counter);
        }
        let word = dictionary.word_at(token & !1).ok_or_else(|| Refusal {
            throw: Throw::BAD_ADDRESS,
            message: "this is not the xt of a word".into(),
        })?;
        let entry = Entry { word, direct: token & 1 == 1 };
        if dictionary[word].taken {
            self.expect_execution(dictionary, machine, returns, word);
        }
        self.check_exposure(dictionary, machine, word);
        let address = match self.units.address_of(entry) {
            Some(address) => address,
            None if self.settings.level == Level::Tiered && !entry.direct => {
                let ops = dictionary.body(word).ok_or_else(|| unfinished(dictionary, word))?;
                let mut body = self.counters.counting(
                    &machine.memory,
                    word,
                    &ops,
                    self.units.all().len(),
                    self.settings.heat,
                );
                self.exposure.protect(machine, word, &mut body);
                let draft = Draft { body, unit: Unit::new(word), start: Start::Canonical };
                self.install(dictionary, machine, draft)?.address
            }
            None => self.compile(dictionary, machine, entry, &mut |_, _| {})?.address,
        };
        self.guard_stale_frames(dictionary, machine, returns, word)?;
        Ok(address)
    }

    /// The entry that optimised callers use.
    pub fn final_entry(&mut self, dictionary: &Dictionary, word: WordId) -> Entry {
        Entry {
            word,
            direct: self.settings.level != Level::Plain
                && self.summaries.of(dictionary, word).direct().is_some(),
        }
    }

    /// Compiles an entry afresh, into the form that it has once it is hot.
    pub fn compile(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        entry: Entry,
        watcher: Watcher,
    ) -> Result<Compiled<'_>, Refusal> {
        let start = if entry.direct { Start::Direct } else { Start::Canonical };
        self.check_exposure(dictionary, machine, entry.word);
        let draft = match self.optimised(dictionary, machine, entry.word, start, watcher) {
            Some(draft) => draft,
            None if entry.direct => return Err(unfinished(dictionary, entry.word)),
            None => self.plain(dictionary, machine, entry.word, start)?,
        };
        self.install(dictionary, machine, draft)
    }

    fn optimised(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        word: WordId,
        start: Start,
        watcher: Watcher,
    ) -> Option<Draft> {
        // A forgotten word's place may have been taken by one with another effect.
        if self.settings.level == Level::Plain
            || (start == Start::Direct && !self.final_entry(dictionary, word).direct)
        {
            return None;
        }
        self.observer.enter(Stage::Optimise);
        let Native { summaries, floats, guards, settings, counters, .. } = self;
        let (mut issuer, profile) = counters.issuer(&machine.memory, self.units.all().len(), settings.heat);
        let mut program = Program {
            dictionary,
            memory: &machine.memory,
            summaries,
            floats,
            profile,
            passes: settings.passes,
            guards,
            closure_routine: machine.shared_routine(SharedRoutine::Closure),
            watch: &mut |site| issuer.watch(Watch { site, guessed: Some(profile.targets(site).len() as u8) }),
            exposed_stacks: self.exposure.exposed_stacks(),
            horizon: self.losses.get(&word).filter(|losses| losses.0 >= MOST_LOSSES).map(|losses| losses.1),
        };
        let optimise::Optimised { body, newest } = optimise::optimise(&mut program, word, start, watcher)?;
        let mut unit = Unit::new(word);
        (unit.newest, unit.optimised) = (newest, true);
        Some(Draft { body, unit, start })
    }

    /// A word's own operations, for code that will not be replaced.
    fn plain(
        &self,
        dictionary: &Dictionary,
        machine: &Machine,
        word: WordId,
        start: Start,
    ) -> Result<Draft, Refusal> {
        let ops = dictionary.body(word).ok_or_else(|| unfinished(dictionary, word))?;
        let (mut body, newest) = self.plain_body(dictionary, word, &ops);
        if let Start::Loop(label) = start {
            body.ops.insert(0, Op::new(Prim::BRANCH, label as i64).at(ops[0].position));
        }
        self.exposure.protect(machine, word, &mut body);
        let mut unit = Unit::new(word);
        unit.newest = newest;
        Ok(Draft { body, unit, start })
    }

    fn install(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        Draft { body, unit, start }: Draft,
    ) -> Result<Compiled<'_>, Refusal> {
        let entry = (!matches!(start, Start::Loop(_)))
            .then_some(Entry { word: unit.word, direct: start == Start::Direct });
        // Code that counts will be replaced if it matters, and optimised code keeps its floats in homes.
        let limits =
            Limits { floats_across_labels: self.settings.level == Level::Plain, ..self.settings.limits };
        self.observer.enter(Stage::Select);
        let plan = self.selector.select(
            &body,
            if start == Start::Direct { State(0) } else { limits.canonical() },
            limits,
        )?;
        self.observer.enter(Stage::Emit);
        // Hot code starts a cache line, so that its speed does not depend on what was compiled before.
        let alignment = if unit.optimised { CACHE_LINE as usize } else { 1 };
        let address = self.units.next_address().next_multiple_of(alignment);
        let mut resolve = |target| match target {
            Destination::Entry(callee) if Some(callee) == entry => address,
            Destination::Entry(callee) => self.units.address_or_stub(dictionary, machine, callee),
            Destination::Glue(routine) => machine.routine(routine),
            Destination::Label(_) => unreachable!("the emitter resolves labels"),
        };
        let align_loops = unit.optimised || !Counters::are_in(&body);
        let code =
            self.emitter.emit(&body.ops, plan, Placement { address, align_loops, resolve: &mut resolve });
        let compiled = Compiled { body, plan, code, address };
        self.observer.installed(dictionary, &unit, &compiled);
        if !self.units.add(dictionary, machine, unit, &compiled) {
            return Err(Refusal {
                throw: Throw::DICTIONARY_FULL,
                message: "the space for native code is full".into(),
            });
        }
        self.counters.note_addresses(machine, &compiled);
        entry.into_iter().for_each(|entry| self.units.set_entry(dictionary, machine, entry, Some(address)));
        Ok(compiled)
    }

    /// Drops a word's code, because its meaning has changed.
    pub fn invalidate(&mut self, dictionary: &Dictionary, machine: &mut Machine, word: WordId) {
        self.summaries.invalidate(word);
        self.units.reset(dictionary, machine, word);
        self.exposure.invalidate(word);
        if self.guards.revoke(&machine.memory, word) {
            self.units.reset_dependants(dictionary, machine, word);
            self.counters.drop_takeovers();
        }
    }

    /// Has every word compiled again that has a unit, given by its index, which `is_affected`.
    fn drop_code(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        is_affected: impl Fn(&Native, usize) -> bool,
    ) {
        for index in 0..self.units.all().len() {
            if let Some(word) = self.units.living_word(index).filter(|_| is_affected(self, index)) {
                self.units.reset(dictionary, machine, word);
            }
        }
        self.counters.drop_takeovers();
    }

    /// Drops the code of `first` and all later words. Gives how many words' places must stay taken.
    pub fn forget(
        &mut self,
        dictionary: &Dictionary,
        machine: &mut Machine,
        returns: &Stack,
        first: WordId,
    ) -> usize {
        let Forgotten { kept, survivors } = self.units.forget(dictionary, machine, returns, first);
        self.losses.split_off(&first);
        for word in survivors {
            let (count, oldest) = self.losses.entry(word).or_insert((0, first));
            (*count, *oldest) = (*count + 1, first.min(*oldest));
        }
        self.guards.forget(first.max(WordId(kept as u32)));
        self.exposure.forget(first);
        self.summaries.forget(first);
        self.counters.profile.forget(first);
        self.counters.forget(&machine.memory, self.units.all().len());
        kept
    }
}

fn unfinished(dictionary: &Dictionary, word: WordId) -> Refusal {
    Refusal {
        throw: Throw::BAD_ADDRESS,
        message: format!("`{}` is not a finished definition", dictionary[word].display_name()),
    }
}
