//! Core: the input source, comments and string literals.

use super::delimiters;
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{Mode, SourceKind, System, is_blank};
use crate::runtime::{Cell, Outcome, Throw};

const BLOCK_LINE_BYTES: usize = 64;

pub static WORDS: WordSet = WordSet {
    name: "Parsing",
    sources: &[source!("parsing.fs")],
    prepare: None,
    words: &[
        variable(">in", Cell::ToIn, "The variable that holds the offset of the next byte to parse."),
        variable("(source)", Cell::LineLength, "Internal: the address and length of the line."),
        word(
            "source-id",
            "( -- id )",
            cells(0, 1),
            "0 for standard input, -1 for a string, or a file id.",
            |forth| {
                let id = forth.source_id()?;
                forth.push(id)
            },
        ),
        word(
            "refill",
            "( -- flag )",
            cells(0, 1),
            "Make the next line the input, if there is one.",
            |forth| {
                let refilled = forth.refill()?;
                forth.push_flag(refilled)
            },
        ),
        word("save-input", "( -- x1 x2 x3 n )", cells(0, 4), "Note the place in the input.", |forth| {
            forth.push_all(forth.place_in_input()).and_then(|()| forth.push(3))
        }),
        word(
            "restore-input",
            "( ... n -- flag )",
            VARIES,
            "Go back to a noted place; true if that fails.",
            restore_input,
        ),
        word("evaluate", "( i*x addr u -- j*x )", VARIES, "Interpret a string.", |forth| {
            let text = forth.pop_bytes()?;
            forth.evaluate(text)
        }),
        word(
            "parse",
            "( xc \"text\" -- addr u )",
            cells(1, 2),
            "The input up to a character.",
            delimiters::parse,
        ),
        word(
            "string-parse",
            "( addr1 u1 \"text\" -- addr2 u2 )",
            cells(2, 2),
            "The input up to a string.",
            delimiters::parse_to_string,
        ),
        word(
            "sword",
            "( xc \"text\" -- addr u )",
            cells(1, 2),
            "Skip any xc, and parse up to the next.",
            |forth| {
                let text = delimiters::parse_word(forth, forth.pop()?);
                forth.push_bytes(text)
            },
        ),
        word("parse-name", "( \"name\" -- addr u )", cells(0, 2), "The next name in the line.", |forth| {
            let name = forth.parse_name();
            forth.push_bytes(name)
        }),
        word(
            "(name)",
            "( \"name\" -- addr u )",
            cells(0, 2),
            "Internal: the next name, which must be on this line.",
            |forth| {
                let name = forth.expect_name()?;
                forth.blame(name);
                forth.push_bytes(name)
            },
        ),
        word(
            "execute-parsing",
            "( i*x addr u xt -- j*x )",
            VARIES,
            "Run xt with a string as the input source.",
            |forth| {
                let (action, text) = (forth.pop()?, forth.pop_bytes()?);
                forth.with_source(SourceKind::Text, -1, text, |forth| forth.execute_xt(action))
            },
        ),
        word(
            "interpret",
            "( i*x -- j*x )",
            VARIES,
            "Interpret the rest of the line.",
            System::interpret_line,
        ),
        word(
            "word",
            "( xc \"text\" -- addr )",
            cells(1, 1),
            "Skip any xc, and parse up to the next as a counted string.",
            delimiters::counted_word,
        ),
        word(
            "find",
            "( addr -- x n )",
            cells(1, 2),
            "Look up a counted name: addr 0, or the xt and 1 if immediate, else -1.",
            find,
        ),
        word("char", "( \"name\" -- c )", cells(0, 1), "The first character of the next name.", |forth| {
            let code = parse_character(forth)?;
            forth.push(code)
        }),
        word(
            "[char]",
            "( \"name\" -- )",
            cells(0, 0),
            "Compile the first character of the next name.",
            |forth| {
                let code = parse_character(forth)?;
                forth.compile_literal(code)
            },
        )
        .compile_only(),
        word("(", "( \"text\" -- )", cells(0, 0), "Skip up to the next closing parenthesis.", |forth| {
            while !forth.parse(b')').1
                && matches!(forth.input.source.kind, SourceKind::File { .. })
                && forth.refill()?
            {}
            Ok(())
        })
        .immediate(),
        word("\\", "( \"text\" -- )", cells(0, 0), "Skip the rest of the line.", skip_line).immediate(),
        word(
            "s\"",
            "( \"text\" -- addr u )",
            cells(0, 2),
            "A string, up to the next quotation mark.",
            |forth| {
                let text = forth.parse_string()?;
                forth.translate_string(&text, Mode::Interpreting)
            },
        )
        .compiling(&word("", "( \"text\" -- )", cells(0, 0), "", |forth| {
            let text = forth.parse_string()?;
            forth.compile_string(&text)
        })),
        word("s\\\"", "( \"text\" -- addr u )", cells(0, 2), "A string with backslash escapes.", |forth| {
            let text = forth.parse_escaped()?;
            forth.translate_string(&text, Mode::Interpreting)
        })
        .compiling(&word("", "( \"text\" -- )", cells(0, 0), "", |forth| {
            let text = forth.parse_escaped()?;
            forth.compile_string(&text)
        })),
        word(
            ".\"",
            "( \"text\" -- )",
            cells(0, 0),
            "Print the text up to the next quotation mark.",
            |forth| {
                let text = forth.parse_string()?;
                forth.write(&text)
            },
        )
        .compiling(&word("", "( C: \"text\" -- )", VARIES, "", |forth| {
            let text = forth.parse_string()?;
            forth.compile_string(&text)?;
            forth.compile_builtin("type")
        })),
        word(
            ".(",
            "( \"text\" -- )",
            cells(0, 0),
            "Print the text up to the next closing parenthesis, at once.",
            |forth| {
                let (text, _) = forth.parse(b')');
                forth.write(&text)
            },
        )
        .immediate(),
        word(
            "sliteral",
            "( addr u -- )",
            cells(2, 0),
            "Compile code that pushes a copy of a string.",
            |forth| {
                let text = forth.pop_bytes()?;
                forth.compile_string(&text)
            },
        )
        .compile_only(),
        word("c\"", "( \"text\" -- )", cells(0, 0), "Compile code that pushes a counted string.", |forth| {
            let text = counted(&forth.parse_string()?)?;
            let kept = forth.keep_text(&text)?;
            forth.compile_literal(kept.address())
        })
        .compile_only(),
    ],
};

