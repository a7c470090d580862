//! Block: interpreting the screens that `src/forth/blocks.fs` reads.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{SourceKind, System};
use crate::runtime::{Bytes, Cell, Outcome, Throw};

const BLOCK_BYTES: i64 = 1024;
const BLOCKS: i64 = 1 << 32;

pub static WORDS: WordSet = WordSet {
    name: "Blocks",
    sources: &[forth::BLOCKS],
    prepare: None,
    words: &[
        variable("blk", Cell::Block, "The variable that holds the block being interpreted, or zero."),
        variable("(block-file)", Cell::BlockFile, "Internal: the file id of the block file, or zero."),
        word(
            "(block-failed)",
            "( ior n -- )",
            cells(2, 0),
            "Internal: throw n for a block that cannot be read or written.",
            |forth| {
                let [ior, code] = forth.pop_all()?;
                let verb = if code == Throw::BLOCK_READ.code { "read" } else { "write" };
                Err(forth.fail(
                    Throw::new(code),
                    format!("cannot {verb} a block: {}", Throw::new(ior).description()),
                ))
            },
        ),
        word("load", "( i*x u -- j*x )", VARIES, "Interpret a block.", |forth| {
            let block = forth.pop()?;
            forth.input.enter_block = Some(enter);
            forth.with_source(SourceKind::Block, -1, Bytes::EMPTY, |forth| {
                if enter(forth, block)? { forth.interpret_line() } else { Err(Throw::BAD_BLOCK) }
            })
        }),
    ],
};

/// Makes a copy of a block the input, since its buffer may be needed meanwhile.
fn enter(forth: &mut System, block: i64) -> Outcome<bool> {
    if !(1..BLOCKS).contains(&block) {
        return Ok(false);
    }
    let [address] = forth.call_library("block", [block])?;
    let [name, length] = forth.call_library("(file-name)", [forth.get(Cell::BlockFile)])?;
    let memory = &forth.machine.memory;
    let (text, name) = (memory.bytes(address, BLOCK_BYTES)?, memory.bytes(name, length)?);
    let name = format!("{}, block {block}", String::from_utf8_lossy(&name));
    let file = forth.sources.add(name.as_ref(), text.to_vec().into(), 1);
    forth.set_line(&text, forth.sources.position(file, 0))?;
    forth.set(Cell::Block, block);
    Ok(true)
}
