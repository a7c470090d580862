//! Gforth's closures: quotations that capture items from the stacks when they are made.
//!
//! A closure is a nameless word that pushes the captured items and calls the quotation. One in the
//! dictionary has them as literals. Any other fetches them from its block on the heap or the locals
//! stack, and serves again whenever the same quotation gets the same block, so its code is made once.

use super::locals::{Group, parse_group};
use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{LocalKind, Plain, System, quote};
use crate::ir::{Op, WordId};
use crate::runtime::{Cell, Outcome, Throw};
use crate::table::Prim;
use serde::{Deserialize, Serialize};

/// Declares the openers for one cell, two cells and one float, each with one place.
macro_rules! word_set {
    ($($suffix:literal $place:ident $where:literal,)*) => {
        &[
            word("[{:", "( ... -- xt ) ( C: \"names\" -- )", VARIES,
                "Start a closure, up to ;], that captures these locals. The list ends in :}d for the dictionary, \
                 :}h for the heap, :}h1 to be freed when run, :}l for the locals stack, or :}xt for an allocator.",
                open_with_locals).immediate(),
            word("(literal-closure)", "( ... xt cells floats -- xt2 )", VARIES, "Internal: capture as literals.", literal_closure),
            word("(block-closure)", "( block site -- xt )", cells(2, 1), "Internal: the closure for a block.", block_closure),
            variable("(epoch)", Cell::Epoch, "Internal: counts how often words were forgotten."),
            $(
                word(concat!("[n:", $suffix), "( x -- xt ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes x."),
                    |forth| open(forth, Place::$place, [1, 0])).immediate(),
                word(concat!("[d:", $suffix), "( d -- xt ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes d."),
                    |forth| open(forth, Place::$place, [2, 0])).immediate(),
                word(concat!("[f:", $suffix), "( -- xt ) ( F: r -- ) ( C: -- )", VARIES, concat!("Start a closure ", $where, " that pushes r."),
                    |forth| open(forth, Place::$place, [0, 1])).immediate(),
            )*
        ]
    };
}

