//! The ways to supply one input: each appends to a fusion the operations that would push it.

use super::fusion::{AddressParts, Atom, Author, Feed, Fusion};
use super::modes::{ModeWord, ResolvedMode};
use crate::model::{Class, FusionRole};
use crate::roles::Cast;
use crate::skipped::Skipped;
use crate::table::{ANY, Bank, Term};

pub struct Feeder {
    pub cast: Cast,
    pub modes: Vec<ResolvedMode>,
    /// The least and the greatest offset of an address.
    pub offsets: (i64, i64),
}

impl Feeder {
    /// Appends the primitive that plays `role`, if the specs have one, and gives its index.
    pub fn then(&self, mut fusion: Fusion, role: FusionRole, bank: Bank) -> Option<(Fusion, u8)> {
        let index = fusion.push(self.cast.primitive(role, bank)?, ANY);
        Some((fusion, index))
    }

    fn then_literal(&self, mut fusion: Fusion, range: (i64, i64)) -> Option<(Fusion, u8)> {
        let index = fusion.push(self.cast.primitive(FusionRole::Literal, Bank::Data)?, range);
        Some((fusion, index))
    }

    /// Appends a word of a sequence in the specs.
    pub fn then_term(&self, mut fusion: Fusion, term: Term) -> Option<Fusion> {
        match term {
            Term::Primitive(number) => {
                fusion.push(number, ANY);
                Some(fusion)
            }
            Term::Literal(value) => Some(self.then_literal(fusion, (value, value))?.0),
            _ => None,
        }
    }

    /// Every way to go on from `fusion` with an input that some form takes in one of `classes`.
    pub fn with_input(&self, fusion: &Fusion, bank: Bank, classes: &[Class]) -> Vec<Fusion> {
        let mut all = Vec::new();
        if classes.contains(&Class::Address) {
            for mode in &self.modes {
                for (longer, parts) in self.addresses(fusion, mode, mode.common) {
                    all.push(longer.fed_by(bank, Feed::Address(parts)));
                }
            }
            return all;
        }
        for (longer, atom) in self.atoms(fusion, bank) {
            all.push(longer.fed_by(bank, Feed::Atom(atom)));
        }
        all.extend(self.literals(fusion, bank, classes));
        all.extend(self.fetches(fusion, bank));
        all.extend(self.fetches_from_return_stack(fusion, bank));
        all
    }

    /// Goes on with an input that only the stack may supply. Given a `reason`, it adds the simplest
    /// other ways with that objection.
    pub fn with_unfused_input(&self, fusion: &Fusion, bank: Bank, reason: Option<Skipped>) -> Vec<Fusion> {
        let mut all = Vec::new();
        for (longer, atom) in self.atoms(fusion, bank) {
            all.push(longer.fed_by(bank, Feed::Atom(atom)));
        }
        if bank == Bank::Data {
            all.extend(self.literals(fusion, bank, &[Class::Immediate(ANY.0, ANY.1)]));
        }
        let is_fused = |longer: &Fusion| longer.tokens.len() > fusion.tokens.len();
        let Some(reason) = reason else {
            all.retain(|longer| !is_fused(longer));
            return all;
        };
        all.into_iter().map(|longer| longer.clone().object_if(is_fused(&longer), reason)).collect()
    }

    fn atoms(&self, fusion: &Fusion, bank: Bank) -> Vec<(Fusion, Atom)> {
        let mut all = Vec::new();
        // An item that is already on a stack lies beneath everything that the pattern pushes there.
        if fusion.tokens.is_empty() || (bank == Bank::Float && !fusion.pushes_float) {
            let mut taking = fusion.clone();
            taking.taken[bank] += 1;
            all.push((taking, Atom::Taken(bank, fusion.taken[bank])));
        }
        if let Some((longer, index)) =
            self.then(fusion.written_by(Author::Optimiser), FusionRole::HomeFetch, bank)
        {
            all.push((longer, Atom::Home(bank, index)));
        }
        if fusion.tokens.is_empty() {
            for (role, depth) in [(FusionRole::CopyTop, 0), (FusionRole::CopySecond, 1)] {
                if let Some((longer, _)) = self.then(fusion.written_by(Author::Programmer), role, bank) {
                    all.push((longer, Atom::Copied(bank, depth)));
                }
            }
        }
        all
    }

    fn literals(&self, fusion: &Fusion, bank: Bank, classes: &[Class]) -> Vec<Fusion> {
        let mut ranges = Vec::new();
        for &class in classes {
            if let Class::Immediate(least, greatest) = class {
                ranges.push((least, greatest));
            }
        }
        let has_no_class = ranges.is_empty() && bank == Bank::Data;
        if has_no_class {
            ranges.push(ANY);
        }
        let mut all = Vec::new();
        for range in ranges {
            if let Some((longer, index)) = self.then_literal(fusion.clone(), range) {
                let fed = longer.fed_by(bank, Feed::Immediate(index, range));
                all.push(fed.object_if(has_no_class, Skipped::NoLiteralClass));
            }
        }
        all
    }

    fn fetches(&self, fusion: &Fusion, bank: Bank) -> Vec<Fusion> {
        let mut all = Vec::new();
        for mode in &self.modes {
            for (addressed, parts) in self.addresses(fusion, mode, false) {
                if let Some((longer, _)) = self.then(addressed, FusionRole::Fetch, bank) {
                    let fed = longer.fed_by(bank, Feed::Memory(parts));
                    all.push(fed.object_if(!mode.common, Skipped::UncommonAddress));
                }
            }
        }
        all
    }

    fn fetches_from_return_stack(&self, fusion: &Fusion, bank: Bank) -> Vec<Fusion> {
        let at = |offset| Feed::Memory(AddressParts { base: Some(Atom::ReturnPointer), index: None, offset });
        let mut all = Vec::new();
        if let Some((longer, index)) =
            self.then(fusion.written_by(Author::Optimiser), FusionRole::SlotFetch, bank)
        {
            all.push(longer.fed_by(bank, at(Some(index))));
        }
        if let Some((longer, _)) =
            self.then(fusion.written_by(Author::Programmer), FusionRole::ReturnTop, bank)
        {
            all.push(longer.fed_by(bank, at(None)));
        }
        all
    }

    /// Every way to compute an address in one mode.
    fn addresses(
        &self,
        fusion: &Fusion,
        mode: &ResolvedMode,
        from_copies: bool,
    ) -> Vec<(Fusion, AddressParts)> {
        let mut so_far = vec![(fusion.clone(), AddressParts::default())];
        for &word in &mode.words {
            let mut next = Vec::new();
            for (fusion, parts) in so_far {
                match word {
                    ModeWord::Base | ModeWord::Index { .. } => {
                        for (longer, atom) in self.atoms(&fusion, Bank::Data) {
                            let parts = match word {
                                ModeWord::Index { scale } => {
                                    AddressParts { index: Some((atom, scale)), ..parts }
                                }
                                _ => AddressParts { base: Some(atom), ..parts },
                            };
                            let is_unwanted_copy = matches!(atom, Atom::Copied(..)) && !from_copies;
                            next.push((longer.object_if(is_unwanted_copy, Skipped::CopyInAddress), parts));
                        }
                    }
                    ModeWord::Offset => {
                        if let Some((longer, index)) = self.then_literal(fusion, self.offsets) {
                            next.push((longer, AddressParts { offset: Some(index), ..parts }));
                        }
                    }
                    ModeWord::Other(term) => {
                        if let Some(longer) = self.then_term(fusion, term) {
                            next.push((longer, parts));
                        }
                    }
                }
            }
            so_far = next;
        }
        so_far
    }
}
