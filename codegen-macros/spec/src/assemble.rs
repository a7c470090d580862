//! Expands every entry for every cache state, and keeps the best variants and the reasons for the gaps.

use crate::derive::{Author, Deriver, Fusion, Sink};
use crate::expand::{Expansion, Request, expand};
use crate::mistake::{Mistake, SpecPlace, unless};
use crate::model::{Binding, Form, JUMP, Spec, SpecEntry};
use crate::moves::{self, Change};
use crate::processor::Processor;
use crate::rows::{self, RowWriter};
use crate::skipped::Skipped;
use crate::states::{FULL, StateRules};
use crate::table::{
    BANKS, Boundary, ExpandedPattern, ExpandedVariant, Omission, PatternToken, Term, VariantTable,
};
use crate::{SpecFile, describe, rules, sequence};
use std::collections::{BTreeMap, BTreeSet, HashMap};

struct TableBuilder<'a> {
    processor: &'a dyn Processor,
    files: &'a [SpecFile],
    rows: RowWriter<'a>,
    table: VariantTable,
    pattern_numbers: HashMap<Vec<PatternToken>, usize>,
    /// By sequence, and by the state that it would start in, unless it is left out in all.
    omissions: BTreeMap<(Vec<PatternToken>, Option<[u8; 2]>), Skipped>,
    mistakes: Vec<Mistake>,
}

pub fn assemble(
    spec: &Spec,
    processor: &dyn Processor,
    files: &[SpecFile],
) -> Result<VariantTable, Vec<Mistake>> {
    let deriver = Deriver::new(spec, processor)?;
    let mut builder = TableBuilder {
        processor,
        files,
        rows: RowWriter::new(spec, processor, files),
        table: VariantTable { processor: processor.syntax().keyword.into(), ..VariantTable::default() },
        pattern_numbers: HashMap::new(),
        omissions: BTreeMap::new(),
        mistakes: rows::check_weights(spec, processor),
    };
    builder.describe_addresses(spec);
    builder.add_transitions();
    for (number, entry) in spec.words.iter().enumerate() {
        match describe::primitive(spec, entry, files) {
            Ok(primitive) => builder.table.primitives.push(primitive),
            Err(mistake) => builder.mistakes.push(mistake),
        }
        if entry.phrase.is_none() {
            builder.add_entry(entry, &deriver.derive(entry, &[Term::Primitive(number as u16)]), true);
        }
    }
    for entry in &spec.superinstructions {
        match sequence::resolve(spec, &entry.name) {
            Ok(core) => builder.add_entry(entry, &deriver.derive(entry, &core), false),
            Err(mistake) => builder.mistakes.push(mistake),
        }
    }
    for rule in &spec.rules {
        match rules::rule(spec, rule, files) {
            Ok(rule) => builder.table.rules.push(rule),
            Err(mistake) => builder.mistakes.push(mistake),
        }
    }
    for bound in &spec.bounds {
        match rules::bound(spec, bound, files) {
            Ok(bound) => builder.table.bounds.push(bound),
            Err(mistake) => builder.mistakes.push(mistake),
        }
    }
    builder.finish()
}

/// The forms that serve `sink`; a condition that no branch takes becomes a flag.
fn forms_for(entry: &SpecEntry, sink: Sink, processor: &dyn Processor) -> Vec<Form> {
    if entry.forms.is_empty() {
        return vec![Form { place: entry.name.place, ..Form::default() }];
    }
    let mut forms = entry.forms.clone();
    if matches!(sink, Sink::Branch { .. }) {
        forms.retain(|form| form.condition().is_some());
        return forms;
    }
    for form in &mut forms {
        for (name, binding) in form.outputs.iter_mut().filter(|(name, _)| name.text != JUMP) {
            if let Binding::Condition(code) = binding {
                form.code.extend(processor.materialise(code, name));
                *binding = Binding::Fresh;
            }
        }
    }
    forms
}

/// Whether `a` can stand in for `b` everywhere, at no more cost.
fn dominates(a: &ExpandedVariant, b: &ExpandedVariant) -> bool {
    (a.before, a.after) == (b.before, b.after)
        && a.cost <= b.cost
        && a.same_home & !b.same_home == 0
        && a.other_home & !b.other_home == 0
        && a.features & !b.features == 0
}

