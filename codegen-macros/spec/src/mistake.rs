//! Mistakes in specs, and how they are shown.

use crate::SpecFile;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A stretch of a spec file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpecPlace {
    pub file: usize,
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

impl SpecPlace {
    pub fn of(file: usize, span: proc_macro2::Span) -> SpecPlace {
        let bytes = span.byte_range();
        SpecPlace { file, line: span.start().line, start: bytes.start, end: bytes.end }
    }

    pub fn mistake(self, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake { place: self, message: message.into(), help: help.into() }
    }

    pub fn describe(self, files: &[SpecFile]) -> String {
        format!("{}:{}", files[self.file].name, self.line)
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mistake {
    place: SpecPlace,
    message: String,
    help: String,
}

/// Succeeds with `value` unless there are mistakes.
pub fn unless<T>(mistakes: Vec<Mistake>, value: T) -> Result<T, Vec<Mistake>> {
    if mistakes.is_empty() { Ok(value) } else { Err(mistakes) }
}

/// Suggests the known name nearest to `name`, or else gives `otherwise`.
pub fn suggest<'a>(name: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    known
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate))
        .filter(|&(distance, _)| distance <= 2 && distance < name.len())
        .min()
        .map_or(otherwise.to_owned(), |(_, nearest)| format!("did you mean `{nearest}`?"))
}

/// Reports each place once, however many variants it breaks.
pub fn render(mut mistakes: Vec<Mistake>, files: &[SpecFile]) -> String {
    mistakes.sort();
    mistakes.dedup_by_key(|mistake| mistake.place);
    let groups: Vec<_> = mistakes
        .iter()
        .map(|Mistake { place, message, help }| {
            let file = &files[place.file];
            let mark = AnnotationKind::Primary.span(place.start..place.end);
            Level::ERROR
                .primary_title(message)
                .element(Snippet::source(&file.text).path(&file.name).annotation(mark))
                .element(Level::HELP.message(help))
        })
        .collect();
    let reports: Vec<_> = groups.chunks(1).map(|group| Renderer::plain().render(group)).collect();
    reports.join("\n\n")
}
