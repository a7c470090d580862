//! Gives each operand of a form a place that its classes allow, copying it there if need be.

use super::claims::{Claims, Moment};
use super::request::Request;
use super::substitute::Substitution;
use crate::derive::{AddressParts, Atom, Feed, Sink};
use crate::instruction::{Instruction, Operand};
use crate::model::{Binding, Class, Form, Name};
use crate::skipped::Skipped;
use crate::table::{Address, Argument, BANKS, Bank, JumpOperand, NumberOperand, Register};

/// One input of the form.
#[derive(Clone, Copy)]
struct FormInput<'a> {
    name: &'a str,
    bank: Bank,
    feed: Feed,
    classes: &'a [Class],
    /// The output that ends up in this input's register.
    becomes: Option<&'a Name>,
}

impl FormInput<'_> {
    fn is_overwritten(&self) -> bool {
        self.becomes.is_some() || self.classes.contains(&Class::Own)
    }
}

pub struct Placer<'a> {
    request: Request<'a>,
    pub claims: Claims<'a>,
    pub names: Substitution<'a>,
    /// The variant's instructions so far.
    pub code: Vec<Instruction>,
    /// The operation whose home is overwritten, which must therefore be the result's.
    pub overwritten_home: Option<u8>,
}

impl<'a> Placer<'a> {
    /// Starts with the items that stay cached, and the scratch registers that the form names, reserved.
    pub fn new(request: Request<'a>) -> Placer<'a> {
        let Request { processor, form, fusion, before, .. } = request;
        let registers = processor.registers();
        let mut claims = Claims::new(registers);
        for bank in BANKS {
            for slot in 0..before[bank].saturating_sub(fusion.taken[bank]) {
                claims.reserve(registers.cache_slot(bank, slot));
            }
        }
        for name in form.names_used() {
            // A form saves and restores any other register that it names.
            if let Some((register, _)) = processor.syntax().register(&name.text)
                && registers.is_scratch(register)
            {
                claims.reserve(register);
            }
        }
        for (_, classes) in &form.inputs {
            if let Some(register) = fixed_register(classes) {
                claims.reserve(register);
            }
        }
        Placer {
            request,
            claims,
            names: Substitution::new(processor),
            code: Vec::new(),
            overwritten_home: None,
        }
    }

    pub fn place_inputs(&mut self) -> Result<(), Skipped> {
        let Request { entry, form, fusion, commuted, .. } = self.request;
        let mut feeds = fusion.feeds.clone();
        if commuted {
            feeds.reverse();
        }
        let mut inputs = Vec::new();
        for ((bank, name), feed) in entry.cached_inputs().zip(feeds) {
            let name = name.text.as_str();
            inputs.push(FormInput {
                name,
                bank,
                feed,
                classes: form.classes(name),
                becomes: form.output_in(name),
            });
            for atom in feed.atoms() {
                if let Operand::Register(register @ Register::Fixed(..), _) = self.request.locate(atom) {
                    self.claims.claim(register, name, last_use(form, name));
                }
            }
        }
        // Moving an input to its fixed register frees a cache register for the others.
        inputs.sort_by_key(|input| fixed_register(input.classes).is_none());
        for input in inputs {
            self.place_input(input)?;
        }
        Ok(())
    }

    fn place_input(&mut self, input: FormInput<'a>) -> Result<(), Skipped> {
        let mut operand = match input.feed {
            Feed::Atom(atom) => self.request.locate(atom),
            Feed::Immediate(index, range) => Operand::immediate(NumberOperand::of_operation(index), range),
            Feed::Memory(parts) => Operand::cell_at(self.address(parts, input.name)?),
            Feed::Address(parts) => Operand::Memory(self.address(parts, input.name)?, None),
        };
        if !self.can_stay(input, operand)? {
            operand = self.copy_to_register(input, operand)?;
        }
        if let Operand::Register(register @ Register::Fixed(..), _) = operand {
            let until =
                if input.becomes.is_some() { Moment::End } else { last_use(self.request.form, input.name) };
            self.claims.claim(register, input.name, until);
        }
        self.names.set(input.name, operand);
        Ok(())
    }

    /// Whether the form can use the input where it is.
    fn can_stay(&mut self, input: FormInput, operand: Operand) -> Result<bool, Skipped> {
        if self.request.entry.forms.is_empty() {
            // A shuffle only moves items, from wherever they are.
            return Ok(true);
        }
        if fixed_register(input.classes).is_some() {
            return Ok(false);
        }
        match (input.feed, operand) {
            (Feed::Address(_), _) if input.classes.contains(&Class::Address) => Ok(true),
            (Feed::Address(_), _) => Err(Skipped::NoFittingClass),
            (_, Operand::Register(register, _)) if input.is_overwritten() => {
                self.can_overwrite(input, register)
            }
            (_, Operand::Register(..)) => Ok(input.classes.contains(&Class::Register)),
            _ if input.is_overwritten() => Ok(false),
            (Feed::Immediate(_, range), _) => Ok(accepts(input.classes, range)),
            _ => Ok(input.classes.contains(&Class::Memory)),
        }
    }

    fn can_overwrite(&mut self, input: FormInput, register: Register) -> Result<bool, Skipped> {
        let Request { form, fusion, in_place, .. } = self.request;
        if let Register::Home(_, index) = register {
            // A home keeps its value, unless the result is going there.
            let takes_result = in_place && input.becomes.is_some();
            if takes_result {
                self.overwritten_home = Some(index);
            }
            return Ok(takes_result);
        }
        if input.becomes.is_some() && fusion.sink != Sink::Stack {
            return Err(Skipped::MoveToHomeNeededAnyway);
        }
        Ok(!self.claims.is_needed_by_others(register, input.name, first_use(form, input.name)))
    }

    fn copy_to_register(&mut self, input: FormInput, operand: Operand) -> Result<Operand, Skipped> {
        let fixed = fixed_register(input.classes);
        if fixed.is_none() {
            self.check_that_copy_pays(input)?;
        }
        self.claims.release(input.name);
        let register = match fixed {
            Some(register) => register,
            None => {
                let wanted = input.becomes.and_then(|output| self.request.final_register(&output.text));
                self.claims.spare(input.bank, Moment::Start, wanted)?
            }
        };
        self.copy(register, operand);
        Ok(Operand::whole(register))
    }

    /// The operation that pushes an input copies it to a register too, so a fusion must do better.
    fn check_that_copy_pays(&self, input: FormInput) -> Result<(), Skipped> {
        if !input.classes.contains(&Class::Register) && !input.classes.contains(&Class::Own) {
            return Err(Skipped::NoFittingClass);
        }
        let fusion = self.request.fusion;
        let is_on_stack = matches!(input.feed, Feed::Atom(Atom::Taken(..) | Atom::Copied(..)));
        let saves_a_move =
            input.becomes.is_some() && (matches!(fusion.sink, Sink::Home(..)) || fusion.swapped);
        if is_on_stack || saves_a_move { Ok(()) } else { Err(Skipped::CopyNeededAnyway) }
    }

    fn copy(&mut self, to: Register, from: Operand) {
        let Request { processor, form, .. } = self.request;
        self.code.push(processor.copy(to.bank(), Operand::whole(to), from, form.place));
    }

    fn address(&mut self, parts: AddressParts, owner: &'a str) -> Result<Address, Skipped> {
        let offset = NumberOperand { constant: 0, argument: parts.offset };
        let mut address = Address { offset, ..Address::default() };
        if let Some(base) = parts.base {
            address.base = Some(self.atom_in_register(base, owner)?);
        }
        if let Some((index, scale)) = parts.index {
            address.index = Some((self.atom_in_register(index, owner)?, scale));
        }
        Ok(address)
    }

    fn atom_in_register(&mut self, atom: Atom, owner: &'a str) -> Result<Register, Skipped> {
        let operand = self.request.locate(atom);
        if let Operand::Register(register, _) = operand {
            return Ok(register);
        }
        let register = self.claims.spare(Bank::Data, Moment::Start, None)?;
        self.copy(register, operand);
        self.claims.claim(register, owner, last_use(self.request.form, owner));
        Ok(register)
    }

    /// Places the operand that the compiler gives the entry, if it has one.
    pub fn place_argument(&mut self) -> Result<(), Skipped> {
        let Request { entry, form, fusion, .. } = self.request;
        let (Some(name), Some(index)) = (&entry.argument_name, fusion.argument) else { return Ok(()) };
        let operand = match entry.traits.argument {
            Argument::Number => {
                let range = fusion.tokens[usize::from(index)].range;
                if !accepts(form.classes(&name.text), range) {
                    return Err(Skipped::ArgumentOutOfRange);
                }
                Operand::immediate(NumberOperand::of_operation(index), range)
            }
            Argument::Home => Operand::whole(Register::Home(Bank::Data, index)),
            Argument::FloatHome => Operand::whole(Register::Home(Bank::Float, index)),
            _ => Operand::Target(JumpOperand::Argument(index)),
        };
        self.names.set(&name.text, operand);
        Ok(())
    }

    /// Finds registers for temporaries and fresh outputs, then appends the form's own instructions.
    pub fn write_form(&mut self) -> Result<(), Skipped> {
        let Request { entry, form, .. } = self.request;
        for (name, classes) in &form.inputs {
            if let [Class::Temporary(bank)] = classes[..] {
                let register = self.claims.spare(bank, Moment::Start, None)?;
                self.keep_to_end(&name.text, register);
            }
        }
        for (name, binding) in &form.outputs {
            if matches!(binding, Binding::Fresh) {
                let is_float = entry.outputs[Bank::Float].iter().any(|output| output.text == name.text);
                let bank = if is_float { Bank::Float } else { Bank::Data };
                let wanted = self.request.final_register(&name.text);
                let register = self.claims.spare(bank, first_use(form, &name.text), wanted)?;
                self.keep_to_end(&name.text, register);
            }
        }
        self.code.extend(self.names.instructions(form)?);
        Ok(())
    }

    fn keep_to_end(&mut self, name: &'a str, register: Register) {
        self.claims.claim(register, name, Moment::End);
        self.names.set(name, Operand::whole(register));
    }
}

fn first_use(form: &Form, name: &str) -> Moment {
    Moment::Instruction(form.code.iter().position(|statement| statement.mentions(name)).unwrap_or(0))
}

fn last_use(form: &Form, name: &str) -> Moment {
    Moment::Instruction(form.code.iter().rposition(|statement| statement.mentions(name)).unwrap_or(0))
}

fn fixed_register(classes: &[Class]) -> Option<Register> {
    classes.iter().find_map(|class| match *class {
        Class::Fixed(register) => Some(register),
        _ => None,
    })
}

/// Whether one of `classes` takes every number in `range`.
fn accepts(classes: &[Class], range: (i64, i64)) -> bool {
    classes.iter().any(|class| {
        matches!(*class, Class::Immediate(least, greatest) if least <= range.0 && range.1 <= greatest)
    })
}
