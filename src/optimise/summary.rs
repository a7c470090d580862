//! What callers need to know of a word: its stack effect, and what it does to the return stack.
//!
//! Summaries are made on demand and kept, so a word that never gets hot never pays for one.

use super::depths::{DepthStep, Depths, walk};
use super::trace::{self, Call, Reach, Trace};
use crate::dictionary::{Dictionary, Effect, Meaning};
use crate::ir::{Entry, Op, WordId, loops};
use crate::table::{Argument, Boundary, Callee, OpFlow, Pointer, Prim, Role, Storage};
use crate::target;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Wider effects count as unknown, which bounds what optimised code reads beyond a stack's bottom.
const WIDEST_EFFECT: i32 = 48;
/// Words beyond any of these three are left to the selector, which bounds the optimiser's time and memory.
pub const LONGEST_WORD: usize = 20_000;
const DEEPEST_NEST: usize = 24;
const MOST_RETURN_CELLS: i32 = 128;
/// Callees up to this weight count in full toward their caller's.
pub const LIGHT: u32 = 120;
/// A recursive word whose summary has not settled after this many rounds gets the worst one.
const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// None if it varies, or if the word may look at items beyond it.
    pub effect: Option<Effect>,
    pub returns: bool,
    /// Its return stack and locals can be kept in registers.
    pub regular: bool,
    pub reach: Reach,
    /// Its own operations fetch or store through the address of the data or float stack.
    pub looks_at_stack: bool,
    /// Its own operations let other code have such an address.
    pub exposes_stack: bool,
    /// It or a callee has an EXECUTE, or is part of a cycle of words.
    pub indirect: bool,
    pub recursive_calls: u8,
    /// About how many instructions it is with its light callees inlined.
    pub weight: u32,
}

impl Summary {
    /// Of a word that has no body yet, or that is part of a cycle. Its reach is checked once it is known.
    const UNKNOWN: Summary = Summary {
        effect: None,
        returns: true,
        regular: false,
        reach: Reach::NONE,
        looks_at_stack: false,
        exposes_stack: false,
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
    /// Covers every word that EXECUTE may run.
    indirect_reach: Reach,
    /// Words in cycles that have turned out to reach their callers.
    reaching_cycles: BTreeSet<WordId>,
    /// Words that were not finished when a caller was summarised.
    awaited: BTreeSet<WordId>,
}

/// The word that an operation names and calls.
pub fn callee(op: &Op) -> Option<WordId> {
    (op.prim.traits.role == Role::Calls(Callee::Word)).then(|| Entry::from_argument(op.argument).word)
}

/// The fixed effect of the Rust word that an operation calls.
pub fn host_effect(dictionary: &Dictionary, op: &Op) -> Option<Effect> {
    // C may call back a word that looks beneath its arguments.
    let word = dictionary.get(WordId(op.argument as u32)).filter(|word| !word.calls_c)?;
    if let Meaning::Host(_, effect) = word.meaning { effect } else { None }
}

/// Whether the word that an operation runs is known only then. DOES> can change any word with data.
fn is_indirect(dictionary: &Dictionary, op: &Op) -> bool {
    match callee(op) {
        Some(word) => dictionary.get(word).is_some_and(|word| word.can_change()),
        None => op.has(|prim| prim.traits.role == Role::Calls(Callee::Xt)),
    }
}

impl Summaries {
    /// The summary of a word that [`Summaries::of`] has visited.
    pub fn known(&self, word: WordId) -> Summary {
        self.known.get(word.index()).copied().flatten().unwrap_or(Summary::UNKNOWN)
    }

    pub fn of(&mut self, dictionary: &Dictionary, word: WordId) -> Summary {
        self.known.resize(self.known.len().max(dictionary.count()), None);
        while self.known.get(word.index()) == Some(&None) && !self.visit(dictionary, word) {}
        self.known(word)
    }

    /// Summarises a word after its callees. False if that must be done again, with more known of a cycle.
    fn visit(&mut self, dictionary: &Dictionary, root: WordId) -> bool {
        // Chains of calls can be far deeper than Rust's stack.
        let mut pending = vec![(root, false)];
        let (mut visited, mut assumed) = (Vec::new(), Vec::new());
        while let Some((word, callees_done)) = pending.pop() {
            if !callees_done && self.known.get(word.index()) != Some(&None) {
                continue;
            }
            let Some(ops) = dictionary.body(word) else {
                self.await_definition(word);
                continue;
            };
            if callees_done {
                let others = ops.iter().filter_map(callee).filter(|&other| other != word);
                assumed.extend(others.filter(|&other| self.known(other) == Summary::UNKNOWN));
                self.known[word.index()] = Some(self.summarise(dictionary, word, &ops));
                visited.push(word);
            } else {
                let reach = if self.reaching_cycles.contains(&word) { Reach::ALL } else { Reach::NONE };
                self.known[word.index()] = Some(Summary { reach, ..Summary::UNKNOWN });
                pending.push((word, true));
                pending.extend(ops.iter().filter_map(callee).map(|callee| (callee, false)));
            }
        }
        assumed.retain(|&word| self.known(word).reach != Reach::NONE);
        if assumed.is_empty() {
            return true;
        }
        self.reaching_cycles.extend(assumed);
        visited.into_iter().for_each(|word| self.invalidate(word));
        false
    }

