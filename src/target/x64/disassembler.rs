//! Machine code as text, in Intel's syntax.

use iced_x86::{Decoder, DecoderOptions, FastFormatter};

/// Each instruction of `bytes` with its address.
pub fn disassemble(bytes: &[u8], address: usize) -> Vec<(u64, String)> {
    let mut formatter = FastFormatter::new();
    formatter.options_mut().set_space_after_operand_separator(true);
    formatter.options_mut().set_use_hex_prefix(true);
    let mut instructions = Vec::new();
    for instruction in Decoder::with_ip(64, bytes, address as u64, DecoderOptions::NONE) {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        instructions.push((instruction.ip(), text));
    }
    instructions
}

/// The text of an instruction that refers to other code, with a name in place of that address.
pub fn with_destination(instruction: &str, name: &str) -> String {
    let (start, operand) = instruction.rsplit_once(' ').unwrap_or_default();
    if operand.starts_with('[') { format!("{start} [{name}]") } else { format!("{start} {name}") }
}
