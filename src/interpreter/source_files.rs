//! The file id of a file that is being interpreted.
//!
//! The whole text is read at once, and most programs never ask for the id, so a stream is made only
//! when one does. From then on that stands just after the current line, and the text follows its moves.

use super::input::SourceStream;
use super::{FileId, SourceKind, System};
use crate::runtime::Outcome;
use std::fs::File;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;

/// What a source holds in place of an id that nobody has asked for.
const UNASKED: i64 = -2;

impl System {
    /// Runs `action` with the text of a file that Rust has opened as the input source.
    pub fn with_open_file(
        &mut self,
        text: FileId,
        file: File,
        action: impl FnOnce(&mut System) -> Outcome,
    ) -> Outcome {
        self.input.unasked_files.push(Some(file));
        let outcome = self.with_file(text, UNASKED, |forth| forth.closing_source(action));
        self.input.unasked_files.pop();
        outcome
    }

    /// As [`System::with_open_file`], for the text of a stream from `start` on, if that has positions.
    pub fn with_stream(
        &mut self,
        text: FileId,
        id: i64,
        start: Option<i64>,
        action: impl FnOnce(&mut System) -> Outcome,
    ) -> Outcome {
        self.with_file(text, id, |forth| {
            forth.input.source.stream = start.map(|start| SourceStream { start, left_at: None });
            forth.place_stream()?;
            forth.closing_source(action)
        })
    }

    fn closing_source(&mut self, action: impl FnOnce(&mut System) -> Outcome) -> Outcome {
        let outcome = action(self).map_err(|throw| self.report(throw));
        let id = self.input.source.id;
        if id != UNASKED {
            let report = self.errors.last.clone();
            // The program may have closed it itself, or left no room on the stack to do so.
            let _: Outcome<[i64; 1]> = self.call_library("close-file", [id]);
            self.errors.last = report;
        }
        outcome
    }

    /// What SOURCE-ID gives.
    pub fn source_id(&mut self) -> Outcome<i64> {
        if let (UNASKED, SourceKind::File { file, .. }) = (self.input.source.id, self.input.source.kind)
            && let Some(opened) = self.input.unasked_files.last_mut().and_then(Option::take)
        {
            let name = self.sources.path(file).as_os_str().as_bytes().to_vec();
            let inputs = [name.as_ptr() as i64, name.len() as i64, opened.into_raw_fd().into()];
            [self.input.source.id] = self.call_library("(adopt-source)", inputs)?;
            self.input.source.stream = Some(SourceStream { start: 0, left_at: None });
            self.place_stream()?;
        }
        Ok(self.input.source.id)
    }

    /// Goes on from wherever the program has moved the source's stream.
    #[cold]
    pub(super) fn follow_stream(&mut self) -> Outcome {
        let Some(SourceStream { start, left_at }) = self.input.source.stream else { return Ok(()) };
        let [position, _, ior] = self.call_library("file-position", [self.input.source.id])?;
        if ior != 0 {
            self.input.source.stream = None;
        } else if Some(position) != left_at
            && let SourceKind::File { next, .. } = &mut self.input.source.kind
        {
            *next = (position - start).max(0) as usize;
        }
        Ok(())
    }

    /// Moves the source's stream to just after the current line.
    #[cold]
    pub(super) fn place_stream(&mut self) -> Outcome {
        let source = &mut self.input.source;
        let (Some(stream), SourceKind::File { next, .. }) = (&mut source.stream, source.kind) else {
            return Ok(());
        };
        let (position, id) = (*stream.left_at.insert(stream.start + next as i64), source.id);
        self.call_library("reposition-file", [position, 0, id]).map(|[_]| ())
    }
}
