//! The spec files as parsed.

use crate::mistake::Place;
use crate::table::{Argument, Bank, Register, Traits};

#[derive(Default)]
pub struct Spec {
    /// Primitives and phrases; an index here is a primitive's number.
    pub words: Vec<Entry>,
    pub superinstructions: Vec<Entry>,
    pub rules: Vec<Rule>,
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
    pub place: Place,
}

/// A primitive, phrase or superinstruction. The name of the last is its sequence.
pub struct Entry {
    pub name: Name,
    pub constant: Option<String>,
    pub doc: String,
    /// Data, float and return stack.
    pub inputs: [Vec<Name>; 3],
    pub outputs: [Vec<Name>; 3],
    pub argument_name: Option<Name>,
    pub traits: Traits,
    pub meaning: Option<Name>,
    pub phrase: Option<Name>,
    pub forms: Vec<Form>,
}

impl Entry {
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
    let data = stacks[0].iter().map(|name| (Bank::Data, name));
    data.chain(stacks[1].iter().map(|name| (Bank::Float, name)))
}

/// One way for the machine to do what an entry means.
#[derive(Clone, Default)]
pub struct Form {
    pub place: Place,
    pub inputs: Vec<(Name, Vec<Class>)>,
    pub outputs: Vec<(Name, Binding)>,
    pub code: Vec<Statement>,
}

impl Form {
    pub fn classes(&self, input: &str) -> &[Class] {
        self.inputs.iter().find(|(name, _)| name.text == input).map_or(&[], |(_, classes)| classes)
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
    Temporary,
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
    pub mnemonic: Name,
    pub operands: Vec<Expression>,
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
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Expression::Name(name, _) => vec![name],
            Expression::Memory(_, sum) => sum.terms.iter().map(|(name, _)| name).collect(),
            Expression::Constant(_) | Expression::Glue(_) => Vec::new(),
        }
    }
}

/// What stands in square brackets: names with their scales, and a constant.
#[derive(Clone, Default)]
pub struct Sum {
    pub terms: Vec<(Name, u8)>,
    pub constant: i64,
}

pub struct Rule {
    pub from: Name,
    pub to: Name,
    pub guard: Option<Name>,
}

/// A sequence that computes an address which one memory operand can express.
pub struct AddressMode {
    pub sequence: Name,
    pub sum: Sum,
    /// Also used where a fetch is folded into another instruction.
    pub common: bool,
}
