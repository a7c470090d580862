//! The `pathforth` command.

// Rust's own start-up would ignore SIGPIPE without saying how it was inherited, and takes time.
#![no_main]

mod cli;

// Rust's unwinder, linked in so that no run has to load libgcc_s.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

#[global_allocator]
static ALLOCATOR: pathforth::runtime::Allocator = pathforth::runtime::Allocator;

// SAFETY: with `no_main`, nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    pathforth::runtime::os::fill_standard_descriptors();
    cli::main().into()
}
