//! A native-code Forth compiler for Linux, as a library. Start with [`Forth`].
//!
//! ```
//! let mut forth = pathforth::Forth::new()?;
//! forth.push(12)?;
//! // SAFETY: this program stores nowhere.
//! unsafe { forth.evaluate(": square dup * ; square")? };
//! assert_eq!(forth.pop()?, 144);
//! # Ok::<(), pathforth::Error>(())
//! ```

// source ─▶ interpreter ─▶ dictionary (stack IR) ─▶ optimise ─▶ select ─▶ emit ─▶ runtime
//
// Each module imports only those listed before it. The hidden ones are public for the binary, the
// tests and the benchmarks, and promise nothing from one version to the next.

#[doc(hidden)]
pub mod forth;

#[doc(hidden)]
pub mod target;

#[doc(hidden)]
pub mod table;

#[doc(hidden)]
pub mod ir;

#[doc(hidden)]
pub mod select;

#[doc(hidden)]
pub mod emit;

#[doc(hidden)]
pub mod runtime;

#[doc(hidden)]
pub mod dictionary;

#[doc(hidden)]
pub mod optimise;

#[doc(hidden)]
pub mod native;

#[doc(hidden)]
pub mod interpreter;

#[doc(hidden)]
pub mod inspect;

#[doc(hidden)]
pub mod words;

mod library;

pub use library::{Error, Forth, Stacks};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
