//! Forms superinstructions from operand classes.
//!
//! An input that a form can take from a home, a literal or memory need not pass through the
//! cache: the operations that would push it are matched together with the primitive. Likewise a
//! result can go straight to a home, and a condition straight to a branch.

use crate::mistake::Mistake;
use crate::model::{AddressMode, Class, Entry, Spec};
use crate::sequence;
use crate::table::{ANY, Argument, Bank, Boundary, Flow, Term, Token};

const OFFSETS: (i64, i64) = (i32::MIN as i64, i32::MAX as i64);

/// A value that is, or can be, in a register.
#[derive(Clone, Copy)]
pub enum Leaf {
    /// An item that the pattern consumes, counted from the deepest.
    Taken(Bank, u8),
    /// An item that stays, counted from the top.
    Copied(Bank, u8),
    Home(Bank, u8),
    ReturnPointer,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub base: Option<Leaf>,
    pub index: Option<(Leaf, u8)>,
    /// The operation whose argument is the offset.
    pub offset: Option<u8>,
}

/// Where a pattern finds one input.
#[derive(Clone, Copy)]
pub enum Source {
    Leaf(Leaf),
    Immediate(u8, (i64, i64)),
    Memory(Mode),
    Address(Mode),
}

/// Where a pattern puts the top result.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sink {
    #[default]
    Stack,
    Home(Bank, u8),
    Branch {
        label: u8,
        when_true: bool,
    },
}

/// Homes come only from the optimiser and copies only from source, so no pattern needs both.
#[derive(Clone, Copy, Default, PartialEq)]
enum Style {
    #[default]
    Either,
    Source,
    Optimised,
}

/// A sequence of operations around one entry, and how they feed it.
#[derive(Clone, Default)]
pub struct Derived {
    pub tokens: Vec<Token>,
    /// One for each data input, then one for each float input.
    pub sources: Vec<Source>,
    pub taken: [u8; 2],
    /// The operation that carries the entry's own argument.
    pub argument: Option<u8>,
    pub sink: Sink,
    pub swapped: bool,
    /// Nothing was added to the entry's own sequence.
    pub plain: bool,
    style: Style,
}

impl Derived {
    pub fn is_for_optimised_code(&self) -> bool {
        self.style == Style::Optimised
    }

    fn push(&mut self, primitive: u16, range: (i64, i64)) -> u8 {
        self.tokens.push(Token { primitive, range });
        self.tokens.len() as u8 - 1
    }

    fn styled(&self, style: Style) -> Option<Derived> {
        (self.style == Style::Either || self.style == style).then(|| Derived { style, ..self.clone() })
    }

    fn with(mut self, source: Source) -> Derived {
        self.sources.push(source);
        self
    }
}

pub struct Deriver<'a> {
    spec: &'a Spec,
    modes: Vec<(&'a AddressMode, Vec<Term>)>,
}

/// The names that an address mode may use, numbered as [`Term::Value`]s.
const MODE_PARTS: [&str; 3] = ["base", "index", "offset"];

