//! The dynasm emitters for x86-64.

use pathforth_table::{Bank, Encoding, OperandShape};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

/// The ways to write one operand, shortest first, each with the condition under which it fits.
type Choices = Vec<(Option<TokenStream>, TokenStream)>;

fn size_name(size: u8) -> Ident {
    Ident::new(["BYTE", "WORD", "DWORD", "QWORD", "OWORD", "YWORD"][size.ilog2() as usize], Span::call_site())
}

/// dynasm takes 32 bits for a number that is not known until run time, unless told otherwise.
fn choices(shape: OperandShape, next_register: &mut usize) -> Choices {
    let mut register = |family: &str| {
        let (family, index) = (Ident::new(family, Span::call_site()), *next_register);
        *next_register += 1;
        vec![(None, quote!(#family(operands.registers[#index])))]
    };
    let fits_byte = |field: TokenStream| Some(quote!(i8::try_from(operands.#field).is_ok()));
    match shape {
        OperandShape::Register(Bank::Data, size) => register(["Rb", "Rw", "Rd", "Rq"][size.ilog2() as usize]),
        OperandShape::Register(Bank::Float, size) => register(if size == 32 { "Ry" } else { "Rx" }),
        OperandShape::ImpliedRegister => vec![(None, quote!(cl))],
        OperandShape::Memory { size, base, scale } => {
            let size = size.map(size_name);
            let index = scale.map(Literal::u8_unsuffixed).map(|scale| quote!(Rq(operands.index) * #scale +));
            let registers = match (base, scale) {
                (true, _) => quote!(Rq(operands.base) + #index),
                // With the index as the base too, the offset need not take four bytes.
                (false, Some(2)) => quote!(Rq(operands.index) + Rq(operands.index) * 1 +),
                (false, _) => return vec![(None, quote!(#size [DWORD #index operands.offset]))],
            };
            vec![
                (fits_byte(quote!(offset)), quote!(#size [BYTE #registers operands.offset as _])),
                (None, quote!(#size [#registers operands.offset])),
            ]
        }
        OperandShape::Immediate { size, short } => {
            let name = size_name(size);
            let long = (None, quote!(#name operands.immediate as _));
            let byte = (fits_byte(quote!(immediate)), quote!(BYTE operands.immediate as _));
            let fits_four_bytes = Some(quote!(i32::try_from(operands.immediate).is_ok()));
            let narrow = (size == 8).then(|| (fits_four_bytes, quote!(DWORD operands.immediate as _)));
            short.then_some(byte).into_iter().chain(narrow).chain([long]).collect()
        }
        OperandShape::Target { short } => {
            let byte = (Some(quote!(operands.short)), quote!(BYTE operands.offset as i8));
            short.then_some(byte).into_iter().chain([(None, quote!(DWORD operands.offset))]).collect()
        }
        OperandShape::TargetAddress => vec![(None, quote!([rip + operands.offset]))],
    }
}

/// Tests the conditions of the `remaining` operands, and emits once all are `chosen`.
fn choose(mnemonic: &TokenStream, chosen: &[&TokenStream], remaining: &[Choices]) -> TokenStream {
    let Some((next, rest)) = remaining.split_first() else {
        return quote!(dynasmrt::dynasm!(out; .arch x64; #mnemonic #(#chosen),*););
    };
    let branches = next.iter().map(|(condition, operand)| {
        let code = choose(mnemonic, &[chosen, &[operand]].concat(), rest);
        match condition {
            Some(condition) => quote!(if #condition { #code } else),
            None => quote!({ #code }),
        }
    });
    quote!(#(#branches)*)
}

pub fn emitter(encoding: &Encoding, mnemonic: &Ident) -> TokenStream {
    let prefix = encoding.prefix.as_ref().map(|prefix| Ident::new(prefix, mnemonic.span()));
    let mut next_register = 0;
    let operands: Vec<_> = encoding.shapes.iter().map(|&shape| choices(shape, &mut next_register)).collect();
    let (notes, code) = (notes(&encoding.shapes), choose(&quote!(#prefix #mnemonic), &[], &operands));
    quote!(#notes #code)
}

/// Says what the bytes do not show, to the code that then shortens them.
fn notes(shapes: &[OperandShape]) -> TokenStream {
    let mut notes = TokenStream::new();
    let registers = shapes.iter().filter(|shape| matches!(shape, OperandShape::Register(..)));
    for (index, shape) in registers.enumerate() {
        if *shape == OperandShape::Register(Bank::Data, 1) {
            notes.extend(quote!(out.needs_rex |= operands.registers[#index] >= 4;));
        }
    }
    if shapes.iter().any(|shape| {
        matches!(shape, OperandShape::Memory { base: true, .. } | OperandShape::Memory { scale: Some(2), .. })
    }) {
        notes.extend(quote!(out.has_base = true;));
    }
    notes
}

pub fn has_feature(name: &str) -> TokenStream {
    quote!(std::arch::is_x86_feature_detected!(#name))
}
