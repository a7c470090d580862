//! Infers stack effects for people, and holds them against stack comments.
//!
//! The optimiser's summaries must be certain, and so know only fixed effects. This analysis may
//! trust comments, and knows effects with alternatives.

mod comment;
mod paths;
mod state;

use crate::dictionary::Meaning;
use crate::inspect::source;
use crate::interpreter::System;
use crate::ir::{Entry, Op, Position, WordId};
use crate::table::Prim;
pub use comment::Comment;
use foldhash::HashMap;
use paths::Paths;
use state::KnownValue;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

/// A callee up to this length is followed with its caller's values, as `?dup` and `throw` need.
const LONGEST_FOLLOWED: usize = 8;
/// Bounds Rust's stack. Callees deeper than this count as unknown.
const DEEPEST_CHAIN: usize = 100;
const WIDEST_EFFECT: i32 = 256;

/// One way in which a word returns.
#[derive(Clone, Copy, PartialEq)]
pub struct WordOutcome {
    /// Of the data and float stacks.
    pub inputs: [i32; 2],
    pub change: [i32; 2],
    top: KnownValue,
    /// It may rest on a result that the program knows a callee will not give.
    doubtful: bool,
    pub position: Position,
}

impl WordOutcome {
    fn add_to(mut self, outcomes: &mut Vec<WordOutcome>) {
        self.top = self.top.either(self.top).unwrap_or(KnownValue::ANY);
        let Some(old) = outcomes.iter_mut().find(|old| old.change == self.change) else {
            return outcomes.push(self);
        };
        old.inputs = [0, 1].map(|stack| old.inputs[stack].max(self.inputs[stack]));
        old.doubtful &= self.doubtful;
        old.top = old.top.either(self.top).unwrap_or(KnownValue::ANY);
    }
}

/// The outcomes, if a caller can tell them apart by the top item, as in `0 | addr u`.
fn told_apart(outcomes: &[WordOutcome]) -> Option<Vec<WordOutcome>> {
    let mut merged = Vec::new();
    outcomes.iter().for_each(|outcome| outcome.add_to(&mut merged));
    if let [a, b] = &mut merged[..] {
        let (zero, other) = if a.top == KnownValue::Number(0) { (a, b) } else { (b, a) };
        if zero.top != KnownValue::Number(0) || other.top == zero.top {
            return None;
        }
        other.top = if other.top == KnownValue::ANY { KnownValue::NonZero } else { other.top };
    }
    let is_narrow = |outcome: &WordOutcome| {
        outcome.inputs.iter().chain(&outcome.change).all(|count| count.abs() < WIDEST_EFFECT)
    };
    (merged.len() <= 2 && merged.iter().all(is_narrow)).then_some(merged)
}

/// In the notation of a stack comment.
pub fn describe(outcomes: &[WordOutcome]) -> String {
    let part = |stack: usize, item: &str| {
        let inputs = outcomes.iter().map(|outcome| outcome.inputs[stack]).max().unwrap_or(0);
        let mut sides: Vec<String> = Vec::new();
        for outcome in outcomes {
            let mut items = vec![item; (inputs + outcome.change[stack]) as usize];
            if let Some(top) = items
                .last_mut()
                .filter(|_| stack == 0 && outcomes.len() > 1 && outcome.top == KnownValue::Number(0))
            {
                *top = "0";
            }
            sides.push(items.iter().map(|item| format!(" {item}")).collect());
        }
        sides.sort_by_key(|side| side.len());
        sides.dedup();
        format!("{}--{}", format!("{item} ").repeat(inputs as usize), sides.join(" |"))
    };
    match (part(0, "x"), part(1, "r")) {
        (cells, floats) if floats == "--" => format!("( {cells} )"),
        (cells, floats) if cells == "--" => format!("( F: {floats} )"),
        (cells, floats) => format!("( {cells} ) ( F: {floats} )"),
    }
}

/// What a call does.
#[derive(Clone)]
enum CallEffect<'a> {
    Unknown,
    /// It works on its caller's part of the return stack.
    Irregular,
    Known(Vec<WordOutcome>),
    Code(Cow<'a, [Op]>),
    Catch,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// Some path could not be followed, or the comment gives no numbers.
    Unjudged,
    /// Its paths agree, but it has no comment to hold them against.
    Uncommented,
    Sound,
    /// Paths of different depths meet here.
    Disagrees(Position),
    /// The loop that ends here changes the depth each time round.
    Drifts(Position),
    Contradicts,
}

pub struct Finding {
    pub verdict: Verdict,
    pub comment: Option<Comment>,
    paths: Paths,
}

impl Finding {
    fn is_fault(&self) -> bool {
        !matches!(self.verdict, Verdict::Unjudged | Verdict::Uncommented | Verdict::Sound)
    }

    /// Of the paths that could be followed.
    pub fn outcomes(&self) -> &[WordOutcome] {
        &self.paths.outcomes
    }

