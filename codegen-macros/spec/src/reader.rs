//! What the parsers of entries and of machine forms share.

use crate::mistake::{SpecPlace, suggest};
use crate::model::Name;
use crate::processor::Syntax;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Ident, Result};

/// syn's errors hold one text, so the help is its second line.
pub fn error_with_help(span: proc_macro2::Span, message: &str, help: &str) -> Error {
    Error::new(span, format!("{message}\n{help}"))
}

pub fn unexpected<'a>(word: &Ident, choices: impl Iterator<Item = &'a str> + Clone) -> Error {
    let all = format!("write one of: {}", choices.clone().collect::<Vec<_>>().join(", "));
    error_with_help(
        word.span(),
        &format!("`{word}` means nothing here"),
        &suggest(&word.to_string(), choices, &all),
    )
}

/// Parses one file, and notes that file in every place.
#[derive(Clone, Copy)]
pub struct Reader {
    pub file: usize,
    /// That of the processor which the table is for or, within a form, of the form's.
    pub syntax: &'static Syntax,
}

/// Reads a keyword and gives the value that goes with it.
pub fn keyword<T: Clone>(input: ParseStream, choices: &[(&str, T)]) -> Result<T> {
    let word = Ident::parse_any(input)?;
    let found = choices.iter().find(|(name, _)| word == name);
    found
        .map(|(_, value)| value.clone())
        .ok_or_else(|| unexpected(&word, choices.iter().map(|choice| choice.0)))
}

/// Consumes `word` if it comes next.
pub fn accept(input: ParseStream, word: &str) -> bool {
    let ahead = input.cursor().ident().is_some_and(|(ident, _)| ident == word);
    ahead && Ident::parse_any(input).is_ok()
}

impl Reader {
    pub fn place(self, span: proc_macro2::Span) -> SpecPlace {
        SpecPlace::of(self.file, span)
    }

    pub fn name(self, input: ParseStream) -> Result<Name> {
        let ident: Ident = input.parse()?;
        if ident.to_string().starts_with("r#") {
            return Err(error_with_help(ident.span(), "this is no name", "use letters, digits and `_`"));
        }
        Ok(Name { text: ident.to_string(), place: self.place(ident.span()) })
    }
}
