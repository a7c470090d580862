//! Forms superinstructions from operand classes.
//!
//! An input that a form can take from a home, a literal or memory need not pass through the cache:
//! the operations that would push it are matched together with the primitive. Likewise a result can
//! go straight to a home, and a condition straight to a branch. So a sequence has three parts:
//!
//! ```text
//! feeds              core   sink
//! (home@)  (lit) @   +      (home!)       add h0, [address]
//! dup      (lit)     <      (0branch)     cmp top, 9; jge label
//! ```
//!
//! Promises: the core alone is among the results. A sequence that is left out on purpose is there
//! too, with its reason.
//! Knows nothing of: cache states, registers, and the names of primitives, which `roles` stands for.

mod feeds;
mod fusion;
mod modes;

pub use fusion::{AddressParts, Atom, Author, Feed, Fusion, Sink};

use crate::mistake::{Mistake, unless};
use crate::model::{Class, FusionRole, Name, Spec, SpecEntry};
use crate::processor::Processor;
use crate::roles::Cast;
use crate::skipped::Skipped;
use crate::table::{Argument, Bank, Boundary, LONGEST_PATTERN, OpFlow, Term};
use feeds::Feeder;

/// Fusing the deeper inputs of wide primitives would multiply the table for little gain.
const FUSED_INPUTS: usize = 2;

pub struct Deriver<'a> {
    spec: &'a Spec,
    feeder: Feeder,
}

