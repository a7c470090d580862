//! All the source text read so far, so that a position can be shown long after.

use super::outline::{Outline, SavedText, public_name};
use crate::ir::Position;
use crate::runtime::{ImageReader, ImageWriter, damaged};
use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(u32);

struct File {
    path: PathBuf,
    text: Cow<'static, [u8]>,
    /// In an executable that has no text for it.
    outline: Option<Outline<'static>>,
    start: u32,
    first_line: usize,
    /// An offset and the line feeds before it, so that locating line after line takes linear time.
    counted: std::cell::Cell<(usize, usize)>,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    by_path: std::collections::HashMap<PathBuf, FileId, foldhash::fast::FixedState>,
    /// No definition has a position beyond this one.
    pub(super) needed: Position,
    /// The number of the newest line of a stream.
    stream_line: usize,
    /// What has been kept of streams since their unneeded lines were last dropped.
    stream_bytes: usize,
}

/// The lines of a stream that define nothing are dropped after this many bytes.
const STREAM_BYTES: usize = 4 << 10;
/// A comment may describe the definition that follows it, so it stays for longer.
const COMMENT_BYTES: usize = 64 << 10;

/// A position as people name it. Lines and columns count from one.
pub struct Location<'a> {
    pub file: FileId,
    pub path: &'a Path,
    pub line_number: usize,
    /// Without its terminator.
    pub line: &'a [u8],
    /// Bytes from the start of the line.
    pub offset: usize,
}

impl Location<'_> {
    pub fn column(&self) -> usize {
        String::from_utf8_lossy(&self.line[..self.offset]).chars().count() + 1
    }
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}", self.path.display(), self.line_number, self.column())
    }
}

/// The line that starts at `start` without its LF or CR LF, and where the next one starts.
pub fn line_at(text: &[u8], start: usize) -> (&[u8], usize) {
    let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
    let line = &text[start..end];
    (line.strip_suffix(b"\r").unwrap_or(line), (end + 1).min(text.len()))
}

impl Sources {
    /// Keeps a text whose first line has the given number. One that is kept already is used again.
    pub fn add(&mut self, path: &Path, text: Cow<'static, [u8]>, first_line: usize) -> FileId {
        let same =
            |id: &&FileId| self.text(**id) == &*text && self.files[id.0 as usize].first_line == first_line;
        if let Some(&id) = self.by_path.get(path).filter(same) {
            return id;
        }
        self.add_new(path, text, first_line)
    }

    fn add_new(&mut self, path: &Path, text: Cow<'static, [u8]>, first_line: usize) -> FileId {
        // Beyond 4 GiB of source, positions are no longer told apart.
        let start = self.files.last().map_or(1, |last| last.start.saturating_add(last.text.len() as u32 + 1));
        let id = FileId(self.files.len() as u32);
        self.files.push(File {
            path: path.into(),
            text,
            outline: None,
            start,
            first_line,
            counted: Default::default(),
        });
        self.by_path.insert(path.into(), id);
        id
    }

    /// A text among `built_in` is saved as its index there. Others are left out, unless they are asked for.
    pub(super) fn save(
        &self,
        image: &mut ImageWriter,
        built_in: &[&[u8]],
        with_source: bool,
    ) -> io::Result<()> {
        let mut rooms = vec![Vec::new(); self.files.len()];
        let mut files = Vec::new();
        for (file, room) in self.files.iter().zip(&mut rooms) {
            let text = match built_in.iter().position(|&text| *text == *file.text) {
                Some(index) => SavedText::BuiltIn(index),
                None if with_source => SavedText::Whole(&file.text),
                None => SavedText::Outline(Outline::of(&file.text, room)),
            };
            files.push((public_name(&file.path).as_os_str().as_bytes(), text, file.start, file.first_line));
        }
        // Later positions follow those of the last file, whose length is not saved.
        let end = self.files.last().map_or(1, |last| last.start.saturating_add(last.text.len() as u32 + 1));
        files.push((&[], SavedText::Whole(&[]), end, 1));
        image.value(&files)
    }

