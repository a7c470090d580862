//! Which registers a variant may not use yet, and for how long.

use crate::processor::RegisterMap;
use crate::skipped::Skipped;
use crate::table::{Bank, Register};

/// A point in a form's code. An instruction reads its operands before it writes its result, so a
/// register that is needed until some instruction is free from that same instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// While the operands are being fetched.
    Start,
    Instruction(usize),
    End,
}

struct Claim<'a> {
    register: Register,
    /// The operand whose value is in it; none for one that is not the form's.
    owner: Option<&'a str>,
    until: Moment,
}

pub struct Claims<'a> {
    map: &'a RegisterMap,
    claims: Vec<Claim<'a>>,
}

impl<'a> Claims<'a> {
    pub fn new(map: &'a RegisterMap) -> Claims<'a> {
        Claims { map, claims: Vec::new() }
    }

    pub fn reserve(&mut self, register: Register) {
        self.claims.push(Claim { register, owner: None, until: Moment::End });
    }

    pub fn claim(&mut self, register: Register, owner: &'a str, until: Moment) {
        self.claims.push(Claim { register, owner: Some(owner), until });
    }

    pub fn release(&mut self, owner: &str) {
        self.claims.retain(|claim| claim.owner != Some(owner));
    }

    pub fn release_cache(&mut self) {
        self.claims.retain(|claim| !self.map.is_cache(claim.register));
    }

    /// Whether anything but `owner` needs the register after `moment`.
    pub fn is_needed_by_others(&self, register: Register, owner: &str, moment: Moment) -> bool {
        self.outlasting(register, moment).any(|claim| claim.owner != Some(owner))
    }

    /// A register that nothing needs after `moment`: `wanted` if that is one, or else a scratch register,
    /// or else the cache register that is least likely to be filled.
    pub fn spare(&self, bank: Bank, moment: Moment, wanted: Option<Register>) -> Result<Register, Skipped> {
        let numbers = self.map.scratch[bank].iter().chain(self.map.cache[bank].iter().rev());
        for register in wanted.into_iter().chain(numbers.map(|&number| Register::Fixed(bank, number))) {
            if self.outlasting(register, moment).next().is_none() {
                return Ok(register);
            }
        }
        Err(Skipped::OutOfRegisters)
    }

    fn outlasting(&self, register: Register, moment: Moment) -> impl Iterator<Item = &Claim<'a>> {
        self.claims.iter().filter(move |claim| claim.register == register && claim.until > moment)
    }
}