impl<'a> Deriver<'a> {
    pub fn new(spec: &'a Spec, processor: &dyn Processor) -> Result<Deriver<'a>, Vec<Mistake>> {
        let mut feeder =
            Feeder { cast: Cast::of(spec)?, modes: Vec::new(), offsets: processor.syntax().offsets };
        let mut mistakes = Vec::new();
        for mode in &spec.addresses {
            match modes::resolve(spec, mode, processor) {
                Ok(mode) => feeder.modes.push(mode),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        unless(mistakes, Deriver { spec, feeder })
    }

    /// Every sequence around `entry`, whose own words are `core`.
    pub fn derive(&self, entry: &SpecEntry, core: &[Term]) -> Vec<Fusion> {
        let has_sinks = self.flow_of(core) == OpFlow::Next
            && entry.traits.boundary == Boundary::Anywhere
            && entry.shuffle().is_none();
        let mut all = Vec::new();
        for fed in self.all_feeds(entry) {
            let Some(whole) = self.with_core(fed, core) else { continue };
            for fusion in split_by_argument(whole, entry) {
                if has_sinks && fusion.objections.is_empty() {
                    all.extend(self.with_sinks(&fusion, entry));
                }
                all.push(fusion);
            }
        }
        for fusion in &mut all {
            if fusion.tokens.len() > LONGEST_PATTERN {
                fusion.objections.push(Skipped::TooLong);
            }
        }
        all.retain(|fusion| !fusion.tokens.is_empty() && fusion.is_of_interest());
        all
    }

    fn flow_of(&self, core: &[Term]) -> OpFlow {
        let mut flow = OpFlow::Next;
        for &term in core {
            if let Term::Primitive(number) = term {
                flow = self.spec.words[usize::from(number)].traits.flow;
            }
        }
        flow
    }

    /// Every way to supply the inputs: in their order and, for a pair, in reverse and then exchanged.
    fn all_feeds(&self, entry: &SpecEntry) -> Vec<Fusion> {
        let inputs: Vec<_> = entry.cached_inputs().collect();
        let mut all = self.feeds_in_order(entry, &inputs);
        let [first @ (bank, _), second] = inputs[..] else { return all };
        if bank != second.0 || entry.forms.is_empty() {
            return all;
        }
        for mut fusion in self.feeds_in_order(entry, &[second, first]) {
            // With nothing taken from the stacks, the two can be pushed in the right order instead.
            if fusion.taken == [0, 0] {
                continue;
            }
            fusion.feeds.reverse();
            fusion.swapped = true;
            let has_copy = fusion.author == Author::Programmer;
            let fusion = fusion
                .object_if(entry.traits.commutative, Skipped::SwapOfCommutative)
                .object_if(has_copy, Skipped::SwapAfterCopy);
            if let Some((exchanged, _)) = self.feeder.then(fusion, FusionRole::Exchange, bank) {
                all.push(exchanged);
            }
        }
        all
    }

    fn feeds_in_order(&self, entry: &SpecEntry, inputs: &[(Bank, &Name)]) -> Vec<Fusion> {
        let mut so_far = vec![Fusion::default()];
        for (position, &(bank, name)) in inputs.iter().enumerate() {
            let classes = classes_of(entry, &name.text);
            let is_deep = position + FUSED_INPUTS < inputs.len();
            let mut next = Vec::new();
            for fusion in &so_far {
                if is_deep || entry.forms.is_empty() {
                    let reason =
                        if entry.forms.is_empty() { Skipped::PlainShuffle } else { Skipped::DeepInput };
                    let is_explained = position + FUSED_INPUTS + 1 >= inputs.len();
                    next.extend(self.feeder.with_unfused_input(fusion, bank, is_explained.then_some(reason)));
                } else {
                    next.extend(self.feeder.with_input(fusion, bank, &classes));
                }
            }
            next.retain(Fusion::is_of_interest);
            so_far = next;
        }
        so_far
    }

    /// Appends the entry's own words.
    fn with_core(&self, mut fusion: Fusion, core: &[Term]) -> Option<Fusion> {
        fusion.plain = fusion.tokens.is_empty();
        for &term in core {
            if let Term::Primitive(number) = term
                && self.spec.words[usize::from(number)].traits.argument != Argument::None
            {
                fusion.argument = Some(fusion.tokens.len() as u8);
            }
            fusion = self.feeder.then_term(fusion, term)?;
        }
        Some(fusion)
    }

    /// Every way to take the one result elsewhere than to its stack.
    fn with_sinks(&self, fusion: &Fusion, entry: &SpecEntry) -> Vec<Fusion> {
        let mut all = Vec::new();
        let outputs: Vec<_> = entry.cached_outputs().collect();
        let [(bank, _)] = outputs[..] else { return all };
        let ends_in_condition = entry.forms.iter().any(|form| form.condition().is_some());

        let to_home = fusion
            .written_by(Author::Optimiser)
            .object_if(ends_in_condition && fusion.fetches() > 0, Skipped::FlagFromMemoryToHome);
        if let Some((longer, index)) = self.feeder.then(to_home, FusionRole::HomeStore, bank) {
            all.push(Fusion { sink: Sink::Home(bank, index), plain: false, ..longer });
        }
        if ends_in_condition {
            for (role, when_true) in [(FusionRole::BranchIfZero, false), (FusionRole::BranchIfNonzero, true)]
            {
                if let Some((longer, label)) = self.feeder.then(fusion.clone(), role, bank) {
                    all.push(Fusion { sink: Sink::Branch { label, when_true }, plain: false, ..longer });
                }
            }
        }
        all
    }
}

/// The classes in which any form takes this input or, if they commute, the other one.
fn classes_of(entry: &SpecEntry, input: &str) -> Vec<Class> {
    let mut classes = Vec::new();
    for (name, own) in entry.forms.iter().flat_map(|form| &form.inputs) {
        for class in own {
            if (name.text == input || entry.traits.commutative) && !classes.contains(class) {
                classes.push(*class);
            }
        }
    }
    classes
}

/// One fusion for each range in which the forms take the entry's number, if it has one.
///
/// The ranges are cut where they overlap, so that a number matches one pattern only.
fn split_by_argument(fusion: Fusion, entry: &SpecEntry) -> Vec<Fusion> {
    let (Some(index), Some(name), Argument::Number) =
        (fusion.argument, &entry.argument_name, entry.traits.argument)
    else {
        return vec![fusion];
    };
    let mut cuts = Vec::new();
    for class in classes_of(entry, &name.text) {
        if let Class::Immediate(least, greatest) = class {
            cuts.extend([i128::from(least), i128::from(greatest) + 1]);
        }
    }
    cuts.sort_unstable();
    cuts.dedup();
    let mut all = Vec::new();
    for range in cuts.windows(2) {
        let mut part = fusion.clone();
        part.tokens[usize::from(index)].range = (range[0] as i64, (range[1] - 1) as i64);
        all.push(part);
    }
    all
}
