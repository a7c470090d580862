//! Gforth's closures: quotations that capture items from the stacks when they are made.
//!
//! A closure is data: a header and the captured items, in a block wherever the program wants it.
//! All closures from one place in the source share an action, which fetches the items and calls the
//! quotation. So making one compiles nothing, and adds nothing to the dictionary.

use super::locals::{Group, parse_group};
use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, word};
use crate::interpreter::{Capture, ClosurePlace, LocalKind, System, quote};
use crate::ir::{Op, WordId};
use crate::runtime::{Area, CLOSURE_BYTES, Outcome, SharedRoutine, Throw};
use crate::table::Prim;

/// Declares the openers for one cell, two cells and one float, each with one place.
macro_rules! word_set {
    ($($suffix:literal $place:ident $where:literal,)*) => {
        &[
            word("[{:", "( ... -- xt ) ( C: \"names\" -- )", VARIES,
                "Start a closure, up to ;], that captures these locals. The list ends in :}d for the dictionary, \
                 :}h for the heap, :}h1 to be freed when run, :}l for the locals stack, or :}xt for an allocator.",
                open_with_locals).immediate(),
            word("(dictionary-block)", "( u -- addr )", cells(1, 1), "Internal: a closure's block in the dictionary.",
                |forth| forth.push(forth.machine.memory.take_aligned(Area::Names, forth.pop()? as usize)?)),
            $(
                word(concat!("[n:", $suffix), "( x -- xt ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes x."),
                    |forth| open(forth, ClosurePlace::$place, 1, 0)).immediate(),
                word(concat!("[d:", $suffix), "( d -- xt ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes d."),
                    |forth| open(forth, ClosurePlace::$place, 2, 0)).immediate(),
                word(concat!("[f:", $suffix), "( -- xt ) ( F: r -- ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes r."),
                    |forth| open(forth, ClosurePlace::$place, 0, 1)).immediate(),
            )*
        ]
    };
}

pub static WORDS: WordSet = WordSet {
    name: "Closures",
    sources: &[source!("capture.fs")],
    prepare: Some(|forth| {
        forth.set_constant("(closure-code)", forth.machine.shared_routine(SharedRoutine::Closure))
    }),
    words: word_set! {
        "d" Dictionary "in the dictionary",
        "h" Heap "on the heap",
        "h1" HeapOnce "that runs once",
        "l" Locals "on the locals stack",
    },
};

fn open(forth: &mut System, place: ClosurePlace, cells: usize, floats: usize) -> Outcome {
    forth.open_quotation()?;
    forth.set_capture(Capture { place, cells, floats })
}

fn open_with_locals(forth: &mut System) -> Outcome {
    forth.open_quotation()?;
    let Group { taken: [cells, floats], end } = parse_group(forth)?;
    let place = match &end.to_ascii_lowercase()[..] {
        b":}d" => ClosurePlace::Dictionary,
        b":}h" => ClosurePlace::Heap,
        b":}h1" => ClosurePlace::HeapOnce,
        b":}l" => ClosurePlace::Locals,
        b":}xt" => ClosurePlace::Chosen,
        _ => {
            let message =
                format!("a closure's locals end in :}}d, :}}h, :}}h1, :}}l or :}}xt, not `{}`", quote(&end));
            return Err(forth.fail(Throw::UNSTRUCTURED, message));
        }
    };
    forth.set_capture(Capture { place, cells, floats })
}

/// Ends a quotation or a closure, and gives its xt or compiles the code that does.
pub fn close(forth: &mut System) -> Outcome {
    let (quotation, capture) = forth.close_quotation()?;
    let mode = forth.mode();
    let Some(capture @ Capture { place, cells, floats }) = capture else {
        let xt = forth.xt(quotation);
        return forth.translate_cell(xt, mode);
    };
    let step = |forth: &mut System, number: i64, name: &str| {
        forth.translate_cell(number, mode)?;
        forth.translate_builtin(name, mode)
    };
    let offset = |item: usize| (CLOSURE_BYTES + 8 * item) as i64;
    let bytes = offset(cells + floats);
    match place {
        ClosurePlace::Locals if forth.is_compiling() => {
            let block = forth.reserve_local(LocalKind::Buffer(bytes as u32))?;
            forth.compile_local_address(block)?;
        }
        ClosurePlace::Dictionary | ClosurePlace::Locals => step(forth, bytes, "(dictionary-block)")?,
        ClosurePlace::Heap | ClosurePlace::HeapOnce => step(forth, bytes, "(heap-block)")?,
        ClosurePlace::Chosen => step(forth, bytes, "(chosen-block)")?,
    }
    let action = add_action(forth, quotation, capture)?;
    let action = forth.xt(action);
    step(forth, action, "(closure)")?;
    for item in (0..cells + floats).rev() {
        step(forth, offset(item), if item < cells { "(capture)" } else { "(capture-float)" })?;
    }
    Ok(())
}

/// Adds the word that is given a closure's body, fetches the items there, and runs the quotation.
fn add_action(forth: &mut System, quotation: WordId, capture: Capture) -> Outcome<WordId> {
    let mut ops = Vec::new();
    let plain = |prim| Op::new(prim, 0);
    for item in 0..capture.cells + capture.floats {
        ops.extend([plain(Prim::DUP), Op::new(Prim::LIT, 8 * item as i64), plain(Prim::ADD)]);
        if item < capture.cells {
            ops.extend([plain(Prim::FETCH), plain(Prim::SWAP)]);
        } else {
            ops.push(plain(Prim::FLOAT_FETCH));
        }
    }
    if capture.place == ClosurePlace::HeapOnce {
        let free = forth.builtin("(free-body)")?;
        ops.push(forth.dictionary.call(free).0);
    } else {
        ops.push(plain(Prim::DROP));
    }
    ops.extend([forth.dictionary.call(quotation).0, plain(Prim::EXIT)]);
    let position = forth.dictionary[quotation].position;
    let action = forth.add_nameless(Meaning::Colon(ops.into_iter().map(|op| op.at(position)).collect()))?;
    forth.dictionary[action].uses_return_stack = forth.dictionary[quotation].uses_return_stack;
    Ok(action)
}
