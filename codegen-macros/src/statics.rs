//! Generates the descriptions of primitives and rules as Rust literals.

use crate::target::Backend;
use pathforth_table::{Primitive, ResolvedRule, Role, Term, Traits, VariantTable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::fmt::Debug;

/// An enum's value, written as its `Debug` text behind its type's name.
fn variant(type_name: &str, value: impl Debug) -> TokenStream {
    let text = format!("pathforth_table::{type_name}::{value:?}");
    text.parse().unwrap_or_else(|_| quote!(compile_error!(#text)))
}

fn role_of(role: Role) -> TokenStream {
    let detail = match role {
        Role::Calls(_) => "Callee",
        Role::GivesPointer(_) | Role::SetsPointer(_) => "Pointer",
        _ => "Storage",
    };
    let text = format!("{role:?}").replace('(', &format!("(pathforth_table::{detail}::"));
    variant("Role", format_args!("{text}"))
}

fn terms(terms: &[Term]) -> TokenStream {
    let terms = terms.iter().map(|term| variant("Term", term));
    quote!(&[#(#terms),*])
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn description(primitive: &Primitive) -> TokenStream {
    let Primitive { name, doc, effect, origin, gives_flag, .. } = primitive;
    let Traits { internal, commutative, traps, argument, flow, access, boundary, role } = primitive.traits;
    let [inputs, outputs] = [&primitive.inputs, &primitive.outputs]
        .map(|stacks| stacks.each_ref().map(|names| names.len() as u8));
    let (argument, flow) = (variant("Argument", argument), variant("OpFlow", flow));
    let (access, boundary) = (variant("Access", access), variant("Boundary", boundary));
    let role = role_of(role);
    let shuffle = optional(primitive.shuffle.as_ref().map(|sources| quote!(&[#(#sources),*])));
    let phrase = optional(primitive.phrase.as_deref().map(terms));
    let has_meaning = primitive.meaning.is_some();
    quote! {
        Description {
            name: #name, doc: #doc, effect: #effect, origin: #origin,
            inputs: [#(#inputs),*], outputs: [#(#outputs),*],
            traits: pathforth_table::Traits {
                internal: #internal, commutative: #commutative, traps: #traps,
                argument: #argument, flow: #flow, access: #access, boundary: #boundary, role: #role,
            },
            gives_flag: #gives_flag, has_meaning: #has_meaning, shuffle: #shuffle, phrase: #phrase,
        }
    }
}

/// The rules in the order of the primitive that their left side ends in, with the late ones last, and
/// where those of each primitive start.
fn by_root(rules: &[ResolvedRule], primitives: usize) -> (Vec<TokenStream>, Vec<u16>) {
    let (mut all, mut starts) = (Vec::new(), vec![0]);
    for number in 0..primitives as u16 {
        let mut own: Vec<_> =
            rules.iter().filter(|rule| rule.from.last() == Some(&Term::Primitive(number))).collect();
        own.sort_by_key(|rule| rule.late);
        for ResolvedRule { from, to, guard, late, origin } in own {
            let (from, to, guard) = (terms(from), terms(to), terms(guard));
            all.push(quote!(Rule { from: #from, to: #to, guard: #guard, late: #late, origin: #origin }));
        }
        starts.push(all.len() as u16);
    }
    (all, starts)
}

pub fn descriptions(table: &VariantTable, backend: &Backend) -> TokenStream {
    let descriptions = table.primitives.iter().map(description);
    let constants = table.primitives.iter().zip(0u16..).filter_map(|(primitive, number)| {
        let name = Ident::new(primitive.constant.as_ref()?, Span::call_site());
        Some(quote!(pub const #name: Prim = Prim(#number);))
    });
    let (rules, rule_starts) = by_root(&table.rules, table.primitives.len());
    let (bounds, bound_starts) = by_root(&table.bounds, table.primitives.len());
    let count = table.primitives.len();
    let origins = table.origins.join("\n");
    let (features, bits) = (&table.features, 0..table.features.len());
    let detections = features.iter().map(|feature| (backend.has_feature)(feature));
    let VariantTable { index_shifts, folds_fetches, .. } = table;
    quote! {
        /// The left shifts of an index that some address mode takes in.
        pub const INDEX_SHIFTS: &[i64] = &[#(#index_shifts),*];
        /// Whether a fetch can become the operand of another primitive.
        pub const FOLDS_FETCHES: bool = #folds_fetches;

        pub(super) static DESCRIPTIONS: [Description; #count] = [#(#descriptions),*];
        pub(super) static RULES: &[Rule] = &[#(#rules),*];
        pub(super) static RULE_STARTS: [u16; #count + 1] = [#(#rule_starts),*];
        pub(super) static BOUNDS: &[Rule] = &[#(#bounds),*];
        pub(super) static BOUND_STARTS: [u16; #count + 1] = [#(#bound_starts),*];
        pub(super) static ORIGINS: &str = #origins;
        pub(super) static FEATURES: &[&str] = &[#(#features),*];

        impl Prim {
            #(#constants)*
        }

        pub(super) fn detect_features() -> u8 {
            0 #(| u8::from(#detections) << #bits)*
        }
    }
}
