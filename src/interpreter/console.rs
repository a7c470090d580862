//! Standard input and output. Output is buffered, and flushed before input is read.

use super::{Leaving, System};
use crate::runtime::os::{Interruptible, RawOutput};
use crate::runtime::{Outcome, Throw};
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};

const BUFFER_BYTES: usize = 32 << 10;

/// Gives the next line, or none at the end of input.
pub type LineReader = fn(&mut System) -> Outcome<Option<Vec<u8>>>;

type Diversion = fn(&mut System, &[u8]) -> Outcome;

pub struct Console {
    /// Takes what words print, in place of standard output.
    pub diversion: Option<Diversion>,
    pending: Vec<u8>,
    output: Box<dyn Write>,
    /// How much may wait in `pending`.
    capacity: usize,
    /// Someone is watching, so nothing waits in any buffer.
    unbuffered: bool,
    redirected: bool,
    /// Made on first use, since most programs never read.
    input: Option<BufReader<Box<dyn Read>>>,
    pub lines_read: usize,
    /// The last byte that went out was not the end of a line.
    pub line_is_open: bool,
    /// Reads lines of source in place of [`System::read_line`].
    pub editor: Option<LineReader>,
}

impl Default for Console {
    fn default() -> Console {
        Console {
            diversion: None,
            pending: Vec::new(),
            capacity: BUFFER_BYTES,
            redirected: false,
            unbuffered: io::stdout().is_terminal(),
            output: Box::new(Interruptible(RawOutput)),
            input: None,
            lines_read: 0,
            line_is_open: false,
            editor: None,
        }
    }
}

impl Console {
    /// Sends what has not gone out yet, and all later output, to `output`.
    pub fn redirect(&mut self, output: Box<dyn Write>) {
        (self.output, self.unbuffered, self.redirected) = (output, false, true);
    }

    /// Writes standard output through a buffer that other code uses too, so that the order is kept.
    pub fn share_buffer(&mut self, buffer: Box<dyn Write>) -> io::Result<()> {
        if !self.redirected {
            self.flush()?;
            (self.output, self.capacity, self.redirected) = (buffer, 0, true);
        }
        Ok(())
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match bytes {
            // EMIT would spend more on calling `memcpy` than on its byte.
            &[byte] => self.pending.push(byte),
            _ => self.pending.extend_from_slice(bytes),
        }
        match self.unbuffered {
            true => self.flush(),
            false if self.pending.len() >= self.capacity => self.hand_on(),
            false => Ok(()),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.hand_on().and_then(|()| self.output.flush())
    }

    fn hand_on(&mut self) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let written = self.output.write_all(&self.pending);
        self.line_is_open = !self.pending.ends_with(b"\n");
        self.pending.clear();
        written
    }

    /// Whether some of standard input has been read ahead.
    pub fn has_input(&self) -> bool {
        self.input.as_ref().is_some_and(|input| !input.buffer().is_empty())
    }

    /// Standard input, once everything that was written is out if it has to wait.
    pub fn reader(&mut self) -> io::Result<&mut BufReader<Box<dyn Read>>> {
        if !self.has_input() {
            self.flush()?;
        }
        Ok(self.input.get_or_insert_with(|| {
            BufReader::with_capacity(BUFFER_BYTES, Box::new(Interruptible(io::stdin())))
        }))
    }
}

impl System {
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Outcome {
        match self.console.diversion {
            Some(divert) => divert(self, bytes),
            None => self.console.write(bytes).map_err(|error| self.output_failed(error)),
        }
    }

    pub fn flush_output(&mut self) -> Outcome {
        self.console.flush().map_err(|error| self.output_failed(error))
    }

    pub fn print(&mut self, text: impl std::fmt::Display) -> Outcome {
        self.write(text.to_string().as_bytes())
    }

    /// A closed pipe ends the program quietly; anything else is an error.
    #[cold]
    pub fn output_failed(&mut self, error: io::Error) -> Throw {
        match error.kind() {
            io::ErrorKind::BrokenPipe => self.leave(Leaving::Bye(0)),
            _ if let Err(interrupt) = crate::runtime::check_interrupt() => interrupt,
            _ => self.fail(Throw::OUTPUT_ERROR, format!("input or output failed: {error}")),
        }
    }

    /// The bytes of standard input that are ready, waiting for some; none at its end.
    pub fn peek_input(&mut self) -> Outcome<&[u8]> {
        if let Err(error) = self.console.reader().and_then(|reader| reader.fill_buf().map(drop)) {
            return Err(self.output_failed(error));
        }
        Ok(self.console.input.as_ref().map_or(&[], BufReader::buffer))
    }

    pub fn consume_input(&mut self, count: usize) {
        if let Some(input) = &mut self.console.input {
            self.console.lines_read += memchr::memchr_iter(b'\n', &input.buffer()[..count]).count();
            input.consume(count);
        }
    }

    /// The next line of source from the user, or none at the end of input.
    pub(super) fn read_source_line(&mut self) -> Outcome<Option<Vec<u8>>> {
        if let Some(editor) = self.console.editor {
            return editor(self);
        }
        let mut line = Vec::new();
        Ok(self.read_line(&mut line, usize::MAX)?.then_some(line))
    }

    /// Reads a line of standard input and keeps its first `most` bytes. False at the end of input.
    pub fn read_line(&mut self, line: &mut Vec<u8>, most: usize) -> Outcome<bool> {
        crate::runtime::terminal::restore();
        let lines_before = self.console.lines_read;
        let mut found_any = false;
        while self.console.lines_read == lines_before {
            let ready = self.peek_input()?;
            let length = memchr::memchr(b'\n', ready).map_or(ready.len(), |end| end + 1);
            line.extend_from_slice(&ready[..length.min(most.saturating_add(2) - line.len())]);
            self.consume_input(length);
            found_any |= length > 0;
            // A last line without a terminator counts too.
            if length == 0 {
                self.console.lines_read += usize::from(found_any);
                break;
            }
        }
        line.truncate(super::sources::line_at(line, 0).0.len().min(most));
        Ok(found_any)
    }
}
