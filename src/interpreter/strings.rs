//! String literals in the source, with and without escapes.

use super::System;
use super::number;
use crate::runtime::{Bytes, Cell, Outcome, Throw};

impl System {
    /// The text up to the closing quotation mark.
    pub fn parse_string(&mut self) -> Outcome<Bytes> {
        let (text, closed) = self.parse(b'"');
        self.check_closed(closed).map(|()| text)
    }

    /// The text up to the closing quotation mark, with its escapes replaced.
    pub fn parse_escaped(&mut self) -> Outcome<Vec<u8>> {
        self.append_escaped(Vec::new())
    }

    fn append_escaped(&mut self, mut text: Vec<u8>) -> Outcome<Vec<u8>> {
        let area = self.parse_area();
        let length = unescape_string(&area, &mut text);
        self.consume(0, length);
        self.check_closed(length < area.len()).map(|()| text)
    }

    /// The whole of a string with escapes, given its start with or without the opening quotation mark.
    pub(super) fn scan_string(&mut self, start: Bytes) -> Outcome<Vec<u8>> {
        let start = start.part(usize::from(start.starts_with(b"\""))..start.len());
        let (line, mut text) = (self.input.source.line, Vec::new());
        let end = start.address() + start.len() as i64;
        if start.address() >= line.address() && (end..=end + 1).contains(&self.parse_area().address()) {
            // It has just been parsed, and the blank after it may be part of the string.
            self.set(Cell::ToIn, start.address() - line.address());
        } else if unescape_string(&start, &mut text) < start.len() {
            return Ok(text);
        }
        self.append_escaped(text)
    }

    /// As in Gforth, the end of a line ends a string too; but a file that stops there was cut short.
    fn check_closed(&mut self, closed: bool) -> Outcome {
        if closed || !self.is_at_last_line() {
            return Ok(());
        }
        Err(self.fail(Throw::END_OF_FILE, "the input ends before this string has its closing quotation mark"))
    }
}

/// Appends what `source` stands for up to a quotation mark or its end, and gives how far that is.
fn unescape_string(source: &[u8], text: &mut Vec<u8>) -> usize {
    let mut rest = source;
    while let [byte, after @ ..] = rest
        && *byte != b'"'
    {
        rest = match (byte, after) {
            (b'\\', [_, ..]) => unescape(after, text),
            _ => {
                text.push(*byte);
                after
            }
        };
    }
    source.len() - rest.len()
}

/// Appends what the escape at the start of `rest` stands for, and gives what follows it.
fn unescape<'a>(rest: &'a [u8], text: &mut Vec<u8>) -> &'a [u8] {
    let mut value = 0;
    let mut digits = |skipped: usize, most: usize, base| {
        let digits = &rest[skipped..];
        &digits[number::accumulate(&mut value, &digits[..digits.len().min(most)], base)..]
    };
    let after = match rest[0] {
        b'x' => digits(1, 2, 16),
        b'u' => digits(1, 4, 16),
        b'U' => digits(1, 8, 16),
        b'0'..=b'7' => digits(0, 3, 8),
        _ => &rest[1..],
    };
    match rest[0] {
        b'x' | b'0'..=b'7' => text.push(value as u8),
        b'u' | b'U' => text
            .extend(char::from_u32(value as u32).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes()),
        b'm' => text.extend(b"\r\n"),
        letter => {
            let known = b"abeflnqrtvz".iter().position(|&each| each == letter);
            text.push(known.map_or(letter, |index| b"\x07\x08\x1B\x0C\n\n\"\r\t\x0B\0"[index]));
        }
    }
    after
}
