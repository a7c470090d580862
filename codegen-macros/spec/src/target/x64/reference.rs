//! Which instructions exist, read from dynasm's own reference.

use super::registers::{SHIFT_COUNT, WIDE_VECTOR};
use crate::instruction::{Instruction, Operand};
use crate::mistake::{Mistake, SpecPlace, suggest};
use crate::processor::Classified;
use crate::table::{Bank, OperandShape};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Every x86-64 processor has these.
const BASELINE: [&str; 4] = ["sse", "sse2", "mmx", "fpu"];

/// Features that the reference leaves out or misnames, by mnemonic.
const UNLISTED: [(&str, &str); 7] = [
    ("popcnt", "popcnt"),
    ("lzcnt", "lzcnt"),
    ("movbe", "movbe"),
    ("crc32", "sse4.2"),
    ("adcx", "adx"),
    ("adox", "adx"),
    ("cmpxchg16b", "cmpxchg16b"),
];

/// The instructions that take each prefix. The reference does not say.
const LOCKABLE: &str =
    "adc add and btc btr bts cmpxchg cmpxchg8b cmpxchg16b dec inc neg not or sbb sub xadd xchg xor";
const REPEATABLE: &str = "movsb movsw movsd movsq stosb stosw stosd stosq lodsb lodsw lodsd lodsq";
const REPEATABLE_WHILE: &str = "cmpsb cmpsw cmpsd cmpsq scasb scasw scasd scasq";

/// One line of the reference, such as `shlx reg64, reg/mem64, reg64 (bmi2)`.
pub struct ReferenceLine {
    operands: Vec<&'static str>,
    features: Vec<&'static str>,
}

static BY_MNEMONIC: LazyLock<HashMap<&str, Vec<ReferenceLine>>> = LazyLock::new(|| {
    let reference: &str = dynasm::dynasm_opmap!(x64);
    let words = |text: &'static str| text.split([' ', ',', ')']).filter(|word| !word.is_empty());
    let mut lines: HashMap<_, Vec<_>> = HashMap::new();
    for line in reference.lines() {
        if !line.starts_with(char::is_alphabetic) || line.contains("x86 only") {
            continue;
        }
        let (instruction, features) = line.split_once('(').unwrap_or((line, ""));
        let mut parts = words(instruction);
        let mnemonic = parts.next().unwrap_or_default();
        let line = ReferenceLine { operands: parts.collect(), features: words(features).collect() };
        lines.entry(mnemonic).or_default().push(line);
    }
    lines
});

pub fn lines_for(mnemonic: &str, place: SpecPlace) -> Result<&'static [ReferenceLine], Mistake> {
    if let Some(lines) = BY_MNEMONIC.get(mnemonic) {
        return Ok(lines);
    }
    let help = suggest(mnemonic, BY_MNEMONIC.keys().copied(), "use Intel's mnemonics, in lower case");
    Err(place.mistake(format!("`{mnemonic}` is not an x86-64 instruction"), help))
}

pub fn classify(instruction: &Instruction) -> Result<Classified, Mistake> {
    let Instruction { mnemonic, operands, place, .. } = instruction;
    let lines = lines_for(mnemonic, *place)?;
    let takes_operands = |line: &&ReferenceLine| {
        line.operands.len() == operands.len()
            && line.operands.iter().zip(operands).all(|(kind, operand)| fits(kind, *operand))
    };
    let fitting: Vec<_> = lines.iter().filter(takes_operands).collect();
    let Some(first) = fitting.first() else {
        let mut known: Vec<_> = lines.iter().map(|line| line.operands.join(", ")).collect();
        known.retain(|operands| !operands.contains("16"));
        let message = format!("`{mnemonic}` cannot take these operands in every class that the form allows");
        return Err(place.mistake(message, format!("it takes: {}", known.join("; "))));
    };
    check_prefix(instruction)?;
    let mut shapes = Vec::new();
    for (position, &operand) in operands.iter().enumerate() {
        shapes.push(shape(operand, |kind| fitting.iter().any(|line| line.operands[position] == kind)));
    }
    let length = usual_length(operands, &shapes);
    Ok(Classified { shapes, feature: feature(instruction, first), length })
}

