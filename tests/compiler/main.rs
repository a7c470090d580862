//! Checks the compiler's stages from the inside: the specs, the table and the selector.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/isolate.rs"]
mod isolate;
#[path = "../common/meanings.rs"]
mod meanings;

mod encodings;
mod fuzz;
mod imports;
mod model;
mod portability;
mod processor;
mod rules;
mod selector;
mod specs;
mod tiling;
mod traits;
mod variants;
