//! Programming tools: conditionals and loops that steer the text interpreter itself.

use crate::forth::source;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{SourceLoop, System};
use crate::runtime::{Bytes, Outcome, Throw};

/// The words that open a structure, the one in its middle, and those that close it.
struct Brackets(&'static [&'static str], &'static str, &'static [&'static str]);

const CONDITIONAL: Brackets = Brackets(&["[if]", "[ifdef]", "[ifundef]"], "[else]", &["[then]", "[endif]"]);
const COUNTED: Brackets = Brackets(&["[do]", "[?do]", "[for]"], "", &["[loop]", "[+loop]", "[next]"]);
const INDEFINITE: Brackets = Brackets(&["[begin]"], "", &["[repeat]", "[until]", "[again]"]);

const DEEPEST_LOOP: usize = 1 << 16;

pub static WORDS: WordSet = WordSet {
    name: "Interpreter directives",
    sources: &[source!("conditional.fs")],
    prepare: None,
    words: &[
        word("[if]", "( flag -- )", cells(1, 0), "If the flag is zero, skip to [ELSE] or [THEN].", |forth| {
            if forth.pop()? == 0 { skip(forth, CONDITIONAL) } else { Ok(()) }
        })
        .immediate(),
        word("[else]", "( -- )", cells(0, 0), "Skip to [THEN].", |forth| skip(forth, CONDITIONAL))
            .immediate(),
        word("[then]", "( -- )", cells(0, 0), "End an [IF].", |_| Ok(())).immediate(),
        word("[begin]", "( -- )", cells(0, 0), "Start a loop over the source text.", |forth| {
            open(forth, None)
        })
        .immediate(),
        word("[until]", "( flag -- )", cells(1, 0), "Go back to [BEGIN] if the flag is zero.", |forth| {
            let (done, innermost) = (forth.pop()? != 0, close(forth)?);
            if done { Ok(()) } else { repeat(forth, innermost) }
        })
        .immediate(),
        word("[while]", "( flag -- )", cells(1, 0), "If the flag is zero, go on after [REPEAT].", |forth| {
            if forth.pop()? == 0 { close(forth).and_then(|_| skip(forth, INDEFINITE)) } else { Ok(()) }
        })
        .immediate(),
        word(
            "[?do]",
            "( limit start -- )",
            cells(2, 0),
            "Start a counted loop over the source text, unless it is empty.",
            |forth| {
                let [limit, start] = forth.pop_all()?;
                if limit == start { skip(forth, COUNTED) } else { open(forth, Some([limit, start])) }
            },
        )
        .immediate(),
        word(
            "[do]",
            "( limit start -- )",
            cells(2, 0),
            "Start a counted loop over the source text.",
            |forth| {
                let count = forth.pop_all()?;
                open(forth, Some(count))
            },
        )
        .immediate(),
        word(
            "[+loop]",
            "( n -- )",
            cells(1, 0),
            "Add n to the index, and go back to [DO] unless it crosses the limit.",
            |forth| {
                let (step, SourceLoop { start, count }) = (forth.pop()?, close(forth)?);
                let [limit, index] = count.ok_or(Throw::UNSTRUCTURED)?;
                match (index.wrapping_sub(limit) ^ i64::MIN).checked_add(step) {
                    Some(_) => {
                        repeat(forth, SourceLoop { start, count: Some([limit, index.wrapping_add(step)]) })
                    }
                    None => Ok(()),
                }
            },
        )
        .immediate(),
        word("int-[i]", "( -- n )", cells(0, 1), "The index of the innermost [DO] loop.", |forth| {
            let count = forth.input.loops.iter().rev().find_map(|each| each.count);
            forth.push(count.ok_or(Throw::UNSTRUCTURED)?[1])
        }),
    ],
};

fn open(forth: &mut System, count: Option<[i64; 2]>) -> Outcome {
    if forth.input.loops.len() == DEEPEST_LOOP {
        return Err(forth
            .fail(Throw::UNSTRUCTURED, format!("more than {DEEPEST_LOOP} loops over the source are open")));
    }
    let start = forth.place_in_input();
    forth.input.loops.push(SourceLoop { start, count });
    Ok(())
}

fn close(forth: &mut System) -> Outcome<SourceLoop> {
    let innermost = forth.input.loops.pop();
    innermost.ok_or_else(|| forth.fail(Throw::UNSTRUCTURED, "there is no [BEGIN] or [DO] for this to close"))
}

fn repeat(forth: &mut System, again: SourceLoop) -> Outcome {
    if !forth.return_to_place(again.start)? {
        return Err(forth.fail(Throw::UNSTRUCTURED, "the start of this loop can no longer be read"));
    }
    forth.input.loops.push(again);
    Ok(())
}

/// Skips past the middle or the end of the structure at this level.
fn skip(forth: &mut System, Brackets(openers, middle, closers): Brackets) -> Outcome {
    let (start, mut depth) = (forth.input.source.token, 0usize);
    while let Some(name) = next_bracketed(forth)? {
        let is = |words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()));
        if is(openers) {
            depth += 1;
        } else if depth == 0 && (is(closers) || is(&[middle])) {
            return Ok(());
        } else if is(closers) {
            depth -= 1;
        }
    }
    let message = format!("the input ends before this has its {}", closers[0].to_uppercase());
    Err(forth.fail_at(Throw::OPEN_CONDITIONAL, message, start))
}

/// The next name that starts with `[`, from a later line if need be.
fn next_bracketed(forth: &mut System) -> Outcome<Option<Bytes>> {
    loop {
        match forth.parse_name() {
            name if name.first() == Some(&b'[') => return Ok(Some(name)),
            name if !name.is_empty() => continue,
            _ => forth.skip_lines_without(b'['),
        }
        if !forth.refill()? {
            return Ok(None);
        }
    }
}
