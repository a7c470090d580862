//! Generates the function that runs a primitive's meaning.

use pathforth_table::VariantTable;
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::quote;

/// The items of all three stacks in one list, each with whether it is a float.
fn items(stacks: &[Vec<String>; 3]) -> impl Iterator<Item = (Ident, bool)> {
    let named = stacks.iter().enumerate();
    named.flat_map(|(stack, names)| {
        names.iter().map(move |name| (Ident::new(name, Span::call_site()), stack == 1))
    })
}

pub fn apply(table: &VariantTable, meanings: &[Group]) -> TokenStream {
    let with_meaning =
        table.primitives.iter().enumerate().filter(|(_, primitive)| primitive.meaning.is_some());
    let arms = with_meaning.zip(meanings).map(|((number, primitive), meaning)| {
        let number = number as u16;
        let argument = primitive.argument_name.iter().map(|name| Ident::new(name, Span::call_site()));
        let reads = items(&primitive.inputs).enumerate().map(|(index, (name, is_float))| match is_float {
            true => quote!(let #name = f64::from_bits(inputs[#index] as u64);),
            false => quote!(let #name = inputs[#index];),
        });
        let is_new = |(name, _): &(Ident, bool)| items(&primitive.inputs).all(|(input, _)| input != *name);
        let declarations = items(&primitive.outputs).filter(is_new).map(|(name, is_float)| match is_float {
            true => quote!(let #name: f64;),
            false => quote!(let #name: i64;),
        });
        let writes = items(&primitive.outputs).enumerate().map(|(index, (name, is_float))| match is_float {
            true => quote!(outputs[#index] = #name.to_bits() as i64;),
            false => quote!(outputs[#index] = #name;),
        });
        quote! {
            #number => {
                #(let #argument = argument;)*
                #(#reads)*
                #(#declarations)*
                #meaning;
                #(#writes)*
            }
        }
    });
    quote! {
        #[allow(unused_variables, clippy::needless_late_init, reason = "every meaning gets the same frame")]
        pub(super) fn apply(
            number: u16,
            argument: i64,
            inputs: &[i64],
            outputs: &mut [i64],
            machine: &mut dyn MeaningMachine,
        ) -> Result<(), Trap> {
            match number {
                #(#arms)*
                _ => return Err(Trap::Unknown),
            }
            Ok(())
        }
    }
}
