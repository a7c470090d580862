//! What callers need to know of a word: its stack effect, and what it does to the return stack.
//!
//! Summaries are made on demand and kept, so a word that never gets hot never pays for one.

use super::depths::{Depths, Step, walk};
use crate::dictionary::{Dictionary, Effect, Meaning};
use crate::ir::{Entry, Op, WordId};
use crate::table::{Argument, Boundary, Prim};
use crate::target;
use serde::{Deserialize, Serialize};

/// Wider effects count as unknown, which bounds what optimised code reads beyond a stack's bottom.
const WIDEST_EFFECT: i32 = 48;
/// Longer words are left to the selector, which bounds the optimiser's time and memory.
pub const LONGEST_WORD: usize = 20_000;
/// Callees up to this weight count in full toward their caller's.
pub const LIGHT: u32 = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// None if it varies, or if the word may look at items beyond it.
    pub effect: Option<Effect>,
    pub returns: bool,
    /// Its return stack and locals can be kept in registers.
    pub regular: bool,
    /// The cells of the return stack that it uses beneath its own, counting its return address.
    pub reach: u8,
    /// How many cells it removes from beneath its return address.
    removes: u8,
    /// It or a callee has an EXECUTE.
    pub indirect: bool,
    pub recursive_calls: u8,
    /// About how many instructions it is with its light callees inlined.
    pub weight: u32,
}

impl Summary {
    /// Of a word that has no body yet, or that is part of a cycle.
    const UNKNOWN: Summary = Summary {
        effect: None,
        returns: true,
        regular: false,
        reach: 0,
        removes: 0,
        indirect: true,
        recursive_calls: 0,
        weight: u32::MAX,
    };