fn restore_input(forth: &mut System) -> Outcome {
    let count = forth.pop()?;
    let saved = (0..count).map(|_| forth.pop()).collect::<Outcome<Vec<_>>>()?;
    let restored = match saved[..] {
        [offset, line, source] => forth.return_to_place([source, line, offset])?,
        _ => false,
    };
    forth.push_flag(!restored)
}

fn skip_line(forth: &mut System) -> Outcome {
    let line = forth.input.source.line;
    let parsed = line.len() - forth.parse_area().len();
    if forth.input.source.kind == SourceKind::Block {
        // The name's delimiter may lie in the next line.
        let name_end = line[..parsed].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
        forth.set(Cell::ToIn, name_end.next_multiple_of(BLOCK_LINE_BYTES) as i64);
    } else if !matches!(line[..parsed].last(), Some(b'\n' | b'\r')) {
        // An evaluated string may have several lines, and so may piped text whose lines end in CR.
        let rest = forth.parse_area();
        forth.consume(0, memchr::memchr2(b'\n', b'\r', &rest).unwrap_or(rest.len()));
    }
    Ok(())
}

fn counted(text: &[u8]) -> Outcome<Vec<u8>> {
    let length = u8::try_from(text.len()).map_err(|_| Throw::STRING_OVERFLOW)?;
    Ok([&[length], text].concat())
}

fn find(forth: &mut System) -> Outcome {
    let address = forth.pop()?;
    let length = forth.machine.memory.bytes(address, 1)?[0];
    let name = forth.machine.memory.bytes(address + 1, length.into())?;
    let Some(found) = forth.find_name(&name)? else { return forth.push_all([address, 0]) };
    let (compilation, immediate) = forth.compilation(found);
    forth.push_xt(if forth.is_compiling() { compilation } else { forth.dictionary.resolve(found) })?;
    forth.push(if immediate { 1 } else { -1 })
}

/// A byte that starts no UTF-8 character stands for itself.
fn parse_character(forth: &mut System) -> Outcome<i64> {
    let name = forth.expect_name()?;
    let first = name.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    Ok(first.map_or(name[0].into(), |character| character as i64))
}
