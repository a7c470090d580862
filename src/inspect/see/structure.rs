//! Finds the control structures that give a word's labels and branches.
//!
//! It keeps the control-flow stack that compiling its output would keep, so a flow that no nested
//! structures can express comes out with CS-ROLL.

use super::phrases::{Names, Phrase};
use crate::dictionary::Meaning;
use crate::ir::{Op, WordId};
use crate::table::Prim;
use foldhash::HashMap;

const DEEPEST_QUOTATION: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Plain,
    /// Ends its line.
    Last,
    /// Ends its line, and indents what follows.
    Open,
    /// The same, on a line of its own.
    Block,
    /// Stands between two indented parts.
    Middle,
    /// Ends an indented part, on a line of its own or at the end of the last one.
    Close,
    Trailing,
}

pub struct ShownWord {
    pub text: String,
    pub layout: Spacing,
}

/// An item of the control-flow stack, with its label.
#[derive(Clone, Copy, PartialEq)]
enum ControlItem {
    Origin(i64),
    Destination(i64),
    Loop(i64),
    Case(i64),
}

#[derive(Default)]
struct StructureBuilder {
    tokens: Vec<ShownWord>,
    stack: Vec<ControlItem>,
    /// By label: the index of its phrase, and those of the branches to it.
    placed: HashMap<i64, usize>,
    branches: HashMap<i64, Vec<usize>>,
}

/// The text of a colon definition, without its `;`.
pub fn tokens(names: &Names, word: WordId, nesting: usize) -> Vec<ShownWord> {
    let mut builder = StructureBuilder::default();
    let phrases = match &names.forth.dictionary[word].meaning {
        Meaning::Colon(ops) if nesting < DEEPEST_QUOTATION => names.phrases(ops),
        _ => vec![Phrase::Text("( ... )".into())],
    };
    for (index, op) in
        phrases.iter().enumerate().filter_map(|(index, phrase)| Some((index, control(Some(phrase))?)))
    {
        match op.prim {
            Prim::LABEL => _ = builder.placed.insert(op.argument, index),
            Prim::DO => {}
            _ => builder.branches.entry(op.argument).or_default().push(index),
        }
    }
    let mut index = 0;
    while let Some(phrase) = phrases.get(index) {
        index += match *phrase {
            Phrase::Text(ref text) => builder.plain(text, &phrases[index + 1..]),
            Phrase::Control(op) => builder.control(op, &phrases, index),
            Phrase::Quotation(inner) if inner == word => {
                builder.write("[ latestxt ] literal", Spacing::Plain, 1)
            }
            Phrase::Quotation(inner) => {
                builder.write("[:", Spacing::Plain, 0);
                builder.tokens.extend(tokens(names, inner, nesting + 1));
                builder.write(";]", Spacing::Plain, 1)
            }
            Phrase::Part(opener, part) => {
                builder.write(opener, Spacing::Middle, 0);
                builder.tokens.extend(tokens(names, part, nesting + 1));
                1
            }
        };
    }
    builder.tokens
}

fn control(phrase: Option<&Phrase>) -> Option<Op> {
    if let Phrase::Control(op) = phrase? { Some(*op) } else { None }
}

fn label_of(phrase: Option<&Phrase>, prim: Prim) -> Option<i64> {
    control(phrase).filter(|op| op.prim == prim).map(|op| op.argument)
}

fn is_text(phrase: Option<&Phrase>, wanted: &str) -> bool {
    matches!(phrase, Some(Phrase::Text(text)) if text == wanted)
}

/// Each method gives the number of phrases that it has dealt with.
impl StructureBuilder {
    fn write(&mut self, text: &str, layout: Spacing, phrases: usize) -> usize {
        self.tokens.push(ShownWord { text: text.into(), layout });
        phrases
    }

    fn open(&mut self, item: ControlItem, text: &str, layout: Spacing, phrases: usize) -> usize {
        self.stack.push(item);
        self.write(text, layout, phrases)
    }

    /// Takes an item off the control-flow stack for the word that closes it.
    fn close(&mut self, item: ControlItem, text: &str, layout: Spacing, phrases: usize) -> usize {
        let Some(index) = self.stack.iter().rposition(|&open| open == item) else {
            return self.write(text, Spacing::Last, phrases);
        };
        self.stack.remove(index);
        match self.stack.len() - index {
            0 => self.write(text, layout, phrases),
            depth => self.write(&format!("[ {depth} cs-roll ] {text}"), layout, phrases),
        }
    }

    fn plain(&mut self, text: &str, rest: &[Phrase]) -> usize {
        let Some(&ControlItem::Case(end)) = self.stack.last() else { return self.word(text) };
        match (text, label_of(rest.get(1), Prim::BRANCH_IF_ZERO)) {
            ("drop", _) if label_of(rest.first(), Prim::LABEL) == Some(end) => {
                self.close(ControlItem::Case(end), "endcase", Spacing::Close, 2)
            }
            ("over", Some(next))
                if is_text(rest.first(), "=")
                    && is_text(rest.get(2), "drop")
                    && self.ends_branch_of(end, next) =>
            {
                self.open(ControlItem::Origin(next), "of", Spacing::Open, 4)
            }
            _ => self.word(text),
        }
    }

    fn word(&mut self, text: &str) -> usize {
        let ends_line = text == "exit"
            || text.starts_with("abort\" ")
            || text.starts_with("{ ")
            || text.starts_with("{: ");
        self.write(text, if ends_line { Spacing::Last } else { Spacing::Plain }, 1)
    }