    pub fn forget(&mut self, first: WordId) {
        self.known.truncate(first.index());
        self.reaching_cycles.split_off(&first);
        self.awaited.split_off(&first);
    }

    pub fn invalidate(&mut self, word: WordId) {
        if let Some(known) = self.known.get_mut(word.index()) {
            *known = None;
        }
    }

    /// Notes that something has been concluded of a word's caller before the word was finished.
    pub fn await_definition(&mut self, word: WordId) {
        self.awaited.insert(word);
    }

    /// Notes that a word has reached its `;`, and says whether that was awaited.
    #[inline]
    pub fn finish(&mut self, word: WordId) -> bool {
        let was_awaited = self.awaited.remove(&word);
        if was_awaited {
            self.known.clear();
        }
        was_awaited
    }

    pub fn indirect_reach(&self) -> Reach {
        self.indirect_reach
    }

    /// Notes that EXECUTE may now run a word with a greater reach, which changes its callers.
    pub fn allow_indirect_reach(&mut self, reach: Reach) {
        self.indirect_reach = reach;
        self.known.clear();
    }

    /// What a primitive that calls a word does. `own` stands for `word`'s own summary.
    fn call(&self, dictionary: &Dictionary, op: &Op, (word, own): (WordId, Summary)) -> Option<Call> {
        if op.prim.traits.role == Role::Calls(Callee::Host) {
            let effect = host_effect(dictionary, op);
            return Some(Call { effect, returns: true, reach: Reach::NONE, is_indirect: false });
        }
        if is_indirect(dictionary, op) {
            return Some(Call { effect: None, returns: true, reach: self.indirect_reach, is_indirect: true });
        }
        let Summary { effect, returns, reach, .. } =
            callee(op).map(|callee| if callee == word { own } else { self.known(callee) })?;
        Some(Call { effect, returns, reach, is_indirect: false })
    }

    /// What an operation does to the depths of the stacks, if its callee has no reach.
    pub fn step(&self, dictionary: &Dictionary, op: &Op, own: (WordId, Summary)) -> DepthStep {
        let plain =
            DepthStep { inputs: op.prim.inputs, outputs: op.prim.outputs, known: true, returns: true };
        match self.call(dictionary, op, own) {
            Some(Call { effect: Some(Effect { inputs, outputs }), returns, .. }) => DepthStep {
                inputs: [inputs[0], inputs[1], 0],
                outputs: [outputs[0], outputs[1], 0],
                known: true,
                returns,
            },
            Some(Call { returns, .. }) => DepthStep { known: false, returns, ..plain },
            None => DepthStep { known: !op.has(sees_whole_stack), ..plain },
        }
    }

    /// Follows the addresses in a word that [`Summaries::of`] has visited.
    pub fn trace(&self, dictionary: &Dictionary, word: WordId, ops: &[Op]) -> Trace {
        trace::trace(ops, &|op| self.call(dictionary, op, (word, self.known(word))))
    }

