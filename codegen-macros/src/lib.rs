//! Turns the variant table that `build.rs` wrote into static data and dynasm emitters.

mod emitters;
mod meanings;
mod pack;
mod statics;
mod target;
mod trie;

use pathforth_table::VariantTable;
use proc_macro2::{Group, Ident, TokenStream};
use quote::quote;
use syn::LitStr;
use syn::parse::{Parse, ParseStream};

/// The table's path, then each meaning in braces, then the mnemonic of each encoding.
///
/// Meanings and mnemonics come as tokens, each on a line that names its spec, so that an error
/// which rustc or dynasm finds in one shows that spec's file and line.
struct MacroInput {
    path: LitStr,
    meanings: Vec<Group>,
    mnemonics: Vec<Ident>,
}

impl Parse for MacroInput {
    fn parse(input: ParseStream) -> syn::Result<MacroInput> {
        let mut parsed = MacroInput { path: input.parse()?, meanings: Vec::new(), mnemonics: Vec::new() };
        while input.peek(syn::token::Brace) {
            parsed.meanings.push(input.parse()?);
        }
        while !input.is_empty() {
            parsed.mnemonics.push(input.parse()?);
        }
        Ok(parsed)
    }
}

fn expand(input: &MacroInput) -> Result<TokenStream, Box<dyn std::error::Error>> {
    let table = VariantTable::from_bytes(&std::fs::read(input.path.value())?)?;
    let backend = target::backend(&table.processor).ok_or("there are no emitters for this processor")?;
    let parts = [
        statics::descriptions(&table, backend),
        pack::arrays(&table)?,
        meanings::apply(&table, &input.meanings),
        emitters::encode(&table, backend, &input.mnemonics),
    ];
    Ok(quote!(#(#parts)*))
}

/// Expands to the table's static arrays, `apply` for the meanings and `encode` for the instructions.
#[proc_macro]
pub fn variant_table(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as MacroInput);
    expand(&input)
        .unwrap_or_else(|error| syn::Error::new(input.path.span(), error).into_compile_error())
        .into()
}
