//! Shows an error report with its source line.

use super::input::is_blank;
use super::invisible::{self, is_invisible};
use super::{Report, System};
use crate::ir::Position;
use crate::native::BacktraceFrame;
use crate::runtime::{Outcome, Throw};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How much of a very long line is shown on each side of the marked word.
const CONTEXT_BYTES: usize = 200;
const SHOWN_FRAMES: usize = 16;

impl System {
    /// What went wrong, in a few words.
    pub fn cause(&self, report: &Report) -> String {
        report.message.clone().unwrap_or_else(|| Throw::new(report.code).description())
    }

    /// Writes a line to standard error, after the output that came before it.
    pub fn warn(&mut self, message: &str, position: Position) -> Outcome {
        let line = format!("{}: warning: {message}\n", self.place(position));
        self.call_library("(warn)", [line.as_ptr() as i64, line.len() as i64]).map(|[]| ())
    }

    fn place(&self, position: Position) -> String {
        self.sources.place(position).unwrap_or("a built-in word".into())
    }

    /// The defined name that is closest to one that is not.
    fn nearest_name(&self, unknown: &str) -> Option<String> {
        let as_seen = |name: &str| name.replace(is_invisible, "").to_lowercase();
        let (lists, unknown) = (&self.dictionary.lists, as_seen(unknown));
        let names = lists
            .order
            .iter()
            .rev()
            .flat_map(|&list| lists.words(list))
            .map(|word| self.dictionary[word].display_name());
        let similar = names.filter(|name| name.len().abs_diff(unknown.len()) <= 2 || !name.is_ascii());
        let shared_start = |name: &str| name.bytes().zip(unknown.bytes()).take_while(|(a, b)| a == b).count();
        let remoteness =
            |name: &str| (strsim::osa_distance(&unknown, name), std::cmp::Reverse(shared_start(name)));
        let ((distance, _), name) =
            similar.map(|name| (remoteness(&as_seen(&name)), name)).min_by_key(|entry| entry.0)?;
        (distance <= (unknown.len() / 3).clamp(1, 2) && distance < unknown.len()).then(|| name.into_owned())
    }

    fn backtrace(&self, frames: &[BacktraceFrame]) -> Option<String> {
        let own: Vec<_> = frames.iter().filter(|frame| !self.builtins.includes(frame.word)).collect();
        let runs = own.chunk_by(|a, b| a == b).take(SHOWN_FRAMES).map(|run| {
            let name = self
                .dictionary
                .get(run[0].word)
                .map_or("a forgotten word".into(), |word| word.display_name());
            let repeats = if run.len() > 1 { ", several times" } else { "" };
            format!("in `{name}` at {}{repeats}", self.place(run[0].position))
        });
        runs.reduce(|all, next| all + "\n" + &next)
    }

    pub fn render(&self, report: &Report, colour: bool) -> String {
        let mut group =
            Group::with_title(Level::ERROR.primary_title(self.cause(report)).id(report.code.to_string()));
        if let Some(location) = self.sources.locate(report.position) {
            let (before, rest) = location.line.split_at(location.offset);
            let (token, after) = rest.split_at(rest.iter().take_while(|&&byte| !is_blank(byte)).count());
            let clipped =
                [before, &token[..token.len().min(CONTEXT_BYTES)], &after[..after.len().min(CONTEXT_BYTES)]];
            let [before, token, after] = clipped.map(String::from_utf8_lossy);
            let snippet = Snippet::source(format!("{before}{token}{after}")).line_start(location.line_number);
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + token.len());
            group = group.element(snippet.path(location.path.display().to_string()).annotation(mark));
        }
        let evaluating = report.evaluating.iter().map(|text| format!("while evaluating `{text}`"));
        let includes = report
            .includes
            .chunk_by(|a, b| a == b)
            .take(SHOWN_FRAMES)
            .map(|run| format!("included from {}", self.place(run[0])));
        let again =
            self.backtrace(&report.thrown_again).map(|frames| format!("caught, and thrown again\n{frames}"));
        let notes = evaluating
            .chain(self.backtrace(&report.backtrace))
            .chain(again)
            .chain(includes)
            .map(|note| Level::NOTE.message(note));
        let nearest = report.unknown.as_deref().and_then(|unknown| self.nearest_name(unknown));
        let help = nearest.map(|name| {
            Level::HELP.message(format!("did you mean `{name}`{}?", invisible::remark(name.as_bytes())))
        });
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(help))])
    }
}
