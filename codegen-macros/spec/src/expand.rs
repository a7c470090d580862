//! Replays one machine form on a symbolic stack, for one pair of cache states.

use crate::derive::{Derived, Leaf, Mode, Sink, Source};
use crate::instruction::{Instruction, Operand};
use crate::model::{Binding, Class, Entry, Expression, Form, Sum};
use crate::moves::{self, Change};
use crate::table::{Address, Argument, BANKS, Bank, Boundary, Flow, Number, Register, Target};
use crate::x64;

/// One variant to be made.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub entry: &'a Entry,
    pub form: &'a Form,
    pub derived: &'a Derived,
    pub before: [u8; 2],
    pub after: [u8; 2],
    /// Exchange the inputs of a commutative primitive.
    pub commuted: bool,
    /// Assume that the result's home is the home of the input that the form overwrites.
    pub in_place: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub code: Vec<Instruction>,
    pub same_home: u16,
    pub other_home: u16,
    pub moved: [i8; 2],
    pub moved_at_exit: [i8; 2],
}

/// A register's content, needed up to some instruction of the form.
struct Hold<'a> {
    register: Register,
    owner: &'a str,
    until: usize,
}

struct Expander<'a> {
    request: Request<'a>,
    holds: Vec<Hold<'a>>,
    operands: Vec<(&'a str, Operand)>,
    made: Expansion,
}

/// `None` where the form does not suit these operands, or gains nothing from them.
pub fn expand(request: Request) -> Option<Expansion> {
    let mut expander =
        Expander { request, holds: Vec::new(), operands: Vec::new(), made: Expansion::default() };
    expander.hold_what_stays();
    expander.place_inputs()?;
    expander.place_argument()?;
    if request.entry.traits.boundary == Boundary::Anywhere {
        expander.run_in_cache()?;
    } else {
        expander.run_at_boundary()?;
    }
    expander.guard_homes()?;
    Some(expander.made)
}

impl<'a> Expander<'a> {
    /// The indices of the form's instructions that name `name`.
    fn mentions(&self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        let code = self.request.form.code.iter().enumerate();
        code.filter(move |(_, statement)| {
            statement.operands.iter().flat_map(Expression::names).any(|each| each.text == name)
        })
        .map(|(index, _)| index)
    }

    fn hold(&mut self, register: Register, owner: &'a str, until: usize) {
        self.holds.push(Hold { register, owner, until });
    }

    /// Reserves the items that stay cached, and the machine registers that the form names.
    fn hold_what_stays(&mut self) {
        let Request { form, derived, before, .. } = self.request;
        for bank in BANKS {
            for slot in 0..before[bank as usize].saturating_sub(derived.taken[bank as usize]) {
                self.hold(moves::cache_register(bank, slot.into()), "", usize::MAX);
            }
        }
        let in_code = form.code.iter().flat_map(|statement| &statement.operands).flat_map(Expression::names);
        let in_outputs = form.outputs.iter().filter_map(|(_, binding)| match binding {
            Binding::In(name) => Some(name),
            _ => None,
        });
        let named = in_code.chain(in_outputs).filter_map(|name| Some(x64::named(&name.text)?.0));
        let fixed = form.inputs.iter().filter_map(|(_, classes)| fixed_register(classes));
        // The shift count's register is also a cache register, which forms save and restore.
        for register in named.chain(fixed).filter(|&register| register != x64::SHIFT_COUNT) {
            self.hold(register, "", usize::MAX);
        }
    }

    fn leaf(&self, leaf: Leaf) -> Operand {
        let Request { derived, before, .. } = self.request;
        match leaf {
            Leaf::Taken(bank, index) => {
                moves::item(bank, before[bank as usize], derived.taken[bank as usize] - 1 - index)
            }
            Leaf::Copied(bank, depth) => moves::item(bank, before[bank as usize], depth),
            Leaf::Home(bank, index) => Operand::whole(Register::Home(bank, index)),
            Leaf::ReturnPointer => Operand::whole(x64::RETURN_POINTER),
        }
    }

    /// A register that nothing needs after instruction `from`; `None` means before the first.
    fn spare(&self, bank: Bank, from: Option<usize>, wanted: Option<Register>) -> Option<Register> {
        let fixed = x64::SCRATCH[bank as usize].iter().chain(x64::CACHE[bank as usize].iter().rev());
        let mut candidates = wanted.into_iter().chain(fixed.map(|&number| Register::Fixed(bank, number)));
        candidates.find(|&register| {
            self.holds.iter().all(|hold| hold.register != register || Some(hold.until) <= from)
        })
    }

    fn copy(&mut self, to: Register, from: Operand) {
        self.made.code.push(x64::copy(to.bank(), Operand::whole(to), from, self.request.form.place));
    }

