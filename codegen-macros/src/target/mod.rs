//! The code that each processor's emitters consist of.

mod x64;

use pathforth_table::Encoding;
use proc_macro2::{Ident, TokenStream};

/// Writes the parts of the generated code that depend on the processor.
pub struct Backend {
    /// The word that starts its machine forms.
    keyword: &'static str,
    /// Statements that append one instruction to `out`, with the values in `operands`.
    pub emitter: fn(&Encoding, mnemonic: &Ident) -> TokenStream,
    /// An expression that says whether the processor has a feature.
    pub has_feature: fn(&str) -> TokenStream,
}

const BACKENDS: &[Backend] =
    &[Backend { keyword: "x64", emitter: x64::emitter, has_feature: x64::has_feature }];

pub fn backend(keyword: &str) -> Option<&'static Backend> {
    BACKENDS.iter().find(|backend| backend.keyword == keyword)
}
