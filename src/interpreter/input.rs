//! The input source: what is being interpreted, and parsing it.

use super::System;
use super::sources::{FileId, line_at};
use crate::ir::Position;
use crate::runtime::{Area, Bytes, Cell, Memory, Outcome, Throw};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    /// Standard input.
    User,
    /// A string, as from EVALUATE.
    Text,
    /// The block whose number is in BLK.
    Block,
    /// A kept text, with the offsets of the current and the next line.
    File { file: FileId, line: usize, next: usize },
}

#[derive(Clone, Copy)]
pub struct Source {
    pub kind: SourceKind,
    /// What SOURCE-ID gives, once [`System::source_id`] has seen to it.
    pub(super) id: i64,
    pub(super) stream: Option<SourceStream>,
    pub line: Bytes,
    /// Nowhere for a string, whose tokens are blamed on the one that evaluates it.
    pub line_position: Position,
    /// The token that the interpreter is working on.
    pub token: Position,
    /// Where this source's lines go in the input area.
    buffer: usize,
}

/// The stream of a file whose id a program has.
#[derive(Clone, Copy)]
pub(super) struct SourceStream {
    /// Where in the file the text starts.
    pub start: i64,
    /// Where the interpreter last put the stream; none before the first line.
    pub left_at: Option<i64>,
}

impl Source {
    /// Puts the line where SOURCE finds it.
    #[inline]
    fn publish_line(&self, memory: &Memory) {
        memory.set(Cell::LineAddress, self.line.address());
        memory.set(Cell::LineLength, self.line.len() as i64);
    }

    #[inline]
    fn replace_line(&mut self, memory: &Memory, line: &[u8], position: Position) -> Outcome {
        memory.rewind(Area::Input, self.buffer);
        memory.set(Cell::ToIn, 0);
        (self.line, self.line_position) = (memory.keep(Area::Input, line)?, position);
        self.publish_line(memory);
        Ok(())
    }
}

/// Which source, which of its lines, and how far into that.
pub type InputPlace = [i64; 3];

/// A loop over the source text, such as `[do]` starts.
#[derive(Clone, Copy)]
pub struct SourceLoop {
    pub start: InputPlace,
    /// The limit and the index.
    pub count: Option<[i64; 2]>,
}

/// Makes a block the input, if there is one of that number.
type BlockReader = fn(&mut System, i64) -> Outcome<bool>;

pub struct Input {
    pub enter_block: Option<BlockReader>,
    pub source: Source,
    /// The sources that wait for this one to end, outermost first.
    pub outer: Vec<Source>,
    /// The files that are being included, each until its id is asked for.
    pub(super) unasked_files: Vec<Option<std::fs::File>>,
    /// Innermost last. A loop ends with its source.
    pub loops: Vec<SourceLoop>,
}

impl Default for Input {
    fn default() -> Input {
        let (line_position, token) = Default::default();
        Input {
            source: Source {
                kind: SourceKind::User,
                id: 0,
                stream: None,
                line: Bytes::EMPTY,
                line_position,
                token,
                buffer: 0,
            },
            outer: Vec::new(),
            unasked_files: Vec::new(),
            loops: Vec::new(),
            enter_block: None,
        }
    }
}

impl Input {
    /// Innermost first.
    pub fn all(&self) -> impl Iterator<Item = &Source> {
        [&self.source].into_iter().chain(self.outer.iter().rev())
    }

    /// The innermost file being read.
    pub fn file(&self) -> Option<FileId> {
        self.all().find_map(|source| match source.kind {
            SourceKind::File { file, .. } => Some(file),
            _ => None,
        })
    }
}

