//! Says why a sequence has no variant, from the reasons that the generator recorded.

use super::sought::{self, RangedOp, SoughtOp};
use crate::table::{Missing, Pattern, Prim, State};
use foldhash::HashMap;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

const EXAMPLES_SHOWN: usize = 3;

/// The sequences that one reason leaves out, the shortest first.
#[derive(Serialize)]
pub struct LeftOut {
    reason: &'static str,
    sequences: Vec<String>,
}

/// What is missing among the sequences that contain the one that was asked for.
#[derive(Default)]
pub struct Gaps {
    /// Why that very sequence is missing, if it is.
    pub exact: Option<&'static str>,
    pub left_out: Vec<LeftOut>,
    /// For each pattern, the states in which none of its variants starts.
    pub states: HashMap<Vec<RangedOp>, Vec<(State, &'static str)>>,
}

impl Gaps {
    pub fn around(wanted: &[SoughtOp]) -> Gaps {
        let mut found: Vec<_> =
            Missing::all().filter(|missing| sought::contains(&missing.tokens, wanted)).collect();
        found.sort_by_key(|missing| missing.tokens.len());
        let mut gaps = Gaps::default();
        for Missing { tokens, before, reason } in found {
            if let Some(state) = before {
                gaps.states.entry(tokens).or_default().push((state, reason));
                continue;
            }
            if sought::equals(&tokens, wanted) {
                gaps.exact.get_or_insert(reason);
            }
            let name = sought::name_of(&tokens);
            match gaps.left_out.iter_mut().find(|group| group.reason == reason) {
                Some(group) => group.sequences.push(name),
                None => gaps.left_out.push(LeftOut { reason, sequences: vec![name] }),
            }
        }
        gaps
    }

    /// Why no pattern contains the sequence.
    pub fn explain(&self, wanted: &[SoughtOp]) -> String {
        let with_any_numbers: Vec<_> = wanted.iter().map(|&(prim, _)| (prim, None)).collect();
        let mut alike =
            Pattern::all().map(sought::operations_of).filter(|own| sought::equals(own, &with_any_numbers));
        if let Some(operations) = alike.next_back() {
            for (&(_, [least, greatest]), &(prim, number)) in operations.iter().zip(wanted) {
                if let (Prim::LIT, Some(number)) = (prim, number)
                    && least != greatest
                    && !(least..=greatest).contains(&number)
                {
                    return format!(
                        "a form takes a literal there only from {least} to {greatest}, not {number}"
                    );
                }
            }
        }
        let reason = self.exact.or(self.left_out.first().map(|group| group.reason));
        let otherwise = "a primitive is fused only with the literals, copies, homes and fetches that feed it, and \
                         the home or branch that takes its result; other sequences need a `superinstruction` in the specs";
        reason.unwrap_or(otherwise).into()
    }
}

impl Display for LeftOut {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "left out: {}", self.reason)?;
        for sequence in self.sequences.iter().take(EXAMPLES_SHOWN) {
            writeln!(out, "    {sequence}")?;
        }
        if self.sequences.len() > EXAMPLES_SHOWN {
            writeln!(out, "    and {} more", self.sequences.len() - EXAMPLES_SHOWN)?;
        }
        Ok(())
    }
}
