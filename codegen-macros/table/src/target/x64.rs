//! The register map, by the numbers that x86-64 encodes.
//!
//! ```text
//!           scratch      cache          homes                          pointers
//! data      rax rdx      r8 r9 rcx      rsi rdi | rbx rbp r12-r15      sp = r10, rsp
//! float     xmm0 xmm1    xmm2-xmm4      xmm5-xmm14                     fp = r11, lp = xmm15
//! ```
//!
//! The homes after the bar are callee-saved in the System V ABI, so they survive calls into Rust.

use crate::CACHE_SIZE;

pub const SCRATCH: [[u8; 2]; 2] = [[0, 2], [0, 1]];
pub const CACHE: [[u8; CACHE_SIZE]; 2] = [[8, 9, 1], [2, 3, 4]];
pub const HOMES: [&[u8]; 2] = [&[6, 7, 3, 5, 12, 13, 14, 15], &[5, 6, 7, 8, 9, 10, 11, 12, 13, 14]];
/// How many of the first data homes a call into Rust overwrites.
pub const VOLATILE_HOMES: usize = 2;
pub const STACK_POINTERS: [u8; 2] = [10, 11];
pub const LOCALS_POINTER: u8 = 15;

/// The hand-written routines that a form can name as `glue.NAME`.
pub const GLUE: [&str; 6] = ["host", "throw", "overflow", "compile", "leaf", "kernel"];
