//! Gforth's closures: quotations that capture items from the stacks when they are made.
//!
//! A closure is a nameless word that pushes the captured items and calls the quotation. One in the
//! dictionary has them as literals. Any other fetches them from its block on the heap or the locals
//! stack, and serves again whenever the same quotation gets the same block, so its code is made once.

use super::locals::{Group, parse_group};
use crate::dictionary::Meaning;
use crate::interpreter::builtin::{WordSet, word};
use crate::interpreter::{Forth, LocalKind, Plain, quote};
use crate::ir::{Op, WordId};
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;
use serde::{Deserialize, Serialize};

/// Declares the openers for one cell, two cells and one float, each with one place.
macro_rules! word_set {
    ($($suffix:literal $place:ident $where:literal,)*) => {
        &[
            word("[{:", "( ... -- xt ) ( C: \"names\" -- )",
                "Start a closure, up to ;], that captures these locals. The list ends in :}d for the dictionary, \
                 :}h for the heap, :}h1 to be freed when run, :}l for the locals stack, or :}xt for an allocator.",
                open_with_locals).immediate(),
            word("(closure)", "( ... xt addr cells floats once -- xt2 )", "Internal: make a closure.", make),
            $(
                word(concat!("[n:", $suffix), "( x -- xt ) ( C: -- )", concat!("Start a closure ", $where, " that pushes x."),
                    |forth| open(forth, Place::$place, [1, 0])).immediate(),
                word(concat!("[d:", $suffix), "( d -- xt ) ( C: -- )", concat!("Start a closure ", $where, " that pushes d."),
                    |forth| open(forth, Place::$place, [2, 0])).immediate(),
                word(concat!("[f:", $suffix), "( -- xt ) ( F: r -- ) ( C: -- )", concat!("Start a closure ", $where, " that pushes r."),
                    |forth| open(forth, Place::$place, [0, 1])).immediate(),
            )*
        ]
    };
}

