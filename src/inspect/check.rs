//! Reports the definitions whose stack effects are at odds with themselves or their comments.

use super::effects::{self, Effects, Finding, Verdict};
use super::source;
use crate::dictionary::Meaning;
use crate::interpreter::System;
use crate::ir::{Position, WordId};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use foldhash::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

pub struct Checked {
    pub diagnostics: Vec<String>,
    pub summary: String,
}

/// Checks the colon definitions that the program has made, with their DOES> parts and quotations.
pub fn check(forth: &System, colour: bool) -> Checked {
    let mut effects = Effects::new(forth);
    let words = (0..forth.dictionary.count() as u32).map(WordId).filter(|&word| is_written(forth, word));
    let mut findings: Vec<_> = words.filter_map(|word| Some((word, effects.of(word)?))).collect();
    let (all, bundles) = (findings.len(), bundles(&findings));
    findings.retain(|(_, finding)| {
        finding.verdict != Verdict::Unjudged && !too_narrow(finding).any(|name| bundles.contains(name))
    });
    let uncommented = findings.iter().filter(|(_, finding)| finding.verdict == Verdict::Uncommented).count();
    let diagnostics: Vec<_> =
        findings.iter().filter_map(|(word, finding)| diagnose(forth, *word, finding, colour)).collect();
    let problems = match diagnostics.len() {
        0 => "no problems".into(),
        1 => "1 problem".into(),
        count => format!("{count} problems"),
    };
    let judged = findings.len() - uncommented;
    let summary = format!(
        "judged {judged} of {all} definitions, and the branches of {uncommented} without a stack comment: {problems}"
    );
    Checked { diagnostics, summary }
}

fn too_narrow(finding: &Finding) -> impl Iterator<Item = &str> {
    let contradicted = finding.comment.iter().filter(|_| finding.verdict == Verdict::Contradicts);
    contradicted.flat_map(|comment| comment.names_too_narrow(&finding.outcomes()[0]))
}

/// The names that the program's comments use for several cells at once: those that more than one
/// definition needs to be wider, and that none bears out as a single cell.
fn bundles(findings: &[(WordId, Rc<Finding>)]) -> HashSet<String> {
    let mut needed = HashMap::<&str, usize>::default();
    for (_, finding) in findings {
        too_narrow(finding)
            .collect::<HashSet<_>>()
            .into_iter()
            .for_each(|name| *needed.entry(name).or_default() += 1);
    }
    let sound = findings.iter().filter(|(_, finding)| finding.verdict == Verdict::Sound);
    sound
        .flat_map(|(_, finding)| &finding.comment)
        .flat_map(|comment| comment.names())
        .for_each(|name| _ = needed.remove(name));
    let is_usual = |name: &str| {
        name.len() <= 2 || matches!(name, "flag" | "addr" | "c-addr" | "a-addr" | "char" | "ior")
    };
    needed
        .into_iter()
        .filter(|&(name, count)| count > 1 && !is_usual(name))
        .map(|(name, _)| name.into())
        .collect()
}

/// Words such as 2CONSTANT make colon definitions too, all of whose code comes from one name.
fn is_written(forth: &System, word: WordId) -> bool {
    let entry = &forth.dictionary[word];
    let Meaning::Colon(ops) = &entry.meaning else { return false };
    !forth.builtins.includes(word) && ops.iter().any(|op| op.position != entry.position)
}

fn diagnose(forth: &System, word: WordId, finding: &Finding, colour: bool) -> Option<String> {
    let entry = &forth.dictionary[word];
    let name_span = |start: Position| start..Position(start.0 + source::name_at(forth, start).len() as u32);
    let name = match source::name_at(forth, entry.position) {
        opener if entry.name.is_empty() => format!("this `{}`", String::from_utf8_lossy(opener)),
        _ => format!("`{}`", entry.display_name()),
    };
    let (effect, comment) =
        (effects::describe(finding.outcomes()), finding.comment.as_ref().map(|comment| comment.span.clone()));
    let (title, place, label) = match finding.verdict {
        Verdict::Unjudged | Verdict::Uncommented | Verdict::Sound => return None,
        Verdict::Contradicts => (
            format!("{name} contradicts its stack comment"),
            comment.clone()?,
            format!("the code does {effect}"),
        ),
        Verdict::Disagrees(place) => (
            format!("the branches of {name} disagree on stack depth"),
            name_span(place),
            format!("the code does {effect}"),
        ),
        Verdict::Drifts(end) => (
            format!("a loop in {name} changes the stack depth"),
            name_span(end),
            "each round ends at another depth than it began".into(),
        ),
    };
    let context = comment.unwrap_or_else(|| name_span(entry.position));
    let mut group = Group::with_title(Level::ERROR.primary_title(title));
    let pieces = excerpt(forth, [&place, &context]);
    if let Some((text, [place, context], location)) = &pieces {
        let snippet =
            Snippet::source(text).line_start(location.line_number).path(location.path.display().to_string());
        let context = (place != context).then(|| AnnotationKind::Context.span(context.clone()));
        group = group.element(
            snippet.annotation(AnnotationKind::Primary.span(place.clone()).label(label)).annotations(context),
        );
    }
    Some(if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group]))
}

/// The whole lines that hold two spans, the spans within that text, and where it starts.
fn excerpt<'a>(
    forth: &'a System,
    spans: [&Range<Position>; 2],
) -> Option<(String, [Range<usize>; 2], crate::interpreter::Location<'a>)> {
    let file = |span: &Range<Position>| forth.sources.find(span.start).map(|(file, _)| file);
    let spans = if file(spans[0]) == file(spans[1]) { spans } else { [spans[0]; 2] };
    let (start, end) = (spans[0].start.min(spans[1].start), spans[0].end.max(spans[1].end));
    let location = forth.sources.locate(start)?;
    let first = Position(start.0 - location.offset as u32);
    let rest = source::around(forth, end).1.split(|&byte| byte == b'\n').next()?.len();
    let bytes = &source::around(forth, first).1[..(end.0 - first.0) as usize + rest];
    // Bytes that are not UTF-8 grow when they are replaced.
    let offset =
        |position: Position| String::from_utf8_lossy(&bytes[..(position.0 - first.0) as usize]).len();
    Some((
        String::from_utf8_lossy(bytes).replace('\r', " "),
        spans.map(|span| offset(span.start)..offset(span.end)),
        location,
    ))
}
