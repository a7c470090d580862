//! Core: data space, blocks of memory, and leaving.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells, user_variable, variable, word};
use crate::interpreter::{Leaving, Plain, System};
use crate::runtime::{Area, Cell, Outcome, Throw, User};
use crate::table::Prim;
use serde::{Deserialize, Serialize};

pub static WORDS: WordSet = WordSet {
    name: "Core",
    sources: &[forth::KERNEL],
    prepare: Some(|forth| {
        let data = forth.machine.memory.area(Area::Data);
        forth.set_constant("(data-start)", data.start as i64)?;
        forth.dictionary.stand_in = Some(forth.builtin("(stand-in)")?);
        Ok(())
    }),
    words: &[
        variable("dp", Cell::Here, "The variable that holds HERE."),
        variable("(data-end)", Cell::DataEnd, "Internal: the variable that holds the end of data space."),
        user_variable("base", User::Base, "The variable that holds the radix of numbers."),
        user_variable("sp0", User::DataBottom, "The variable that holds SP@ of the empty stack."),
        user_variable("fp0", User::FloatBottom, "The variable that holds FP@ of the empty float stack."),
        user_variable("rp0", User::ReturnBottom, "The variable that holds RP@ of the empty return stack."),
        user_variable("lp0", User::LocalsBottom, "The variable that holds LP@ of the empty locals stack."),
        word(
            "(allot)",
            "( n -- )",
            cells(1, 0),
            "Internal: move HERE beyond data space, or outside it.",
            |forth| {
                let size = forth.pop()?;
                forth.machine.memory.allot(size).map(drop)
            },
        ),
        word("align", "( -- )", cells(0, 0), "Bring HERE to a cell boundary.", |forth| {
            forth.align().map(drop)
        }),
        word("unused", "( -- u )", cells(0, 1), "The bytes left in data space.", |forth| {
            forth.push((forth.machine.memory.area(Area::Data).end as i64).wrapping_sub(forth.get(Cell::Here)))
        }),
        word("seldom", "( -- )", cells(0, 0), "Internal: mark the latest word as a slow path.", |forth| {
            forth.change_latest(|word| word.seldom = true)
        }),
        word("bye", "( -- )", cells(0, 0), "End the program with status 0.", |forth| {
            Err(forth.leave(Leaving::Bye(0)))
        }),
        word("quit", "( ... -- ... )", VARIES, "Stop everything and read standard input.", |forth| {
            Err(forth.leave(Leaving::Quit))
        }),
        word(
            "(stand-in)",
            "( ... number -- ... )",
            VARIES,
            "Internal: interpret a return-stack primitive.",
            stand_in,
        ),
    ],
};

/// What `>r` puts aside outside a definition, where the real return stack is the interpreter's.
#[derive(Default, Serialize, Deserialize)]
struct PutAside(Vec<i64>);

impl Plain for PutAside {}

fn stand_in(forth: &mut System) -> Outcome {
    let number = forth.pop()?;
    let whole = Prim::all().nth(number as usize).ok_or(Throw::BAD_ADDRESS)?;
    let mut prims = Vec::new();
    crate::ir::Op::new(whole, 0).spell_out(|op| prims.push(op.prim));
    for prim in prims {
        let Some(sources) = prim.shuffle else {
            return Err(forth.fail(
                Throw::COMPILE_ONLY,
                format!("`{}` can only be used inside a definition", whole.name),
            ));
        };
        let mut inputs = (0..prim.inputs[0]).map(|_| forth.pop()).collect::<Outcome<Vec<_>>>()?;
        inputs.reverse();
        let PutAside(aside) = forth.state();
        inputs.extend(
            aside.drain(aside.len().checked_sub(prim.inputs[2].into()).ok_or(Throw::RETURN_UNDERFLOW)?..),
        );
        let (data, returns) = sources.split_at(prim.outputs[0].into());
        aside.extend(returns.iter().map(|&source| inputs[usize::from(source)]));
        data.iter().try_for_each(|&source| forth.push(inputs[usize::from(source)]))?;
    }
    Ok(())
}