impl<'a> Deriver<'a> {
    pub fn new(spec: &'a Spec) -> Result<Deriver<'a>, Mistake> {
        let mut part =
            |word: &str| MODE_PARTS.iter().position(|&each| each == word).map(|n| Term::Value(n as u8));
        let modes = spec
            .addresses
            .iter()
            .map(|mode| Ok((mode, sequence::resolve_with(spec, &mode.sequence, &mut part)?)));
        Ok(Deriver { spec, modes: modes.collect::<Result<_, _>>()? })
    }

    /// Adds the primitive called `name`. Without it in the specs, the pattern does not exist.
    fn then(&self, mut derived: Derived, name: &str, range: (i64, i64)) -> Option<(Derived, u8)> {
        let index = derived.push(self.spec.find(name)?, range);
        Some((derived, index))
    }

    /// Every pattern around `entry`, whose own words are `core`.
    pub fn derive(&self, entry: &Entry, core: &[Term]) -> Vec<Derived> {
        let mut all = Vec::new();
        for fed in self.feeds(entry) {
            for (derived, flow) in self.with_core(fed, entry, core) {
                if flow == Flow::Next
                    && entry.traits.boundary == Boundary::Anywhere
                    && entry.shuffle().is_none()
                {
                    all.extend(self.sinks(&derived, entry));
                }
                all.push(derived);
            }
        }
        all.retain(|derived| !derived.tokens.is_empty());
        all
    }

    /// Every way to supply the inputs.
    fn feeds(&self, entry: &Entry) -> Vec<Derived> {
        let inputs: Vec<_> = entry.cached_inputs().collect();
        let in_order = |order: &[(Bank, &crate::model::Name)]| {
            order.iter().enumerate().fold(vec![Derived::default()], |partial, (position, &(bank, name))| {
                // Deeper inputs of wide primitives would multiply the table for little gain.
                let fusable =
                    position + 2 >= order.len() && entry.shuffle().is_none_or(|_| !entry.forms.is_empty());
                let classes = self.classes(entry, &name.text);
                partial
                    .iter()
                    .flat_map(|each| self.operands(each, bank, fusable.then_some(&classes)))
                    .collect()
            })
        };
        let mut feeds = in_order(&inputs);
        if let [first @ (bank, _), second] = inputs[..]
            && bank == second.0
            && !entry.traits.commutative
            && !entry.forms.is_empty()
        {
            let swap = ["swap", "fswap"][bank as usize];
            let reversed = in_order(&[second, first]).into_iter().filter(|fed| fed.taken != [0, 0]);
            feeds.extend(reversed.filter(|fed| fed.style != Style::Source).filter_map(|mut fed| {
                fed.sources.reverse();
                fed.swapped = true;
                Some(self.then(fed, swap, ANY)?.0)
            }));
        }
        feeds
    }

    /// The classes in which any form takes this input or, if they commute, the other one.
    fn classes(&self, entry: &Entry, input: &str) -> Vec<Class> {
        let mut classes = Vec::new();
        for (name, each) in entry.forms.iter().flat_map(|form| &form.inputs) {
            for class in each {
                if (name.text == input || entry.traits.commutative) && !classes.contains(class) {
                    classes.push(*class);
                }
            }
        }
        classes
    }

    fn operands(&self, derived: &Derived, bank: Bank, classes: Option<&Vec<Class>>) -> Vec<Derived> {
        let leaves = self.leaves(derived, bank, true).into_iter();
        let Some(classes) = classes else {
            let taken = leaves.filter(|(_, leaf)| matches!(leaf, Leaf::Taken(..)));
            return taken.map(|(each, leaf)| each.with(Source::Leaf(leaf))).collect();
        };
        if classes.contains(&Class::Address) {
            let addresses = self.addresses(derived, false).into_iter();
            return addresses.map(|(each, mode)| each.with(Source::Address(mode))).collect();
        }
        let mut all: Vec<_> = leaves.map(|(each, leaf)| each.with(Source::Leaf(leaf))).collect();
        for &class in classes {
            if let Class::Immediate(low, high) = class
                && let Some((each, index)) = self.then(derived.clone(), "(lit)", (low, high))
            {
                all.push(each.with(Source::Immediate(index, (low, high))));
            }
        }
        let fetched = self.addresses(derived, true).into_iter().filter_map(|(each, mode)| {
            Some(self.then(each, ["@", "f@"][bank as usize], ANY)?.0.with(Source::Memory(mode)))
        });
        all.extend(fetched);
        let on_return_stack = |style, name| {
            let (each, index) = self.then(derived.styled(style)?, name, ANY)?;
            let offset = (style == Style::Optimised).then_some(index);
            Some(each.with(Source::Memory(Mode { base: Some(Leaf::ReturnPointer), index: None, offset })))
        };
        all.extend(on_return_stack(Style::Optimised, ["(slot@)", "(fslot@)"][bank as usize]));
        all.extend((bank == Bank::Data).then(|| on_return_stack(Style::Source, "r@")).flatten());
        all
    }

    fn leaves(&self, derived: &Derived, bank: Bank, copies: bool) -> Vec<(Derived, Leaf)> {
        let mut all = Vec::new();
        // An item already on the stack lies beneath everything that the pattern pushes.
        let pushed_here = |source: &Source| !matches!(source, Source::Leaf(Leaf::Taken(..)));
        let on_other_stack = bank == Bank::Float && derived.taken[1] == 0 && derived.sources.len() == 1;
        let floats_so_far = derived.sources.iter().any(|source| match source {
            Source::Leaf(Leaf::Home(bank, _) | Leaf::Copied(bank, _)) => *bank == Bank::Float,
            other => pushed_here(other) && !matches!(other, Source::Address(_)),
        });
        if derived.tokens.is_empty() || (on_other_stack && !floats_so_far) {
            let mut taking = derived.clone();
            taking.taken[bank as usize] += 1;
            all.push((taking, Leaf::Taken(bank, derived.taken[bank as usize])));
        }
        let home = derived
            .styled(Style::Optimised)
            .and_then(|each| self.then(each, ["(home@)", "(fhome@)"][bank as usize], ANY));
        all.extend(home.map(|(each, index)| (each, Leaf::Home(bank, index))));
        if copies && derived.tokens.is_empty() {
            for (depth, name) in [["dup", "over"], ["fdup", "fover"]][bank as usize].into_iter().enumerate() {
                let copy = derived.styled(Style::Source).and_then(|each| self.then(each, name, ANY));
                all.extend(copy.map(|(each, _)| (each, Leaf::Copied(bank, depth as u8))));
            }
        }
        all
    }

    fn addresses(&self, derived: &Derived, only_common: bool) -> Vec<(Derived, Mode)> {
        let mut all = Vec::new();
        for (mode, terms) in self.modes.iter().filter(|(mode, _)| mode.common || !only_common) {
            let scale = mode.sum.terms.iter().find(|(name, _)| name.text == "index").map_or(1, |term| term.1);
            let copies = mode.common && !only_common;
            let mut partial = vec![(derived.clone(), Mode::default())];
            for &term in terms {
                let extend = |(each, so_far): (Derived, Mode)| -> Vec<(Derived, Mode)> {
                    let leaves = || self.leaves(&each, Bank::Data, copies).into_iter();
                    match term {
                        Term::Value(0) => {
                            leaves().map(|(next, leaf)| (next, Mode { base: Some(leaf), ..so_far })).collect()
                        }
                        Term::Value(1) => leaves()
                            .map(|(next, leaf)| (next, Mode { index: Some((leaf, scale)), ..so_far }))
                            .collect(),
                        Term::Value(_) => (self.then(each, "(lit)", OFFSETS).into_iter())
                            .map(|(next, index)| (next, Mode { offset: Some(index), ..so_far }))
                            .collect(),
                        other => self.term(each, other).into_iter().map(|next| (next, so_far)).collect(),
                    }
                };
                partial = partial.into_iter().flat_map(extend).collect();
            }
            all.extend(partial);
        }
        all
    }

    fn term(&self, mut derived: Derived, term: Term) -> Option<Derived> {
        match term {
            Term::Primitive(number) => derived.push(number, ANY),
            Term::Literal(value) => derived.push(self.spec.find("(lit)")?, (value, value)),
            _ => return None,
        };
        Some(derived)
    }

    /// Appends the entry's own words: once for each range in which a form takes its argument.
    fn with_core(&self, mut derived: Derived, entry: &Entry, core: &[Term]) -> Vec<(Derived, Flow)> {
        derived.plain = derived.tokens.is_empty();
        let mut flow = Flow::Next;
        for &term in core {
            if let Term::Primitive(number) = term {
                let traits = self.spec.words[usize::from(number)].traits;
                flow = traits.flow;
                if traits.argument != Argument::None {
                    derived.argument = Some(derived.tokens.len() as u8);
                }
            }
            let Some(longer) = self.term(derived, term) else { return Vec::new() };
            derived = longer;
        }
        let (Some(index), Some(name), Argument::Number) =
            (derived.argument, &entry.argument_name, entry.traits.argument)
        else {
            return vec![(derived, flow)];
        };
        // The ranges are cut where they overlap, so that a number matches one pattern only.
        let mut cuts = Vec::new();
        for class in self.classes(entry, &name.text) {
            if let Class::Immediate(low, high) = class {
                cuts.extend([i128::from(low), i128::from(high) + 1]);
            }
        }
        cuts.sort_unstable();
        cuts.dedup();
        let ranges = cuts.windows(2).map(|range| {
            let mut each = derived.clone();
            each.tokens[usize::from(index)].range = (range[0] as i64, (range[1] - 1) as i64);
            (each, flow)
        });
        ranges.collect()
    }

    fn sinks(&self, derived: &Derived, entry: &Entry) -> Vec<Derived> {
        let mut all = Vec::new();
        let outputs: Vec<_> = entry.cached_outputs().collect();
        let [(bank, _)] = outputs[..] else { return all };
        // A flag from memory is seldom kept, and has many patterns.
        let gives_flag = entry.forms.iter().any(|form| form.condition().is_some());
        let reads_memory = derived.sources.iter().any(|source| matches!(source, Source::Memory(_)));
        let home = (derived.styled(Style::Optimised).filter(|_| !(gives_flag && reads_memory)))
            .and_then(|each| self.then(each, ["(home!)", "(fhome!)"][bank as usize], ANY));
        all.extend(home.map(|(each, index)| Derived { sink: Sink::Home(bank, index), plain: false, ..each }));
        if gives_flag {
            for (name, when_true) in [("(0branch)", false), ("(?branch)", true)] {
                let branch = self.then(derived.clone(), name, ANY);
                all.extend(branch.map(|(each, label)| Derived {
                    sink: Sink::Branch { label, when_true },
                    plain: false,
                    ..each
                }));
            }
        }
        all
    }
}