pub static WORDS: WordSet = WordSet {
    name: "Closures",
    source: Some(("capture.fs", include_str!("capture.fs"))),
    prepare: None,
    words: word_set! {
        "d" Dictionary "in the dictionary",
        "h" Heap "on the heap",
        "h1" HeapOnce "that runs once",
        "l" Locals "on the locals stack",
    },
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Place {
    Dictionary,
    Heap,
    HeapOnce,
    Locals,
    /// Wherever an xt on the stack allocates.
    Chosen,
}

#[derive(Default, Serialize, Deserialize)]
struct Closures {
    /// Innermost last: the quotation, and the place and numbers of its cells and floats.
    open: Vec<(WordId, Place, [usize; 2])>,
    /// By quotation and block.
    made: foldhash::HashMap<(WordId, i64), WordId>,
}

impl Plain for Closures {}

fn note(forth: &mut Forth, place: Place, counts: [usize; 2]) -> Outcome {
    let quotation = forth.compiler.defining().ok_or(Throw::COMPILE_ONLY)?;
    forth.state::<Closures>().open.push((quotation, place, counts));
    Ok(())
}

fn open(forth: &mut Forth, place: Place, counts: [usize; 2]) -> Outcome {
    forth.open_quotation()?;
    note(forth, place, counts)
}

fn open_with_locals(forth: &mut Forth) -> Outcome {
    forth.open_quotation()?;
    let Group { taken, end } = parse_group(forth)?;
    let place = match &end.to_ascii_lowercase()[..] {
        b":}d" => Place::Dictionary,
        b":}h" => Place::Heap,
        b":}h1" => Place::HeapOnce,
        b":}l" => Place::Locals,
        b":}xt" => Place::Chosen,
        _ => {
            let message =
                format!("a closure's locals end in :}}d, :}}h, :}}h1, :}}l or :}}xt, not `{}`", quote(&end));
            return Err(forth.fail(Throw::UNSTRUCTURED, message));
        }
    };
    note(forth, place, taken)
}

/// Turns the quotation whose xt has just been compiled or pushed into a closure, if it is one.
pub fn finish(forth: &mut Forth, quotation: WordId) -> Outcome {
    let open = &mut forth.state::<Closures>().open;
    // Errors may have left later ones behind.
    while open.pop_if(|last| last.0 > quotation).is_some() {}
    let Some((_, place, [cells, floats])) = open.pop_if(|last| last.0 == quotation) else { return Ok(()) };
    let (bytes, compiling) = (8 * (cells + floats) as i64, forth.is_compiling());
    let step = |forth: &mut Forth, numbers: &[i64], name: &str| {
        let word = forth.builtin(name)?;
        numbers.iter().try_for_each(|&number| {
            if compiling { forth.compile_literal(number) } else { forth.push(number) }
        })?;
        if compiling { forth.compile_word(word) } else { forth.execute(word) }
    };
    match place {
        Place::Locals if compiling => {
            let block = forth.reserve_local(LocalKind::Buffer(bytes as u32))?;
            forth.compile_local_address(block)?;
        }
        Place::Dictionary | Place::Locals => step(forth, &[], "false")?,
        Place::Heap | Place::HeapOnce => step(forth, &[bytes], "(heap-block)")?,
        Place::Chosen => step(forth, &[bytes], "(chosen-block)")?,
    }
    step(forth, &[cells as i64, floats as i64, (place == Place::HeapOnce).into()], "(closure)")
}

/// A block at address zero stands for the dictionary.
fn make(forth: &mut Forth) -> Outcome {
    let ([block, cells, floats, once], quotation) = (forth.pop_all()?, forth.pop_xt()?);
    let mut values = smallvec::SmallVec::<[i64; 8]>::from_elem(0, (cells + floats) as usize);
    for (index, value) in values.iter_mut().enumerate().rev() {
        *value = if index < cells as usize { forth.pop()? } else { forth.pop_float()?.to_bits() as i64 };
    }
    let call = forth.dictionary.call(quotation).0;
    if block != 0 {
        forth.machine.memory.write(block, bytemuck::cast_slice(&values))?;
        if let Some(closure) = made_earlier(forth, quotation, block, call) {
            return forth.push_xt(closure);
        }
    }
    let mut ops = Vec::new();
    for (index, &value) in (0..).zip(&values) {
        let (literal, fetch) =
            if index < cells { (Prim::LIT, Prim::FETCH) } else { (Prim::FLOAT_LIT, Prim::FLOAT_FETCH) };
        match block {
            0 => ops.push(Op::new(literal, value)),
            _ => ops.extend([Op::new(Prim::LIT, block + 8 * index), Op::new(fetch, 0)]),
        }
    }
    if once != 0 {
        let free = forth.builtin("(free-block)")?;
        ops.extend([Op::new(Prim::LIT, block), forth.dictionary.call(free).0]);
    }
    let position = forth.dictionary[quotation].position;
    let ops = ops.into_iter().chain([call, Op::new(Prim::EXIT, 0)]).map(|op| op.at(position));
    let closure = forth.add_nameless(Meaning::Colon(ops.collect()))?;
    forth.dictionary[closure].uses_return_stack = forth.dictionary[quotation].uses_return_stack;
    forth.set_body(closure, block)?;
    if block != 0 {
        forth.state::<Closures>().made.insert((quotation, block), closure);
    }
    forth.push_xt(closure)
}

/// A MARKER may have removed the word since, and another may have its number.
fn made_earlier(forth: &mut Forth, quotation: WordId, block: i64, call: Op) -> Option<WordId> {
    let closure = *forth.state::<Closures>().made.get(&(quotation, block))?;
    let Meaning::Colon(ops) = &forth.dictionary.get(closure)?.meaning else { return None };
    let same_call =
        matches!(**ops, [.., last, _] if (last.prim, last.argument) == (call.prim, call.argument));
    (same_call && forth.body(closure) == Ok(block)).then_some(closure)
}