    /// The texts stay in the image's file.
    pub(super) fn restore(&mut self, image: &mut ImageReader, built_in: &[&'static [u8]]) -> io::Result<()> {
        for (path, text, start, first_line) in image.value::<Vec<(&[u8], _, _, _)>>()? {
            let (text, outline) = match text {
                SavedText::BuiltIn(index) => (*built_in.get(index).ok_or_else(damaged)?, None),
                SavedText::Whole(text) => (text, None),
                SavedText::Outline(outline) => (&[][..], Some(outline)),
            };
            let (path, text) = (OsStr::from_bytes(path).into(), text.into());
            self.files.push(File { path, text, outline, start, first_line, counted: Default::default() });
        }
        Ok(())
    }

    /// A position as `file:line:column`, even where the text is not kept.
    pub fn place(&self, position: Position) -> Option<String> {
        let file = &self.files[self.files.partition_point(|file| file.start <= position.0).checked_sub(1)?];
        let Some(outline) = &file.outline else { return Some(self.locate(position)?.to_string()) };
        let (lines, bytes) = outline.locate((position.0 - file.start) as usize);
        Some(format!("{}:{}:{}", file.path.display(), file.first_line + lines, bytes + 1))
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Drops all but the first `count` texts, unless `in_use` lies in one of the others.
    pub fn truncate(&mut self, count: usize, in_use: Position) {
        if self.files.get(count).is_some_and(|file| in_use.0 < file.start) {
            self.files.drain(count..).for_each(|file| _ = self.by_path.remove(&file.path));
        }
    }

    /// Notes that a definition refers to a position, whose text must then stay.
    #[inline]
    pub(super) fn note_needed(&mut self, position: Position) {
        self.needed = self.needed.max(position);
    }

    /// Says that everything so far is needed.
    pub(super) fn keep_all(&mut self) {
        self.needed = self
            .files
            .last()
            .map_or(Position::default(), |last| Position(last.start.saturating_add(last.text.len() as u32)));
    }

    pub(super) fn stream_line(&self) -> usize {
        self.stream_line
    }

    /// Now and then drops what comes after the line of a stream, or the file, that is needed or `in_use`.
    pub(super) fn trim_stream(&mut self, path: &Path, in_use: Position) {
        if self.stream_bytes < STREAM_BYTES {
            return;
        }
        let text = self.files.last().map_or(&[][..], |last| last.text.trim_ascii_end());
        let last_line = &text[memchr::memrchr(b'\n', text).map_or(0, |end| end + 1)..];
        if last_line.starts_with(b"\\ ") && self.stream_bytes < COMMENT_BYTES {
            return;
        }
        let Some((FileId(index), offset)) = self.find(self.needed.max(in_use)) else { return };
        self.truncate(index as usize + 1, Position::default());
        let file = &mut self.files[index as usize];
        if file.path == path {
            let (_, end) = line_at(&file.text, offset);
            file.text.to_mut().truncate(end);
            file.text.to_mut().shrink_to_fit();
            file.counted.take();
        }
        (self.stream_line, self.stream_bytes) = (0, 0);
    }

    /// Keeps one more line of a stream, and gives its position.
    pub fn add_line(&mut self, path: &Path, line: &[u8], line_number: usize) -> Position {
        let follows = self.stream_line != 0 && line_number == self.stream_line + 1;
        if !follows || self.files.last().is_none_or(|last| last.path != path) {
            self.add_new(path, Cow::Owned(Vec::new()), line_number);
        }
        self.stream_line = line_number;
        self.stream_bytes += line.len() + 1;
        let id = FileId(self.files.len() as u32 - 1);
        let position = self.position(id, self.text(id).len());
        self.files[id.0 as usize].text.to_mut().extend(line.iter().chain(b"\n"));
        position
    }

    pub fn text(&self, file: FileId) -> &[u8] {
        &self.files[file.0 as usize].text
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.0 as usize].path
    }

    pub fn position(&self, file: FileId, offset: usize) -> Position {
        Position(self.files[file.0 as usize].start.saturating_add(offset as u32))
    }

    /// The file that holds a position, and the offset in it.
    pub fn find(&self, position: Position) -> Option<(FileId, usize)> {
        let index = self.files.partition_point(|file| file.start <= position.0).checked_sub(1)?;
        let offset = (position.0 - self.files[index].start) as usize;
        (position.0 < u32::MAX && offset <= self.files[index].text.len())
            .then_some((FileId(index as u32), offset))
    }

    pub fn locate(&self, position: Position) -> Option<Location<'_>> {
        let (file, offset) = self.find(position)?;
        let File { path, text, first_line, counted, .. } = &self.files[file.0 as usize];
        let start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |end| end + 1);
        let (from, before) = Some(counted.get()).filter(|&(from, _)| from <= start).unwrap_or_default();
        counted.set((start, before + memchr::memchr_iter(b'\n', &text[from..start]).count()));
        let line_number = first_line + counted.get().1;
        let (line, _) = line_at(text, start);
        Some(Location { file, path, line_number, line, offset: (offset - start).min(line.len()) })
    }
}
