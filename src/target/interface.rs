//! What the runtime tells a processor's glue, and what it gets back.

use std::ops::Range;

/// Where the fields of a task's registers lie within them. `runtime::Registers` says what each holds.
#[derive(Clone, Copy)]
pub struct Fields {
    pub data: i32,
    pub floats: i32,
    pub locals: i32,
    pub returns: i32,
    pub rust_stack: i32,
    pub context: i32,
    pub call_host: i32,
    pub call_compiler: i32,
    pub leaves: i32,
    pub task: i32,
    pub thrown_from: i32,
    pub faulted_at: i32,
    pub bad_address: i32,
    pub in_c: i32,
    pub held_throw: i32,
    /// From a stack's pointer to the argument of the call that Rust is serving.
    pub caller: i32,
    /// From a stack's pointer to its lowest address.
    pub limit: i32,
    pub caught: CaughtLayout,
}

/// The log of caught THROWs: where its two fields lie among the registers, and those of a record
/// within that. `runtime::caught` says what each holds.
#[derive(Clone, Copy)]
pub struct CaughtLayout {
    pub written: i32,
    pub records: i32,
    /// A power of two.
    pub all_bytes: i32,
    pub record_bytes: i32,
    pub code: i32,
    pub origin: i32,
    pub bad_address: i32,
    pub length: i32,
    pub cells: i32,
    pub most_cells: i32,
    /// Once `many_bytes` are written, each record gets only `few_cells`.
    pub many_bytes: i32,
    pub few_cells: i32,
    /// The origin of an error that came out of Rust.
    pub from_rust: i32,
}

/// Where a word's details lie. `runtime::Details` says what they hold.
#[derive(Clone, Copy)]
pub struct DetailsLayout {
    /// From twice the word's xt to its details.
    pub offset: i64,
    pub operand: i32,
    pub runs_left: i32,
}

/// The addresses and numbers of one machine that its glue is made with.
#[derive(Clone, Copy)]
pub struct Interface {
    pub registers: i64,
    pub fields: Fields,
    /// The address of the cell that holds the innermost CATCH frame.
    pub handler: i64,
    /// The address of the cell that is not zero while no signal may cause a THROW.
    pub busy: i64,
    /// The address of the byte that is not zero while a signal is waiting to cause one.
    pub interrupt_waits: i64,
    /// `extern "C" fn() -> throw code`, which `stop` calls.
    pub code_to_throw: i64,
    pub first_header: i64,
    pub details: DetailsLayout,
    /// Whether EXECUTE enters a word with the top cell in a register.
    pub top_is_cached: bool,
    /// The bit of a host call's argument which says that the caller holds items in registers.
    pub holds_items: i32,
    /// What a quotient that does not fit throws.
    pub overflow_code: i32,
}

/// What a call of C needs in order to notice that its arguments are missing from a stack.
pub struct StackEnd {
    pub bottom: i64,
    /// How far beyond the bottom a caller that holds items may go.
    pub slack: i32,
    pub underflow_code: i32,
}

/// The addresses of the routines.
pub struct Glue {
    /// `extern "C" fn(xt, context) -> throw code`.
    pub enter: usize,
    /// In the order of [`GLUE`](super::GLUE).
    pub routines: Vec<usize>,
    /// Has Rust compile what a token stands for. It is among `routines` too.
    pub compile: usize,
    /// What EXECUTE runs for a closure, a DOES> child and a constant; `runtime::SharedRoutine` describes them.
    pub shared: [usize; 3],
    /// Gives up whatever is on Rust's stack since Forth was entered, and throws what Rust then says.
    pub stop: usize,
    /// Pops CATCH frames for a THROW. A fault in here means that a frame was overwritten.
    pub unwind: Range<usize>,
    /// `extern "C" fn(first, last, for_writing) -> bool`; a fault in it goes on at its end.
    pub probe: Range<usize>,
}

/// What Rust gives the routine of a callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CallbackResult {
    pub value: i64,
    /// Instead of returning to C, it goes on at the glue's `stop`.
    pub gives_up_c: bool,
}

impl CallbackResult {
    pub fn returning(value: i64) -> CallbackResult {
        CallbackResult { value, gives_up_c: false }
    }
}
