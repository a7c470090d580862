//! The Forth sequences that specs hold in strings.

use crate::mistake::{Mistake, suggest};
use crate::model::{Name, Spec};
use crate::table::Term;

/// Deeper nesting of phrases can only be a phrase that uses itself.
const NESTING_LIMIT: usize = 32;
/// Phrases that use each other many times could otherwise take years to spell out.
const MOST_WORDS: usize = 10_000;

/// Resolves a sequence to primitives and literals, with every phrase spelled out.
pub fn resolve(spec: &Spec, sequence: &Name) -> Result<Vec<Term>, Mistake> {
    resolve_with(spec, sequence, &mut |_| None)
}

/// As [`resolve`], where `variable` gives a meaning to names that are no primitive.
pub fn resolve_with(
    spec: &Spec,
    sequence: &Name,
    variable: &mut dyn FnMut(&str) -> Option<Term>,
) -> Result<Vec<Term>, Mistake> {
    let mut terms = Vec::new();
    append(spec, sequence, variable, 0, &mut 0, &mut terms)?;
    Ok(terms)
}

fn append(
    spec: &Spec,
    sequence: &Name,
    variable: &mut dyn FnMut(&str) -> Option<Term>,
    depth: usize,
    words_read: &mut usize,
    terms: &mut Vec<Term>,
) -> Result<(), Mistake> {
    if depth > NESTING_LIMIT {
        return Err(sequence.place.mistake("this phrase uses itself", "spell it out in primitives"));
    }
    for word in sequence.text.split_whitespace() {
        *words_read += 1;
        if *words_read > MOST_WORDS {
            let help = format!("with its phrases spelled out, a sequence has at most {MOST_WORDS} words");
            return Err(sequence.place.mistake("this is part of a sequence that is too long", help));
        }
        if let Some(number) = spec.find(&word.to_ascii_lowercase()) {
            match &spec.words[usize::from(number)].phrase {
                Some(phrase) => append(spec, phrase, &mut |_| None, depth + 1, words_read, terms)?,
                None => terms.push(Term::Primitive(number)),
            }
        } else if let Some(term) = word.parse().ok().map(Term::Literal).or_else(|| variable(word)) {
            terms.push(term);
        } else {
            let known = spec.words.iter().map(|entry| entry.name.text.as_str());
            let help = suggest(word, known, "a sequence holds primitives, phrases and decimal numbers");
            return Err(sequence.place.mistake(format!("`{word}` is not a primitive"), help));
        }
    }
    Ok(())
}

/// How many items `terms` takes from each stack, and how many it leaves.
pub fn effect(spec: &Spec, terms: &[Term]) -> [(usize, usize); 3] {
    let mut effect = [(0, 0); 3];
    for term in terms {
        for (stack, (taken, left)) in effect.iter_mut().enumerate() {
            let (inputs, outputs) = match *term {
                Term::Primitive(number) => {
                    let entry = &spec.words[usize::from(number)];
                    (entry.inputs[stack].len(), entry.outputs[stack].len())
                }
                _ => (0, usize::from(stack == 0)),
            };
            *taken += inputs.saturating_sub(*left);
            *left = left.saturating_sub(inputs) + outputs;
        }
    }
    effect
}