    /// The effect, if the word has an entry that takes and leaves its items in homes.
    pub fn direct(&self) -> Option<Effect> {
        let fits = |effect: &Effect| {
            (0..2).all(|bank| {
                usize::from(effect.inputs[bank].max(effect.outputs[bank])) <= target::HOMES[bank].len()
            })
        };
        self.effect.filter(|effect| self.regular && fits(effect))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summaries {
    known: Vec<Option<Summary>>,
    /// The greatest reach of any word that EXECUTE may run.
    indirect_reach: u8,
}

fn callee(op: &Op) -> Option<WordId> {
    (op.prim == Prim::CALL).then(|| Entry::from_argument(op.argument).word)
}

impl Summaries {
    /// The summary of a word that [`Summaries::of`] has visited.
    pub fn known(&self, word: WordId) -> Summary {
        self.known.get(word.index()).copied().flatten().unwrap_or(Summary::UNKNOWN)
    }

    pub fn of(&mut self, dictionary: &Dictionary, word: WordId) -> Summary {
        self.known.resize(self.known.len().max(dictionary.count()), None);
        // Chains of calls can be far deeper than Rust's stack.
        let mut pending = vec![(word, false)];
        while let Some((word, callees_done)) = pending.pop() {
            let wanted = callees_done || self.known.get(word.index()) == Some(&None);
            let Some(ops) = wanted.then(|| dictionary.body(word)).flatten() else { continue };
            if callees_done {
                self.known[word.index()] = Some(self.summarise(dictionary, word, &ops));
            } else {
                self.known[word.index()] = Some(Summary::UNKNOWN);
                pending.push((word, true));
                pending.extend(ops.iter().filter_map(callee).map(|callee| (callee, false)));
            }
        }
        self.known(word)
    }

    pub fn forget(&mut self, first: WordId) {
        self.known.truncate(first.index());
    }

    pub fn invalidate(&mut self, word: WordId) {
        if let Some(known) = self.known.get_mut(word.index()) {
            *known = None;
        }
    }

    pub fn indirect_reach(&self) -> u8 {
        self.indirect_reach
    }

    /// Notes that EXECUTE may now run a word with a greater reach, which changes its callers.
    pub fn allow_indirect_reach(&mut self, reach: u8) {
        self.indirect_reach = reach;
        self.known.clear();
    }

    /// What an operation does to the depths of the stacks. `own` stands for `word`'s own summary.
    pub fn step(&self, dictionary: &Dictionary, op: &Op, (word, own): (WordId, Summary)) -> Step {
        let of_call = |effect: Option<Effect>, returns: bool| {
            let Effect { inputs, outputs } = effect.unwrap_or_default();
            Step {
                inputs: [inputs[0], inputs[1], 0],
                outputs: [outputs[0], outputs[1], 0],
                known: effect.is_some(),
                returns,
            }
        };
        let reaching = |mut step: Step, reach: u8, removes: u8| {
            step.inputs[2] = reach.saturating_sub(1);
            step.outputs[2] = step.inputs[2] - removes;
            step
        };
        let plain = Step { inputs: op.prim.inputs, outputs: op.prim.outputs, known: true, returns: true };
        match op.prim {
            Prim::CALL => {
                let callee = Entry::from_argument(op.argument).word;
                let summary = if callee == word { own } else { self.known(callee) };
                reaching(of_call(summary.effect, summary.returns), summary.reach, summary.removes)
            }
            Prim::HOST => match dictionary.get(WordId(op.argument as u32)).map(|word| &word.meaning) {
                Some(&Meaning::Host(_, effect)) => of_call(effect, true),
                _ => of_call(None, true),
            },
            Prim::EXIT | Prim::THROW | Prim::LEAF | Prim::READING_LEAF | Prim::FLOAT_LEAF | Prim::KERNEL => {
                plain
            }
            _ if executes(op) => reaching(Step { known: false, ..plain }, self.indirect_reach, 0),
            _ => Step { known: !spelled(op, |prim| prim.traits.boundary != Boundary::Anywhere), ..plain },
        }
    }

    fn summarise(&self, dictionary: &Dictionary, word: WordId, ops: &[Op]) -> Summary {
        let mut summary = Summary { regular: ops.len() <= LONGEST_WORD, ..Summary::default() };
        for op in ops {
            let called = callee(op).filter(|&callee| callee != word).map(|callee| self.known(callee));
            summary.recursive_calls =
                summary.recursive_calls.saturating_add((callee(op) == Some(word)).into());
            summary.indirect |= executes(op) || called.is_some_and(|called| called.indirect);
            summary.regular &=
                !spelled(op, needs_real_stacks) && called.is_none_or(|called| called.reach == 0);
            summary.regular &= !executes(op) || self.indirect_reach == 0;
            summary.weight = summary.weight.saturating_add(weight(op, called));
        }
        if dictionary[word].seldom {
            summary.weight = u32::MAX;
        }
        // A recursive word is first taken never to return, then to do what that showed, and so on.
        summary.effect = Some(Effect::default());
        for round in 0.. {
            let depths = walk(ops, 0..ops.len(), |op| self.step(dictionary, op, (word, summary)));
            let assumed = summary;
            summary = with_depths(summary, &depths);
            if summary.recursive_calls == 0 || summary == assumed || round > 8 {
                break;
            }
            if round >= 4 {
                (summary.effect, summary.returns) = (None, true);
            }
        }
        // With nothing of its own there, a word takes RP@ to look at its caller's cells.
        let has = |test: fn(Prim) -> bool| ops.iter().any(|op| spelled(op, test));
        if has(|prim| prim == Prim::RP_FETCH) && !has(|prim| prim.outputs[2] > 0) {
            summary.reach = summary.reach.max(1);
        }
        summary
    }
}

fn with_depths(summary: Summary, depths: &Depths) -> Summary {
    let exit = depths.exit.unwrap_or(depths.lowest);
    let (inputs, outputs) =
        ([0, 1].map(|bank| -depths.lowest[bank]), [0, 1].map(|bank| exit[bank] - depths.lowest[bank]));
    let fixed = summary.effect.is_some()
        && depths.fixed
        && inputs.iter().chain(&outputs).all(|&count| count <= WIDEST_EFFECT);
    let balanced = depths.returns_agree && depths.lowest[2] == 0 && exit[2] == 0;
    let reach = (-depths.lowest[2]).min(u8::MAX.into()) as u8;
    let regular = summary.regular && balanced;
    Summary {
        // Whatever a return address that was tampered with leads to has an effect of its own.
        effect: (fixed && regular).then(|| Effect {
            inputs: inputs.map(|count| count as u8),
            outputs: outputs.map(|count| count as u8),
        }),
        returns: depths.exit.is_some() || !regular,
        regular,
        reach,
        removes: u8::try_from(-exit[2]).ok().filter(|&removed| removed < reach).unwrap_or(0),
        ..summary
    }
}

fn spelled(op: &Op, test: impl Fn(Prim) -> bool) -> bool {
    let mut found = false;
    op.spell_out(|each| found |= test(each.prim));
    found
}

fn executes(op: &Op) -> bool {
    op.prim == Prim::EXECUTE || (op.prim.phrase.is_some() && spelled(op, |prim| prim == Prim::EXECUTE))
}

/// Whether a primitive works on a stack in a way that values in registers cannot stand in for.
fn needs_real_stacks(prim: Prim) -> bool {
    match prim {
        Prim::CALL
        | Prim::HOST
        | Prim::LEAF
        | Prim::READING_LEAF
        | Prim::KERNEL
        | Prim::FLOAT_LEAF
        | Prim::EXECUTE
        | Prim::EXIT
        | Prim::THROW
        | Prim::PICK
        | Prim::FLOAT_PICK => false,
        Prim::LIT
        | Prim::FLOAT_LIT
        | Prim::LABEL
        | Prim::BRANCH
        | Prim::BRANCH_IF_ZERO
        | Prim::BRANCH_IF_NONZERO => false,
        Prim::LOCALS
        | Prim::LOCAL_FETCH
        | Prim::LOCAL_STORE
        | Prim::FLOAT_LOCAL_FETCH
        | Prim::FLOAT_LOCAL_STORE => false,
        _ if prim.shuffle.is_some() => false,
        _ => {
            let traits = prim.traits;
            !prim.has_meaning
                || prim.uses_return_stack()
                || traits.argument != Argument::None
                || traits.boundary != Boundary::Anywhere
        }
    }
}

/// Shuffles, literals and locals mostly vanish.
pub fn weight(op: &Op, called: Option<Summary>) -> u32 {
    match op.prim {
        Prim::CALL => called
            .filter(|called| called.regular && called.weight <= LIGHT)
            .map_or(4, |called| called.weight + 1),
        Prim::HOST | Prim::LEAF | Prim::READING_LEAF => 4,
        Prim::EXECUTE | Prim::PERFORM => 8,
        Prim::BRANCH_IF_ZERO | Prim::BRANCH_IF_NONZERO => 1,
        prim => u32::from(
            prim.shuffle.is_none()
                && (prim.traits.argument == Argument::None || prim.phrase.is_some())
                && prim != Prim::EXIT,
        ),
    }
}
