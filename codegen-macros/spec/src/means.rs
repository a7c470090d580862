//! Reads a meaning for all that it can do besides computing, which the spec must declare.
//!
//! Rust code in a `means` block reaches the machine only by the name `machine`, and gives up only by
//! `?` or `return`. Each of those tokens is accounted for here, and a use of `machine` that cannot
//! be followed is refused.

use crate::mistake::SpecPlace;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// A call of `machine.load` or `machine.store`.
pub struct MemoryCall {
    pub stores: bool,
    /// Its size, where that is written as a number.
    pub bytes: Option<u64>,
    pub place: SpecPlace,
}

#[derive(Default)]
pub struct MeansBlock {
    pub text: String,
    /// Every identifier in it.
    pub names: Vec<String>,
    pub memory_calls: Vec<MemoryCall>,
    /// Where it can end in a THROW.
    pub throws: Vec<SpecPlace>,
    /// Where `machine` is handed on, so that anything could be done to it.
    pub escapes: Vec<SpecPlace>,
}

impl MeansBlock {
    pub fn read(code: TokenStream, file: usize) -> MeansBlock {
        let mut block = MeansBlock { text: code.to_string(), ..MeansBlock::default() };
        block.scan(code, file);
        block
    }

    fn scan(&mut self, code: TokenStream, file: usize) {
        let tokens: Vec<_> = code.into_iter().collect();
        let mut passes_on_machine_error = None;
        for (index, token) in tokens.iter().enumerate() {
            let (place, rest) = (SpecPlace::of(file, token.span()), &tokens[index + 1..]);
            match token {
                TokenTree::Group(group) => self.scan(group.stream(), file),
                TokenTree::Ident(name) if name == "machine" => match method_call(rest) {
                    Some((method, arguments)) => {
                        self.note_call(&method, arguments, place);
                        passes_on_machine_error = Some(index + 1 + length_of_chain(rest));
                    }
                    None => self.escapes.push(place),
                },
                TokenTree::Ident(name) if name == "return" && !starts_with_ok(rest) => {
                    self.throws.push(place)
                }
                TokenTree::Ident(name) => self.names.push(name.to_string()),
                // The machine's own error says that it does not know, which is no THROW.
                _ if is_mark(token, '?') && passes_on_machine_error != Some(index) => self.throws.push(place),
                _ => {}
            }
        }
    }

    fn note_call(&mut self, method: &str, arguments: &Group, place: SpecPlace) {
        if method != "load" && method != "store" {
            return;
        }
        let arguments: Vec<_> = arguments.stream().into_iter().collect();
        let bytes = match arguments.split(|token| is_mark(token, ',')).nth(1) {
            Some([TokenTree::Literal(size)]) => size.to_string().parse().ok(),
            _ => None,
        };
        self.memory_calls.push(MemoryCall { stores: method == "store", bytes, place });
    }
}

/// The dot, the name and the arguments.
const TOKENS_PER_CALL: usize = 3;

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

fn starts_with_ok(tokens: &[TokenTree]) -> bool {
    matches!(tokens.first(), Some(TokenTree::Ident(first)) if first == "Ok")
}

/// The name and the arguments, if `tokens` start with `.name(arguments)`.
fn method_call(tokens: &[TokenTree]) -> Option<(String, &Group)> {
    let [dot, TokenTree::Ident(method), TokenTree::Group(arguments), ..] = tokens else { return None };
    let is_call = is_mark(dot, '.') && arguments.delimiter() == Delimiter::Parenthesis;
    is_call.then(|| (method.to_string(), arguments))
}

/// The tokens of one call, and of each `.map(...)` after it, which leaves its error as it is.
fn length_of_chain(tokens: &[TokenTree]) -> usize {
    let mut length = TOKENS_PER_CALL;
    while method_call(&tokens[length..]).is_some_and(|(method, _)| method == "map") {
        length += TOKENS_PER_CALL;
    }
    length
}