/// A REX prefix, an opcode and a ModRM byte, and what the operands add. Numbers are taken to be small.
fn usual_length(operands: &[Operand], shapes: &[OperandShape]) -> u16 {
    let has_floats = shapes.iter().any(|shape| matches!(shape, OperandShape::Register(Bank::Float, _)));
    let mut length = 3 + u16::from(has_floats);
    for (operand, shape) in operands.iter().zip(shapes) {
        length += match (operand, *shape) {
            (Operand::Memory(address, _), _) if address.base.is_none() => 5,
            (Operand::Memory(address, _), _) => 1 + u16::from(address.index.is_some()),
            (_, OperandShape::Immediate { size, short: false }) => size.into(),
            (_, OperandShape::Immediate { .. }) => 1,
            _ => 0,
        };
    }
    length
}

fn check_prefix(Instruction { prefix, mnemonic, operands, place }: &Instruction) -> Result<(), Mistake> {
    let Some(prefix) = *prefix else { return Ok(()) };
    let (takers, operands_fit, operands_hint) = match prefix {
        "lock" => {
            (LOCKABLE, matches!(operands.first(), Some(Operand::Memory(..))), "its first operand in memory")
        }
        "rep" => (REPEATABLE, operands.is_empty(), "no operands"),
        _ => (REPEATABLE_WHILE, operands.is_empty(), "no operands"),
    };
    if operands_fit && takers.split(' ').any(|taker| taker == mnemonic) {
        return Ok(());
    }
    let help = format!("`{prefix}` stands before one of these, with {operands_hint}: {takers}");
    Err(place.mistake(format!("`{prefix}` cannot stand before this `{mnemonic}`"), help))
}

fn feature(instruction: &Instruction, line: &ReferenceLine) -> Option<&'static str> {
    if let Some(&(_, feature)) = UNLISTED.iter().find(|entry| entry.0 == instruction.mnemonic) {
        return Some(feature);
    }
    let is_wide =
        instruction.operands.iter().any(|operand| matches!(operand, Operand::Register(_, WIDE_VECTOR)));
    Some(match *line.features.iter().find(|feature| !BASELINE.contains(feature))? {
        "sse41" => "sse4.1",
        "sse42" => "sse4.2",
        // The reference lists the wide integer instructions under AVX, though they came with AVX2.
        "avx" if is_wide => "avx2",
        other => other,
    })
}

fn fits(kind: &str, operand: Operand) -> bool {
    let bits = |size: u8| (u32::from(size) * 8).to_string();
    match operand {
        Operand::Register(SHIFT_COUNT, 1) if kind == "cl" => true,
        Operand::Register(register, size) if register.bank() == Bank::Float => {
            kind.starts_with(if size == WIDE_VECTOR { "ymm" } else { "xmm" })
        }
        Operand::Register(_, size) => size <= 8 && kind.starts_with("reg") && kind.ends_with(&bits(size)),
        Operand::Memory(_, None) | Operand::TargetAddress(_) => kind == "mem",
        Operand::Memory(_, Some(size)) => kind.ends_with(&format!("mem{}", bits(size))),
        Operand::Immediate(_, size) => kind.starts_with("imm") && (kind != "imm64" || size == 8),
        Operand::Target(_) => kind.starts_with("rel"),
    }
}

/// `exists` says whether some fitting line has that kind in this operand's position.
fn shape(operand: Operand, exists: impl Fn(&str) -> bool) -> OperandShape {
    match operand {
        Operand::Register(SHIFT_COUNT, 1) if exists("cl") => OperandShape::ImpliedRegister,
        Operand::Register(register, size) if register.bank() == Bank::Float => {
            OperandShape::Register(Bank::Float, size.max(16))
        }
        Operand::Register(_, size) => OperandShape::Register(Bank::Data, size),
        Operand::Memory(address, size) => {
            let scale = address.index.map(|(_, scale)| scale);
            OperandShape::Memory { size, base: address.base.is_some(), scale }
        }
        Operand::Immediate(..) => {
            let sizes = [(8, "imm64"), (4, "imm32"), (2, "imm16")];
            let size = sizes.iter().find(|(_, kind)| exists(kind)).map_or(1, |&(size, _)| size);
            OperandShape::Immediate { size, short: size > 1 && exists("imm8") }
        }
        Operand::Target(_) => OperandShape::Target { short: exists("rel8off") },
        Operand::TargetAddress(_) => OperandShape::TargetAddress,
    }
}
