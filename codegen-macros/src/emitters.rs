//! Generates one dynasm emitter for each encoding.

use pathforth_table::{DISTANCE, Encoding, Shape, Table};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

/// The ways to write one operand, shortest first, each with the condition under which it fits.
type Choices = Vec<(Option<TokenStream>, TokenStream)>;

fn size_name(size: u8) -> Ident {
    Ident::new(["BYTE", "WORD", "DWORD", "QWORD"][size.ilog2() as usize], Span::call_site())
}

/// dynasm takes 32 bits for a number that is not known until run time, unless told otherwise.
fn choices(shape: Shape, next_register: &mut usize) -> Choices {
    let mut register = |family: &str| {
        let (family, index) = (Ident::new(family, Span::call_site()), *next_register);
        *next_register += 1;
        vec![(None, quote!(#family(operands.registers[#index])))]
    };
    let fits_byte = |field: TokenStream| Some(quote!(i8::try_from(operands.#field).is_ok()));
    match shape {
        Shape::Register(size) => register(["Rb", "Rw", "Rd", "Rq"][size.ilog2() as usize]),
        Shape::FloatRegister => register("Rx"),
        Shape::ShiftCount => vec![(None, quote!(cl))],
        Shape::Memory { size, base, scale } => {
            let size = size.map(size_name);
            let index = scale.map(Literal::u8_unsuffixed).map(|scale| quote!(Rq(operands.index) * #scale +));
            if !base {
                return vec![(None, quote!(#size [DWORD #index operands.offset]))];
            }
            vec![
                (
                    fits_byte(quote!(offset)),
                    quote!(#size [BYTE Rq(operands.base) + #index operands.offset as _]),
                ),
                (None, quote!(#size [Rq(operands.base) + #index operands.offset])),
            ]
        }
        Shape::Immediate { size, short } => {
            let name = size_name(size);
            let long = (None, quote!(#name operands.immediate as _));
            let byte = (fits_byte(quote!(immediate)), quote!(BYTE operands.immediate as _));
            short.then_some(byte).into_iter().chain([long]).collect()
        }
        Shape::Target { short } => {
            let byte = (Some(quote!(operands.short)), quote!(BYTE operands.offset as i8));
            short.then_some(byte).into_iter().chain([(None, quote!(DWORD operands.offset))]).collect()
        }
        Shape::TargetAddress => vec![(None, quote!([rip + operands.offset]))],
    }
}

/// Tests the conditions of the `remaining` operands, and emits once all are `chosen`.
fn emitter(mnemonic: &Ident, chosen: &[&TokenStream], remaining: &[Choices]) -> TokenStream {
    let Some((next, rest)) = remaining.split_first() else {
        return quote!(dynasmrt::dynasm!(out; .arch x64; #mnemonic #(#chosen),*););
    };
    let branches = next.iter().map(|(condition, operand)| {
        let code = emitter(mnemonic, &[chosen, &[operand]].concat(), rest);
        match condition {
            Some(condition) => quote!(if #condition { #code } else),
            None => quote!({ #code }),
        }
    });
    quote!(#(#branches)*)
}

fn arm(encoding: &Encoding, mnemonic: &Ident) -> TokenStream {
    if encoding.mnemonic == DISTANCE {
        return quote!(out.push_i32(operands.offset););
    }
    let mut next_register = 0;
    let operands: Vec<_> = encoding.shapes.iter().map(|&shape| choices(shape, &mut next_register)).collect();
    emitter(mnemonic, &[], &operands)
}

pub fn encode(table: &Table, mnemonics: &[Ident]) -> TokenStream {
    let numbers = 0..table.encodings.len() as u16;
    let arms = table.encodings.iter().zip(mnemonics).map(|(encoding, mnemonic)| arm(encoding, mnemonic));
    let short = table.encodings.iter().map(|each| each.shapes.contains(&Shape::Target { short: true }));
    quote! {
        pub(super) static HAS_SHORT_JUMP: &[bool] = &[#(#short),*];

        #[allow(clippy::useless_conversion, reason = "dynasm converts every register number")]
        pub(super) fn encode(encoding: u16, operands: &Operands, out: &mut Assembler) {
            use dynasmrt::DynasmApi;
            match encoding {
                #(#numbers => { #arms })*
                _ => unreachable!("rows hold only encodings of this table"),
            }
        }
    }
}
