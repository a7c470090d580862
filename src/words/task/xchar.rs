//! Extended characters, which are Unicode in UTF-8.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word};
use unicode_width::UnicodeWidthChar;

pub static WORDS: WordSet = WordSet {
    name: "Extended characters",
    sources: &[forth::XCHAR],
    prepare: None,
    words: &[word(
        "xc-width",
        "( xc -- n )",
        cells(1, 1),
        "The columns that a character takes on a terminal.",
        |forth| {
            let character = u32::try_from(forth.pop()?).ok().and_then(char::from_u32);
            forth.push(character.and_then(UnicodeWidthChar::width).unwrap_or(1) as i64)
        },
    )],
};
