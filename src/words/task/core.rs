//! Core: data space, blocks of memory, and leaving.

use crate::dictionary::Meaning;
use crate::forth;
use crate::interpreter::Leaving;
use crate::interpreter::builtin::{VARIES, WordSet, cells, task_word, user_variable, variable, word};
use crate::runtime::{Area, Cell, Outcome, Task, User};

pub static WORDS: WordSet = WordSet {
    name: "Core",
    sources: &[forth::KERNEL],
    prepare: Some(|forth| {
        let data = forth.machine.memory.area(Area::Data);
        forth.set_constant("(data-start)", data.start as i64)?;
        // The optimiser must see where the addresses in these variables go.
        let marked =
            [(&["sp0", "fp0", "csp"][..], "(stack-variable)"), (&["rp0", "lp0"], "(frame-variable)")];
        for (names, mark) in marked {
            let mark = forth.builtin(mark)?;
            for name in names {
                let variable = forth.builtin(name)?;
                if let Meaning::Created { action, .. } = &mut forth.dictionary[variable].meaning {
                    *action = Some(mark);
                }
            }
        }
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
        word(
            "zero-test:",
            "( \"name\" -- )",
            cells(0, 0),
            "Internal: name the word that may replace the latest where only a zero result matters.",
            |forth| {
                let test = forth.parse_word()?;
                forth.change_latest(|word| word.zero_test = Some(test))
            },
        ),
        word("seldom", "( -- )", cells(0, 0), "Internal: mark the latest word as a slow path.", |forth| {
            forth.change_latest(|word| word.seldom = true)
        }),
        word("bye", "( -- )", cells(0, 0), "End the program with status 0.", |forth| {
            Err(forth.leave(Leaving::Bye(0)))
        }),
        word("quit", "( ... -- ... )", VARIES, "Stop everything and read standard input.", |forth| {
            Err(forth.leave(Leaving::Quit))
        }),
        task_word("(roll)", "( xu ... x0 u -- ... x0 xu )", VARIES, "Internal: ROLL many items.", deep_roll),
    ],
};

fn deep_roll(task: &mut Task) -> Outcome {
    let depth = task.pop()?;
    let (item, top) = (task.data().peek(depth as usize)?, task.data().pointer() as i64);
    task.memory.copy(task.memory.bytes(top, 8 * depth)?, top + 8)?;
    task.memory.store(top, item)
}
