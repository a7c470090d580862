//! There is one route to machine code: the chosen variants tile each compiled word with no gap.

use crate::common::files_in;
use pathforth::interpreter::System;
use pathforth::ir::WordId;
use pathforth::native::{Compiled, Level, Settings};
use pathforth::runtime::Sizes;
use pathforth::table::{OpFlow, Prim};
use pathforth::target::{disassemble, pad};

fn check(Compiled { body, plan, code, address, .. }: &Compiled, name: &str) {
    let (mut next_op, mut next_byte, mut state) = (0, 0, None);
    assert_eq!(plan.steps.len(), code.steps.len());
    for (step, bytes) in plan.steps.iter().zip(&code.steps) {
        let (ops, bytes) = (&body.ops[step.covers()], bytes.start as usize..bytes.end as usize);
        assert_eq!(step.covers().start, next_op, "`{name}` skips or repeats an operation");
        assert!(state.is_none_or(|state| state == step.before), "`{name}` changes its state without a step");
        for (index, op) in ops.iter().enumerate() {
            let (prim, [least, greatest]) = step.variant.pattern().token(index);
            assert!(
                prim == op.prim && (least..=greatest).contains(&op.argument),
                "`{name}` has a wrong variant"
            );
        }
        let (first, mut padding) = (ops.first().map(|op| op.prim), Vec::new());
        if first == Some(Prim::LABEL) {
            pad(&mut padding, bytes.start - next_byte);
        }
        assert_eq!(code.bytes[next_byte..bytes.start], padding, "`{name}` has code between its variants");
        if first != Some(Prim::CASE) {
            let instructions = disassemble(&code.bytes[bytes.clone()], address + bytes.start);
            assert_eq!(
                instructions.len(),
                step.variant.instructions().len(),
                "`{name}` has {instructions:?}"
            );
        }
        let goes_on =
            ops.last().is_none_or(|op| !matches!(op.prim.traits.flow, OpFlow::Jump | OpFlow::Leave));
        (next_op, next_byte, state) = (step.covers().end, bytes.end, goes_on.then_some(step.after));
    }
    assert_eq!(
        (next_op, next_byte),
        (body.ops.len(), code.bytes.len()),
        "`{name}` has more than its variants"
    );
}

#[test]
fn variants_tile_the_built_in_words_and_the_benchmarks() {
    for settings in [Level::Plain, Level::Eager].map(|level| Settings { level, ..Settings::default() }) {
        let mut forth = System::new(Sizes::default(), settings, pathforth::words::WORD_SETS).unwrap();
        for file in files_in("benches/programs", "fs") {
            // The last line would run the benchmark.
            let text = std::fs::read_to_string(file).unwrap();
            let (definitions, _) = text.trim_end().rsplit_once('\n').unwrap();
            forth.interpret_text("benchmark", definitions.as_bytes()).unwrap();
        }
        let mut checked = 0;
        for word in (0..forth.dictionary.count() as u32).map(WordId) {
            forth.ready(word).unwrap();
            if matches!(forth.dictionary[word].meaning, pathforth::dictionary::Meaning::Colon(_)) {
                let entry = forth.native.final_entry(&forth.dictionary, word);
                let compiled =
                    forth.native.compile(&forth.dictionary, &mut forth.machine, entry, &mut |_, _| {});
                check(&compiled.ok().unwrap(), &forth.dictionary[word].display_name());
                checked += 1;
            }
        }
        assert!(checked > 50);
    }
}
