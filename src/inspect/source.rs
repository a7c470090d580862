//! Finds the text that a word or an operation came from.

use crate::dictionary::Meaning;
use crate::interpreter::{System, is_blank};
use crate::ir::{Position, WordId};
use std::fmt::Write;

/// A longer definition is cut, in case its end was compiled somewhere else.
const MOST_LINES: usize = 2000;

/// The names of a text, each with its offset.
pub fn names(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let parts = text.split(|&byte| is_blank(byte));
    let placed = parts.scan(0, |next, name| Some((std::mem::replace(next, *next + name.len() + 1), name)));
    placed.filter(|(_, name)| !name.is_empty())
}

/// The text of a file before a position, and from there on.
pub fn around(forth: &System, position: Position) -> (&[u8], &[u8]) {
    forth
        .sources
        .find(position)
        .map_or((&[], &[]), |(file, offset)| forth.sources.text(file).split_at(offset))
}

pub fn name_at(forth: &System, position: Position) -> &[u8] {
    around(forth, position).1.split(|&byte| is_blank(byte)).next().unwrap_or_default()
}

/// Where the text after a word's name starts, if the name stands where the word was defined.
pub fn after_name(forth: &System, word: WordId) -> Option<Position> {
    let entry = &forth.dictionary[word];
    // The position of a built-in word is the start of its line.
    let mut candidates =
        names(around(forth, entry.position).1).take(if forth.builtins.includes(word) { 3 } else { 1 });
    let (offset, name) = candidates.find(|(_, name)| entry.name.is_empty() || **name == *entry.name)?;
    Some(Position(entry.position.0 + (offset + name.len()) as u32))
}

/// The `file:line` of a word's definition.
pub fn place(forth: &System, word: WordId) -> String {
    match (&forth.dictionary[word].meaning, forth.builtins.declaration(word)) {
        (Meaning::Primitive(prim), _) => prim.origin.into(),
        (_, Some(builtin)) => format!("{}:{}", builtin.origin.file(), builtin.origin.line()),
        _ => forth
            .sources
            .locate(forth.dictionary[word].position)
            .map_or("an unknown place".into(), |location| {
                format!("{}:{}", location.path.display(), location.line_number)
            }),
    }
}

/// The position of the `;` that ends a definition, after any DOES> parts.
fn end_of(forth: &System, mut word: WordId) -> Position {
    loop {
        let Meaning::Colon(ops) = &forth.dictionary[word].meaning else {
            return forth.dictionary[word].position;
        };
        let end = ops.last().map_or(Position::default(), |op| op.position);
        let parts = ops
            .iter()
            .rev()
            .take_while(|op| op.position == end)
            .filter_map(|op| forth.dictionary.word_at(op.argument));
        match parts.filter(|&part| part > word && forth.dictionary[part].position == end).last() {
            Some(part) => word = part,
            None => return end,
        }
    }
}

/// The numbered lines of a definition, after the comment lines above it. None if no source is kept.
pub fn excerpt(forth: &System, word: WordId) -> Option<String> {
    let start = forth.sources.locate(forth.dictionary[word].position)?;
    let end = forth.sources.locate(end_of(forth, word)).filter(|end| end.file == start.file);
    let own = end.map_or(0, |end| end.line_number.saturating_sub(start.line_number)).min(MOST_LINES) + 1;
    let (before, _) = around(forth, forth.dictionary[word].position);
    let is_line_feed = |byte: &u8| *byte == b'\n';
    let comments = before.rsplit(is_line_feed).skip(1).take_while(|line| line.starts_with(b"\\ ")).count();
    let skipped: usize = before.rsplit(is_line_feed).take(comments + 1).map(|line| line.len() + 1).sum();
    let lines =
        forth.sources.text(start.file)[before.len() + 1 - skipped..].split(is_line_feed).take(comments + own);
    let mut text = String::new();
    for (number, line) in (start.line_number - comments..).zip(lines) {
        let _ = writeln!(text, "{number:>5} | {}", String::from_utf8_lossy(line).trim_end());
    }
    Some(text)
}
