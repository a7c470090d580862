//! Which instructions exist, read from dynasm's own reference.

use crate::instruction::{Instruction, Operand};
use crate::mistake::{Mistake, Place, suggest};
use crate::table::{Bank, Shape};
use crate::x64;
use std::collections::HashMap;

const REFERENCE: &str = dynasm::dynasm_opmap!(x64);

/// Every x86-64 processor has these.
const BASELINE: [&str; 4] = ["sse", "sse2", "mmx", "fpu"];

/// Features that the reference leaves out or misnames, by mnemonic.
const UNLISTED: [(&str, &str); 6] = [
    ("popcnt", "popcnt"),
    ("lzcnt", "lzcnt"),
    ("movbe", "movbe"),
    ("crc32", "sse4.2"),
    ("adcx", "adx"),
    ("adox", "adx"),
];

/// One line of the reference, such as `shlx reg64, reg/mem64, reg64 (bmi2)`.
struct Signature {
    operands: Vec<&'static str>,
    features: Vec<&'static str>,
}

pub struct InstructionSet(HashMap<&'static str, Vec<Signature>>);

impl InstructionSet {
    pub fn new() -> InstructionSet {
        let mut set: HashMap<_, Vec<_>> = HashMap::new();
        let listed = |line: &&str| line.starts_with(char::is_alphabetic) && !line.contains("x86 only");
        for line in REFERENCE.lines().filter(listed) {
            let (instruction, features) = line.split_once('(').unwrap_or((line, ""));
            let words = |text: &'static str| text.split([' ', ',', ')']).filter(|word| !word.is_empty());
            let mut parts = words(instruction);
            let mnemonic = parts.next().unwrap_or_default();
            let signature = Signature { operands: parts.collect(), features: words(features).collect() };
            set.entry(mnemonic).or_default().push(signature);
        }
        InstructionSet(set)
    }

    pub fn check_mnemonic(&self, mnemonic: &str, place: Place) -> Result<(), Mistake> {
        if self.0.contains_key(mnemonic) {
            return Ok(());
        }
        let help = suggest(mnemonic, self.0.keys().copied(), "use Intel's mnemonics, in lower case");
        Err(place.mistake(format!("`{mnemonic}` is not an x86-64 instruction"), help))
    }

    /// The shapes of the operands, and the feature beyond the baseline that the instruction needs.
    pub fn classify(&self, instruction: &Instruction) -> Result<(Vec<Shape>, Option<&'static str>), Mistake> {
        let Instruction { mnemonic, operands, place } = instruction;
        if mnemonic == crate::table::DISTANCE {
            return Ok((vec![Shape::Target { short: false }], None));
        }
        self.check_mnemonic(mnemonic, *place)?;
        let signatures = &self.0[mnemonic.as_str()];
        let fitting: Vec<_> = signatures
            .iter()
            .filter(|signature| {
                signature.operands.len() == operands.len()
                    && signature.operands.iter().zip(operands).all(|(kind, operand)| fits(kind, *operand))
            })
            .collect();
        let Some(first) = fitting.first() else {
            let mut known: Vec<_> = signatures.iter().map(|each| each.operands.join(", ")).collect();
            known.retain(|operands| !operands.contains("16"));
            let message =
                format!("`{mnemonic}` cannot take these operands in every class that the form allows");
            return Err(place.mistake(message, format!("it takes: {}", known.join("; "))));
        };
        let shapes = operands.iter().enumerate().map(|(position, operand)| {
            shape(*operand, |kind| fitting.iter().any(|each| each.operands[position] == kind))
        });
        let unlisted = UNLISTED.iter().find(|entry| entry.0 == mnemonic).map(|entry| entry.1);
        let listed = first.features.iter().find(|feature| !BASELINE.contains(feature));
        let feature = unlisted.or(listed.map(|&feature| match feature {
            "sse41" => "sse4.1",
            "sse42" => "sse4.2",
            other => other,
        }));
        Ok((shapes.collect(), feature))
    }
}

fn fits(kind: &str, operand: Operand) -> bool {
    let bits = |size: u8| (u32::from(size) * 8).to_string();
    match operand {
        Operand::Register(x64::SHIFT_COUNT, 1) if kind == "cl" => true,
        Operand::Register(register, _) if register.bank() == Bank::Float => kind.starts_with("xmm"),
        Operand::Register(_, size) => kind.starts_with("reg") && kind.ends_with(&bits(size)),
        Operand::Memory(_, None) | Operand::TargetAddress(_) => kind == "mem",
        Operand::Memory(_, Some(size)) => kind.ends_with(&format!("mem{}", bits(size))),
        Operand::Immediate(_, size) => kind.starts_with("imm") && (kind != "imm64" || size == 8),
        Operand::Target(_) => kind.starts_with("rel"),
    }
}

/// `exists` says whether some fitting signature has that kind in this operand's position.
fn shape(operand: Operand, exists: impl Fn(&str) -> bool) -> Shape {
    match operand {
        Operand::Register(x64::SHIFT_COUNT, 1) if exists("cl") => Shape::ShiftCount,
        Operand::Register(register, _) if register.bank() == Bank::Float => Shape::FloatRegister,
        Operand::Register(_, size) => Shape::Register(size),
        Operand::Memory(address, size) => {
            let scale = address.index.map(|(_, scale)| scale);
            Shape::Memory { size, base: address.base.is_some(), scale }
        }
        Operand::Immediate(..) => {
            let sizes = [(8, "imm64"), (4, "imm32"), (2, "imm16")];
            let size = sizes.iter().find(|(_, kind)| exists(kind)).map_or(1, |&(size, _)| size);
            Shape::Immediate { size, short: size > 1 && exists("imm8") }
        }
        Operand::Target(_) => Shape::Target { short: exists("rel8off") },
        Operand::TargetAddress(_) => Shape::TargetAddress,
    }
}