impl TableBuilder<'_> {
    /// Says what the optimiser can count on when it orders operands.
    fn describe_addresses(&mut self, spec: &Spec) {
        let scaled = spec.addresses.iter().flat_map(|mode| &mode.sum.terms).filter(|term| term.1 > 1);
        let shifts: BTreeSet<_> = scaled.map(|term| i64::from(term.1.ilog2())).collect();
        self.table.index_shifts = shifts.into_iter().collect();
        self.table.folds_fetches = spec.addresses.iter().any(|mode| mode.common);
    }

    /// The spills and reloads of each bank, from every state to every other.
    fn add_transitions(&mut self) {
        self.table.origins.push("derived".into());
        for bank in BANKS {
            let mut variants = Vec::new();
            for from in 0..=FULL {
                for to in (0..=FULL).filter(|&to| to != from) {
                    let change = Change { bank, before: from, taken: 0, results: &[], after: to };
                    let copies = change.copies(self.processor.registers());
                    let code = moves::sequence(self.processor, bank, copies, SpecPlace::default());
                    let mut expansion =
                        Expansion { code: code.expect("scratch registers are free"), ..Expansion::default() };
                    let (mut before, mut after) = ([0, 0], [0, 0]);
                    (before[bank], after[bank], expansion.moved[bank]) = (from, to, change.moved());
                    variants.extend(self.price(expansion, before, after));
                }
            }
            self.table.patterns.push(ExpandedPattern {
                tokens: Vec::new(),
                touches: BANKS.map(|each| each == bank),
                boundary: Boundary::Anywhere,
                origin: 0,
                is_for_optimiser: false,
                variants,
            });
        }
    }

    fn add_entry(&mut self, entry: &SpecEntry, fusions: &[Fusion], is_primitive: bool) {
        self.table.origins.push(entry.name.place.describe(self.files));
        let earlier_mistakes = self.mistakes.len();
        let (mut has_variants, mut is_reachable) = (false, true);
        for fusion in fusions {
            if let Some(&reason) = fusion.objections.first() {
                self.omissions.entry((fusion.tokens.clone(), None)).or_insert(reason);
                continue;
            }
            let is_basic = is_primitive && fusion.plain;
            let states = StateRules::new(entry, fusion, is_basic);
            let forms = forms_for(entry, fusion.sink, self.processor);
            let mut gaps = Vec::new();
            for before in states.starts() {
                let outcomes = self.add_variants_from(before, entry, fusion, &forms, &states);
                // With its variants for the empty cache, transitions make a primitive reachable from anywhere.
                if is_basic && before == [0, 0] && outcomes.iter().any(Result::is_err) {
                    is_reachable = false;
                }
                if outcomes.iter().all(Result::is_err) {
                    gaps.extend(outcomes.iter().filter_map(|outcome| Some((before, outcome.err()?))).max());
                }
            }
            if gaps.len() < states.starts().len() {
                has_variants = true;
                for (before, reason) in gaps {
                    self.omissions.insert((fusion.tokens.clone(), Some(before)), reason);
                }
            } else if let Some(reason) = gaps.into_iter().map(|(_, reason)| reason).max() {
                self.omissions.insert((fusion.tokens.clone(), None), reason);
            }
        }
        // An instruction that does not exist has been reported already, and explains the rest.
        if self.mistakes.len() == earlier_mistakes {
            self.check_coverage(entry, is_reachable, has_variants);
        }
    }

    fn check_coverage(&mut self, entry: &SpecEntry, is_reachable: bool, has_variants: bool) {
        let (name, syntax) = (&entry.name, self.processor.syntax());
        let registers = self.processor.registers().scratch[0].len() + usize::from(FULL);
        if !is_reachable {
            let help = format!(
                "one form must take every input as `reg`, `own` or `address`, with at most {registers} registers \
                 in all; with `stack`, only as {}",
                syntax.fixed_cell_classes()
            );
            let message = format!("no form of `{}` works on a plain stack", name.text);
            self.mistakes.push(name.place.mistake(message, help));
        } else if !has_variants {
            let help = format!(
                "a form has at most {registers} registers, and an address is `{}`",
                syntax.address_hint
            );
            self.mistakes.push(name.place.mistake(format!("no form of `{}` can be used", name.text), help));
        }
    }

    /// Adds the variants that start in one state. For each state that they might end in, says if any does.
    fn add_variants_from(
        &mut self,
        before: [u8; 2],
        entry: &SpecEntry,
        fusion: &Fusion,
        forms: &[Form],
        states: &StateRules,
    ) -> Vec<Result<(), Skipped>> {
        let ends = match states.ends(before) {
            Ok(ends) => ends,
            Err(reason) => return vec![Err(reason)],
        };
        let no_or_maybe = |possible: bool| &[false, true][..1 + usize::from(possible)];
        let processor = self.processor;
        let mut outcomes = Vec::new();
        for after in ends {
            let mut outcome = Err(Skipped::NotInPlace);
            for form in forms {
                for &commuted in no_or_maybe(entry.traits.commutative) {
                    for &in_place in no_or_maybe(matches!(fusion.sink, Sink::Home(..))) {
                        let request =
                            Request { processor, entry, form, fusion, before, after, commuted, in_place };
                        match expand(request) {
                            Ok(expansion) => {
                                self.keep(request, states.touches, expansion);
                                outcome = Ok(());
                            }
                            Err(reason) => outcome = outcome.map_err(|earlier: Skipped| earlier.max(reason)),
                        }
                    }
                }
            }
            outcomes.push(outcome);
        }
        outcomes
    }

    /// Adds a variant to its pattern, unless one there is as good.
    fn keep(&mut self, request: Request, touches: [bool; 2], expansion: Expansion) {
        let Some(variant) = self.price(expansion, request.before, request.after) else { return };
        let VariantTable { patterns, origins, .. } = &mut self.table;
        let tokens = &request.fusion.tokens;
        let number = *self.pattern_numbers.entry(tokens.clone()).or_insert_with(|| {
            let (boundary, origin) = (request.entry.traits.boundary, origins.len() as u16 - 1);
            patterns.push(ExpandedPattern {
                tokens: tokens.clone(),
                touches,
                boundary,
                origin,
                is_for_optimiser: request.fusion.author == Author::Optimiser,
                variants: Vec::new(),
            });
            patterns.len() - 1
        });
        let pattern = &mut patterns[number];
        if pattern.touches == touches && !pattern.variants.iter().any(|other| dominates(other, &variant)) {
            pattern.variants.retain(|other| !dominates(&variant, other));
            pattern.variants.push(variant);
        }
    }

    /// None after a mistake in one of its instructions.
    fn price(&mut self, expansion: Expansion, before: [u8; 2], after: [u8; 2]) -> Option<ExpandedVariant> {
        let Expansion { code, same_home, other_home, moved, moved_at_exit } = expansion;
        let (mut rows, mut cost, mut features) = (Vec::new(), 0u16, 0);
        for instruction in &code {
            match self.rows.add(instruction) {
                Ok(row) => {
                    rows.push(row.number);
                    cost = cost.saturating_add(row.cost);
                    features |= row.features;
                }
                Err(mistake) => {
                    self.mistakes.push(mistake);
                    return None;
                }
            }
        }
        Some(ExpandedVariant {
            before,
            after,
            cost,
            same_home,
            other_home,
            features,
            moved,
            moved_at_exit,
            rows,
        })
    }

    fn finish(self) -> Result<VariantTable, Vec<Mistake>> {
        let TableBuilder { mut table, rows, pattern_numbers, omissions, mistakes, .. } = self;
        (table.rows, table.encodings, table.features) = (rows.rows, rows.encodings, rows.features);
        for ((tokens, before), reason) in omissions {
            // What one entry leaves out, another may provide.
            let is_provided = pattern_numbers.get(&tokens).is_some_and(|&number| {
                let variants = &table.patterns[number].variants;
                before.is_none_or(|before| variants.iter().any(|variant| variant.before == before))
            });
            if !is_provided {
                table.omissions.push(Omission { tokens, before, reason: reason.explanation().into() });
            }
        }
        unless(mistakes, table)
    }
}
