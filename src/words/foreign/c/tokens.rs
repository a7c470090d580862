//! Reads a C declaration from the input, as tokens.

use crate::interpreter::{System, is_blank};
use crate::ir::Position;
use crate::runtime::{Cell, Outcome, Throw};

pub struct Token {
    pub text: String,
    pub position: Position,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Reads up to a `;`, or to the end of a line that closes the last parenthesis. Leaves out comments.
pub fn read(forth: &mut System) -> Outcome<Vec<Token>> {
    let (mut tokens, mut depth, mut in_comment) = (Vec::<Token>::new(), 0, false);
    loop {
        let area = forth.parse_area();
        let (length, is_token) = match &*area {
            [] if depth <= 0 && !in_comment && tokens.last().is_some_and(|last| last.text == ")") => {
                return Ok(tokens);
            }
            [] if forth.refill()? => continue,
            [] => {
                return Err(
                    forth.fail(Throw::END_OF_FILE, "the input ends before the `;` of a C declaration")
                );
            }
            [b'/', b'*', ..] | [b'*', b'/', ..] if in_comment == (area[0] == b'*') => {
                in_comment = !in_comment;
                (2, false)
            }
            [byte, ..] if in_comment || is_blank(*byte) => (1, false),
            [b'\\', ..] | [b'/', b'/', ..] => (area.len(), false),
            [b'.', b'.', b'.', ..] => (3, true),
            _ => (area.iter().take_while(|&&byte| is_name_byte(byte)).count().max(1), true),
        };
        forth.set(Cell::ToIn, forth.get(Cell::ToIn) + length as i64);
        if is_token {
            match area[0] {
                b';' => return Ok(tokens),
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
            forth.blame(area);
            let text = String::from_utf8_lossy(&area[..length]).into();
            tokens.push(Token { text, position: forth.input.source.token });
        }
    }
}
