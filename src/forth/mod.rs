//! The run-time library: what a running program needs, written in Forth over primitives and leaf calls.

/// A file of built-in words.
#[derive(Clone, Copy)]
pub struct BuiltinSource {
    pub name: &'static str,
    pub text: &'static str,
}

/// The file of this name, beside the module that asks for it.
macro_rules! source {
    ($name:literal) => {
        $crate::forth::BuiltinSource { name: $name, text: include_str!($name) }
    };
}

pub(crate) use source;

pub const BITS: BuiltinSource = source!("bits.fs");
pub const BLOCKS: BuiltinSource = source!("blocks.fs");
pub const CONSOLE: BuiltinSource = source!("console.fs");
pub const DIRECTORIES: BuiltinSource = source!("directories.fs");
pub const DOUBLE: BuiltinSource = source!("double.fs");
pub const EXCEPTION: BuiltinSource = source!("exception.fs");
pub const FACILITY: BuiltinSource = source!("facility.fs");
pub const FILE_IDS: BuiltinSource = source!("file_ids.fs");
pub const FILES: BuiltinSource = source!("files.fs");
pub const FLOAT: BuiltinSource = source!("float.fs");
pub const FLOAT_TEXT: BuiltinSource = source!("float_text.fs");
pub const HEAP: BuiltinSource = source!("heap.fs");
pub const KERNEL: BuiltinSource = source!("kernel.fs");
pub const KEYBOARD: BuiltinSource = source!("keyboard.fs");
pub const MEMORY: BuiltinSource = source!("memory.fs");
pub const MOVING: BuiltinSource = source!("moving.fs");
pub const PICTURES: BuiltinSource = source!("pictures.fs");
pub const PRINTING: BuiltinSource = source!("printing.fs");
pub const PROCESS: BuiltinSource = source!("process.fs");
pub const STACKS: BuiltinSource = source!("stacks.fs");
pub const REDIRECTION: BuiltinSource = source!("redirection.fs");
pub const SAVING: BuiltinSource = source!("saving.fs");
pub const SCANNING: BuiltinSource = source!("scanning.fs");
pub const STREAMS: BuiltinSource = source!("streams.fs");
pub const STRINGS: BuiltinSource = source!("strings.fs");
pub const SUBSTITUTION: BuiltinSource = source!("substitution.fs");
pub const SYSTEM_CALLS: BuiltinSource = source!("system_calls.fs");
pub const XCHAR: BuiltinSource = source!("xchar.fs");
