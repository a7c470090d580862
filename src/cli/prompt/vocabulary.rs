//! What the editor knows of the search order: names to complete, and a colour for each.

use pathforth::dictionary::{Meaning, Word};
use pathforth::interpreter::{System, number};
use pathforth::runtime::User;
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::{Context, Helper, hint::Hinter, validate::Validator};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Each is its parameter of the terminal's "select graphic rendition".
#[derive(Clone, Copy)]
enum Colour {
    Plain = 0,
    NewName = 1,
    Comment = 2,
    Unknown = 31,
    Text = 32,
    Data = 33,
    Primitive = 34,
    Immediate = 35,
    Number = 36,
}

const DEFINERS: [&str; 12] = [
    ":",
    "create",
    "variable",
    "2variable",
    "fvariable",
    "constant",
    "2constant",
    "fconstant",
    "value",
    "defer",
    "marker",
    "buffer:",
];
const INCLUDERS: [&str; 2] = ["include", "require"];

pub struct Vocabulary {
    /// By name in lower case.
    words: BTreeMap<String, (String, Colour)>,
    base: i64,
}

fn colour_of(word: &Word) -> Colour {
    match word.meaning {
        _ if word.immediate => Colour::Immediate,
        Meaning::Primitive(_) => Colour::Primitive,
        Meaning::Constant(_) | Meaning::Created { .. } => Colour::Data,
        _ => Colour::Plain,
    }
}

impl Vocabulary {
    pub fn of(forth: &mut System) -> Vocabulary {
        let mut order = forth.order().map(<[_]>::to_vec).unwrap_or_default();
        let (dictionary, mut words) = (&forth.dictionary, BTreeMap::new());
        order.dedup();
        for word in order.into_iter().rev().flat_map(|list| dictionary.lists.words(list)) {
            let (name, colour) =
                (dictionary[word].display_name(), colour_of(&dictionary[dictionary.resolve(word)]));
            words.entry(name.to_ascii_lowercase()).or_insert_with(|| (name.into_owned(), colour));
        }
        Vocabulary { words, base: forth.user(User::Base) }
    }

    /// The colour of what `text` starts with, and how far that goes. `defined` are this line's new names.
    fn classify(&self, text: &str, previous: &str, defined: &mut Vec<String>) -> (Colour, usize) {
        let length = text.find(|each: char| each <= ' ').unwrap_or(text.len());
        let name = text[..length].to_ascii_lowercase();
        let up_to = |delimiter| text[length..].find(delimiter).map_or(text.len(), |end| length + end + 1);
        let known = self.words.get(&name).map(|&(_, colour)| colour);
        match name.as_str() {
            _ if DEFINERS.contains(&previous) => {
                defined.push(name);
                (Colour::NewName, length)
            }
            _ if INCLUDERS.contains(&previous) || ["char", "[char]"].contains(&previous) => {
                (Colour::Text, length)
            }
            "\\" => (Colour::Comment, up_to('\n')),
            "(" => (Colour::Comment, up_to(')')),
            ".(" => (Colour::Text, up_to(')')),
            _ if known.is_some() && name.ends_with('"') => (Colour::Text, up_to('"')),
            _ if defined.contains(&name) => (Colour::Plain, length),
            _ => {
                let number = || number::parse(&text.as_bytes()[..length], self.base).map(|_| Colour::Number);
                (known.or_else(number).unwrap_or(Colour::Unknown), length)
            }
        }
    }
}

impl Highlighter for Vocabulary {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        let (mut shown, mut rest, mut previous, mut defined) =
            (String::new(), line, String::new(), Vec::new());
        while let Some(start) = rest.find(|each: char| each > ' ') {
            let (blanks, text) = rest.split_at(start);
            let (colour, length) = self.classify(text, &previous, &mut defined);
            shown += &format!("{blanks}\x1b[{}m{}\x1b[0m", colour as u8, &text[..length]);
            (previous, rest) = (text[..length].to_ascii_lowercase(), &text[length..]);
        }
        (shown + rest).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].rfind(|each: char| each <= ' ').map_or(0, |blank| blank + 1);
        let previous = line[..start].split_whitespace().next_back().unwrap_or_default();
        if INCLUDERS.contains(&previous.to_ascii_lowercase().as_str()) {
            let (start, files) = FilenameCompleter::new().complete_path(line, cursor)?;
            return Ok((start, files.into_iter().map(|file| file.replacement).collect()));
        }
        let prefix = line[start..cursor].to_ascii_lowercase();
        let matches = self.words.range(prefix.clone()..).take_while(|(key, _)| key.starts_with(&prefix));
        Ok((start, matches.map(|(_, (name, _))| name.clone()).collect()))
    }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Validator for Vocabulary {}

impl Helper for Vocabulary {}
