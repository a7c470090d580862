//! Expands every entry for every cache state, prices the results and keeps the best.

use crate::derive::{Derived, Deriver, Leaf, Sink, Source};
use crate::expand::{Expansion, Request, expand};
use crate::instruction::{Instruction, Operand};
use crate::instruction_set::InstructionSet;
use crate::mistake::{Mistake, Place, unless};
use crate::model::{Binding, Entry, Form, Spec};
use crate::moves::{self, Change};
use crate::table::{BANKS, Boundary, CACHE_SIZE, Encoding, Pattern, Row, Shape, Table, Term, Token, Variant};
use crate::{SpecFile, describe, sequence, x64};
use std::collections::HashMap;

const FULL: u8 = CACHE_SIZE as u8;

/// The weights that are not those of one mnemonic.
const GENERAL_WEIGHTS: [&str; 3] = ["default", "register_move", "memory_operand"];

/// An instruction's row, cost and needed features.
type Priced = (u16, u16, u8);

struct Assembler<'a> {
    files: &'a [SpecFile],
    instruction_set: InstructionSet,
    weights: HashMap<&'a str, u16>,
    table: Table,
    priced: HashMap<(String, Vec<Operand>), Priced>,
    encodings: HashMap<(String, Vec<Shape>), u16>,
    patterns: HashMap<Vec<Token>, usize>,
    mistakes: Vec<Mistake>,
}

pub fn assemble(spec: &Spec, files: &[SpecFile]) -> Result<Table, Vec<Mistake>> {
    let deriver = Deriver::new(spec).map_err(|mistake| vec![mistake])?;
    let mut assembler = Assembler {
        files,
        instruction_set: InstructionSet::new(),
        weights: spec.weights.iter().map(|(name, weight)| (name.text.as_str(), *weight)).collect(),
        table: Table::default(),
        priced: HashMap::new(),
        encodings: HashMap::new(),
        patterns: HashMap::new(),
        mistakes: Vec::new(),
    };
    for (name, _) in spec.weights.iter().filter(|(name, _)| !GENERAL_WEIGHTS.contains(&name.text.as_str())) {
        assembler.mistakes.extend(assembler.instruction_set.check_mnemonic(&name.text, name.place).err());
    }
    let scales = spec.addresses.iter().flat_map(|mode| &mode.sum.terms).filter(|term| term.1 > 1);
    let shifts: std::collections::BTreeSet<_> = scales.map(|term| i64::from(term.1.ilog2())).collect();
    assembler.table.index_shifts = shifts.into_iter().collect();
    assembler.table.folds_fetches = spec.addresses.iter().any(|mode| mode.common);
    assembler.add_transitions();
    for (number, entry) in spec.words.iter().enumerate() {
        let described = describe::primitive(spec, entry, files).and_then(|primitive| {
            assembler.table.primitives.push(primitive);
            match entry.phrase {
                Some(_) => Ok(()),
                None => assembler.add_entry(
                    entry,
                    &deriver.derive(entry, &[Term::Primitive(number as u16)]),
                    true,
                ),
            }
        });
        assembler.mistakes.extend(described.err());
    }
    for entry in &spec.superinstructions {
        let added = sequence::resolve(spec, &entry.name)
            .and_then(|core| assembler.add_entry(entry, &deriver.derive(entry, &core), false));
        assembler.mistakes.extend(added.err());
    }
    for rule in &spec.rules {
        match describe::rule(spec, rule, files) {
            Ok(rule) => assembler.table.rules.push(rule),
            Err(mistake) => assembler.mistakes.push(mistake),
        }
    }
    unless(assembler.mistakes, assembler.table)
}

/// The forms that serve `sink`; a condition that no branch takes becomes a flag.
fn forms_for(entry: &Entry, sink: Sink) -> Vec<Form> {
    if entry.forms.is_empty() {
        return vec![Form { place: entry.name.place, ..Form::default() }];
    }
    let mut forms = entry.forms.clone();
    if matches!(sink, Sink::Branch { .. }) {
        forms.retain(|form| form.condition().is_some());
        return forms;
    }
    for form in &mut forms {
        for (name, binding) in form.outputs.iter_mut().filter(|(name, _)| name.text != "jump") {
            if let Binding::Condition(code) = binding {
                form.code.extend(x64::materialise(code, name));
                *binding = Binding::Fresh;
            }
        }
    }
    forms
}

/// How many items the pattern leaves on each stack.
fn results(entry: &Entry, derived: &Derived) -> [u8; 2] {
    BANKS.map(|bank| if derived.sink == Sink::Stack { entry.outputs[bank as usize].len() as u8 } else { 0 })
}

