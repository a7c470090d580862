//! How Rust prints, reads and writes out buffers: through the words of the run-time library.

use super::System;
use crate::runtime::{Area, Cell, Outcome, Throw, User};
use std::io::Write;

/// The library's own words need no more of a stack than this many items.
const WORKING_ROOM: i64 = 64;

/// Gives the next line, or none at the end of input.
pub type LineReader = fn(&mut System) -> Outcome<Option<Vec<u8>>>;

#[derive(Default)]
pub struct Console {
    /// The lines of standard input that have been taken, as source or by the program.
    pub lines_read: usize,
    /// Reads lines of source in place of standard input.
    pub editor: Option<LineReader>,
}

impl System {
    /// Runs the built-in word of this name on some cells, and gives its results.
    pub fn call_library<const TAKEN: usize, const GIVEN: usize>(
        &mut self,
        name: &str,
        inputs: [i64; TAKEN],
    ) -> Outcome<[i64; GIVEN]> {
        let word = self.builtin(name)?;
        self.push_all(inputs)?;
        self.execute(word)?;
        self.pop_all()
    }

    /// Runs a word of the library, if it has anything to do, whatever the stacks have come to.
    fn tidy_up(&mut self, needed: bool, name: &str) -> Outcome {
        if !needed {
            return Ok(());
        }
        let stacks = [self.data(), self.floats(), self.locals()];
        let pointers = stacks.map(|stack| stack.pointer());
        for stack in stacks {
            if !(0..=stack.capacity() as i64 - WORKING_ROOM).contains(&stack.depth()) {
                // The items are lost to an error already.
                stack.clear();
            }
        }
        let outcome = self.call_library(name, []).map(|[]| ());
        for (stack, pointer) in [self.data(), self.floats(), self.locals()].into_iter().zip(pointers) {
            stack.set_pointer(pointer);
        }
        outcome
    }

    /// Prints as TYPE does.
    pub fn write(&mut self, bytes: &[u8]) -> Outcome {
        self.call_library("type", [bytes.as_ptr() as i64, bytes.len() as i64]).map(|[]| ())
    }

    pub fn print(&mut self, text: impl std::fmt::Display) -> Outcome {
        self.write(text.to_string().as_bytes())
    }

    fn may_hold_output(&self) -> bool {
        self.get(Cell::OutputWaiting) != 0 || self.output_is_diverted()
    }

    /// Moves what has been printed into the buffer that C prints to, before C goes on.
    pub fn hand_on_output(&mut self) -> Outcome {
        self.tidy_up(self.get(Cell::OutputWaiting) != 0, "(hand-on-output)")
    }

    pub fn flush_output(&mut self) -> Outcome {
        self.tidy_up(self.may_hold_output(), "(flush-output)")
    }

    /// As [`System::flush_output`], but without waiting again for a reader that was slow when an interrupt came.
    pub fn finish_output(&mut self) -> Outcome {
        self.tidy_up(self.may_hold_output(), "(finish-output)")
    }

    /// Gets ready for another process to use the same output, input and files.
    pub fn flush_files(&mut self) -> Outcome {
        self.tidy_up(self.get(Cell::OpenFiles) != 0, "(flush-files)")?;
        self.tidy_up(self.get(Cell::InputStarted) != 0, "(release-input)")?;
        self.flush_output()
    }

    /// Writes out every buffer, even if one fails, and gives the first error.
    pub fn finish(&mut self) -> Outcome {
        let mut first_error = None;
        for (needed, name) in [
            (self.get(Cell::BlockFile) != 0, "save-buffers"),
            (self.get(Cell::OpenFiles) != 0, "(finish-files)"),
            (self.get(Cell::InputStarted) != 0, "(release-input)"),
            (self.may_hold_output(), "(finish-output)"),
        ] {
            if let Err(throw) = self.tidy_up(needed, name) {
                first_error.get_or_insert_with(|| (throw, self.errors.last.clone()));
            }
        }
        let Some((throw, report)) = first_error else { return Ok(()) };
        self.errors.last = report;
        Err(throw)
    }

    /// Whether the last byte that went to standard output did not end a line, which the caller then does.
    pub fn take_open_line(&mut self) -> bool {
        self.call_library("(take-open-line)", []).is_ok_and(|[flag]| flag != 0)
    }

    /// Erases what the library holds of past input, output and freed blocks. Fails if a file is still in use.
    pub fn forget_buffers(&mut self) -> Outcome {
        let [redirected, name, length] = self.call_library("(forget-buffers)", [])?;
        let objection = if redirected != 0 {
            "OUTFILE-ID is not standard output; set it in the entry word".into()
        } else if name != 0 {
            let name = String::from_utf8_lossy(&self.machine.memory.bytes(name, length)?).into_owned();
            format!("`{name}` is still open; close it, and open it again in the entry word")
        } else {
            return Ok(());
        };
        Err(self.fail(Throw::FILE_ERROR, objection))
    }

    /// Sends all later standard output to `sink`.
    pub fn divert_output(&mut self, sink: Box<dyn Write>) -> Outcome {
        self.flush_output()?;
        self.task.divert(sink);
        Ok(())
    }

    pub fn output_is_diverted(&self) -> bool {
        self.user(User::Diversion) != 0
    }

    /// The next line of source from the user, or none at the end of input.
    pub(super) fn read_source_line(&mut self) -> Outcome<Option<Vec<u8>>> {
        if let Some(editor) = self.console.editor {
            return editor(self);
        }
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            let [address, length, lines] = self.call_library("(source-part)", [])?;
            self.console.lines_read += lines as usize;
            if length == 0 && line.is_empty() {
                return Ok(None);
            } else if length == 0 {
                // A last line without a terminator counts too.
                self.console.lines_read += 1;
                break;
            }
            if line.len() > self.machine.memory.area(Area::Input).len() {
                return Err(self.line_too_long());
            }
            line.try_reserve(length as usize).map_err(|_| Throw::OUT_OF_MEMORY)?;
            line.extend_from_slice(&self.machine.memory.bytes(address, length)?);
        }
        line.truncate(super::sources::line_at(&line, 0).0.len());
        Ok(Some(line))
    }
}
