//! Turns instructions into rows of the table, each once, and prices them by the specs' weights.

use crate::SpecFile;
use crate::instruction::{Instruction, Operand};
use crate::mistake::{Mistake, SpecPlace};
use crate::model::Spec;
use crate::processor::{Classified, Processor};
use crate::table::{DISTANCE, Encoding, OperandShape, Row};
use std::collections::HashMap;

/// The weights that are not those of one mnemonic.
const GENERAL_WEIGHTS: [&str; 4] = ["default", "register_move", "memory_operand", "long_encoding"];
/// The bytes from which an instruction has a `long_encoding`.
const LONG: u16 = 8;

#[derive(Clone, Copy)]
pub struct PricedRow {
    pub number: u16,
    pub cost: u16,
    /// As bits, the processor features that it needs.
    pub features: u8,
}

type Wording = (Option<&'static str>, String);

pub struct RowWriter<'a> {
    processor: &'a dyn Processor,
    files: &'a [SpecFile],
    weights: HashMap<&'a str, u16>,
    known_rows: HashMap<(Wording, Vec<Operand>), PricedRow>,
    known_encodings: HashMap<(Wording, Vec<OperandShape>), u16>,
    pub rows: Vec<Row>,
    pub encodings: Vec<Encoding>,
    pub features: Vec<String>,
}

/// A weight must be for something.
pub fn check_weights(spec: &Spec, processor: &dyn Processor) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for (name, _) in &spec.weights {
        let text = name.text.as_str();
        if !GENERAL_WEIGHTS.contains(&text) && !processor.syntax().prefixes.contains(&text) {
            mistakes.extend(processor.check_mnemonic(text, name.place).err());
        }
    }
    mistakes
}

impl<'a> RowWriter<'a> {
    pub fn new(spec: &'a Spec, processor: &'a dyn Processor, files: &'a [SpecFile]) -> RowWriter<'a> {
        RowWriter {
            processor,
            files,
            weights: spec.weights.iter().map(|(name, weight)| (name.text.as_str(), *weight)).collect(),
            known_rows: HashMap::new(),
            known_encodings: HashMap::new(),
            rows: Vec::new(),
            encodings: Vec::new(),
            features: Vec::new(),
        }
    }

    pub fn add(&mut self, instruction: &Instruction) -> Result<PricedRow, Mistake> {
        let key = ((instruction.prefix, instruction.mnemonic.clone()), instruction.operands.clone());
        if let Some(&priced) = self.known_rows.get(&key) {
            return Ok(priced);
        }
        let Classified { shapes, feature, length } = self.classify(instruction)?;
        let mut row = Row::default();
        for (&operand, &shape) in instruction.operands.iter().zip(&shapes) {
            match operand {
                Operand::Register(..) if shape == OperandShape::ImpliedRegister => {}
                Operand::Register(register, _) => row.registers.push(register),
                Operand::Memory(address, _) => row.address = address,
                Operand::Immediate(number, _) => row.immediate = number,
                Operand::Target(target) | Operand::TargetAddress(target) => row.target = Some(target),
            }
        }
        row.encoding = self.encoding(instruction, shapes);
        let features = match feature {
            Some(feature) => self.feature_bit(feature, instruction.place)?,
            None => 0,
        };
        let Ok(number) = u16::try_from(self.rows.len()) else {
            return Err(instruction
                .place
                .mistake("the table is full", "it holds 65,536 distinct instructions"));
        };
        self.rows.push(row);
        let priced = PricedRow { number, cost: self.weight(instruction, length), features };
        self.known_rows.insert(key, priced);
        Ok(priced)
    }

    fn classify(&self, instruction: &Instruction) -> Result<Classified, Mistake> {
        if instruction.mnemonic != DISTANCE {
            return self.processor.classify(instruction);
        }
        if instruction.prefix.is_some() || !matches!(instruction.operands[..], [Operand::Target(_)]) {
            let help = format!("write `{DISTANCE} target`, where `target` is a `label` argument");
            return Err(instruction.place.mistake(format!("`{DISTANCE}` takes one label"), help));
        }
        Ok(Classified { shapes: vec![OperandShape::Target { short: false }], feature: None, length: 4 })
    }

    fn encoding(&mut self, instruction: &Instruction, shapes: Vec<OperandShape>) -> u16 {
        let Instruction { prefix, mnemonic, place, .. } = instruction;
        let key = ((*prefix, mnemonic.clone()), shapes.clone());
        *self.known_encodings.entry(key).or_insert_with(|| {
            let (prefix, origin) = (prefix.map(String::from), place.describe(self.files));
            self.encodings.push(Encoding { prefix, mnemonic: mnemonic.clone(), shapes, origin });
            (self.encodings.len() - 1) as u16
        })
    }

    fn feature_bit(&mut self, feature: &str, place: SpecPlace) -> Result<u8, Mistake> {
        let position = self.features.iter().position(|known| known == feature).unwrap_or_else(|| {
            self.features.push(feature.into());
            self.features.len() - 1
        });
        let too_many = || place.mistake("the specs need too many processor features", "the limit is 8");
        1u8.checked_shl(position as u32).ok_or_else(too_many)
    }

    fn weight(&self, instruction: &Instruction, length: u16) -> u16 {
        let named = |name: &str| self.weights.get(name).copied();
        let name = if self.processor.is_register_move(instruction) {
            "register_move"
        } else {
            &instruction.mnemonic
        };
        let mut weight = named(name).or(named("default")).unwrap_or(1);
        if instruction.operands.iter().any(|operand| matches!(operand, Operand::Memory(_, Some(_)))) {
            weight = weight.saturating_add(named("memory_operand").unwrap_or(0));
        }
        if length >= LONG {
            weight = weight.saturating_add(named("long_encoding").unwrap_or(0));
        }
        weight.saturating_add(instruction.prefix.and_then(named).unwrap_or(0))
    }
}
