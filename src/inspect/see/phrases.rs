//! Recognises the runs of operations that one phrase of Forth compiles.
//!
//! Several phrases can give the same code, as a constant and a number do. The name that stands at
//! the operations' position in the source settles that.

use crate::dictionary::Meaning;
use crate::inspect::listing::{LEAST_ADDRESS, describe_plain_op};
use crate::inspect::source;
use crate::interpreter::System;
use crate::interpreter::number::{self, Number};
use crate::ir::{Entry, Op, WordId};
use crate::runtime::Area;
use crate::table::Prim;
use foldhash::HashMap;

pub enum Phrase {
    Text(String),
    /// A label, a branch, or the start of a counted loop.
    Control(Op),
    Quotation(WordId),
    /// The rest of the definition, after the named word.
    Part(&'static str, WordId),
}

pub struct Names<'a> {
    pub forth: &'a System,
    /// Constants and words with data, by the number that they compile.
    by_literal: HashMap<i64, Vec<WordId>>,
}

/// The operations that a phrase covers, and what stands for them.
type Found = Option<(usize, Vec<Phrase>)>;

fn text(length: usize, text: impl Into<String>) -> Found {
    Some((length, vec![Phrase::Text(text.into())]))
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

impl<'a> Names<'a> {
    pub fn new(forth: &'a System) -> Names<'a> {
        let mut by_literal: HashMap<i64, Vec<WordId>> = HashMap::default();
        for word in (0..forth.dictionary.count() as u32).map(WordId) {
            if let Meaning::Constant(literal) | Meaning::Created { body: literal, .. } =
                forth.dictionary[word].meaning
            {
                by_literal.entry(literal).or_default().push(word);
            }
        }
        Names { forth, by_literal }
    }

    pub fn phrases(&self, ops: &[Op]) -> Vec<Phrase> {
        let ops: Vec<Op> = ops.iter().copied().filter(|op| op.prim != Prim::LOCALS).collect();
        let (mut phrases, mut rest) = (Vec::new(), &ops[..ops.len() - 1]);
        while let Some(first) = rest.first() {
            // No phrase is longer, apart from a list of locals.
            let own = &rest[..rest.iter().take(256).take_while(|op| op.position == first.position).count()];
            let finders = [Names::as_written, Names::branching, Names::string, Names::xt, Names::named];
            let found = finders.iter().find_map(|find| find(self, own));
            let (length, found) = found.unwrap_or_else(|| (1, vec![self.single(*first)]));
            phrases.extend(found);
            rest = &rest[length..];
        }
        phrases
    }

    fn name(&self, word: WordId) -> String {
        self.forth.dictionary.get(word).map_or("?".into(), |word| word.display_name().into())
    }

    fn callee(op: &Op) -> Option<WordId> {
        match op.prim {
            Prim::CALL => Some(Entry::from_argument(op.argument).word),
            Prim::HOST => Some(WordId(op.argument as u32)),
            _ => None,
        }
    }

    /// The name of the built-in word that an operation runs.
    fn builtin(&self, op: Option<&Op>) -> String {
        let name = |op: &Op| match Names::callee(op) {
            Some(word) => self.forth.builtins.includes(word).then(|| self.name(word)),
            None => Some(op.prim.name.into()),
        };
        op.and_then(name).unwrap_or_default()
    }

    /// Phrases whose code does not keep what the user wrote: locals, numbers, and counted shuffles.
    fn as_written(&self, own: &[Op]) -> Found {
        let (before, after) = source::around(self.forth, own[0].position);
        let mut names = source::names(after).map(|(_, name)| lossy(name));
        let name = names.next()?;
        let is_local = |op: &Op| op.prim.name.contains("local");
        // A local may have the name of a word that compiles, but compiles nothing else.
        let is_macro = || {
            let word = self.forth.dictionary.find(name.as_bytes());
            word.is_some_and(|word| self.forth.compilation(word).1) && !own.iter().all(is_local)
        };
        let is_number = |name: &[u8]| number::integer(name, 10).is_some();
        let written = match &*name.to_lowercase() {
            opener @ ("{" | "{:" | "locals|") if own.iter().any(is_local) => {
                let closes =
                    |name: &String| if opener == "locals|" { name == "|" } else { name.ends_with('}') };
                let length = names.clone().take(1000).position(|name| closes(&name))? + 1;
                [name].into_iter().chain(names.take(length)).collect::<Vec<_>>().join(" ")
            }
            "to" | "+to" | "is" | "addr" | "action-of" if own.iter().any(is_local) => {
                format!("{name} {}", names.next()?)
            }
            "pick" | "roll" if own[0].prim.shuffle.is_some() => {
                let count = before
                    .trim_ascii_end()
                    .rsplit(u8::is_ascii_whitespace)
                    .next()
                    .filter(|count| is_number(count))?;
                format!("{} {name}", lossy(count))
            }
            "[char]" if own.len() == 1 && own[0].prim == Prim::LIT => format!("{name} {}", names.next()?),
            _ if own.iter().any(is_local) && own[0].prim != Prim::LOCAL_STORE && !is_macro() => name,
            _ => match (number::integer(name.as_bytes(), 10)?, own) {
                (Number::Single(value), [op]) if op.argument == value => name,
                (Number::Double(value, _), [low, _]) if low.argument == value as i64 => name,
                _ => return None,
            },
        };
        text(own.len(), written)
    }

    fn branching(&self, own: &[Op]) -> Found {
        let test = |words: &str, op: &Op| {
            vec![Phrase::Text(words.into()), Phrase::Control(Op { prim: Prim::BRANCH_IF_ZERO, ..*op })]
        };
        match own.iter().map(|op| op.prim).collect::<Vec<_>>()[..] {
            [Prim::DUP, Prim::BRANCH_IF_NONZERO, Prim::DROP, Prim::BRANCH, Prim::LABEL, ..]
                if own[1].argument == own[4].argument =>
            {
                Some((5, test("?dup", &own[3])))
            }
            [Prim::DUP, Prim::BRANCH_IF_NONZERO, Prim::DROP, ..] => Some((3, test("?dup 0=", &own[1]))),
            [Prim::BRANCH_IF_ZERO, Prim::EXIT, Prim::LABEL, ..] if own[0].argument == own[2].argument => {
                text(3, "?exit")
            }
            [Prim::BRANCH_IF_ZERO, Prim::LIT, Prim::LIT, .., Prim::THROW, Prim::LABEL] => text(
                own.len(),
                format!("abort\" {}\"", lossy(&self.kept_text(own[1].argument, own[2].argument)?)),
            ),
            [Prim::LIT, Prim::SWAP, Prim::DO, ..] if own[0].argument == 0 => {
                Some((3, vec![Phrase::Control(Op { argument: -1, ..own[2] })]))
            }
            _ => None,
        }
    }

    fn kept_text(&self, address: i64, length: i64) -> Option<Vec<u8>> {
        let memory = &self.forth.machine.memory;
        let is_kept = [Area::Names, Area::System].iter().any(|&area| {
            let offset = (address as usize).wrapping_sub(memory.area(area).start);
            offset.checked_add(length as usize).is_some_and(|end| end <= memory.used(area))
        });
        (is_kept && (length == 0 || !self.by_literal.contains_key(&address)))
            .then(|| memory.bytes(address, length).ok().map(|text| text.to_vec()))?
    }

    fn string(&self, own: &[Op]) -> Found {
        let address = own.first().filter(|op| op.prim == Prim::LIT)?.argument;
        let Some(length) = own.get(1).filter(|op| op.prim == Prim::LIT) else {
            let length = self
                .kept_text(address, 1)
                .filter(|_| source::name_at(self.forth, own[0].position).eq_ignore_ascii_case(b"c\""))?[0];
            return text(1, format!("c\" {}\"", lossy(&self.kept_text(address + 1, length.into())?)));
        };
        let (content, prints) =
            (self.kept_text(address, length.argument)?, self.builtin(own.get(2)) == "type");
        let opener = if prints { "." } else { "s" };
        let quoted = match std::str::from_utf8(&content)
            .ok()
            .filter(|plain| !plain.contains(|c: char| c == '"' || c.is_control()))
        {
            Some(plain) => format!("{opener}\" {plain}\""),
            None => format!("{opener}\\\" {}\"", content.escape_ascii().to_string().replace("\\'", "'")),
        };
        text(2 + usize::from(prints), quoted)
    }

    fn xt(&self, own: &[Op]) -> Found {
        let word = self.forth.dictionary.word_at(own[0].argument).filter(|_| own[0].prim == Prim::LIT)?;
        let entry = &self.forth.dictionary[word];
        let is_inner = entry.name.is_empty() && matches!(entry.meaning, Meaning::Colon(_));
        match &*self.builtin(own.get(1)) {
            "set-does>" if is_inner && entry.position == own[0].position => {
                Some((2, vec![Phrase::Part("does>", word)]))
            }
            "(const-does>)" => Some((2, vec![Phrase::Part("const-does>", word)])),
            "(closure)" => Some((1, vec![Phrase::Quotation(quotation_of(self.forth, word)?)])),
            _ if is_inner => Some((1, vec![Phrase::Quotation(word)])),
            _ if entry.name.is_empty() => None,
            "compile," if !entry.immediate => text(2, format!("postpone {}", entry.display_name())),
            _ => text(1, format!("['] {}", entry.display_name())),
        }
    }

    /// A constant, a variable, a child of DOES>, or TO and its kin.
    fn named(&self, own: &[Op]) -> Found {
        let (dictionary, literal) = (&self.forth.dictionary, own[0].argument);
        let mut written = source::names(source::around(self.forth, own[0].position).1).map(|(_, name)| name);
        let written = [written.next(), written.next()].map(Option::unwrap_or_default);
        let candidates = self.by_literal.get(&literal).filter(|_| own[0].prim == Prim::LIT)?;
        let is_written = |word: &&WordId| dictionary[**word].name.eq_ignore_ascii_case(written[0]);
        let has_data = |word: &&WordId| {
            literal >= LEAST_ADDRESS && matches!(dictionary[**word].meaning, Meaning::Created { .. })
        };
        let word = *candidates.iter().rfind(is_written).or_else(|| candidates.iter().rfind(has_data))?;
        let (name, action) = (self.name(word), dictionary.call(word).1);
        let runs = |other: Option<WordId>| {
            let first = other.map(|other| dictionary.call(other).0);
            first
                .zip(own.get(1))
                .is_some_and(|(first, next)| (first.prim, first.argument) == (next.prim, next.argument))
        };
        let is_deferred = action.is_some_and(|action| *dictionary[action].name == *b"perform");
        match &*self.builtin(own.get(1)) {
            _ if action.is_none() => text(1, name),
            _ if runs(action) => text(2, name),
            _ if runs(dictionary[word].to) => {
                text(2, format!("{} {name}", if is_deferred { "is" } else { "to" }))
            }
            "+!" | "f+!" | "2+!" if dictionary[word].to.is_some() => text(2, format!("+to {name}")),
            "@" if is_deferred => text(2, format!("action-of {name}")),
            _ => text(1, format!("[ ' {name} >body ] literal")),
        }
    }

    fn single(&self, op: Op) -> Phrase {
        let dictionary = &self.forth.dictionary;
        Phrase::Text(match Names::callee(&op).map(|word| (word, dictionary.get(word))) {
            _ if op.prim == Prim::DO
                || op.label().is_some()
                || op.prim.traits.internal && op.prim.phrase.is_some() =>
            {
                return Phrase::Control(op);
            }
            Some((word, Some(entry))) if entry.name.is_empty() => {
                let owner = (0..dictionary.count() as u32)
                    .map(WordId)
                    .find(|&owner| dictionary[owner].compilation == Some(word));
                let recurses = source::name_at(self.forth, op.position).eq_ignore_ascii_case(b"recurse");
                let unnamed = || {
                    if recurses {
                        "recurse".into()
                    } else {
                        format!("[ ${:X} compile, ]", dictionary.header(word))
                    }
                };
                owner.map_or_else(unnamed, |owner| format!("postpone {}", self.name(owner)))
            }
            Some((word, Some(entry))) if entry.immediate => format!("postpone {}", self.name(word)),
            Some(_) if source::name_at(self.forth, op.position).eq_ignore_ascii_case(b"recurse") => {
                "recurse".into()
            }
            Some((word, _)) => self.name(word),
            None if op.prim == Prim::LIT => op.argument.to_string(),
            None if op.prim.traits.internal && op.prim != Prim::THROW => describe_plain_op(op),
            None => op.prim.name.into(),
        })
    }
}

/// The quotation that a closure's action ends by calling.
pub fn quotation_of(forth: &System, action: WordId) -> Option<WordId> {
    let Meaning::Colon(ops) = &forth.dictionary[action].meaning else { return None };
    match **ops {
        [.., call, _] if call.prim == Prim::CALL => Some(Entry::from_argument(call.argument).word),
        _ => None,
    }
}
