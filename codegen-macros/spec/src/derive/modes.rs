//! The specs' address modes, resolved and checked.

use crate::mistake::Mistake;
use crate::model::{AddressMode, Spec};
use crate::processor::Processor;
use crate::sequence;
use crate::table::{Address, Bank, Register, Term};

const NAMES: [&str; 3] = ["base", "index", "offset"];

/// One word of the sequence that computes an address.
#[derive(Clone, Copy)]
pub enum ModeWord {
    Base,
    Index { scale: u8 },
    Offset,
    Other(Term),
}

pub struct ResolvedMode {
    pub words: Vec<ModeWord>,
    /// Also used where a fetch is folded into another instruction.
    pub common: bool,
}

pub fn resolve(spec: &Spec, mode: &AddressMode, processor: &dyn Processor) -> Result<ResolvedMode, Mistake> {
    let mut used = Vec::new();
    let terms = sequence::resolve_with(spec, &mode.sequence, &mut |word| {
        let position = NAMES.iter().position(|&name| name == word)?;
        used.push(NAMES[position]);
        Some(Term::Value(position as u8))
    })?;
    let place = mode.sequence.place;
    if sequence::effect(spec, &terms) != [(0, 1), (0, 0), (0, 0)] {
        return Err(place.mistake("this computes no address", "take nothing, and leave one cell"));
    }

    let mut summed: Vec<_> = mode.sum.terms.iter().map(|(name, _)| name.text.as_str()).collect();
    summed.sort_unstable();
    summed.dedup();
    used.sort_unstable();
    if summed != used || mode.sum.terms.len() != used.len() || mode.sum.constant != 0 {
        let help = "use each of `base`, `index` and `offset` once on both sides, or on neither";
        return Err(place.mistake("the two sides add up different things", help));
    }

    let mut scale = 1;
    for (name, factor) in mode.sum.terms.iter().filter(|term| term.1 != 1) {
        let example = Address { index: Some((Register::Home(Bank::Data, 0), *factor)), ..Address::default() };
        if name.text != "index" || !processor.can_address(&example) {
            let help = format!("an address is `{}`", processor.syntax().address_hint);
            return Err(name.place.mistake(format!("`{}` cannot be scaled by {factor}", name.text), help));
        }
        scale = *factor;
    }
    let words = terms.into_iter().map(|term| match term {
        Term::Value(0) => ModeWord::Base,
        Term::Value(1) => ModeWord::Index { scale },
        Term::Value(_) => ModeWord::Offset,
        other => ModeWord::Other(other),
    });
    Ok(ResolvedMode { words: words.collect(), common: mode.common })
}
