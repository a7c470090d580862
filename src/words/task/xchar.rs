//! Extended characters, which are Unicode in UTF-8.

use crate::forth;
use crate::interpreter::builtin::{WordSet, reading_leaf};
use crate::runtime::Task;
use unicode_width::UnicodeWidthChar;

pub static WORDS: WordSet = WordSet {
    name: "Extended characters",
    sources: &[forth::XCHAR],
    prepare: None,
    words: &[reading_leaf("(xc-width)", "( xc -- n )", 1, "Internal: XC-WIDTH of any character.", width)],
};

extern "C" fn width(_: &mut Task, code: i64, _: i64, _: i64) -> i64 {
    let character = u32::try_from(code).ok().and_then(char::from_u32);
    character.and_then(UnicodeWidthChar::width).unwrap_or(1) as i64
}
