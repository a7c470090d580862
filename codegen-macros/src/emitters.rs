//! Generates the function that encodes an instruction, with one dynasm emitter for each encoding.

use crate::target::Backend;
use pathforth_table::{DISTANCE, OperandShape, VariantTable};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn encode(table: &VariantTable, backend: &Backend, mnemonics: &[Ident]) -> TokenStream {
    let numbers = 0..table.encodings.len() as u16;
    let arms = table.encodings.iter().zip(mnemonics).map(|(encoding, mnemonic)| {
        if encoding.mnemonic == DISTANCE {
            return quote!(out.push_i32(operands.offset); out.is_data = true;);
        }
        (backend.emitter)(encoding, mnemonic)
    });
    let short =
        table.encodings.iter().map(|each| each.shapes.contains(&OperandShape::Target { short: true }));
    let jumps = table.encodings.iter().map(|each| matches!(each.shapes[..], [OperandShape::Target { .. }]));
    quote! {
        pub(super) static HAS_SHORT_JUMP: &[bool] = &[#(#short),*];
        pub(super) static IS_JUMP: &[bool] = &[#(#jumps),*];

        #[allow(clippy::useless_conversion, reason = "dynasm converts every register number")]
        #[inline(always)]
        pub(super) fn encode(encoding: u16, operands: &Operands, out: &mut Encoded) {
            use dynasmrt::DynasmApi;
            match encoding {
                #(#numbers => { #arms })*
                _ => unreachable!("rows hold only encodings of this table"),
            }
        }
    }
}
