//! Reads stack comments as people write them.
//!
//! The notation is not fixed: `d` may be a double or the item after `c`, and a bar may part whole
//! results or two names for one item. So a comment has several readings, and code needs to fit one.

use super::WordOutcome;
use super::state::KnownValue;
use crate::inspect::source::{self, names};
use crate::interpreter::System;
use crate::ir::{Position, WordId};
use std::ops::Range;

const LONGEST_COMMENT: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum CommentItem {
    Cell(KnownValue),
    /// Two cells, unless it is just the name after `c`.
    Double,
    /// Parsed text that lacks its quotes, unless it is a cell.
    Name,
    /// A float, where it stands among cells, unless it is a cell.
    Real,
    Bar,
    /// Any number of items.
    Many,
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '\'')
}

/// Some authors go straight on from the outputs with a sentence.
fn without_prose(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_lower = |word: &str| word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let starts_sentence = |[dash, first, second, _]: &[&str; 4]| {
        *dash == "--"
            && first
                .strip_prefix(|c: char| c.is_ascii_uppercase())
                .is_some_and(|rest| rest.len() > 1 && is_lower(rest))
            && is_lower(second)
    };
    words[..words.array_windows().position(starts_sentence).map_or(words.len(), |dash| dash + 1)].join(" ")
}

fn item(name: &str) -> Option<CommentItem> {
    let stem = stem(name);
    let is_wrapped =
        |open: char, close: char| name.len() > 2 && name.starts_with(open) && name.ends_with(close);
    let is_double = |stem: &str| matches!(stem, "d" | "ud" | "xd" | "+d" | "du");
    Some(match name {
        "|" | "or" => CommentItem::Bar,
        "0" | "false" | "nil" | "ff" => CommentItem::Cell(KnownValue::Number(0)),
        "true" | "-1" | "1" => CommentItem::Cell(KnownValue::NonZero),
        "name" | "ccc" | "word" | "text" => CommentItem::Name,
        _ if name.starts_with('"') || name.ends_with('"') || is_wrapped('\'', '\'') => return None,
        _ if is_wrapped('<', '>') => CommentItem::Name,
        _ if name.contains("..")
            || name.ends_with("-sys")
            || name.contains('…')
            || name.contains('[') && !name.contains("[]") && !name.ends_with(']') =>
        {
            CommentItem::Many
        }
        _ if name == "?" || name == "???" || name == "*" || is_wrapped('[', ']') => CommentItem::Many,
        _ if name
            .split_once('*')
            .is_some_and(|(count, kind)| count.len() == 1 && matches!(kind, "x" | "r")) =>
        {
            CommentItem::Many
        }
        _ if is_double(stem) || name.split_once(['-', '_', '.']).is_some_and(|(kind, _)| is_double(kind)) => {
            CommentItem::Double
        }
        _ if stem == "r" => CommentItem::Real,
        _ => CommentItem::Cell(KnownValue::ANY),
    })
}

#[derive(Clone, Copy)]
struct Reading {
    doubles: bool,
    parsed_names: bool,
    /// A bar parts whole lists, and not single items.
    whole: bool,
}

impl Reading {
    const USUAL: Reading = Reading { doubles: true, parsed_names: false, whole: true };

    fn all() -> impl Iterator<Item = Reading> {
        (0..8).map(|bits| Reading {
            doubles: bits & 1 == 0,
            parsed_names: bits & 2 != 0,
            whole: bits & 4 == 0,
        })
    }

    fn width(self, items: &[CommentItem]) -> i32 {
        let width = |item: &CommentItem| match item {
            CommentItem::Double if self.doubles => 2,
            CommentItem::Name if self.parsed_names => 0,
            CommentItem::Bar => -1,
            _ => 1,
        };
        items.iter().map(width).sum()
    }

    /// How many items each alternative has.
    fn counts(self, items: &[CommentItem]) -> Vec<i32> {
        items.split(|item| self.whole && *item == CommentItem::Bar).map(|items| self.width(items)).collect()
    }
}

pub struct Comment {
    pub span: Range<Position>,
    /// The inputs and outputs of the data stack and the float stack, where it speaks of them.
    stacks: [Option<[Vec<CommentItem>; 2]>; 2],
    /// It speaks of the return stack or of compiling.
    has_other_parts: bool,
    /// The names of the inputs and of the outputs, without digits or primes at their ends.
    names: [Vec<String>; 2],
}

impl Comment {
    pub fn of(forth: &System, word: WordId) -> Option<Comment> {
        if let Some(builtin) = forth.builtins.declaration(word) {
            return Comment::parse(builtin.comment.as_bytes(), Position::default(), false);
        }
        let start = source::after_name(forth, word)?;
        let text = source::around(forth, start).1;
        let is_colon = matches!(forth.dictionary[word].meaning, crate::dictionary::Meaning::Colon(_));
        Comment::parse(&text[..text.len().min(LONGEST_COMMENT)], start, is_colon)
    }

