//! The spec files as parsed.

use crate::means::MeansBlock;
use crate::mistake::{Mistake, SpecPlace};
use crate::table::{Argument, Bank, Register, Traits};

#[derive(Default)]
pub struct Spec {
    /// Primitives and phrases; an index here is a primitive's number.
    pub words: Vec<SpecEntry>,
    pub superinstructions: Vec<SpecEntry>,
    pub rules: Vec<RuleSpec>,
    pub bounds: Vec<RuleSpec>,
    pub addresses: Vec<AddressMode>,
    pub weights: Vec<(Name, u16)>,
}

impl Spec {
    pub fn find(&self, name: &str) -> Option<u16> {
        self.words.iter().position(|word| word.name.text == name).map(|index| index as u16)
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub place: SpecPlace,
}

impl Name {
    /// Unless `holds`, this is a mistake. The name takes the place of `{}` in the message.
    pub fn require(&self, holds: bool, message: &str, help: &str) -> Result<(), Mistake> {
        if holds {
            return Ok(());
        }
        Err(self.place.mistake(message.replace("{}", &format!("`{}`", self.text)), help))
    }
}

/// A primitive, phrase or superinstruction. The name of the last is its sequence.
pub struct SpecEntry {
    pub name: Name,
    pub constant: Option<String>,
    pub doc: String,
    /// Data, float and return stack.
    pub inputs: [Vec<Name>; 3],
    pub outputs: [Vec<Name>; 3],
    pub argument_name: Option<Name>,
    pub traits: Traits,
    /// With the keyword that declares it.
    pub fuses_as: Option<(FusionRole, Name)>,
    pub meaning: Option<MeansBlock>,
    pub phrase: Option<Name>,
    pub forms: Vec<Form>,
}

impl SpecEntry {
    /// For each output, the input of the same name, if every output has one and nothing else happens.
    pub fn shuffle(&self) -> Option<Vec<u8>> {
        let plain = self.meaning.is_none()
            && self.phrase.is_none()
            && self.traits.argument == Argument::None
            && self.traits.flow == Default::default()
            && self.traits.boundary == Default::default();
        let position =
            |output: &Name| self.inputs.iter().flatten().position(|input| input.text == output.text);
        let sources = self.outputs.iter().flatten().map(|output| Some(position(output)? as u8));
        sources.collect::<Option<_>>().filter(|_| plain)
    }

    /// The items that a machine form takes as operands, data first.
    pub fn cached_inputs(&self) -> impl Iterator<Item = (Bank, &Name)> {
        by_bank(&self.inputs)
    }

    pub fn cached_outputs(&self) -> impl Iterator<Item = (Bank, &Name)> {
        by_bank(&self.outputs)
    }
}

fn by_bank(stacks: &[Vec<Name>; 3]) -> impl Iterator<Item = (Bank, &Name)> {
    let data = stacks[Bank::Data].iter().map(|name| (Bank::Data, name));
    data.chain(stacks[Bank::Float].iter().map(|name| (Bank::Float, name)))
}

/// The part that a primitive plays when it is fused with others.
#[derive(Clone, Copy, PartialEq)]
pub enum FusionRole {
    Literal,
    Fetch,
    HomeFetch,
    HomeStore,
    SlotFetch,
    ReturnTop,
    CopyTop,
    CopySecond,
    Exchange,
    BranchIfZero,
    BranchIfNonzero,
}

pub const FUSION_ROLES: [(&str, FusionRole); 11] = [
    ("literal", FusionRole::Literal),
    ("fetch", FusionRole::Fetch),
    ("home_fetch", FusionRole::HomeFetch),
    ("home_store", FusionRole::HomeStore),
    ("slot_fetch", FusionRole::SlotFetch),
    ("return_top", FusionRole::ReturnTop),
    ("copy_top", FusionRole::CopyTop),
    ("copy_second", FusionRole::CopySecond),
    ("exchange", FusionRole::Exchange),
    ("jump_if_zero", FusionRole::BranchIfZero),
    ("jump_if_nonzero", FusionRole::BranchIfNonzero),
];

/// The name of the output that is no item: the condition on which a form goes to its label.
pub const JUMP: &str = "jump";

/// One way for the machine to do what an entry means.
#[derive(Clone, Default)]
pub struct Form {
    pub place: SpecPlace,
    pub inputs: Vec<(Name, Vec<Class>)>,
    pub outputs: Vec<(Name, Binding)>,
    pub code: Vec<Statement>,
}

impl Form {
    pub fn classes(&self, input: &str) -> &[Class] {
        self.inputs.iter().find(|(name, _)| name.text == input).map_or(&[], |(_, classes)| classes)
    }

    pub fn binding(&self, output: &str) -> Option<&Binding> {
        self.outputs.iter().find(|(name, _)| name.text == output).map(|(_, binding)| binding)
    }

    /// The output that ends up in the register of `input`.
    pub fn output_in(&self, input: &str) -> Option<&Name> {
        let is_there = |binding: &Binding| matches!(binding, Binding::In(holder) if holder.text == input);
        self.outputs.iter().find(|(_, binding)| is_there(binding)).map(|(name, _)| name)
    }

    /// The operands and machine registers that its instructions name, or that hold its outputs.
    pub fn names_used(&self) -> Vec<&Name> {
        let mut names: Vec<_> = self.code.iter().flat_map(Statement::names).collect();
        for (_, binding) in &self.outputs {
            if let Binding::In(holder) = binding {
                names.push(holder);
            }
        }
        names
    }

    pub fn condition(&self) -> Option<&Name> {
        self.outputs.iter().find_map(|(_, binding)| match binding {
            Binding::Condition(code) => Some(code),
            _ => None,
        })
    }
}

/// Where an instruction can take an input from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Register,
    /// A register that the form may overwrite.
    Own,
    /// No input at all: a spare register.
    Temporary(Bank),
    Fixed(Register),
    Memory,
    Address,
    Immediate(i64, i64),
}

/// Where a form leaves an output.
#[derive(Clone)]
pub enum Binding {
    Fresh,
    /// In the register of this input, or in this machine register.
    In(Name),
    Condition(Name),
}

#[derive(Clone)]
pub struct Statement {
    pub prefix: Option<&'static str>,
    pub mnemonic: Name,
    pub operands: Vec<Expression>,
}

impl Statement {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.operands.iter().flat_map(Expression::names)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names().any(|each| each.text == name)
    }
}

#[derive(Clone)]
pub enum Expression {
    /// An input, output or machine register, perhaps narrowed to some bytes.
    Name(Name, Option<u8>),
    Constant(i64),
    Memory(Option<u8>, Sum),
    Glue(Name),
}

impl Expression {
    fn names(&self) -> impl Iterator<Item = &Name> {
        let (alone, terms) = match self {
            Expression::Name(name, _) => (Some(name), &[][..]),
            Expression::Memory(_, sum) => (None, &sum.terms[..]),
            Expression::Constant(_) | Expression::Glue(_) => (None, &[][..]),
        };
        alone.into_iter().chain(terms.iter().map(|(name, _)| name))
    }
}

/// What stands in square brackets: names with their scales, and a constant.
#[derive(Clone, Default)]
pub struct Sum {
    pub terms: Vec<(Name, u8)>,
    pub constant: i64,
}

pub struct RuleSpec {
    pub from: Name,
    pub to: Name,
    pub guard: Option<Name>,
    pub late: bool,
}

/// A sequence that computes an address which one memory operand can express.
pub struct AddressMode {
    pub sequence: Name,
    pub sum: Sum,
    /// Also used where a fetch is folded into another instruction.
    pub common: bool,
}