/// As in Gforth, every control character separates names.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl System {
    /// Runs `action` with another input source, and puts the present one back whatever happens.
    pub fn with_source<T>(
        &mut self,
        kind: SourceKind,
        id: i64,
        line: Bytes,
        action: impl FnOnce(&mut System) -> Outcome<T>,
    ) -> Outcome<T> {
        let (buffer, definitions) = (self.machine.memory.used(Area::Input), self.compiler.depth());
        let loops = self.input.loops.len();
        let saved = [Cell::ToIn, Cell::Block].map(|cell| (cell, self.get(cell)));
        let source = Source {
            kind,
            id,
            stream: None,
            line,
            line_position: Position::default(),
            token: self.input.source.token,
            buffer,
        };
        self.input.outer.push(std::mem::replace(&mut self.input.source, source));
        saved.iter().for_each(|&(cell, _)| self.set(cell, 0));
        self.input.source.publish_line(&self.machine.memory);
        let outcome = action(self).map_err(|throw| self.report(throw));
        if outcome.is_err() {
            self.abandon_definitions(definitions);
        }
        self.input.source = self.input.outer.pop().expect("it was pushed above");
        self.input.loops.truncate(loops);
        self.input.source.publish_line(&self.machine.memory);
        saved.iter().for_each(|&(cell, value)| self.set(cell, value));
        self.machine.memory.rewind(Area::Input, buffer);
        outcome
    }

    /// Makes the next line the input, if there is one.
    pub fn refill(&mut self) -> Outcome<bool> {
        if self.input.source.stream.is_none() {
            return self.next_line();
        }
        self.follow_stream()?;
        let refilled = self.next_line()?;
        self.place_stream().map(|()| refilled)
    }

    fn next_line(&mut self) -> Outcome<bool> {
        match self.input.source.kind {
            SourceKind::Text => Ok(false),
            SourceKind::Block => self.enter_block(self.get(Cell::Block).wrapping_add(1)),
            SourceKind::File { file, next, .. } if next >= self.sources.text(file).len() => {
                // As in Gforth, nothing is left of the last line.
                self.set(Cell::ToIn, self.input.source.line.len() as i64);
                Ok(false)
            }
            SourceKind::File { file, next: start, .. } => {
                let (line, next) = line_at(self.sources.text(file), start);
                self.input.source.kind = SourceKind::File { file, line: start, next };
                let kept = self.input.source.replace_line(
                    &self.machine.memory,
                    line,
                    self.sources.position(file, start),
                );
                kept.map(|()| true).map_err(|_| self.line_too_long())
            }
            SourceKind::User => {
                let Some(line) = self.read_source_line()? else { return Ok(false) };
                let (line, number) = (skip_byte_order_mark(&line), self.console.lines_read);
                let path = Path::new("<stdin>");
                if !self.compiler.is_open() {
                    self.sources.trim_stream(path, self.newest_outer_position());
                }
                let position = self.sources.add_line(path, line, number);
                self.set_line(line, position).map(|()| true)
            }
        }
    }

    /// A position in the newest text that a source around this one is reading.
    fn newest_outer_position(&self) -> Position {
        let positions = self.input.outer.iter().map(|source| match source.kind {
            SourceKind::File { file, .. } => self.sources.position(file, 0),
            _ => source.line_position,
        });
        positions.max().unwrap_or_default()
    }

    /// Makes a copy of `line` the input.
    pub fn set_line(&mut self, line: &[u8], position: Position) -> Outcome {
        let kept = self.input.source.replace_line(&self.machine.memory, line, position);
        kept.map_err(|_| self.line_too_long())
    }

    #[cold]
    pub(super) fn line_too_long(&mut self) -> Throw {
        let most = self.machine.memory.area(Area::Input).len() >> 20;
        self.fail(Throw::STRING_OVERFLOW, format!("a line of source is longer than {most} MiB"))
    }

    fn enter_block(&mut self, block: i64) -> Outcome<bool> {
        self.input.enter_block.map_or(Ok(false), |enter| enter(self, block))
    }

    pub fn place_in_input(&self) -> InputPlace {
        let (source, offset) = (self.input.source, self.get(Cell::ToIn));
        match source.kind {
            SourceKind::File { file, line, .. } => {
                [self.sources.position(file, 0).0.into(), line as i64, offset]
            }
            SourceKind::Block => [-1, self.get(Cell::Block), offset],
            SourceKind::User => [source.line.address(), self.sources.stream_line() as i64, offset],
            SourceKind::Text => [source.line.address(), 0, offset],
        }
    }

    /// False if the place is in another source, or in a line that is gone.
    pub fn return_to_place(&mut self, [source, line, offset]: InputPlace) -> Outcome<bool> {
        let [present_source, present_line, _] = self.place_in_input();
        let found = match self.input.source.kind {
            _ if source != present_source => false,
            _ if line == present_line => true,
            SourceKind::File { file, .. } => {
                self.input.source.kind = SourceKind::File { file, line: line as usize, next: line as usize };
                self.refill()?
            }
            SourceKind::Block => self.enter_block(line)?,
            _ => false,
        };
        if found {
            self.set(Cell::ToIn, offset);
        }
        Ok(found)
    }

    /// In a file, passes over the coming lines up to one that has this byte.
    pub fn skip_lines_without(&mut self, byte: u8) {
        if let SourceKind::File { file, next, .. } = &mut self.input.source.kind {
            let rest = self.sources.text(*file).get(*next..).unwrap_or_default();
            let before = &rest[..memchr::memchr(byte, rest).unwrap_or(rest.len())];
            *next += memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        }
    }

    /// Whether this is the last line of a file that has anything in it.
    pub fn is_at_last_line(&self) -> bool {
        let SourceKind::File { file, next, .. } = self.input.source.kind else { return false };
        self.sources.text(file).iter().skip(next).all(|&byte| is_blank(byte))
    }

    /// What is left of the line.
    #[inline]
    pub fn parse_area(&self) -> Bytes {
        let line = self.input.source.line;
        line.part((self.get(Cell::ToIn) as usize).min(line.len())..line.len())
    }

    /// Takes `skipped` bytes, then the `length` that it gives, then one delimiter if the line goes on.
    #[inline]
    pub fn consume(&mut self, skipped: usize, length: usize) -> Bytes {
        let area = self.parse_area();
        let left = area.len().saturating_sub(skipped + length + 1);
        self.set(Cell::ToIn, (self.input.source.line.len() - left) as i64);
        area.part(skipped..skipped + length)
    }

    /// The next name, which is empty at the end of the line.
    #[inline]
    pub fn parse_name(&mut self) -> Bytes {
        let line = self.input.source.line;
        let (bytes, mut start) = (&*line, (self.get(Cell::ToIn) as usize).min(line.len()));
        while start < bytes.len() && is_blank(bytes[start]) {
            start += 1;
        }
        let mut end = start;
        while end < bytes.len() && !is_blank(bytes[end]) {
            end += 1;
        }
        self.set(Cell::ToIn, (end + 1).min(bytes.len()) as i64);
        line.part(start..end)
    }

    /// The next name, which must be on this line.
    pub fn expect_name(&mut self) -> Outcome<Bytes> {
        Some(self.parse_name()).filter(|name| !name.is_empty()).ok_or(Throw::NAME_MISSING)
    }

    /// The next name, from a later line if need be; none at the end of the source.
    pub fn next_name(&mut self) -> Outcome<Option<Bytes>> {
        loop {
            let name = self.parse_name();
            if !name.is_empty() {
                return Ok(Some(name));
            }
            if !self.refill()? {
                return Ok(None);
            }
        }
    }

    /// The text up to `delimiter` or the end of the line, and whether the delimiter was there.
    pub fn parse(&mut self, delimiter: u8) -> (Bytes, bool) {
        let area = self.parse_area();
        let end = if delimiter == b' ' {
            area.iter().position(|&byte| is_blank(byte))
        } else {
            memchr::memchr(delimiter, &area)
        };
        (self.consume(0, end.unwrap_or(area.len())), end.is_some())
    }

    /// Blames what follows on `name`, a part of the current line.
    #[inline]
    pub fn blame(&mut self, name: Bytes) {
        let source = &mut self.input.source;
        if source.line_position != Position::default() {
            let offset = name.address() - source.line.address();
            source.token = Position(source.line_position.0.saturating_add(offset as u32));
        }
    }
}

pub fn skip_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
}
