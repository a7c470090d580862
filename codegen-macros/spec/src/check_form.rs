//! Finds the mistakes of one machine form that can be seen without expanding it.

use crate::mistake::{Mistake, suggest};
use crate::model::{Binding, Class, Expression, Form, JUMP, Name, SpecEntry, Statement};
use crate::processor::Syntax;
use crate::table::{Argument, Bank, Boundary};

struct FormCheck<'a> {
    entry: &'a SpecEntry,
    form: &'a Form,
    syntax: &'a Syntax,
}

pub fn check_form(entry: &SpecEntry, form: &Form, syntax: &Syntax) -> Result<(), Mistake> {
    let check = FormCheck { entry, form, syntax };
    check.names_are_distinct()?;
    check.inputs_have_classes()?;
    check.outputs_are_bound()?;
    check.operands_are_known()
}

impl FormCheck<'_> {
    fn bank_of_input(&self, name: &str) -> Option<Bank> {
        self.entry.cached_inputs().find(|(_, input)| input.text == name).map(|(bank, _)| bank)
    }

    fn is_argument(&self, name: &str) -> bool {
        self.entry.argument_name.as_ref().is_some_and(|argument| argument.text == name)
    }

    /// The bank of the register in which an operand or a machine register leaves an output.
    fn bank_of_holder(&self, name: &str) -> Option<Bank> {
        if let [Class::Temporary(bank)] = *self.form.classes(name) {
            return Some(bank);
        }
        if self.is_argument(name) && self.entry.traits.argument == Argument::Number {
            return Some(Bank::Data);
        }
        self.bank_of_input(name).or(self.syntax.register(name).map(|(register, _)| register.bank()))
    }

    fn names_are_distinct(&self) -> Result<(), Mistake> {
        let inputs: Vec<_> = self.form.inputs.iter().map(|(name, _)| name).collect();
        let outputs: Vec<_> = self.form.outputs.iter().map(|(name, _)| name).collect();
        for names in [inputs, outputs] {
            for (index, name) in names.iter().enumerate() {
                let is_register = self.syntax.register(&name.text).is_some();
                name.require(!is_register, "{} is a machine register", "choose another name")?;
                let is_new = names[..index].iter().all(|earlier| earlier.text != name.text);
                name.require(is_new, "{} is listed twice", "keep one of the two")?;
            }
        }
        Ok(())
    }

    fn inputs_have_classes(&self) -> Result<(), Mistake> {
        for (name, classes) in &self.form.inputs {
            let bank = self.bank_of_input(&name.text);
            if bank.is_none() && !self.is_argument(&name.text) {
                let help = "name an item of the stack effect, or mark it `temp`";
                name.require(matches!(classes[..], [Class::Temporary(_)]), "{} is not an input", help)?;
                continue;
            }
            for &class in classes {
                let fits = match class {
                    Class::Temporary(_) => false,
                    Class::Fixed(register) => bank == Some(register.bank()),
                    Class::Immediate(..) | Class::Address => bank != Some(Bank::Float),
                    Class::Register | Class::Own | Class::Memory => true,
                };
                let help =
                    "a cell takes the classes of cells, a float those of floats, and neither is a `temp`";
                name.require(fits, "{} cannot be in one of these classes", help)?;
            }
        }
        let number =
            self.entry.argument_name.iter().filter(|_| self.entry.traits.argument == Argument::Number);
        for input in self.entry.cached_inputs().map(|(_, name)| name).chain(number) {
            let help = format!("give it one in the machine form, as in `({}: reg)`", input.text);
            input.require(
                !self.form.classes(&input.text).is_empty(),
                "the input {} has no operand class",
                &help,
            )?;
        }
        Ok(())
    }

    fn outputs_are_bound(&self) -> Result<(), Mistake> {
        for (_, output) in self.entry.cached_outputs() {
            let help = format!("bind it in the machine form, as in `-> ({}: reg)`", output.text);
            let message = format!("`{}` never sets its output {{}}", self.entry.name.text);
            output.require(self.form.binding(&output.text).is_some(), &message, &help)?;
        }
        for (name, binding) in &self.form.outputs {
            let bank =
                self.entry.cached_outputs().find(|(_, output)| output.text == name.text).map(|found| found.0);
            let is_jump = name.text == JUMP && matches!(binding, Binding::Condition(_));
            name.require(
                bank.is_some() || is_jump,
                "{} is not an output",
                "name an item of the stack effect",
            )?;
            match binding {
                Binding::Fresh => {
                    let is_set = self.form.code.iter().any(|statement| statement.mentions(&name.text));
                    name.require(is_set, "no instruction sets {}", "write to it")?;
                }
                Binding::In(holder) => {
                    let held = self.bank_of_holder(&holder.text);
                    let help = format!("name an input, {}", self.syntax.fixed_cell_classes());
                    holder.require(held.is_some(), "unknown operand {}", &help)?;
                    let help = "a cell ends up in a register for cells, and a float in one for floats";
                    holder.require(held == bank, "{} is of the other stack", help)?;
                    let is_address = self.form.classes(&holder.text).contains(&Class::Address);
                    holder.require(
                        !is_address,
                        "{} is an address, which has no register",
                        "write `: reg`",
                    )?;
                }
                Binding::Condition(code) => self.condition_is_usable(name, code, bank)?,
            }
        }
        Ok(())
    }

    fn condition_is_usable(&self, output: &Name, code: &Name, bank: Option<Bank>) -> Result<(), Mistake> {
        let help = format!("the codes are {}", self.syntax.conditions.as_flattened().join(" "));
        code.require(self.syntax.opposite(&code.text).is_some(), "unknown condition {}", &help)?;
        if output.text != JUMP {
            return output.require(bank == Some(Bank::Data), "{} is a float", "only a cell can be a flag");
        }
        output.require(bank.is_none(), "{} names the branch of a form", "give the item another name")?;
        let traits = self.entry.traits;
        output.require(
            traits.argument == Argument::Label,
            "{} has nowhere to go",
            "add `argument target: label;`",
        )?;
        let help = "write the jump as an instruction of the form";
        output.require(traits.boundary == Boundary::Anywhere, "{} cannot follow a flush of the stacks", help)
    }

    fn operands_are_known(&self) -> Result<(), Mistake> {
        let inputs = self.form.inputs.iter().map(|(name, _)| name);
        let fresh = self.form.outputs.iter().filter(|(_, binding)| matches!(binding, Binding::Fresh));
        let own = inputs.chain(&self.entry.argument_name).chain(fresh.map(|(name, _)| name));
        let mut known: Vec<_> = own.map(|name| name.text.as_str()).collect();
        known.extend(self.syntax.registers.iter().map(|register| register.0));
        for name in self.form.code.iter().flat_map(Statement::names) {
            if !known.contains(&name.text.as_str()) {
                let all = format!("this form can use {}", known.join(" "));
                let help = suggest(&name.text, known.iter().copied(), &all);
                return Err(name.place.mistake(format!("unknown operand `{}`", name.text), help));
            }
        }
        for operand in self.form.code.iter().flat_map(|statement| &statement.operands) {
            if let Expression::Glue(name) = operand {
                let help = format!("the routines are {}", self.syntax.glue.join(" "));
                name.require(self.syntax.glue.contains(&name.text.as_str()), "unknown routine {}", &help)?;
            }
        }
        Ok(())
    }
}
