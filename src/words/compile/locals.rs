//! Locals: the ways to declare them.

use super::control::structure;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{Control, LARGEST_FRAME, Local, LocalId, LocalKind, Mode, System, quote};
use crate::runtime::{Bytes, Cell, Outcome, Throw};
use crate::table::Prim;

pub static WORDS: WordSet = WordSet {
    name: "Locals",
    sources: &[],
    prepare: None,
    words: &[
        structure(
            "{:",
            "( ... -- ) ( C: \"names\" -- )",
            "Declare locals up to :} in stack order. w: d: f: z: c: xt: w^ d^ f^ z^ c^ give the next one's type, \
             `name[ size ]` is a buffer, those after | start as zero, and what follows -- is a comment.",
            declare_group,
        ),
        structure("{", "( ... -- ) ( C: \"names\" -- )", "As {: but up to a closing brace.", declare_group),
        structure(
            "locals|",
            "( ... -- ) ( C: \"names\" -- )",
            "Declare locals up to a bar, the top item first.",
            |forth| {
                loop {
                    let name = next_name(forth)?;
                    if *name == *b"|" {
                        return Ok(());
                    }
                    declare_cell(forth, name)?;
                }
            },
        ),
        word(
            "(local)",
            "( addr u -- )",
            cells(2, 0),
            "Declare a local for the top item; an empty name does nothing.",
            |forth| {
                let name = forth.pop_bytes()?;
                if name.is_empty() { Ok(()) } else { declare_cell(forth, name) }
            },
        ),
        word(
            "(compile-local)",
            "( x -- )",
            cells(1, 0),
            "Internal: what the word for a local runs.",
            |forth| forth.translate_local(LocalId::from_cell(forth.pop()?), Mode::Compiling),
        ),
        word(
            "(local,)",
            "( xt -- )",
            cells(1, 0),
            "Internal: what compiles the word for a local.",
            |forth| {
                let word = forth.pop_xt()?;
                forth.translate_local(
                    LocalId::from_cell(forth.dictionary.call(word).0.argument),
                    Mode::Compiling,
                )
            },
        ),
        structure("scope", "( C: -- scope )", "Start a part whose locals ENDSCOPE hides.", |forth| {
            let end = forth.new_label()?;
            forth.limit_scope(end)?;
            forth.push_control(Control::Origin, end)
        }),
        structure(
            "unreachable",
            "( C: -- )",
            "Say that this place is never reached, so it hides no locals.",
            System::assume_unreachable,
        ),
        structure(
            "assume-live",
            "( C: orig -- orig )",
            "Do nothing: BEGIN always sees the locals before it.",
            |_| Ok(()),
        ),
        structure(
            "endscope",
            "( C: scope -- )",
            "Hide the locals declared since SCOPE.",
            super::control::then,
        ),
    ],
};

fn declare_cell(forth: &mut System, name: Bytes) -> Outcome {
    let local = forth.declare_local(&name, LocalKind::Cell)?;
    forth.compile_local_store(local)
}

fn next_name(forth: &mut System) -> Outcome<Bytes> {
    let start = forth.input.source.token;
    let name = forth.next_name()?;
    name.ok_or_else(|| forth.fail_at(Throw::END_OF_FILE, "the input ends inside this list of locals", start))
}

fn declare_group(forth: &mut System) -> Outcome {
    let Group { end, .. } = parse_group(forth)?;
    if matches!(&end[..], b"}" | b":}") {
        return Ok(());
    }
    Err(forth.fail(Throw::UNSTRUCTURED, format!("`{}` can only end the locals of a closure", quote(&end))))
}

/// A list of locals that has been declared.
pub struct Group {
    /// How many cells and floats it takes from the stacks.
    pub taken: [usize; 2],
    /// The token that ended it.
    pub end: Vec<u8>,
}

/// The type that a prefix stands for, and whether such a local gives its address.
fn prefix(token: &[u8]) -> Option<(LocalKind, bool)> {
    let (&flavour @ (b':' | b'^'), letters) = token.split_last()? else { return None };
    let kind = match &letters.to_ascii_lowercase()[..] {
        b"w" => LocalKind::Cell,
        b"c" => LocalKind::Character,
        b"d" => LocalKind::Double,
        b"f" => LocalKind::Float,
        b"z" => LocalKind::Complex,
        b"xt" if flavour == b':' => LocalKind::Action,
        _ => return None,
    };
    Some((kind, flavour == b'^'))
}

/// Parses a list of locals, declares them, and compiles the code that fills them.
pub fn parse_group(forth: &mut System) -> Outcome<Group> {
    let (mut from_stack, mut blank, mut comment) = (Vec::new(), false, false);
    let end = loop {
        let token = next_name(forth)?;
        match &*token {
            b"}" | b":}" => break token.to_vec(),
            [b':', b'}', ..] if !comment => break token.to_vec(),
            [b':', b'}', b'd' | b'h' | b'l'] | b":}h1" | b":}xt" => break token.to_vec(),
            _ if comment => {}
            b"--" => comment = true,
            b"|" => blank = true,
            b"\\" | b"(" => forth.builtin(&quote(&token)).and_then(|skip| forth.execute(skip))?,
            [name @ .., b'['] if !name.is_empty() => declare_buffer(forth, token.to_vec())?,
            _ => {
                let (name, (kind, by_address)) = match prefix(&token) {
                    Some(prefix) => (next_name(forth)?, prefix),
                    None => (token, (LocalKind::Cell, false)),
                };
                let named = if by_address { LocalKind::Buffer(kind.bytes() as u32) } else { kind };
                let local = Local { kind, ..forth.declare_local(&name, named)? };
                if blank { clear(forth, local)? } else { from_stack.push(local) }
            }
        }
    };
    let mut taken = [0; 2];
    for &local in from_stack.iter().rev() {
        taken[usize::from(local.kind.holds_floats())] += local.kind.bytes() as usize / 8;
        forth.compile_local_store(local)?;
    }
    Ok(Group { taken, end })
}

fn clear(forth: &mut System, local: Local) -> Outcome {
    let zero = if local.kind.holds_floats() { Prim::FLOAT_LIT } else { Prim::LIT };
    (0..local.kind.bytes() / 8).try_for_each(|_| forth.compile(zero, 0))?;
    forth.compile_local_store(local)
}

/// As in Gforth, the bracket is part of the buffer's name. Its size is interpreted, up to the `]`.
fn declare_buffer(forth: &mut System, name: Vec<u8>) -> Outcome {
    let (size, _) = forth.parse(b']');
    let state = forth.get(Cell::State);
    forth.set(Cell::State, 0);
    forth.evaluate(size)?;
    forth.set(Cell::State, state);
    let size = (forth.pop()? as u64).min(LARGEST_FRAME as u64 + 1);
    forth.declare_local(&name, LocalKind::Buffer(size as u32)).map(drop)
}
