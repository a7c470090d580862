//! One open file, buffered in both directions.

use crate::runtime::os::Interruptible;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::process::Child;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Stream {
    pub path: PathBuf,
    reader: BufReader<Interruptible<File>>,
    pending: Vec<u8>,
    writable: bool,
    /// The command at the other end of a pipe.
    pub child: Option<Child>,
    /// While it is being included: where in the file the source text starts.
    pub included_at: Option<u64>,
}

impl Stream {
    pub fn new(path: PathBuf, file: File, writable: bool) -> Stream {
        let reader = BufReader::with_capacity(BUFFER_BYTES, Interruptible(file));
        Stream { path, reader, pending: Vec::new(), writable, child: None, included_at: None }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let written = self.reader.get_mut().write_all(&self.pending);
        self.pending.clear();
        written
    }

    #[inline]
    pub fn reader(&mut self) -> io::Result<&mut BufReader<Interruptible<File>>> {
        if !self.pending.is_empty() {
            self.flush()?;
        }
        Ok(&mut self.reader)
    }

    /// The file, with everything written so far in it.
    pub fn file(&mut self) -> io::Result<&File> {
        Ok(&self.reader()?.get_ref().0)
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.writable {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        self.unread()?;
        if self.pending.len() + bytes.len() > BUFFER_BYTES {
            self.flush()?;
            if bytes.len() > BUFFER_BYTES {
                return self.reader.get_mut().write_all(bytes);
            }
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// Gives back what was read ahead. A device keeps its two directions apart anyway.
    #[inline]
    fn unread(&mut self) -> io::Result<()> {
        let ahead = self.reader.buffer().len();
        if ahead == 0 {
            return Ok(());
        }
        match self.reader.get_mut().seek(SeekFrom::Current(-(ahead as i64))) {
            Err(error) if error.kind() == io::ErrorKind::NotSeekable => Ok(()),
            outcome => outcome.map(|_| self.reader.consume(ahead)),
        }
    }

    /// Appends the rest, in one read if the file knows its size.
    pub fn read_to_end(&mut self, text: &mut Vec<u8>) -> io::Result<usize> {
        if self.file()?.metadata()?.is_file() {
            text.extend_from_slice(self.reader.buffer());
            self.reader.consume(self.reader.buffer().len());
            return self.reader.get_mut().0.read_to_end(text);
        }
        self.reader.read_to_end(text)
    }

    pub fn position(&mut self) -> io::Result<u64> {
        Ok(self.reader.stream_position()? + self.pending.len() as u64)
    }

    pub fn reposition(&mut self, position: u64) -> io::Result<()> {
        self.reader()?.seek(SeekFrom::Start(position)).map(drop)
    }

    pub fn resize(&mut self, size: u64) -> io::Result<()> {
        self.unread()?;
        self.file()?.set_len(size)
    }
}

/// Fills `buffer` unless the input ends first, and gives how much it got.
#[inline]
pub fn read_fully(reader: &mut (impl BufRead + ?Sized), buffer: &mut [u8]) -> io::Result<usize> {
    let mut length = 0;
    while length < buffer.len() {
        match reader.read(&mut buffer[length..])? {
            0 => break,
            count => length += count,
        }
    }
    Ok(length)
}

/// Reads up to a LF, a CR LF or a CR, and gives the length; none at the end of the input.
///
/// The terminator of a line that fills the buffer is left for the next call, as the standard asks.
#[inline]
pub fn read_line(reader: &mut (impl BufRead + ?Sized), buffer: &mut [u8]) -> io::Result<Option<usize>> {
    let mut length = 0;
    loop {
        let ready = reader.fill_buf()?;
        if ready.is_empty() {
            return Ok(Some(length).filter(|&length| length > 0));
        }
        let ready = &ready[..ready.len().min(buffer.len() - length)];
        let end = memchr::memchr2(b'\n', b'\r', ready);
        let (count, terminator) = (end.unwrap_or(ready.len()), end.map(|end| ready[end]));
        buffer[length..][..count].copy_from_slice(&ready[..count]);
        length += count;
        reader.consume(count + usize::from(end.is_some()));
        if terminator == Some(b'\r') && reader.fill_buf()?.first() == Some(&b'\n') {
            reader.consume(1);
        }
        if end.is_some() || length == buffer.len() {
            return Ok(Some(length));
        }
    }
}