    /// Whether those are all the ways in which the word returns.
    pub fn is_complete(&self) -> bool {
        let Paths { incomplete, irregular, measures, .. } = self.paths;
        !(incomplete || irregular || measures) && self.paths.drifts == [None, None]
    }
}

pub struct Effects<'a> {
    forth: &'a System,
    findings: HashMap<WordId, Rc<Finding>>,
    /// What is assumed of the words being worked on, and whether that was used.
    open: Vec<(WordId, CallEffect<'a>, bool)>,
    /// The words that CREATE made, by their data.
    owners: HashMap<i64, WordId>,
}

impl<'a> Effects<'a> {
    pub fn new(forth: &'a System) -> Effects<'a> {
        let owner = |word: WordId| match forth.dictionary[word].meaning {
            Meaning::Created { body, action: Some(_) } => Some((body, word)),
            _ => None,
        };
        let owners = (0..forth.dictionary.count() as u32).map(WordId).filter_map(owner).collect();
        Effects { forth, findings: HashMap::default(), open: Vec::new(), owners }
    }

    /// None for a word without code.
    pub fn of(&mut self, word: WordId) -> Option<Rc<Finding>> {
        if let Some(finding) = self.findings.get(&word) {
            return Some(finding.clone());
        }
        let ops = self.forth.dictionary.body(word).filter(|_| self.open.len() < DEEPEST_CHAIN)?;
        // A word that recurses is first taken never to return, then to do what that showed.
        let mut assumed = CallEffect::Known(Vec::new());
        let paths = (0..).find_map(|round| {
            self.open.push((word, assumed.clone(), false));
            let paths = paths::follow(self, &ops);
            let recurses = self.open.pop().is_some_and(|(.., used)| used);
            let shown = told_apart(&paths.outcomes).filter(|_| !paths.incomplete);
            let changes =
                |outcomes: &[WordOutcome]| outcomes.iter().map(|outcome| outcome.change).collect::<Vec<_>>();
            let holds =
                matches!(&assumed, CallEffect::Known(old) if changes(old) == changes(&paths.outcomes));
            assumed = shown.filter(|_| round == 0).map_or_else(|| self.stated(word), CallEffect::Known);
            (!recurses || holds && !paths.incomplete || round == 2).then_some(paths)
        })?;
        let comment = Comment::of(self.forth, word).filter(|_| !self.forth.dictionary[word].immediate);
        let is_does_part =
            source::name_at(self.forth, self.forth.dictionary[word].position).eq_ignore_ascii_case(b"does>");
        let finding =
            Rc::new(Finding { verdict: judge(&paths, comment.as_ref(), is_does_part), comment, paths });
        self.findings.insert(word, finding.clone());
        Some(finding)
    }

    /// What a word's comment says. That of a DOES> part or an immediate word may speak of other code.
    fn stated(&self, word: WordId) -> CallEffect<'a> {
        let entry = &self.forth.dictionary[word];
        let is_plain = !entry.immediate && !entry.name.is_empty();
        let outcomes =
            Comment::of(self.forth, word).filter(|_| is_plain).and_then(|comment| comment.outcomes());
        outcomes.as_deref().and_then(told_apart).map_or(CallEffect::Unknown, CallEffect::Known)
    }