fn touches(entry: &Entry, derived: &Derived) -> [bool; 2] {
    let copies = |bank| {
        derived.sources.iter().any(|source| match *source {
            Source::Leaf(leaf) => matches!(leaf, Leaf::Copied(each, _) if each == bank),
            Source::Memory(mode) | Source::Address(mode) => {
                matches!(mode.base, Some(Leaf::Copied(each, _)) if each == bank)
            }
            Source::Immediate(..) => false,
        })
    };
    let [data, float] = BANKS.map(|bank| {
        derived.taken[bank as usize] + results(entry, derived)[bank as usize] > 0
            || copies(bank)
            || entry.traits.boundary != Boundary::Anywhere
    });
    [data || !float, float]
}

/// The pairs of states for which a pattern gets variants.
fn state_pairs(entry: &Entry, derived: &Derived, every_way: bool) -> Vec<([u8; 2], [u8; 2])> {
    let touches = touches(entry, derived);
    let [data, float] = [0, 1].map(|bank| {
        let (taken, left) = (derived.taken[bank], results(entry, derived)[bank]);
        let mut pairs = Vec::new();
        for before in 0..=if touches[bank] { FULL } else { 0 } {
            let natural = before.saturating_sub(taken) + left;
            let fitting = natural.min(FULL);
            let afters = match entry.traits.boundary {
                // Transitions empty the float cache, so that calls need not be multiplied by it.
                Boundary::Flushed | Boundary::Canonical if bank == 1 && before > taken => continue,
                Boundary::Canonical => 0..=u8::from(bank == 0),
                Boundary::Flushed => 0..=left.min(FULL),
                _ if every_way => before.min(fitting)..=fitting,
                _ if bank == 1 && touches[0] && (before < taken || natural > FULL) => continue,
                // Only a selector without a cache stores a result at once.
                _ if before == 0 && bank == 0 && !derived.is_for_optimised_code() => 0..=fitting,
                _ => fitting..=fitting,
            };
            pairs.extend(afters.map(|after| (before, after)));
        }
        pairs
    });
    data.iter().flat_map(|d| float.iter().map(|f| ([d.0, f.0], [d.1, f.1]))).collect()
}

/// Whether `a` can stand in for `b` everywhere, at no more cost.
fn dominates(a: &Variant, b: &Variant) -> bool {
    (a.before, a.after) == (b.before, b.after)
        && a.cost <= b.cost
        && a.same_home & !b.same_home == 0
        && a.other_home & !b.other_home == 0
        && a.features & !b.features == 0
}