    fn leaf_in_register(&mut self, leaf: Leaf, owner: &'a str, until: usize) -> Option<Register> {
        let operand = self.leaf(leaf);
        if let Operand::Register(register, _) = operand {
            return Some(register);
        }
        let register = self.spare(Bank::Data, None, None)?;
        self.copy(register, operand);
        self.hold(register, owner, until);
        Some(register)
    }

    fn address(&mut self, mode: Mode, owner: &'a str, until: usize) -> Option<Address> {
        let mut address =
            Address { offset: Number { constant: 0, argument: mode.offset }, ..Address::default() };
        if let Some(base) = mode.base {
            address.base = Some(self.leaf_in_register(base, owner, until)?);
        }
        if let Some((index, scale)) = mode.index {
            address.index = Some((self.leaf_in_register(index, owner, until)?, scale));
        }
        Some(address)
    }

    /// The register in which the output `name` should end up.
    fn destination(&self, name: &str) -> Option<Register> {
        let Request { entry, derived, after, .. } = self.request;
        if let Sink::Home(bank, index) = derived.sink {
            return Some(Register::Home(bank, index));
        }
        BANKS.into_iter().find_map(|bank| {
            let depth = entry.outputs[bank as usize].iter().rev().position(|output| output.text == name)?;
            Some(moves::cache_register(bank, usize::from(after[bank as usize]).checked_sub(depth + 1)?))
        })
    }

    fn place_inputs(&mut self) -> Option<()> {
        let Request { entry, form, derived, commuted, .. } = self.request;
        let mut sources = derived.sources.clone();
        if commuted {
            sources.reverse();
        }
        let mut inputs: Vec<_> = entry
            .cached_inputs()
            .zip(sources)
            .map(|((bank, name), source)| (bank, name.text.as_str(), source))
            .collect();
        for &(_, name, source) in &inputs {
            let leaves = match source {
                Source::Leaf(leaf) => [Some(leaf), None],
                Source::Memory(mode) | Source::Address(mode) => [mode.base, mode.index.map(|index| index.0)],
                Source::Immediate(..) => [None, None],
            };
            for leaf in leaves.into_iter().flatten() {
                if let Operand::Register(register @ Register::Fixed(..), _) = self.leaf(leaf) {
                    self.hold(register, name, self.mentions(name).last().unwrap_or(0));
                }
            }
        }
        // Moving an input to its fixed register frees a cache register for the others.
        inputs.sort_by_key(|&(_, name, _)| fixed_register(form.classes(name)).is_none());
        inputs.into_iter().try_for_each(|(bank, name, source)| self.place_input(bank, name, source))
    }

    fn place_input(&mut self, bank: Bank, name: &'a str, source: Source) -> Option<()> {
        let Request { form, derived, in_place, .. } = self.request;
        let classes = form.classes(name);
        let until = self.mentions(name).last().unwrap_or(0);
        let operand = match source {
            Source::Leaf(leaf) => self.leaf(leaf),
            Source::Immediate(index, range) => {
                Operand::immediate(Number { constant: 0, argument: Some(index) }, range)
            }
            Source::Memory(mode) => Operand::cell_at(self.address(mode, name, until)?),
            Source::Address(mode) => Operand::Memory(self.address(mode, name, until)?, None),
        };
        let output = form
            .outputs
            .iter()
            .find(|(_, binding)| matches!(binding, Binding::In(input) if input.text == name));
        let overwritten = output.is_some() || classes.contains(&Class::Own);
        let fixed = fixed_register(classes);
        let suits = match (source, operand) {
            _ if form.code.is_empty() && form.inputs.is_empty() => true,
            _ if fixed.is_some() => false,
            (Source::Address(_), _) => classes.contains(&Class::Address).then_some(true)?,
            (Source::Immediate(_, range), _) => !overwritten && accepts(classes, range),
            (_, Operand::Register(Register::Home(_, index), _)) if output.is_some() && in_place => {
                self.made.same_home = 1 << index;
                true
            }
            (_, Operand::Register(register, _)) if overwritten => {
                let first = self.mentions(name).next().unwrap_or(0);
                let free =
                    |hold: &Hold| hold.register != register || hold.owner == name || hold.until <= first;
                // Computing in the cache and then moving to a home is what two variants do already.
                (output.is_none() || derived.sink == Sink::Stack || matches!(register, Register::Home(..)))
                    .then_some(())?;
                matches!(register, Register::Fixed(..)) && self.holds.iter().all(free)
            }
            (_, Operand::Register(..)) => classes.contains(&Class::Register),
            _ => !overwritten && classes.contains(&Class::Memory),
        };
        let operand = if suits {
            operand
        } else {
            let from_stack = matches!(source, Source::Leaf(Leaf::Taken(..) | Leaf::Copied(..)));
            let saves_a_move =
                output.is_some() && (matches!(derived.sink, Sink::Home(..)) || derived.swapped);
            let takes_register = classes.iter().any(|class| matches!(class, Class::Register | Class::Own));
            (fixed.is_some() || (takes_register && (from_stack || saves_a_move))).then_some(())?;
            self.holds.retain(|hold| hold.owner != name);
            let wanted = output.and_then(|(output, _)| self.destination(&output.text));
            let register = fixed.or_else(|| self.spare(bank, None, wanted))?;
            self.copy(register, operand);
            Operand::whole(register)
        };
        if let Operand::Register(register @ Register::Fixed(..), _) = operand {
            self.hold(register, name, if output.is_some() { usize::MAX } else { until });
        }
        self.operands.push((name, operand));
        Some(())
    }

