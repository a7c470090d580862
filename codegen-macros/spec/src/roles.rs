//! The primitives that are fused with others. Each says which part it plays, with `fuses_as`.

use crate::mistake::{Mistake, unless};
use crate::model::{FUSION_ROLES, FusionRole, Name, Spec, SpecEntry};
use crate::table::{Access, Argument, BANKS, Bank, OpFlow, RETURN_STACK};

/// The number of the primitive that plays each role, for cells and for floats.
pub struct Cast(Vec<(FusionRole, Bank, u16)>);

/// What the generator takes for granted when it puts an operand in a primitive's place.
#[derive(Default, PartialEq)]
struct RoleOutline {
    inputs: [usize; 3],
    outputs: [usize; 3],
    shuffle: Option<Vec<u8>>,
    argument: Argument,
    access: Access,
    flow: OpFlow,
}

impl RoleOutline {
    fn of(entry: &SpecEntry) -> RoleOutline {
        RoleOutline {
            inputs: entry.inputs.each_ref().map(Vec::len),
            outputs: entry.outputs.each_ref().map(Vec::len),
            shuffle: entry.shuffle(),
            argument: entry.traits.argument,
            access: entry.traits.access,
            flow: entry.traits.flow,
        }
    }

    /// What a role asks for, and the same in words.
    fn needed_for(role: FusionRole, bank: Bank) -> (RoleOutline, &'static str) {
        let mut outline = RoleOutline::default();
        let home = if bank == Bank::Data { Argument::Home } else { Argument::FloatHome };
        let (taken, left, wording) = match role {
            FusionRole::Literal | FusionRole::SlotFetch => {
                outline.argument = Argument::Number;
                (0, 1, "pushes one item, and has a `number` argument")
            }
            FusionRole::HomeFetch => {
                outline.argument = home;
                (0, 1, "pushes one item, and has a home of that stack as its argument")
            }
            FusionRole::HomeStore => {
                outline.argument = home;
                (1, 0, "pops one item, and has a home of that stack as its argument")
            }
            FusionRole::Fetch => {
                (outline.inputs[Bank::Data], outline.access) = (1, Access::Reads(8));
                (0, 1, "takes an address, `reads 8` and pushes one item")
            }
            FusionRole::ReturnTop => {
                (outline.inputs[RETURN_STACK], outline.outputs[RETURN_STACK]) = (1, 1);
                outline.shuffle = Some(vec![0, 0]);
                (0, 1, "is the shuffle `(-- x) return(x -- x)`")
            }
            FusionRole::CopyTop => {
                outline.shuffle = Some(vec![0, 0]);
                (1, 2, "is the shuffle `(a -- a a)`")
            }
            FusionRole::CopySecond => {
                outline.shuffle = Some(vec![0, 1, 0]);
                (2, 3, "is the shuffle `(a b -- a b a)`")
            }
            FusionRole::Exchange => {
                outline.shuffle = Some(vec![1, 0]);
                (2, 2, "is the shuffle `(a b -- b a)`")
            }
            FusionRole::BranchIfZero | FusionRole::BranchIfNonzero => {
                outline.argument = Argument::Label;
                outline.flow =
                    if role == FusionRole::BranchIfZero { OpFlow::JumpIfZero } else { OpFlow::JumpIfNonzero };
                (1, 0, "pops one cell, has a `label` argument, and has the `flow` of that name")
            }
        };
        outline.inputs[bank] += taken;
        outline.outputs[bank] += left;
        (outline, wording)
    }
}

fn exists_for(role: FusionRole, bank: Bank) -> bool {
    let cells_only =
        [FusionRole::Literal, FusionRole::ReturnTop, FusionRole::BranchIfZero, FusionRole::BranchIfNonzero];
    bank == Bank::Data || !cells_only.contains(&role)
}

fn items(bank: Bank) -> &'static str {
    if bank == Bank::Data { "cells" } else { "floats" }
}

impl Cast {
    /// Specs give all the roles or none, so that no superinstruction is lost unnoticed.
    pub fn of(spec: &Spec) -> Result<Cast, Vec<Mistake>> {
        let (mut cast, mut mistakes, mut first) = (Cast(Vec::new()), Vec::new(), None);
        for (number, entry) in spec.words.iter().enumerate() {
            if let Some((role, keyword)) = &entry.fuses_as {
                first.get_or_insert(keyword);
                mistakes.extend(cast.add(entry, number as u16, *role, keyword).err());
            }
        }
        for entry in &spec.superinstructions {
            if let Some((_, keyword)) = &entry.fuses_as {
                mistakes.push(keyword.place.mistake("a superinstruction plays no role", "remove `fuses_as`"));
            }
        }
        if let Some(keyword) = first
            && mistakes.is_empty()
            && let Some((missing, bank)) = cast.first_missing()
        {
            let message = format!("this role is played, but `{missing}` for {} is not", items(bank));
            mistakes
                .push(keyword.place.mistake(message, format!("add `fuses_as {missing};` to its primitive")));
        }
        unless(mistakes, cast)
    }

    pub fn primitive(&self, role: FusionRole, bank: Bank) -> Option<u16> {
        self.0.iter().find(|part| (part.0, part.1) == (role, bank)).map(|part| part.2)
    }

    fn add(
        &mut self,
        entry: &SpecEntry,
        number: u16,
        role: FusionRole,
        keyword: &Name,
    ) -> Result<(), Mistake> {
        let has_floats = !entry.inputs[Bank::Float].is_empty() || !entry.outputs[Bank::Float].is_empty();
        let bank = if has_floats && exists_for(role, Bank::Float) { Bank::Float } else { Bank::Data };
        let (needed, wording) = RoleOutline::needed_for(role, bank);
        if RoleOutline::of(entry) != needed {
            let message = format!("`{}` cannot be fused as `{}`", entry.name.text, keyword.text);
            return Err(keyword.place.mistake(message, format!("such a primitive {wording}")));
        }
        if self.primitive(role, bank).is_some() {
            let message = format!("another primitive is fused as `{}` for {}", keyword.text, items(bank));
            return Err(keyword.place.mistake(message, "keep one of the two"));
        }
        self.0.push((role, bank, number));
        Ok(())
    }

    fn first_missing(&self) -> Option<(&'static str, Bank)> {
        for (keyword, role) in FUSION_ROLES {
            for bank in BANKS {
                if exists_for(role, bank) && self.primitive(role, bank).is_none() {
                    return Some((keyword, bank));
                }
            }
        }
        None
    }
}
