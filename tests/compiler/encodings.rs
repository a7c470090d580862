//! No instruction of the table is longer than GNU `as` makes it. Rust's linker comes with that assembler.

use crate::common::ScratchFolder;
use pathforth::emit;
use pathforth::ir::Op;
use pathforth::table::packed::NONE;
use pathforth::table::{self, Argument, Pattern};
use pathforth::target::{HOMES, disassemble};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

const NUMBERS: [i64; 8] = [0, 1, -1, 127, 128, -129, 1 << 31, 1 << 40];

/// Every instruction without a target, for several registers, numbers and lags.
fn instructions() -> BTreeSet<Vec<u8>> {
    let mut all = BTreeSet::new();
    for pattern in Pattern::all() {
        for (variant, _) in pattern.variants() {
            for (round, number) in NUMBERS.into_iter().enumerate() {
                let op = |index: usize| {
                    let (prim, [least, greatest]) = pattern.token(index);
                    let argument = match prim.traits.argument {
                        Argument::Home => ((round + index) % HOMES[0].len()) as i64,
                        Argument::FloatHome => ((round + index) % HOMES[1].len()) as i64,
                        _ => number.clamp(least, greatest),
                    };
                    Op::new(prim, argument)
                };
                let ops: Vec<_> = (0..pattern.length()).map(op).collect();
                for row in variant.instructions().filter(|row| row.target == NONE) {
                    let mut code = Vec::new();
                    table::encode(row.encoding, &emit::operands(row, [0, 64], &ops), &mut code);
                    all.insert(code);
                }
            }
        }
    }
    all
}

#[test]
fn no_instruction_is_longer_than_the_assemblers() {
    let instructions: Vec<_> = instructions().into_iter().collect();
    let texts = disassemble(&instructions.concat(), 0);
    assert!(texts.len() == instructions.len() && texts.len() > 1000);
    let mut source = String::from(".intel_syntax noprefix\n");
    for (code, (_, text)) in instructions.iter().zip(texts) {
        let complaint = format!(".error \"{text} is {code:02X?}\"");
        writeln!(source, "1: {text}\n.if . - 1b < {}\n{complaint}\n.endif", code.len()).unwrap();
    }
    let folder = ScratchFolder::new();
    folder.write("all.s", &source);
    let output =
        Command::new("as").args(["-o", "all.o", "all.s"]).current_dir(folder.path()).output().unwrap();
    let complaints: Vec<_> = str::from_utf8(&output.stderr).unwrap().lines().take(40).collect();
    assert!(output.status.success(), "{}", complaints.join("\n"));
}
