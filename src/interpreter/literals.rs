//! What a token means when it is not the name of a word.

use super::System;
use super::number::{self, Number};
use crate::ir::WordId;
use crate::runtime::{Bytes, Cell, Outcome, User};

/// Each prefix, with the words that parse the rest while interpreting and while compiling.
const PREFIXES: [(&str, [&str; 2]); 8] = [
    ("\"", ["s\\\""; 2]),
    ("``", ["'", "[']"]),
    ("`", ["'", "[']"]),
    ("->", ["to"; 2]),
    ("+>", ["+to"; 2]),
    ("=>", ["is"; 2]),
    ("@>", ["action-of"; 2]),
    ("'>", ["addr"; 2]),
];

impl System {
    /// Reads a literal in the present BASE, and leaves in DPL where its point was.
    #[inline]
    pub fn parse_number(&mut self, text: &[u8]) -> Option<Number> {
        let number = number::parse(text, self.user(User::Base))?;
        if !self.builtins.is_reading() {
            self.set_user(
                User::Places,
                if let Number::Double(_, places) = number { places as i64 } else { -1 },
            );
        }
        Some(number)
    }

    /// For a token such as `->x` or `"text"`: the word that parses it, with >IN after the prefix.
    #[cold]
    pub(super) fn word_for_prefix(&mut self, token: Bytes) -> Outcome<WordId> {
        let fits = |prefix: &str| {
            token.starts_with(prefix.as_bytes()) && (prefix == "\"" || token.len() > prefix.len())
        };
        let Some((prefix, words)) = PREFIXES.iter().find(|(prefix, _)| fits(prefix)) else {
            return Err(self.undefined(token));
        };
        let word = self.builtin(words[usize::from(self.is_compiling())])?;
        self.set(Cell::ToIn, token.address() - self.input.source.line.address() + prefix.len() as i64);
        Ok(word)
    }
}