    /// Whether a label comes just after a branch to the end of a CASE, or to its start.
    fn ends_branch_of(&self, end: i64, label: i64) -> bool {
        let mut branches = [end, end + 1].into_iter().filter_map(|target| self.branches.get(&target));
        branches.any(|branches| branches.binary_search(&(self.placed[&label] - 1)).is_ok())
    }

    fn control(&mut self, op: Op, phrases: &[Phrase], index: usize) -> usize {
        let (label, next) = (op.argument, label_of(phrases.get(index + 1), Prim::LABEL));
        let name = op.prim.name.trim_matches(['(', ')']);
        match (op.prim, next) {
            (Prim::LABEL, _) => self.label(label, phrases, index),
            (Prim::BRANCH, _) => self.branch(label, next, index),
            (Prim::BRANCH_IF_NONZERO, _) if self.stack.contains(&ControlItem::Loop(label - 1)) => {
                self.write("?leave", Spacing::Last, 1)
            }
            (Prim::BRANCH_IF_NONZERO, _) => self.write("0=", Spacing::Plain, 0) + self.test(label, index),
            (Prim::BRANCH_IF_ZERO, _) => self.test(label, index),
            // The end of a counted loop is followed by its exit and an UNLOOP.
            _ if op.prim != Prim::DO && self.placed[&label] < index => {
                self.close(ControlItem::Loop(label), name, Spacing::Close, 3)
            }
            (_, start) => self.open(
                ControlItem::Loop(start.unwrap_or(-1)),
                if label < 0 { "for" } else { name },
                Spacing::Open,
                2,
            ),
        }
    }

    fn label(&mut self, label: i64, phrases: &[Phrase], index: usize) -> usize {
        while self.stack.contains(&ControlItem::Origin(label)) {
            self.close(ControlItem::Origin(label), "then", Spacing::Close, 0);
        }
        // A CASE numbers its end just before its start, and no branch forward leads to its start.
        let branches = self.branches.get(&label).cloned().unwrap_or_default();
        let before_end =
            self.placed.get(&(label - 1)).filter(|&&end| end > index).map(|&end| phrases.get(end - 1));
        let is_next_case = before_end.is_some_and(|last| label_of(last, Prim::BRANCH) == Some(label));
        let only_ends_lead_there = self.branches.get(&(label - 1)).is_none_or(|branches| branches[0] > index);
        if only_ends_lead_there
            && branches.first().is_none_or(|&first| first > index)
            && (is_next_case || before_end.is_some_and(|last| is_text(last, "drop")))
        {
            return self.open(ControlItem::Case(label - 1), "case", Spacing::Block, 1);
        }
        for _ in branches.iter().filter(|&&branch| branch > index) {
            self.open(ControlItem::Destination(label), "begin", Spacing::Block, 0);
        }
        1
    }

    fn test(&mut self, label: i64, index: usize) -> usize {
        match self.stack.last().copied() {
            _ if self.placed[&label] < index => {
                self.close(ControlItem::Destination(label), "until", Spacing::Close, 1)
            }
            Some(ControlItem::Destination(start))
                if self.branches[&start].last() < Some(&self.placed[&label]) =>
            {
                self.stack.insert(self.stack.len() - 1, ControlItem::Origin(label));
                // Only the first WHILE is closed by the word that ends the loop.
                let is_first = self.stack.len() < 3
                    || !matches!(self.stack[self.stack.len() - 3], ControlItem::Origin(outer) if self.branches[&outer][0] > self.placed[&start]);
                let is_repeat = self.branches[&start].last() == Some(&(self.placed[&label] - 1));
                self.write("while", if is_first && is_repeat { Spacing::Middle } else { Spacing::Open }, 1)
            }
            Some(ControlItem::Case(end)) if self.ends_branch_of(end, label) => {
                self.open(ControlItem::Origin(label), "?of", Spacing::Open, 1)
            }
            _ => self.open(ControlItem::Origin(label), "if", Spacing::Open, 1),
        }
    }

    fn branch(&mut self, label: i64, next: Option<i64>, index: usize) -> usize {
        let is_next = |origin: i64| next == Some(origin) && self.branches[&origin].len() == 1;
        match self.stack[..] {
            [.., ControlItem::Case(end), ControlItem::Origin(origin)]
                if is_next(origin) && (end..=end + 1).contains(&label) =>
            {
                self.close(
                    ControlItem::Origin(origin),
                    if label == end { "endof" } else { "contof" },
                    Spacing::Trailing,
                    2,
                )
            }
            [.., ControlItem::Case(end)] if label == end + 1 => {
                self.close(ControlItem::Case(end), "next-case", Spacing::Close, 2)
            }
            [.., ControlItem::Origin(origin), ControlItem::Destination(start)]
                if start == label && next == Some(origin) =>
            {
                self.stack.truncate(self.stack.len() - 2);
                self.write("repeat", Spacing::Close, 1)
            }
            _ if self.placed[&label] < index => {
                self.close(ControlItem::Destination(label), "again", Spacing::Close, 1)
            }
            _ if self.stack.contains(&ControlItem::Loop(label - 1)) => self.write("leave", Spacing::Last, 1),
            [.., ControlItem::Origin(origin)] if next == Some(origin) => {
                self.stack.pop();
                self.open(ControlItem::Origin(label), "else", Spacing::Middle, 1)
            }
            _ => self.open(ControlItem::Origin(label), "ahead", Spacing::Open, 1),
        }
    }
}