    fn summarise(&self, dictionary: &Dictionary, word: WordId, ops: &[Op]) -> Summary {
        let mut summary = Summary { regular: is_within_budget(ops), ..Summary::default() };
        let mut has_addresses = false;
        for op in ops {
            let called = callee(op).filter(|&callee| callee != word).map(|callee| self.known(callee));
            let executes = is_indirect(dictionary, op);
            let reach = if executes { Some(self.indirect_reach) } else { called.map(|called| called.reach) };
            if callee(op) == Some(word) {
                summary.recursive_calls = summary.recursive_calls.saturating_add(1);
            }
            summary.indirect |= executes || called.is_some_and(|called| called.indirect);
            summary.regular &= !op.has(needs_real_frame) && reach.is_none_or(|reach| reach == Reach::NONE);
            summary.weight = summary.weight.saturating_add(weight(op, called));
            has_addresses |= op.prim == Prim::TRY || op.has(trace::shows_stack);
        }
        if dictionary[word].seldom {
            summary.weight = u32::MAX;
        }
        // A recursive word is first taken never to return, then to do what that showed, and so on.
        summary.effect = Some(Effect::default());
        for round in 0.. {
            let assumed = summary;
            let depths = walk(ops, 0..ops.len(), |op| self.step(dictionary, op, (word, assumed)));
            summary = with_depths(summary, &depths);
            if has_addresses || !summary.regular {
                summary =
                    with_trace(summary, &trace::trace(ops, &|op| self.call(dictionary, op, (word, assumed))));
            }
            if summary.recursive_calls == 0 || summary == assumed {
                break;
            }
            if round >= MOST_ROUNDS {
                (summary.effect, summary.returns) = (None, true);
                if summary.reach != assumed.reach || assumed.reach == Reach::ALL {
                    summary.reach = Reach::ALL;
                }
                if summary == assumed {
                    break;
                }
            }
        }
        summary
    }
}

/// A quick proof that a word reaches no caller's return stack, unless one of its callees does.
pub fn keeps_to_own_cells(ops: &[Op]) -> bool {
    let step =
        |op: &Op| DepthStep { inputs: op.prim.inputs, outputs: op.prim.outputs, known: true, returns: true };
    if !walk(ops, 0..ops.len(), step).is_balanced() || ops.iter().any(|op| op.has(needs_real_frame)) {
        return false;
    }
    // A cell of a CATCH frame is an address in the return stack.
    let call = |op: &Op| {
        let calls = matches!(op.prim.traits.role, Role::Calls(_));
        calls.then_some(Call { effect: None, returns: true, reach: Reach::NONE, is_indirect: false })
    };
    ops.iter().all(|op| op.prim != Prim::TRY) || trace::trace(ops, &call).reach == Reach::NONE
}

fn is_within_budget(ops: &[Op]) -> bool {
    ops.len() <= 2 * DEEPEST_NEST || (ops.len() <= LONGEST_WORD && loops::deepest_nest(ops) <= DEEPEST_NEST)
}

fn with_depths(summary: Summary, depths: &Depths) -> Summary {
    let exit = depths.exit.unwrap_or(depths.lowest);
    let (inputs, outputs) =
        ([0, 1].map(|bank| -depths.lowest[bank]), [0, 1].map(|bank| exit[bank] - depths.lowest[bank]));
    let fixed = summary.effect.is_some()
        && depths.fixed
        && inputs.iter().chain(&outputs).all(|&count| count <= WIDEST_EFFECT);
    let regular = summary.regular && depths.is_balanced() && depths.most_returns <= MOST_RETURN_CELLS;
    Summary {
        // Whatever a return address that was tampered with leads to has an effect of its own.
        effect: (fixed && regular).then(|| Effect {
            inputs: inputs.map(|count| count as u8),
            outputs: outputs.map(|count| count as u8),
        }),
        returns: depths.exit.is_some() || !regular,
        regular,
        ..summary
    }
}

fn with_trace(summary: Summary, trace: &Trace) -> Summary {
    let Trace { reach, looks_at_stack, exposes_stack, .. } = *trace;
    let summary = Summary { reach, looks_at_stack, exposes_stack, ..summary };
    if reach == Reach::NONE && !trace.opens_frame {
        return summary;
    }
    Summary { effect: None, returns: true, regular: false, ..summary }
}

/// Whether a primitive that calls no word may use items beneath its inputs.
pub fn sees_whole_stack(prim: Prim) -> bool {
    let keeps_to_inputs = matches!(prim.traits.role, Role::Calls(_) | Role::Returns | Role::Throws);
    prim.traits.boundary != Boundary::Anywhere && !keeps_to_inputs
}

/// Whether a primitive works on the return or locals stack in a way that values cannot stand in for.
fn needs_real_frame(prim: Prim) -> bool {
    let traits = prim.traits;
    match traits.role {
        Role::GivesPointer(pointer) | Role::SetsPointer(pointer) => {
            matches!(pointer, Pointer::Return | Pointer::Locals)
        }
        Role::Fetches(storage) | Role::Stores(storage) | Role::Addresses(storage) | Role::Grows(storage) => {
            storage != Storage::Local
        }
        Role::Literal | Role::Calls(_) | Role::Returns | Role::Throws | Role::Indexes => false,
        Role::None if matches!(prim, Prim::PACK | Prim::UNPACK | Prim::FRAME_VARIABLE) => true,
        Role::None if matches!(prim, Prim::LABEL | Prim::TRY | Prim::LINK | Prim::UNLINK) => false,
        Role::None if prim.shuffle.is_some() => false,
        Role::None if traits.argument == Argument::Label => traits.boundary != Boundary::Anywhere,
        Role::None => {
            !prim.has_meaning
                || prim.uses_return_stack()
                || traits.argument != Argument::None
                || traits.boundary != Boundary::Anywhere
        }
    }
}

/// Shuffles, literals and locals mostly vanish.
pub fn weight(op: &Op, called: Option<Summary>) -> u32 {
    let (prim, traits) = (op.prim, op.prim.traits);
    match traits.role {
        Role::Calls(Callee::Word) => called
            .filter(|called| called.regular && called.weight <= LIGHT)
            .map_or(4, |called| called.weight + 1),
        _ if op.has(|prim| prim.traits.role == Role::Calls(Callee::Xt)) => 8,
        Role::Calls(_) => 4,
        Role::Returns => 0,
        _ if prim.phrase.is_some() || matches!(traits.flow, OpFlow::JumpIfZero | OpFlow::JumpIfNonzero) => 1,
        _ => u32::from(prim.shuffle.is_none() && traits.argument == Argument::None),
    }
}
