//! Extended characters, which are Unicode in UTF-8.

use crate::interpreter::builtin::{WordSet, word};
use unicode_width::UnicodeWidthChar;

pub static WORDS: WordSet = WordSet {
    name: "Extended characters",
    source: Some(("xchar.fs", include_str!("xchar.fs"))),
    prepare: None,
    words: &[word("xc-width", "( xc -- n )", "The columns that a character takes on a terminal.", |forth| {
        let character = u32::try_from(forth.pop()?).ok().and_then(char::from_u32);
        forth.push(character.and_then(UnicodeWidthChar::width).unwrap_or(1) as i64)
    })],
};
