//! The built-in recognizers. Each looks at one token, and gives its translation or none.

use super::System;
use super::lookup::Named;
use super::number::{self, Number};
use super::to::Operation;
use super::translate::Translation;
use crate::dictionary::{ListId, Meaning};
use crate::ir::WordId;
use crate::runtime::{Bytes, Cell, Outcome, User};

pub type Recognizer = fn(&mut System, Bytes) -> Outcome<Translation>;

/// Each with the name of its word, in the order in which they are tried unless a program changes that.
pub const DEFAULT_RECOGNIZERS: [(&str, Recognizer); 12] = [
    ("rec-name", name),
    ("rec-scope", scope),
    ("rec-number", integer),
    ("rec-float", float),
    ("rec-complex", complex),
    ("rec-string", string),
    ("rec-to", to),
    ("rec-dtick", name_token),
    ("rec-tick", execution_token),
    ("rec-body", body),
    ("rec-env", environment),
    ("rec-meta", meta),
];

const NOT_RECOGNIZED: Outcome<Translation> = Ok(Translation::None);

#[inline(always)]
pub fn name(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    Ok(forth.look_up(&token)?.map_or(Translation::None, Translation::Name))
}

/// `vocabulary:word`, where the word may be of that form again.
fn scope(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    if token.iter().all(|&byte| byte != b':') {
        return NOT_RECOGNIZED;
    }
    let (mut list, mut rest) = (None, &token[..]);
    while let Some(colon) = rest.iter().position(|&byte| byte == b':') {
        let found = match list {
            None => forth.find_name(&rest[..colon])?,
            Some(list) => forth.find_name_in(list, &rest[..colon])?,
        };
        let Some(inner) = found.and_then(|word| vocabulary_list(forth, word)) else { break };
        (list, rest) = (Some(inner), &rest[colon + 1..]);
        if let Some(word) = forth.find_name_in(inner, rest)? {
            return Ok(Translation::Name(Named::Word(word)));
        }
    }
    NOT_RECOGNIZED
}

fn vocabulary_list(forth: &System, name: WordId) -> Option<ListId> {
    match forth.dictionary[forth.dictionary.resolve(name)].meaning {
        Meaning::Created { body, action: Some(_) } => forth.list_of(body),
        _ => None,
    }
}

/// Leaves in DPL where the point was.
fn integer(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let (translation, places) = match number::integer(&token, forth.user(User::Base)) {
        Some(Number::Single(value)) => (Translation::Cell(value), -1),
        Some(Number::Double(value, places)) if forth.point_makes_double() || number::has_prefix(&token) => {
            (Translation::Double([value as i64, (value >> 64) as i64]), places as i64)
        }
        _ => return NOT_RECOGNIZED,
    };
    if !forth.builtins.is_reading() {
        forth.set_user(User::Places, places);
    }
    Ok(translation)
}

fn float(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let Some(value) = number::float_literal(&token, forth.user(User::Base)) else { return NOT_RECOGNIZED };
    if !forth.builtins.is_reading() {
        forth.set_user(User::Places, -1);
    }
    Ok(Translation::Float(value))
}

fn complex(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    Ok(number::complex_literal(&token, forth.user(User::Base))
        .map_or(Translation::None, Translation::Complex))
}

fn string(_: &mut System, token: Bytes) -> Outcome<Translation> {
    Ok(if token.starts_with(b"\"") { Translation::ScanString(token) } else { Translation::None })
}

/// The word or local that a token names between a prefix and a suffix.
fn named_within(forth: &mut System, token: Bytes, prefix: &str, suffix: &str) -> Outcome<Option<Named>> {
    match within(token, prefix, suffix) {
        // The recognizers that ask this give no names, so they need not look at each other's parts.
        Some(name) if !name.is_empty() && !forth.recognition.wants_name => forth.recognize_name(name),
        _ => Ok(None),
    }
}

fn within(token: Bytes, prefix: &str, suffix: &str) -> Option<Bytes> {
    let inside = token.strip_prefix(prefix.as_bytes())?.strip_suffix(suffix.as_bytes())?;
    Some(token.part(prefix.len()..prefix.len() + inside.len()))
}

fn to(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    for (prefix, operation) in ["->", "+>", "@>", "=>", "'>"].into_iter().zip(Operation::ALL) {
        if let Some(target) = named_within(forth, token, prefix, "")? {
            return Ok(Translation::To(operation, target));
        }
    }
    NOT_RECOGNIZED
}

fn name_token(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let Some(named) = named_within(forth, token, "``", "")? else { return NOT_RECOGNIZED };
    let name = forth.name_token(named)?;
    Ok(Translation::Cell(forth.xt(name)))
}

fn execution_token(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let Some(named) = named_within(forth, token, "`", "")? else { return NOT_RECOGNIZED };
    let name = forth.name_token(named)?;
    Ok(Translation::Cell(forth.named_xt(forth.dictionary.resolve(name))))
}

/// `<word>` or `<word+offset>`.
fn body(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let (mut named, mut offset) = (named_within(forth, token, "<", ">")?, 0);
    if named.is_none()
        && let Some(plus) = token.iter().rposition(|&byte| byte == b'+')
        && let Some(digits) = token[plus + 1..].strip_suffix(b">")
        && let Some(Number::Single(number)) = number::integer(digits, forth.user(User::Base))
    {
        (named, offset) = (named_within(forth, token.part(0..plus), "<", "")?, number);
    }
    let Some(Named::Word(name)) = named else { return NOT_RECOGNIZED };
    forth.push(forth.dictionary.header(forth.dictionary.resolve(name)))?;
    forth.builtin(">body").and_then(|to_body| forth.execute(to_body))?;
    Ok(Translation::Cell(forth.pop()?.wrapping_add(offset)))
}

fn environment(_: &mut System, token: Bytes) -> Outcome<Translation> {
    Ok(within(token, "${", "}").map_or(Translation::None, Translation::Environment))
}

/// `name?text` has `rec-name` look at the text.
fn meta(forth: &mut System, token: Bytes) -> Outcome<Translation> {
    let Some(mark) = token.iter().position(|&byte| byte == b'?') else { return NOT_RECOGNIZED };
    let Some(recognizer) = forth.find_name(&[b"rec-", &token[..mark]].concat())? else {
        return NOT_RECOGNIZED;
    };
    forth.run_recognizer(forth.dictionary.header(recognizer), token.part(mark + 1..token.len()))
}

impl System {
    fn point_makes_double(&self) -> bool {
        self.get(Cell::PointMakesDouble) != 0 || self.builtins.is_reading()
    }
}
