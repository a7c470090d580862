//! Programming tools: looking at memory, and forgetting.

use crate::forth::source;
use crate::inspect::glossary::{self, GlossaryEntry};
use crate::interpreter::System;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::{Outcome, Throw};
use std::fmt::Write;

const INTRODUCTION: &str = "\
help WORD      the stack effect of a word, and what it does
words          every word of the first word list
see-code WORD  the machine code of a word
include FILE   load a source file
bye            leave
";

pub static WORDS: WordSet = WordSet {
    name: "Programming tools",
    sources: &[source!("programming.fs")],
    prepare: None,
    words: &[
        word("help", "( \"name\" -- )", cells(0, 0), "Show a word's stack effect and what it does.", help),
        word("dump", "( addr u -- )", cells(2, 0), "Show memory in hexadecimal and as text.", dump),
        word("forget", "( \"name\" -- )", cells(0, 0), "Remove a word and all later ones.", |forth| {
            let word = forth.parse_name_token()?;
            forth.forget_from(word)
        }),
        word(
            "(place)",
            "( -- addr u )",
            cells(0, 2),
            "Internal: the file, line and column being interpreted.",
            |forth| {
                let place = forth.place_to_keep(forth.input.source.token);
                forth.push_lasting(place.unwrap_or_default().as_bytes())
            },
        ),
        word(
            "code",
            "( -- )",
            cells(0, 0),
            "Not supported: machine code is written in the primitive specs.",
            no_assembler,
        ),
        word(";code", "( -- )", cells(0, 0), "Not supported, like CODE.", no_assembler).immediate(),
        word("assembler", "( -- )", cells(0, 0), "Not supported, like CODE.", no_assembler),
        word("error$", "( n -- addr u )", cells(1, 2), "What a THROW code means.", |forth| {
            let code = forth.pop()?;
            let text = forth.declared_message(code).unwrap_or_else(|| Throw::new(code).description());
            forth.push_lasting(text.as_bytes())
        }),
    ],
};

fn no_assembler(forth: &mut System) -> Outcome {
    let message =
        "there is no assembler in Forth: machine code is written in the spec files of `primitives/`";
    Err(forth.fail(Throw::UNSUPPORTED, message))
}

fn help(forth: &mut System) -> Outcome {
    let name = forth.parse_name();
    if name.is_empty() {
        return forth.print(INTRODUCTION);
    }
    let word = forth.find_name(&name)?.ok_or_else(|| forth.undefined(name))?;
    let GlossaryEntry { name, effect, doc } = glossary::describe(forth, word);
    let immediate = if forth.dictionary[word].immediate { "  immediate" } else { "" };
    let place =
        forth.sources.locate(forth.dictionary[word].position).filter(|_| !forth.builtins.includes(word));
    let lines = [
        Some(format!("{name} {effect}{immediate}")),
        Some(doc),
        place.map(|place| format!("Defined at {place}.")),
    ];
    let lines: Vec<_> = lines.into_iter().flatten().filter(|line| !line.is_empty()).collect();
    forth.print(lines.join("\n    ") + "\n")
}

fn dump(forth: &mut System) -> Outcome {
    let bytes = forth.pop_bytes()?;
    for (address, row) in (bytes.address()..).step_by(16).zip(bytes.chunks(16)) {
        let mut line = format!("\n{address:X}: ");
        for column in 0..16 {
            let digits = row.get(column).map_or("  ".into(), |byte| format!("{byte:02X}"));
            let gap = [" ", " ", " ", "  "][column % 4];
            let _ = write!(line, "{digits}{}", if column == 7 { " - " } else { gap });
        }
        line.extend(row.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { byte as char } else { '.' }));
        forth.print(line)?;
    }
    forth.write(b"\n")
}