pub static WORDS: WordSet = WordSet {
    name: "Closures",
    sources: &[source!("capture.fs")],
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

/// Starts a quotation. One that an error left open may have had its number before a MARKER ran.
pub fn open_quotation(forth: &mut System) -> Outcome {
    let next = forth.dictionary.count();
    forth.state::<Closures>().open.retain(|(earlier, ..)| earlier.index() < next);
    forth.open_quotation()
}

fn note(forth: &mut System, place: Place, counts: [usize; 2]) -> Outcome {
    let quotation = forth.compiler.defining().ok_or(Throw::COMPILE_ONLY)?;
    forth.state::<Closures>().open.push((quotation, place, counts));
    Ok(())
}

fn open(forth: &mut System, place: Place, counts: [usize; 2]) -> Outcome {
    open_quotation(forth)?;
    note(forth, place, counts)
}

fn open_with_locals(forth: &mut System) -> Outcome {
    open_quotation(forth)?;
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
pub fn finish(forth: &mut System, quotation: WordId) -> Outcome {
    let open = &mut forth.state::<Closures>().open;
    // Errors may have left later ones behind.
    while open.pop_if(|last| last.0 > quotation).is_some() {}
    let Some((_, place, [cells, floats])) = open.pop_if(|last| last.0 == quotation) else { return Ok(()) };
    let (bytes, compiling) = (8 * (cells + floats) as i64, forth.is_compiling());
    let step = |forth: &mut System, numbers: &[i64], name: &str| {
        let word = forth.builtin(name)?;
        numbers.iter().try_for_each(|&number| {
            if compiling { forth.compile_literal(number) } else { forth.push(number) }
        })?;
        if compiling { forth.compile_word(word) } else { forth.execute(word) }
    };
    let [cells, floats] = [cells, floats].map(|count| count as i64);
    match place {
        Place::Locals if compiling => {
            let block = forth.reserve_local(LocalKind::Buffer(bytes as u32))?;
            forth.compile_local_address(block)?;
        }
        Place::Dictionary | Place::Locals => return step(forth, &[cells, floats], "(literal-closure)"),
        Place::Heap | Place::HeapOnce => step(forth, &[bytes], "(heap-block)")?,
        Place::Chosen => step(forth, &[bytes], "(chosen-block)")?,
    }
    step(forth, &[], "nip")?;
    for index in (0..cells + floats).rev() {
        step(forth, &[8 * index], if index < cells { "(capture)" } else { "(capture-float)" })?;
    }
    let (quotation, once) = (forth.dictionary.header(quotation), (place == Place::HeapOnce).into());
    let site = Site { epoch: -1, block: 0, closure: 0, quotation, cells, floats, once };
    let site = forth.keep_text(bytemuck::bytes_of(&site))?;
    step(forth, &[site.address()], "(closure-at)")
}

/// A place in the source that makes closures in blocks. `(closure-at)` reads the first three fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Site {
    /// When, and for which block, it last gave which xt.
    epoch: i64,
    block: i64,
    closure: i64,
    quotation: i64,
    cells: i64,
    floats: i64,
    once: i64,
}

fn literal_closure(forth: &mut System) -> Outcome {
    let ([cells, floats], quotation) = (forth.pop_all()?, forth.pop_xt()?);
    let mut ops = Vec::new();
    for _ in 0..cells {
        ops.push(Op::new(Prim::LIT, forth.pop()?));
    }
    for _ in 0..floats {
        ops.push(Op::new(Prim::FLOAT_LIT, forth.pop_float()?.to_bits() as i64));
    }
    ops.reverse();
    let closure = add_closure(forth, ops, quotation)?;
    forth.push_xt(closure)
}

fn block_closure(forth: &mut System) -> Outcome {
    let [block, address] = forth.pop_all()?;
    let site: Site =
        bytemuck::pod_read_unaligned(&forth.machine.memory.bytes(address, size_of::<Site>() as i64)?);
    let quotation = forth.word_at(site.quotation)?;
    let closure = match made_earlier(forth, quotation, block) {
        Some(closure) => closure,
        None => {
            let fetch = |index| if index < site.cells { Prim::FETCH } else { Prim::FLOAT_FETCH };
            let mut ops: Vec<_> = (0..site.cells + site.floats)
                .flat_map(|index| [Op::new(Prim::LIT, block + 8 * index), Op::new(fetch(index), 0)])
                .collect();
            if site.once != 0 {
                let free = forth.builtin("(free-block)")?;
                ops.extend([Op::new(Prim::LIT, block), forth.dictionary.call(free).0]);
            }
            let closure = add_closure(forth, ops, quotation)?;
            forth.set_body(closure, block)?;
            forth.state::<Closures>().made.insert((quotation, block), closure);
            closure
        }
    };
    let site = Site { epoch: forth.get(Cell::Epoch), block, closure: forth.xt(closure), ..site };
    forth.machine.memory.write(address, bytemuck::bytes_of(&site))?;
    forth.push(site.closure)
}

/// Adds a word that runs `ops` and then the quotation.
fn add_closure(forth: &mut System, ops: Vec<Op>, quotation: WordId) -> Outcome<WordId> {
    let (call, position) = (forth.dictionary.call(quotation).0, forth.dictionary[quotation].position);
    let ops = ops.into_iter().chain([call, Op::new(Prim::EXIT, 0)]).map(|op| op.at(position));
    let closure = forth.add_nameless(Meaning::Colon(ops.collect()))?;
    forth.dictionary[closure].uses_return_stack = forth.dictionary[quotation].uses_return_stack;
    Ok(closure)
}

/// A MARKER may have removed the word since, and another may have its number.
fn made_earlier(forth: &mut System, quotation: WordId, block: i64) -> Option<WordId> {
    let closure = *forth.state::<Closures>().made.get(&(quotation, block))?;
    let Meaning::Colon(ops) = &forth.dictionary.get(closure)?.meaning else { return None };
    let call = forth.dictionary.call(quotation).0;
    let same_call =
        matches!(**ops, [.., last, _] if (last.prim, last.argument) == (call.prim, call.argument));
    (same_call && forth.body(closure) == Ok(block)).then_some(closure)
}