impl Assembler<'_> {
    fn add_transitions(&mut self) {
        self.table.origins.push("derived".into());
        for bank in BANKS {
            let mut variants = Vec::new();
            for (before, after) in (0..=FULL).flat_map(|before| (0..=FULL).map(move |after| (before, after)))
            {
                let change = Change { bank, before, taken: 0, results: &[], after };
                let in_bank = |value: u8| BANKS.map(|each| if each == bank { value } else { 0 });
                let moved = BANKS.map(|each| if each == bank { change.moved() } else { 0 });
                if let Some(code) =
                    moves::sequence(bank, change.copies(), Place::default()).filter(|_| before != after)
                {
                    let expansion = Expansion { code, moved, ..Expansion::default() };
                    variants.extend(self.price(expansion, in_bank(before), in_bank(after)));
                }
            }
            let touches = BANKS.map(|each| each == bank);
            self.table.patterns.push(Pattern {
                tokens: Vec::new(),
                touches,
                boundary: Boundary::Anywhere,
                origin: 0,
                variants,
            });
        }
    }

    fn add_entry(&mut self, entry: &Entry, patterns: &[Derived], is_primitive: bool) -> Result<(), Mistake> {
        let origin = self.table.origins.len() as u16;
        self.table.origins.push(entry.name.place.describe(self.files));
        let (earlier_mistakes, mut has_variants) = (self.mistakes.len(), false);
        for derived in patterns {
            let every_way = is_primitive && derived.plain;
            let forms = forms_for(entry, derived.sink);
            for (before, after) in state_pairs(entry, derived, every_way) {
                let mut found = false;
                let choices = [(false, false), (false, true), (true, false), (true, true)]
                    .into_iter()
                    .filter(|choice| {
                        (!choice.0 || entry.traits.commutative)
                            && (!choice.1 || matches!(derived.sink, Sink::Home(..)))
                    });
                for (form, (commuted, in_place)) in
                    forms.iter().flat_map(|form| choices.clone().map(move |choice| (form, choice)))
                {
                    let request = Request { entry, form, derived, before, after, commuted, in_place };
                    if let Some(variant) =
                        expand(request).and_then(|expansion| self.price(expansion, before, after))
                    {
                        self.keep(entry, derived, origin, variant);
                        (found, has_variants) = (true, true);
                    }
                }
                // With a variant for the empty cache, transitions make a primitive reachable from anywhere.
                if every_way && !found && before == [0, 0] && self.mistakes.len() == earlier_mistakes {
                    let help = "one form must take every input as `reg`, `own` or `address`, with at most five registers in all; \
                                with `stack`, only as `rax` or `rdx`";
                    return Err(entry
                        .name
                        .place
                        .mistake(format!("no form of `{}` works on a plain stack", entry.name.text), help));
                }
            }
        }
        if !has_variants && self.mistakes.len() == earlier_mistakes {
            let help = "a form has at most five registers, and an address is `[base + index * 1, 2, 4 or 8 + offset]`";
            return Err(entry
                .name
                .place
                .mistake(format!("no form of `{}` can be used", entry.name.text), help));
        }
        Ok(())
    }

    fn keep(&mut self, entry: &Entry, derived: &Derived, origin: u16, variant: Variant) {
        let patterns = &mut self.table.patterns;
        let touches = touches(entry, derived);
        let index = *self.patterns.entry(derived.tokens.clone()).or_insert_with(|| {
            let (tokens, boundary) = (derived.tokens.clone(), entry.traits.boundary);
            patterns.push(Pattern { tokens, touches, boundary, origin, variants: Vec::new() });
            patterns.len() - 1
        });
        let pattern = &mut patterns[index];
        if pattern.touches == touches && !pattern.variants.iter().any(|other| dominates(other, &variant)) {
            pattern.variants.retain(|other| !dominates(&variant, other));
            pattern.variants.push(variant);
        }
    }

    fn price(&mut self, expansion: Expansion, before: [u8; 2], after: [u8; 2]) -> Option<Variant> {
        let Expansion { code, same_home, other_home, moved, moved_at_exit } = expansion;
        let mut variant = Variant {
            before,
            after,
            cost: 0,
            same_home,
            other_home,
            features: 0,
            moved,
            moved_at_exit,
            rows: Vec::new(),
        };
        for instruction in code {
            let (row, cost, features) =
                self.intern(instruction).map_err(|mistake| self.mistakes.push(mistake)).ok()?;
            variant.rows.push(row);
            variant.cost += cost;
            variant.features |= features;
        }
        Some(variant)
    }

    fn weight(&self, instruction: &Instruction) -> u16 {
        let named = |name: &str| self.weights.get(name).copied();
        let accesses =
            instruction.operands.iter().any(|operand| matches!(operand, Operand::Memory(_, Some(_))));
        let name = if x64::is_register_move(instruction) { "register_move" } else { &instruction.mnemonic };
        named(name).or(named("default")).unwrap_or(1)
            + if accesses { named("memory_operand").unwrap_or(0) } else { 0 }
    }

    fn intern(&mut self, instruction: Instruction) -> Result<Priced, Mistake> {
        let key = (instruction.mnemonic, instruction.operands);
        if let Some(&priced) = self.priced.get(&key) {
            return Ok(priced);
        }
        let instruction =
            Instruction { mnemonic: key.0.clone(), operands: key.1.clone(), place: instruction.place };
        let (shapes, feature) = self.instruction_set.classify(&instruction)?;
        let mut row = Row::default();
        for (&operand, &shape) in instruction.operands.iter().zip(&shapes) {
            match operand {
                Operand::Register(..) if shape == Shape::ShiftCount => {}
                Operand::Register(register, _) => row.registers.push(register),
                Operand::Memory(address, _) => row.address = address,
                Operand::Immediate(number, _) => row.immediate = number,
                Operand::Target(target) | Operand::TargetAddress(target) => row.target = Some(target),
            }
        }
        let Table { encodings, features, rows, .. } = &mut self.table;
        row.encoding = *self.encodings.entry((key.0.clone(), shapes.clone())).or_insert_with(|| {
            encodings.push(Encoding {
                mnemonic: key.0.clone(),
                shapes,
                origin: instruction.place.describe(self.files),
            });
            encodings.len() as u16 - 1
        });
        let mut mask = 0;
        if let Some(feature) = feature {
            if !features.iter().any(|known| known == feature) {
                features.push(feature.into());
            }
            let bit = features
                .iter()
                .position(|known| known == feature)
                .and_then(|bit| 1u8.checked_shl(bit as u32));
            mask = bit.ok_or_else(|| {
                instruction.place.mistake("the specs need too many processor features", "the limit is 8")
            })?;
        }
        let number = u16::try_from(rows.len());
        let number = number.map_err(|_| {
            instruction.place.mistake("the table is full", "it holds 65,536 distinct instructions")
        })?;
        rows.push(row);
        let priced = (number, self.weight(&instruction), mask);
        self.priced.insert(key, priced);
        Ok(priced)
    }
}
