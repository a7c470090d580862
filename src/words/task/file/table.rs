//! What file ids and directory ids stand for.
//!
//! An id holds a slot and a serial number, so one that was closed never reaches a later file.

use super::stream::Stream;
use crate::interpreter::{Extension, Input, SourceKind, System};
use crate::runtime::{Outcome, Throw, terminal};
use std::io::{self, BufRead, Write};

const SLOT_BITS: u32 = 24;
pub const STANDARD_INPUT: i64 = 1 << 32;
pub const STANDARD_OUTPUT: i64 = STANDARD_INPUT + 1;
pub const STANDARD_ERROR: i64 = STANDARD_INPUT + 2;

pub struct Table<T> {
    slots: Vec<Option<(i64, T)>>,
    free: Vec<usize>,
    serial: i64,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { slots: Vec::new(), free: Vec::new(), serial: STANDARD_INPUT >> SLOT_BITS }
    }
}

fn slot(id: i64) -> usize {
    id as usize & ((1 << SLOT_BITS) - 1)
}

pub fn not_open() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

impl<T> Table<T> {
    pub fn insert(&mut self, item: T) -> i64 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.serial += 1;
        self.slots[slot].insert((self.serial << SLOT_BITS | slot as i64, item)).0
    }

    #[inline]
    pub fn get(&mut self, id: i64) -> io::Result<&mut T> {
        match self.slots.get_mut(slot(id)) {
            Some(Some((known, item))) if *known == id => Ok(item),
            _ => Err(not_open()),
        }
    }

    pub fn remove(&mut self, id: i64) -> io::Result<T> {
        self.get(id)?;
        self.free.push(slot(id));
        self.slots[slot(id)].take().map(|(_, item)| item).ok_or_else(not_open)
    }

    /// Only an empty table can go into an executable. `describe` names an item that is in the way.
    pub fn save_serial(&self, describe: fn(&T) -> String) -> io::Result<Vec<u8>> {
        match self.slots.iter().flatten().next() {
            Some((_, item)) => Err(io::Error::other(format!(
                "{} is still open; close it, and open it again in the entry word",
                describe(item)
            ))),
            None => Ok(self.serial.to_le_bytes().into()),
        }
    }

    /// Ids that were closed before the executable was built stay closed.
    pub fn with_serial(saved: &[u8]) -> Option<Table<T>> {
        Some(Table { serial: i64::from_le_bytes(saved.try_into().ok()?), ..Table::default() })
    }

    fn items(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten().map(|(_, item)| item)
    }
}

pub type Files = Table<Stream>;

impl Extension for Files {
    fn save(&self) -> io::Result<Vec<u8>> {
        self.save_serial(|stream| format!("the file {}", stream.path.display()))
    }

    fn restore(saved: &[u8]) -> Option<Files> {
        Table::with_serial(saved)
    }

    fn finish(&mut self) -> io::Result<()> {
        let flush = |stream: &mut Stream| {
            stream.flush().map_err(|error| io::Error::other(format!("{}: {error}", stream.path.display())))
        };
        self.items().map(flush).fold(Ok(()), Result::and)
    }
}

/// As in Gforth: -512 minus the system's error number.
pub fn ior(error: &io::Error) -> Throw {
    Throw::new(-512 - i64::from(error.raw_os_error().unwrap_or(libc::EINVAL)))
}

/// Writes out what is buffered, for another process to see.
pub fn flush_files(forth: &mut System) -> Outcome {
    let flushed = forth.state::<Files>().finish();
    flushed.map_err(|error| forth.output_failed(error)).and_then(|()| forth.flush_output())
}

/// Works on an open file. One that is being included stands just after the current line.
#[inline]
pub fn with_stream<T>(
    forth: &mut System,
    id: i64,
    action: impl FnOnce(&mut Stream, &crate::runtime::Memory) -> io::Result<T>,
) -> io::Result<T> {
    let (files, memory, input) = forth.state_with_input::<Files>();
    let stream = files.get(id)?;
    match stream.included_at {
        Some(start) => with_source_stream(stream, start, input, id, |stream| action(stream, memory)),
        None => action(stream, memory),
    }
}

#[cold]
fn with_source_stream<T>(
    stream: &mut Stream,
    start: u64,
    input: &mut Input,
    id: i64,
    action: impl FnOnce(&mut Stream) -> io::Result<T>,
) -> io::Result<T> {
    let Some(SourceKind::File { next, .. }) =
        input.all_mut().find(|source| source.id == id).map(|source| &mut source.kind)
    else {
        return action(stream);
    };
    stream.reposition(start + *next as u64)?;
    let outcome = action(stream);
    *next = stream.position()?.saturating_sub(start) as usize;
    outcome
}

/// Reads a file or standard input into a buffer of the program.
#[inline]
pub fn read_into<T>(
    forth: &mut System,
    [address, length, id]: [i64; 3],
    read: impl FnOnce(&mut dyn BufRead, &mut [u8]) -> io::Result<T>,
) -> io::Result<T> {
    let bad_address = |_| io::Error::from_raw_os_error(libc::EFAULT);
    if id == STANDARD_INPUT {
        terminal::restore();
        return read(
            forth.console.reader()?,
            forth.machine.memory.bytes_mut(address, length).map_err(bad_address)?,
        );
    }
    with_stream(forth, id, |stream, memory| {
        read(stream.reader()?, memory.bytes_mut(address, length).map_err(bad_address)?)
    })
}

pub fn read_to_end(forth: &mut System, id: i64) -> io::Result<Vec<u8>> {
    use std::io::Read;
    let mut text = Vec::new();
    if id == STANDARD_INPUT {
        forth.console.reader()?.read_to_end(&mut text)?;
    } else {
        with_stream(forth, id, |stream, _| stream.read_to_end(&mut text))?;
    }
    Ok(text)
}

/// A closed pipe on standard output ends the program, as it does for TYPE.
#[inline]
pub fn write<const N: usize>(forth: &mut System, id: i64, parts: [&[u8]; N]) -> Outcome<io::Result<()>> {
    let outcome = match id {
        STANDARD_OUTPUT => parts.iter().try_for_each(|part| forth.console.write(part)),
        STANDARD_ERROR => forth.console.flush().and_then(|()| io::stderr().write_all(&parts.concat())),
        _ => {
            return Ok(with_stream(forth, id, |stream, _| {
                parts.iter().try_for_each(|part| stream.write(part))
            }));
        }
    };
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(forth.output_failed(error)),
        _ => Ok(outcome),
    }
}
