//! What the compiler knows of the processor that it runs on.
//!
//! Each processor has a folder here, and the lists below are all that the rest of the project sees of
//! it. Its instructions, their weights and its address modes are in the specs.

#[cfg(target_arch = "x86_64")]
mod x64;
#[cfg(target_arch = "x86_64")]
use x64 as processor;

// The registers that optimised code may keep values in, and the routines that forms can call.
pub use processor::registers::{GLUE, HOMES, VOLATILE_HOMES};

// Laying out code: jumps, and the padding before loops.
pub use processor::layout::{
    CACHE_LINE, LOOP_ALIGNMENT, SHORT_JUMP_BYTES, jump_distance, pad, short_jump_reaches,
};

// Code as text.
pub use processor::disassembler::{disassemble, with_destination};