    /// Reads the comments, or the list of locals with a `--`, that `text` starts with.
    pub fn parse(text: &[u8], start: Position, may_start_lower: bool) -> Option<Comment> {
        let (mut comment, mut next) = (
            Comment {
                span: start..start,
                stacks: [None, None],
                has_other_parts: false,
                names: Default::default(),
            },
            0,
        );
        while let Some((skipped, opener)) = names(&text[next..]).next() {
            let (is_first, begin) = (comment.stacks == [None, None], next + skipped);
            let closer = match opener {
                b"(" => b')',
                b"{" | b"{:" if is_first => b'}',
                b"\\" if is_first => b'\n',
                _ => break,
            };
            let is_lower = text[next..begin].contains(&b'\n');
            let inside =
                text[begin + opener.len()..].split(|&byte| byte == closer).next().unwrap_or_default();
            next = (begin + opener.len() + inside.len() + 1).min(text.len());
            if is_lower && !may_start_lower {
                break;
            }
            let inside = without_prose(&String::from_utf8_lossy(inside)).to_lowercase();
            match closer {
                b')' => comment.add(&inside),
                b'}' => comment.add(&locals_as_comment(&inside)),
                // After a backslash, only a line that is nothing but a stack comment counts.
                _ => inside
                    .trim()
                    .strip_prefix("( ")
                    .and_then(|rest| rest.strip_suffix(')'))
                    .into_iter()
                    .for_each(|inside| comment.add(inside)),
            }
            if is_first {
                comment.span.start = Position(start.0 + begin as u32);
            }
            if is_first || inside.trim_start().starts_with("f:") {
                comment.span.end = Position(start.0 + (next - usize::from(closer == b'\n')) as u32);
            }
        }
        (comment.stacks != [None, None]).then_some(comment)
    }

    /// Adds the parts of one comment; of several for one stack the first counts.
    fn add(&mut self, text: &str) {
        let words: Vec<&str> = text
            .split_whitespace()
            .take_while(|word| !matches!(*word, "=" | "==" | "\\" | ":" | "-" | "//"))
            .collect();
        for part in words.split(|word| *word == ";") {
            let is_dash = |word: &&str| matches!(*word, "--" | "---" | "->" | "-->");
            let Some(dash) = part.iter().position(is_dash) else { continue };
            if part.iter().any(|word| matches!(*word, "r:" | "c:" | "compilation" | "compilation:")) {
                self.has_other_parts = true;
                continue;
            }
            let mut stacks: [Option<[Vec<CommentItem>; 2]>; 2] = [None, None];
            let first = usize::from(part[0] == "f:" && !part[dash..].contains(&"f:"));
            stacks[first].get_or_insert_default();
            for (side, words) in [&part[..dash], &part[dash + 1..]].into_iter().enumerate() {
                let (mut stack, mut quoted) = (first, false);
                for &word in words {
                    let is_text = quoted;
                    self.names[side].push(stem(word).into());
                    quoted ^= word.matches('"').count() % 2 == 1;
                    match word {
                        "f:" => stack = 1,
                        "s:" | "d:" => stack = 0,
                        _ if is_text => {}
                        // A second effect, text as a result, or bars of two kinds.
                        _ if is_dash(&word)
                            || side == 1 && word.starts_with('"')
                            || word.len() > 2 && word.contains('|') && words.contains(&"|") =>
                        {
                            stacks[stack].get_or_insert_default()[side].push(CommentItem::Many)
                        }
                        _ => stacks[stack].get_or_insert_default()[side].extend(items(word)),
                    }
                }
            }
            self.stacks.iter_mut().zip(stacks).for_each(|(known, new)| *known = known.take().or(new));
        }
    }

    fn items(&self) -> impl Iterator<Item = CommentItem> {
        self.stacks.iter().flatten().flatten().flatten().copied()
    }

    /// Whether it gives numbers of items that code can be held to.
    pub fn is_countable(&self) -> bool {
        !self.has_other_parts && self.items().all(|item| item != CommentItem::Many)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flatten().map(String::as_str)
    }

    /// The names that would make an outcome fit if they stood for several cells.
    pub fn names_too_narrow(&self, outcome: &WordOutcome) -> impl Iterator<Item = &str> {
        let stated = self.shapes(0, Reading::USUAL)[0];
        let excess = [outcome.inputs[0] - stated[0], outcome.inputs[0] + outcome.change[0] - stated[1]];
        self.names().filter(move |&name| {
            let stands = |side: usize| self.names[side].iter().any(|own| own == name);
            (0..2).all(|side| excess[side] >= 0 && (excess[side] > 0) == stands(side))
        })
    }

