//! Writes out a form's instructions, once each name in them has its place.

use crate::instruction::{Instruction, Operand};
use crate::model::{Expression, Form, Sum};
use crate::processor::Processor;
use crate::skipped::Skipped;
use crate::table::{Address, Bank, JumpOperand, NumberOperand};

/// What each name in a form stands for in one variant.
pub struct Substitution<'a> {
    processor: &'a dyn Processor,
    places: Vec<(&'a str, Operand)>,
}

impl<'a> Substitution<'a> {
    pub fn new(processor: &'a dyn Processor) -> Substitution<'a> {
        Substitution { processor, places: Vec::new() }
    }

    pub fn set(&mut self, name: &'a str, operand: Operand) {
        self.places.push((name, operand));
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.places.iter().map(|&(_, operand)| operand)
    }

    /// An operand of the form, or a machine register.
    pub fn get(&self, name: &str) -> Operand {
        if let Some(&(_, operand)) = self.places.iter().find(|place| place.0 == name) {
            return operand;
        }
        let (register, size) = self.processor.syntax().register(name).expect("the checker knows every name");
        Operand::Register(register, size)
    }

    pub fn instructions(&self, form: &Form) -> Result<Vec<Instruction>, Skipped> {
        let mut code = Vec::new();
        for statement in &form.code {
            let operands = statement.operands.iter().map(|expression| self.operand(expression));
            code.push(Instruction {
                prefix: statement.prefix,
                mnemonic: statement.mnemonic.text.clone(),
                operands: operands.collect::<Result<_, _>>()?,
                place: statement.mnemonic.place,
            });
        }
        Ok(code)
    }

    fn operand(&self, expression: &Expression) -> Result<Operand, Skipped> {
        Ok(match expression {
            Expression::Name(name, view) => match (self.get(&name.text), *view) {
                (Operand::Register(register, _), Some(size)) => Operand::Register(register, size),
                (Operand::Memory(address, _), Some(size)) => Operand::Memory(address, Some(size)),
                (operand, _) => operand,
            },
            &Expression::Constant(constant) => {
                Operand::immediate(NumberOperand { constant, argument: None }, (constant, constant))
            }
            Expression::Glue(name) => {
                let routine = self.processor.syntax().glue.iter().position(|&routine| routine == name.text);
                Operand::Target(JumpOperand::Glue(routine.expect("the checker knows every routine") as u8))
            }
            Expression::Memory(size, sum) => self.memory(sum, *size)?,
        })
    }

    fn memory(&self, sum: &Sum, size: Option<u8>) -> Result<Operand, Skipped> {
        let is_one_name = sum.terms.len() == 1 && sum.constant == 0;
        let mut address = Address::default();
        for (name, scale) in &sum.terms {
            match (self.get(&name.text), *scale) {
                (Operand::Target(target), 1) if is_one_name => return Ok(Operand::TargetAddress(target)),
                (Operand::Memory(whole, None), 1) if is_one_name => address = whole,
                (Operand::Immediate(number, 4), 1) if address.offset.argument.is_none() => {
                    address.offset = number
                }
                (Operand::Register(register, _), _) if register.bank() == Bank::Float => {
                    return Err(Skipped::NoSuchAddress);
                }
                (Operand::Register(base, _), 1) if address.base.is_none() => address.base = Some(base),
                (Operand::Register(index, _), _) if address.index.is_none() => {
                    address.index = Some((index, *scale))
                }
                _ => return Err(Skipped::NoSuchAddress),
            }
        }
        address.offset.constant = address.offset.constant.saturating_add(sum.constant);
        if !self.processor.can_address(&address) {
            return Err(Skipped::NoSuchAddress);
        }
        Ok(Operand::Memory(address, size))
    }
}