    fn place_argument(&mut self) -> Option<()> {
        let Request { entry, form, derived, .. } = self.request;
        let (Some(name), Some(index)) = (&entry.argument_name, derived.argument) else { return Some(()) };
        let range = derived.tokens[usize::from(index)].range;
        let operand = match entry.traits.argument {
            Argument::Number => {
                accepts(form.classes(&name.text), range).then_some(())?;
                Operand::immediate(Number { constant: 0, argument: Some(index) }, range)
            }
            Argument::Home => Operand::whole(Register::Home(Bank::Data, index)),
            Argument::FloatHome => Operand::whole(Register::Home(Bank::Float, index)),
            _ => Operand::Target(Target::Argument(index)),
        };
        self.operands.push((&name.text, operand));
        Some(())
    }

    /// Finds registers for temporaries and fresh outputs, then writes out the form's instructions.
    fn instantiate(&mut self) -> Option<Vec<Instruction>> {
        let Request { entry, form, .. } = self.request;
        for (name, _) in form.inputs.iter().filter(|(_, classes)| classes == &[Class::Temporary]) {
            let register = self.spare(Bank::Data, None, None)?;
            self.hold(register, &name.text, usize::MAX);
            self.operands.push((&name.text, Operand::whole(register)));
        }
        for (name, _) in form.outputs.iter().filter(|(_, binding)| matches!(binding, Binding::Fresh)) {
            let (bank, _) = entry.cached_outputs().find(|(_, output)| output.text == name.text)?;
            let register =
                self.spare(bank, self.mentions(&name.text).next(), self.destination(&name.text))?;
            self.hold(register, &name.text, usize::MAX);
            self.operands.push((&name.text, Operand::whole(register)));
        }
        let instructions = form.code.iter().map(|statement| {
            let operands =
                statement.operands.iter().map(|operand| self.operand(operand)).collect::<Option<_>>()?;
            Some(Instruction {
                mnemonic: statement.mnemonic.text.clone(),
                operands,
                place: statement.mnemonic.place,
            })
        });
        instructions.collect()
    }

    fn named(&self, name: &str) -> Option<Operand> {
        let placed = self.operands.iter().find(|(each, _)| *each == name).map(|&(_, operand)| operand);
        placed.or_else(|| x64::named(name).map(|(register, size)| Operand::Register(register, size)))
    }

    fn operand(&self, expression: &Expression) -> Option<Operand> {
        Some(match expression {
            Expression::Name(name, view) => match (self.named(&name.text)?, *view) {
                (Operand::Register(register, _), Some(size)) => Operand::Register(register, size),
                (Operand::Memory(address, _), Some(size)) => Operand::Memory(address, Some(size)),
                (operand, _) => operand,
            },
            &Expression::Constant(constant) => {
                Operand::immediate(Number { constant, argument: None }, (constant, constant))
            }
            Expression::Glue(name) => {
                Operand::Target(Target::Glue(x64::GLUE.iter().position(|&each| each == name.text)? as u8))
            }
            Expression::Memory(size, sum) => self.memory(sum, *size)?,
        })
    }

    fn memory(&self, sum: &Sum, size: Option<u8>) -> Option<Operand> {
        let mut address = Address::default();
        for (name, scale) in &sum.terms {
            match (self.named(&name.text)?, *scale) {
                (Operand::Target(target), 1) => return Some(Operand::TargetAddress(target)),
                (Operand::Memory(whole, None), 1) if sum.terms.len() == 1 && sum.constant == 0 => {
                    address = whole
                }
                (Operand::Immediate(number, 4), 1) if address.offset.argument.is_none() => {
                    address.offset = number
                }
                (Operand::Register(base, _), 1) if address.base.is_none() => address.base = Some(base),
                (Operand::Register(index, _), 1 | 2 | 4 | 8) if address.index.is_none() => {
                    address.index = Some((index, *scale))
                }
                _ => return None,
            }
        }
        address.offset.constant += sum.constant;
        Some(Operand::Memory(address, size))
    }

