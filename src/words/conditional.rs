//! Programming tools: conditional compilation.

use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::runtime::{Outcome, Throw};

pub static WORDS: WordSet = WordSet {
    name: "Conditional compilation",
    source: Some(("conditional.fs", include_str!("conditional.fs"))),
    prepare: None,
    words: &[
        word("[if]", "( flag -- )", "If the flag is zero, skip to [ELSE] or [THEN].", |forth| {
            if forth.pop()? == 0 { skip(forth) } else { Ok(()) }
        })
        .immediate(),
        word("[else]", "( -- )", "Skip to [THEN].", skip).immediate(),
        word("[then]", "( -- )", "End an [IF].", |_| Ok(())).immediate(),
    ],
};

/// Skips to the [ELSE] or [THEN] at this level.
fn skip(forth: &mut Forth) -> Outcome {
    let (start, mut depth) = (forth.input.source.token, 0usize);
    while let Some(name) = forth.next_name()? {
        let is = |words: &[&str]| {
            name[0] == b'[' && words.iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
        };
        if is(&["[if]", "[ifdef]", "[ifundef]"]) {
            depth += 1;
        } else if depth == 0 && is(&["[else]", "[then]", "[endif]"]) {
            return Ok(());
        } else if is(&["[then]", "[endif]"]) {
            depth -= 1;
        }
    }
    Err(forth.fail_at(Throw::OPEN_CONDITIONAL, "the input ends before this has its [THEN]", start))
}
