//! Block: a file of 1024-byte screens, read through a few buffers.

use super::{path, path_of};
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{Extension, SourceKind, System};
use crate::runtime::{Area, Bytes, Cell, Outcome, Throw};
use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

const BLOCK_BYTES: usize = 1024;
const BUFFERS: usize = 32;
const BLOCKS: i64 = 1 << 32;

struct Buffer {
    bytes: Bytes,
    block: Option<i64>,
    updated: bool,
}

#[derive(Default)]
struct Blocks {
    file: Option<(PathBuf, File)>,
    /// What OPEN-BLOCKS was given last. An executable opens it again when it needs a block.
    name: Option<Vec<u8>>,
    /// The one used last comes last.
    buffers: Vec<Buffer>,
}

impl Extension for Blocks {
    fn save(&self) -> io::Result<Vec<u8>> {
        postcard::to_stdvec(&self.name).map_err(io::Error::other)
    }

    fn restore(saved: &[u8]) -> Option<Blocks> {
        Some(Blocks { name: postcard::from_bytes(saved).ok()?, ..Blocks::default() })
    }

    fn finish(&mut self) -> io::Result<()> {
        (0..self.buffers.len()).try_for_each(|index| self.write_out(index))
    }
}

impl Blocks {
    fn write_out(&mut self, index: usize) -> io::Result<()> {
        let buffer = &mut self.buffers[index];
        if let (Some((_, file)), Some(block), true) = (&self.file, buffer.block, buffer.updated) {
            file.write_all_at(&buffer.bytes, block as u64 * BLOCK_BYTES as u64)?;
        }
        buffer.updated = false;
        Ok(())
    }

    fn empty(&mut self) {
        self.buffers.iter_mut().for_each(|buffer| (buffer.block, buffer.updated) = (None, false));
    }

    fn holding(&self, block: i64) -> Option<usize> {
        self.buffers.iter().rposition(|buffer| buffer.block == Some(block))
    }
}

pub static WORDS: WordSet = WordSet {
    name: "Blocks",
    sources: &[source!("block.fs")],
    prepare: None,
    words: &[
        variable("blk", Cell::Block, "The variable that holds the block being interpreted, or zero."),
        word(
            "open-blocks",
            "( addr u -- )",
            cells(2, 0),
            "Choose the block file, and make it if need be; `blocks.fb` at first.",
            |forth| {
                let name = forth.pop_bytes()?;
                open(forth, &name)
            },
        ),
        word(
            "block",
            "( u -- addr )",
            cells(1, 1),
            "A buffer that holds a block. Beyond the file's end are spaces.",
            |forth| {
                let bytes = forth.pop().and_then(|block| fetch(forth, block))?;
                forth.push(bytes.address())
            },
        ),
        word("update", "( -- )", cells(0, 0), "Mark the block used last as changed.", |forth| {
            let buffer = forth.state::<Blocks>().buffers.last_mut().filter(|buffer| buffer.block.is_some());
            buffer.map(|buffer| buffer.updated = true).ok_or(Throw::BAD_BLOCK)
        }),
        word(
            "updated?",
            "( u -- flag )",
            cells(1, 1),
            "Whether a block has been changed and not yet saved.",
            |forth| {
                let (block, blocks) = (forth.pop()?, forth.state::<Blocks>());
                let updated = blocks.holding(block).is_some_and(|index| blocks.buffers[index].updated);
                forth.push_flag(updated)
            },
        ),
        word("save-buffers", "( -- )", cells(0, 0), "Write the changed blocks to the file.", save_all),
        word("empty-buffers", "( -- )", cells(0, 0), "Free every buffer, dropping changes.", |forth| {
            forth.state::<Blocks>().empty();
            Ok(())
        }),
        word("load", "( i*x u -- j*x )", VARIES, "Interpret a block.", |forth| {
            let block = Some(forth.pop()?).filter(|&block| block != 0).ok_or(Throw::BAD_BLOCK)?;
            forth.input.enter_block = Some(enter);
            forth.with_source(SourceKind::Block, -1, Bytes::EMPTY, |forth| {
                if enter(forth, block)? { forth.interpret_line() } else { Err(Throw::BAD_BLOCK) }
            })
        }),
    ],
};

fn save_all(forth: &mut System) -> Outcome {
    forth.state::<Blocks>().finish().map_err(|error| cannot_write(forth, error))
}

fn cannot_write(forth: &mut System, error: io::Error) -> Throw {
    forth.fail(Throw::BLOCK_WRITE, format!("cannot write a block: {error}"))
}

fn open(forth: &mut System, name: &[u8]) -> Outcome {
    save_all(forth)?;
    let path = path::search(forth, path::source_path(forth), name).unwrap_or_else(|| path_of(name));
    let writable = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
    let file = writable.or_else(|error| File::open(&path).map_err(|_| error));
    let file = file.map_err(|error| super::cannot_read(forth, &path, &error))?;
    let blocks = forth.state::<Blocks>();
    blocks.empty();
    (blocks.file, blocks.name) = (Some((path, file)), Some(name.into()));
    Ok(())
}

fn fetch(forth: &mut System, block: i64) -> Outcome<Bytes> {
    if !(0..BLOCKS).contains(&block) {
        return Err(Throw::BAD_BLOCK);
    }
    if forth.state::<Blocks>().file.is_none() {
        let name = forth.state::<Blocks>().name.clone();
        open(forth, name.as_deref().unwrap_or(b"blocks.fb"))?;
    }
    let index = forth.state::<Blocks>().holding(block).map_or_else(|| read(forth, block), Ok)?;
    let buffers = &mut forth.state::<Blocks>().buffers[index..];
    let bytes = buffers[0].bytes;
    buffers.rotate_left(1);
    Ok(bytes)
}

/// Reads a block into the buffer that has been unused for longest, and gives its index.
fn read(forth: &mut System, block: i64) -> Outcome<usize> {
    if forth.state::<Blocks>().buffers.len() < BUFFERS {
        let address = forth.machine.memory.take_aligned(Area::System, BLOCK_BYTES)?;
        let bytes = forth.machine.memory.bytes(address, BLOCK_BYTES as i64)?;
        forth.state::<Blocks>().buffers.insert(0, Buffer { bytes, block: None, updated: false });
    }
    forth.state::<Blocks>().write_out(0).map_err(|error| cannot_write(forth, error))?;
    let (Blocks { file, buffers, .. }, memory, _) = forth.state_with_input();
    let bytes = memory.bytes_mut(buffers[0].bytes.address(), BLOCK_BYTES as i64)?;
    bytes.fill(b' ');
    let outcome =
        file.as_ref().map_or(Ok(0), |(_, file)| file.read_at(bytes, block as u64 * BLOCK_BYTES as u64));
    buffers[0].block = outcome.is_ok().then_some(block);
    outcome.map(|_| 0).map_err(|error| forth.fail(Throw::BLOCK_READ, format!("cannot read a block: {error}")))
}

/// Makes a copy of a block the input, since its buffer may be needed meanwhile.
fn enter(forth: &mut System, block: i64) -> Outcome<bool> {
    if !(1..BLOCKS).contains(&block) {
        return Ok(false);
    }
    let text = fetch(forth, block)?;
    let name =
        forth.state::<Blocks>().file.as_ref().map(|(path, _)| format!("{}, block {block}", path.display()));
    let file = forth.sources.add(name.unwrap_or_default().as_ref(), text.to_vec().into(), 1);
    forth.set_line(&text, forth.sources.position(file, 0))?;
    forth.set(Cell::Block, block);
    Ok(true)
}