    /// Where the form has left the items that go to `bank`'s stack.
    fn results(&self, bank: Bank) -> Option<Vec<Operand>> {
        let Request { entry, form, derived, .. } = self.request;
        if matches!(derived.sink, Sink::Branch { .. }) {
            return Some(Vec::new());
        }
        let results = entry.outputs[bank as usize].iter().map(|output| {
            match form.outputs.iter().find(|(name, _)| name.text == output.text) {
                Some((_, Binding::In(input))) => self.named(&input.text),
                _ => self.named(&output.text),
            }
        });
        results.collect()
    }

    fn rearrange(&mut self, change: Change, extra: Option<(Operand, Operand)>) -> Option<()> {
        let mut copies = change.copies();
        copies.extend(extra);
        self.made.code.extend(moves::sequence(change.bank, copies, self.request.form.place)?);
        self.made.moved[change.bank as usize] += change.moved();
        Some(())
    }

    fn run_in_cache(&mut self) -> Option<()> {
        let Request { entry, form, derived, before, after, .. } = self.request;
        let code = self.instantiate()?;
        self.made.code.extend(code);
        for bank in BANKS {
            let mut results = self.results(bank)?;
            let to_home = match derived.sink {
                Sink::Home(sink, index) if sink == bank => {
                    let result = results.pop()?;
                    (self.made.same_home == 0)
                        .then_some((Operand::whole(Register::Home(bank, index)), result))
                }
                _ => None,
            };
            let (before, after, taken) =
                (before[bank as usize], after[bank as usize], derived.taken[bank as usize]);
            self.rearrange(Change { bank, before, taken, results: &results, after }, to_home)?;
        }
        self.made.moved_at_exit = self.made.moved;
        if let Some(code) = form.condition() {
            let (label, code) = match derived.sink {
                Sink::Branch { label, when_true: true } => (label, code.text.as_str()),
                Sink::Branch { label, when_true: false } => (label, x64::opposite(&code.text)?),
                _ => (derived.argument?, code.text.as_str()),
            };
            self.made.code.push(x64::jump_if(code, label, form.place));
        }
        // Moves after an unconditional jump would never run.
        (entry.traits.flow != Flow::Jump || before == after).then_some(())
    }

    /// The stacks are brought into the agreed state first, and the form sees them there.
    fn run_at_boundary(&mut self) -> Option<()> {
        let Request { entry, derived, before, after, .. } = self.request;
        let in_scratch = |register: Register| {
            BANKS.iter().all(|&bank| {
                x64::CACHE[bank as usize].iter().all(|&number| register != Register::Fixed(bank, number))
            })
        };
        self.operands.iter().flat_map(|(_, operand)| operand.registers()).all(in_scratch).then_some(())?;
        let agreed = if entry.traits.boundary == Boundary::Canonical { after } else { [0, 0] };
        for bank in BANKS {
            let index = bank as usize;
            self.rearrange(
                Change {
                    bank,
                    before: before[index],
                    taken: derived.taken[index],
                    results: &[],
                    after: agreed[index],
                },
                None,
            )?;
        }
        self.made.moved_at_exit = self.made.moved;
        if agreed == [0, 0] {
            self.holds.retain(|hold| in_scratch(hold.register));
        }
        let code = self.instantiate()?;
        self.made.code.extend(code);
        for bank in BANKS {
            let results = self.results(bank)?;
            if results.is_empty() {
                continue;
            }
            let index = bank as usize;
            self.made.moved[index] += after[index] as i8 - results.len() as i8;
            let destinations =
                (0..).map(|depth| moves::item_after(bank, after[index], depth, self.made.moved[index]));
            let copies = destinations.zip(results.into_iter().rev()).collect();
            self.made.code.extend(moves::sequence(bank, copies, self.request.form.place)?);
        }
        Some(())
    }

    /// A home that is still read after the result's home was written must be another one.
    fn guard_homes(&mut self) -> Option<()> {
        (self.request.in_place == (self.made.same_home != 0)).then_some(())?;
        let Sink::Home(bank, sink) = self.request.derived.sink else { return Some(()) };
        let written = if self.request.in_place { self.made.same_home.trailing_zeros() as u8 } else { sink };
        let later =
            self.made.code.iter().skip_while(|each| !each.uses(Register::Home(bank, written))).skip(1);
        for instruction in later {
            for index in
                (0..sink).filter(|&index| index != written && instruction.uses(Register::Home(bank, index)))
            {
                self.made.other_home |= 1 << index;
            }
        }
        Some(())
    }
}

fn fixed_register(classes: &[Class]) -> Option<Register> {
    classes.iter().find_map(|class| match *class {
        Class::Fixed(register) => Some(register),
        _ => None,
    })
}

fn accepts(classes: &[Class], range: (i64, i64)) -> bool {
    classes
        .iter()
        .any(|class| matches!(*class, Class::Immediate(low, high) if low <= range.0 && range.1 <= high))
}