    pub fn has_alternatives(&self) -> bool {
        self.items().any(|item| item == CommentItem::Bar)
    }

    /// Each pair of numbers of inputs and outputs of a stack.
    fn shapes(&self, stack: usize, reading: Reading) -> Vec<[i32; 2]> {
        let [inputs, outputs] =
            [0, 1].map(|side| reading.counts(self.stacks[stack].as_ref().map_or(&[], |sides| &sides[side])));
        inputs.iter().flat_map(|&taken| outputs.iter().map(move |&left| [taken, left])).collect()
    }

    fn fits(&self, outcome: &WordOutcome, reading: Reading, unnamed_inputs: i32) -> bool {
        let allows = |stack: usize, inputs: i32, change: i32| {
            let unnamed = if stack == 0 { unnamed_inputs } else { 0 };
            self.shapes(stack, reading)
                .iter()
                .any(|&[taken, left]| inputs <= taken + unnamed && left - taken - unnamed == change)
        };
        let [cells, floats] = [0, 1].map(|stack| allows(stack, outcome.inputs[stack], outcome.change[stack]));
        // Floats are often listed among the cells, or not at all.
        let mixed = |stack: usize| allows(stack, outcome.inputs.iter().sum(), outcome.change.iter().sum());
        match &self.stacks {
            [Some(_), Some(_)] => cells && floats,
            [Some(_), None] => cells || mixed(0),
            _ => cells && floats || mixed(1),
        }
    }

    /// Which outcomes fit, in the reading that most of them fit. The comment on a DOES> part may
    /// leave out the address that the part starts with.
    pub fn admits(&self, outcomes: &[WordOutcome], is_does_part: bool) -> Vec<bool> {
        let is_alphabet = self.names().any(|name| name == "c") && self.names().any(|name| name == "d");
        let readings = Reading::all()
            .filter(|reading| reading.doubles || is_alphabet)
            .flat_map(|reading| (0..=i32::from(is_does_part)).map(move |unnamed| (reading, unnamed)));
        let fitting = readings.map(|(reading, unnamed)| {
            outcomes.iter().map(|outcome| self.fits(outcome, reading, unnamed)).collect::<Vec<_>>()
        });
        fitting.max_by_key(|fits| fits.iter().filter(|&&fits| fits).count()).unwrap_or_default()
    }

    /// What a word with this comment does, if there is no doubt about that.
    pub fn outcomes(&self) -> Option<Vec<WordOutcome>> {
        let is_doubtful = |item: &CommentItem| matches!(item, CommentItem::Name | CommentItem::Real);
        let [inputs, outputs] = self.stacks[0].clone().unwrap_or_default();
        let [[floats_taken, floats_left]] = self.shapes(1, Reading::USUAL)[..] else { return None };
        if !self.is_countable()
            || inputs.contains(&CommentItem::Bar)
            || inputs.iter().chain(&outputs).any(is_doubtful)
        {
            return None;
        }
        let taken = Reading::USUAL.width(&inputs);
        let outcome = |items: &[CommentItem]| WordOutcome {
            inputs: [taken, floats_taken],
            change: [Reading::USUAL.width(items) - taken, floats_left - floats_taken],
            top: if let Some(&CommentItem::Cell(value)) = items.last() { value } else { KnownValue::ANY },
            doubtful: false,
            position: self.span.start,
        };
        Some(outputs.split(|item| *item == CommentItem::Bar).map(outcome).collect())
    }
}

/// Bars need no spaces around them.
fn items(word: &str) -> impl Iterator<Item = CommentItem> {
    let is_one_name = word.len() == 1 || word.contains('"') || word.starts_with('|') && word.ends_with('|');
    let parts = word.split_inclusive(move |c| c == '|' && !is_one_name);
    let parts = parts.flat_map(move |part| match part.strip_suffix('|').filter(|_| !is_one_name) {
        Some(name) => [name, "|"],
        None => [part, ""],
    });
    parts.filter(|name| !name.is_empty()).filter_map(item)
}

/// A list of locals in the notation of a comment.
fn locals_as_comment(list: &str) -> String {
    let Some((locals, outputs)) = list.split_once("--") else { return String::new() };
    let mut words = locals.split_whitespace().take_while(|word| *word != "|");
    let inputs = std::iter::from_fn(|| {
        Some(match words.next()?.strip_suffix([':', '^']).inspect(|_| _ = words.next()) {
            Some("d") => "x x ",
            Some("f") => "r ",
            Some("z") => "r r ",
            _ => "x ",
        })
    });
    format!("{} -- {}", inputs.collect::<String>(), outputs.trim_end_matches(':'))
}