    /// Empty for a word of the program.
    fn built_in_name(&self, word: WordId) -> &'a [u8] {
        if self.forth.builtins.includes(word) { &self.forth.dictionary[word].name } else { &[] }
    }

    fn word_of(&self, xt: KnownValue) -> Option<WordId> {
        let KnownValue::Number(xt) = xt else { return None };
        self.forth.dictionary.word_at(xt).map(|word| self.forth.dictionary.resolve(word))
    }

    fn owner_of(&self, data: KnownValue) -> Option<WordId> {
        let KnownValue::Number(address) = data else { return None };
        self.owners.get(&address).copied()
    }

    /// A deferred word does what its comment says, or else what its present target does.
    fn deferred(&mut self, data: KnownValue) -> CallEffect<'a> {
        let (Some(word), KnownValue::Number(address)) = (self.owner_of(data), data) else {
            return CallEffect::Unknown;
        };
        if Comment::of(self.forth, word).is_some() {
            return self.stated(word);
        }
        let target =
            self.forth.machine.memory.fetch(address).ok().and_then(|xt| self.word_of(KnownValue::Number(xt)));
        match target.map(|target| self.callee(target, KnownValue::ANY, false)) {
            Some(CallEffect::Known(outcomes)) if !outcomes.is_empty() => CallEffect::Known(outcomes),
            _ => CallEffect::Unknown,
        }
    }

    /// What a call of `word` does when `top` is the top item.
    fn callee(&mut self, word: WordId, top: KnownValue, may_follow: bool) -> CallEffect<'a> {
        let Some(entry) = self.forth.dictionary.get(word) else { return CallEffect::Unknown };
        if let Some(index) = self.open.iter().position(|(open, ..)| *open == word) {
            self.open[index].2 = true;
            return if index + 1 == self.open.len() { self.open[index].1.clone() } else { self.stated(word) };
        }
        let is_built_in = self.forth.builtins.includes(word);
        match (&entry.meaning, self.built_in_name(word)) {
            (_, b"catch") => return CallEffect::Catch,
            (_, b"bye" | b"(bye)" | b"quit" | b"(unset)" | b"n/a") => {
                return CallEffect::Known(Vec::new());
            }
            (Meaning::Host(_, Some(effect)), _) => {
                let change =
                    [0, 1].map(|stack| i32::from(effect.outputs[stack]) - i32::from(effect.inputs[stack]));
                return CallEffect::Known(vec![WordOutcome {
                    inputs: effect.inputs.map(i32::from),
                    change,
                    top: KnownValue::ANY,
                    doubtful: false,
                    position: entry.position,
                }]);
            }
            (Meaning::Host(..), _) => return self.stated(word),
            _ => {}
        }
        let Some(finding) = self.of(word) else { return self.stated(word) };
        // A word that is at fault, or that looks at the depth, may not do what its comment says.
        if (finding.is_fault() || finding.paths.measures) && !is_built_in {
            return CallEffect::Unknown;
        }
        if finding.paths.irregular && !is_built_in {
            return CallEffect::Irregular;
        }
        let is_simple = |op: &Op| {
            op.prim != Prim::LOCALS
                && !(op.prim == Prim::CALL && Entry::from_argument(op.argument).word >= word)
        };
        let is_short =
            |ops: &Cow<[Op]>| may_follow && ops.len() <= LONGEST_FOLLOWED && ops.iter().all(is_simple);
        let inferred = told_apart(finding.outcomes()).filter(|_| finding.is_complete());
        match (inferred, self.forth.dictionary.body(word).filter(is_short)) {
            (Some(_), Some(ops)) => CallEffect::Code(ops),
            (Some(outcomes), None) => CallEffect::Known(outcomes),
            // The child of a defining word may have a comment of its own.
            _ => {
                match self.owner_of(top).filter(|&child| self.forth.dictionary.call(child).1 == Some(word)) {
                    Some(child) => with_data_address(self.stated(child)),
                    None => self.stated(word),
                }
            }
        }
    }
}

fn with_data_address(mut callee: CallEffect) -> CallEffect {
    if let CallEffect::Known(outcomes) = &mut callee {
        outcomes.iter_mut().for_each(|outcome| {
            (outcome.inputs[0], outcome.change[0]) = (outcome.inputs[0] + 1, outcome.change[0] - 1)
        });
    }
    callee
}

fn judge(paths: &Paths, comment: Option<&Comment>, is_does_part: bool) -> Verdict {
    let Paths { outcomes, incomplete, irregular, measures, drifts, split } = paths;
    if *irregular || *measures || comment.is_some_and(|comment| !comment.is_countable()) {
        return Verdict::Unjudged;
    }
    let fits = match comment {
        Some(comment) => comment.admits(outcomes, is_does_part),
        None if told_apart(outcomes).is_some() => vec![true; outcomes.len()],
        None => (0..outcomes.len()).map(|index| index == 0).collect(),
    };
    let (fitting, strays): (Vec<_>, Vec<_>) = outcomes.iter().zip(fits).partition(|(_, fits)| *fits);
    // One IF or loop that leaves items and a later one that takes them may well count the same thing.
    let is_between = |middle: &WordOutcome| {
        let sides = [Ordering::Less, Ordering::Greater];
        sides.iter().all(|&side| strays.iter().any(|(stray, _)| stray.change.cmp(&middle.change) == side))
    };
    let may_be_meant = match comment {
        Some(_) => fitting.iter().any(|(outcome, _)| is_between(outcome)),
        None => outcomes.len() > 2,
    };
    let is_doubtful = strays.iter().all(|(stray, _)| stray.doubtful) && !fitting.is_empty();
    match (*drifts, strays.first()) {
        ([None, None], None) if !incomplete => comment.map_or(Verdict::Uncommented, |_| Verdict::Sound),
        ([None, None], None) | ([Some(_), Some(_)], _) => Verdict::Unjudged,
        (_, Some(_)) if may_be_meant || is_doubtful => Verdict::Unjudged,
        // Items that a loop leaves may be meant for a word that is not known.
        ([Some(end), _] | [_, Some(end)], _) if comment.is_some() && !incomplete => Verdict::Drifts(end),
        ([Some(_), _] | [_, Some(_)], _) => Verdict::Unjudged,
        (_, Some((stray, _))) if outcomes.len() > 1 && !comment.is_some_and(Comment::has_alternatives) => {
            Verdict::Disagrees(split.unwrap_or(stray.position))
        }
        _ => Verdict::Contradicts,
    }
}
