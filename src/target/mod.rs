//! What the compiler and the runtime know of the processor that they run on.
//!
//! Each processor has a folder here, and the lists below are all that the rest of the project sees of
//! it. Its instructions, their weights and its address modes are in the specs.

mod interface;
mod signature;

#[cfg(target_arch = "x86_64")]
mod x64;
#[cfg(target_arch = "x86_64")]
use x64 as processor;

// The registers that optimised code may keep values in, and the routines that forms can call.
pub use processor::registers::{GLUE, HOMES, VOLATILE_HOMES};

// What the table's emitters write one instruction to.
pub use processor::encoding::Encoded;

// Laying out code: jumps, and the padding before loops.
pub use processor::layout::{
    CACHE_LINE, LOOP_ALIGNMENT, SHORT_JUMP_BYTES, jump_distance, pad, set_jump_distance, short_jump_reaches,
};

// Code as text.
pub use processor::disassembler::{disassemble, with_destination};

// The hand-written code that leads into and out of compiled words, and changing code that exists.
pub use interface::{CallbackResult, CaughtLayout, DetailsLayout, Fields, Glue, Interface, StackEnd};
pub use processor::glue::{STUB_BYTES, assemble_glue, assemble_stub, publish_code, retargeting};

// Calls between Forth and C.
pub use processor::c_calls::{assemble_c_call, assemble_callback, callback_arguments};
pub use signature::{CType, Signature};

// What a signal handler sees.
pub use processor::context::SignalContext;

// The kernel and the C library.
pub use processor::platform::{
    CHAR_IS_SIGNED, FORK_CALLS, LARGEST_PAGE, WIDE_CHAR_IS_SIGNED, home, page_size,
};
