//! Finds the mistakes of entries that can be seen without expanding anything.

use crate::check_form::check_form;
use crate::means::MeansBlock;
use crate::mistake::{Mistake, unless};
use crate::model::{Name, Spec, SpecEntry};
use crate::processor::Syntax;
use crate::sequence;
use crate::table::{Access, Argument, BANKS, Bank, Boundary, LONGEST_PATTERN, OpFlow, RETURN_STACK, Term};

/// The most items that an entry takes from one stack, or leaves there.
const MOST_ITEMS: usize = 32;

pub fn check(spec: &Spec, syntax: &Syntax) -> Result<(), Vec<Mistake>> {
    let form_hint = format!("add `{} (...) -> (...) {{ ... }}`", syntax.keyword);
    let mut mistakes = Vec::new();
    for (index, word) in spec.words.iter().enumerate() {
        let name = &word.name;
        if let Some(earlier) = spec.words[..index].iter().find(|other| other.name.text == name.text) {
            let message = format!("`{}` is defined twice", name.text);
            mistakes.push(earlier.name.place.mistake(&message, "the other definition is shown too"));
            mistakes.push(name.place.mistake(message, "rename or remove one of the two"));
        }
        mistakes.extend(check_word(spec, word, &form_hint).err());
    }
    for entry in &spec.superinstructions {
        mistakes.extend(check_superinstruction(spec, entry).err());
        if entry.forms.is_empty() {
            mistakes.push(entry.name.place.mistake("no machine form", &form_hint));
        }
    }
    for entry in spec.words.iter().chain(&spec.superinstructions) {
        mistakes.extend(check_items(entry).err());
        mistakes.extend(entry.forms.iter().filter_map(|form| check_form(entry, form, syntax).err()));
    }
    unless(mistakes, ())
}

fn check_word(spec: &Spec, word: &SpecEntry, form_hint: &str) -> Result<(), Mistake> {
    let name = &word.name;
    let one_word = name.text.split_whitespace().eq([name.text.as_str()]);
    name.require(one_word, "{} is not one word", "a name has no spaces")?;
    name.require(!word.doc.is_empty(), "{} has no doc line", "write `/// What it does.` above it")?;
    if let Some(phrase) = &word.phrase {
        return check_sequence(spec, word, phrase).map(drop);
    }
    let needs_no_form = word.shuffle().is_some_and(|sources| stays_in_banks(word, &sources));
    name.require(needs_no_form || !word.forms.is_empty(), "{} has no machine form", form_hint)?;
    let traits = word.traits;
    let has_address = traits.access == Access::None || !word.inputs[Bank::Data].is_empty();
    name.require(has_address, "{} accesses memory without an address", "the top data input is the address")?;
    match &word.meaning {
        Some(meaning) => check_meaning(word, meaning),
        None => {
            let beyond_meanings =
                traits.flow != OpFlow::Next || traits.boundary != Boundary::Anywhere || traits.internal;
            let help = "add `means { output = expression }`";
            name.require(beyond_meanings || word.shuffle().is_some(), "{} has no meaning", help)
        }
    }
}

/// Whether a shuffle leaves the return stack alone, and moves no item from one stack to another.
fn stays_in_banks(word: &SpecEntry, sources: &[u8]) -> bool {
    let (cells_in, cells_out) = (word.inputs[Bank::Data].len(), word.outputs[Bank::Data].len());
    let keeps_bank = |(output, &input): (usize, &u8)| (output < cells_out) == (usize::from(input) < cells_in);
    word.inputs[RETURN_STACK].is_empty()
        && word.outputs[RETURN_STACK].is_empty()
        && sources.iter().enumerate().all(keeps_bank)
}

fn check_items(entry: &SpecEntry) -> Result<(), Mistake> {
    for items in entry.inputs.iter().chain(&entry.outputs) {
        if let Some(excess) = items.get(MOST_ITEMS) {
            let help = format!("an effect has at most {MOST_ITEMS} items of one stack on each side");
            return Err(excess.place.mistake("there are too many items", help));
        }
    }
    let inputs: Vec<_> = entry.inputs.iter().flatten().chain(&entry.argument_name).collect();
    for (index, input) in inputs.iter().enumerate() {
        let is_new = inputs[..index].iter().all(|earlier| earlier.text != input.text);
        input.require(is_new, "two inputs are called {}", "give each its own name")?;
    }
    let counts = BANKS.map(|bank| entry.inputs[bank].len());
    let may_commute = !entry.traits.commutative || counts == [2, 0] || counts == [0, 2];
    entry.name.require(may_commute, "{} has no two inputs to exchange", "remove `commutative`")
}

/// The optimiser moves and removes primitives by what they declare, so that must cover the meaning.
fn check_meaning(word: &SpecEntry, meaning: &MeansBlock) -> Result<(), Mistake> {
    for output in word.outputs.iter().flatten() {
        let is_input = word.inputs.iter().flatten().any(|input| input.text == output.text);
        let is_set = is_input || meaning.names.contains(&output.text);
        output.require(is_set, "the meaning never sets the output {}", "assign it in `means { ... }`")?;
    }
    let name = &word.name.text;
    if let Some(place) = meaning.escapes.first() {
        let message = format!("`{name}` hands `machine` on, so its effects cannot be checked");
        return Err(place.mistake(message, "call its methods here, as in `machine.load(addr, 8)?`"));
    }
    let (may_load, may_store, declared_bytes) = match word.traits.access {
        Access::None => (false, false, 0),
        Access::Reads(bytes) => (true, false, bytes),
        Access::Writes(bytes) => (false, true, bytes),
        Access::Updates(bytes) => (true, true, bytes),
    };
    let does = |stores: bool| meaning.memory_calls.iter().any(|call| call.stores == stores);
    let keyword = match (does(false), does(true)) {
        (true, true) => "updates",
        (false, true) => "writes",
        _ => "reads",
    };
    for call in &meaning.memory_calls {
        if !(if call.stores { may_store } else { may_load }) {
            let help = format!("add `{keyword} N;`, where N counts the bytes");
            return Err(call.place.mistake(format!("`{name}` {keyword} memory, but does not say so"), help));
        }
        if let Some(bytes) = call.bytes.filter(|&bytes| bytes > declared_bytes.into()) {
            let message = format!("`{name}` reaches {bytes} bytes, but declares {declared_bytes}");
            return Err(call.place.mistake(message, format!("write `{keyword} {bytes};`")));
        }
    }
    match meaning.throws.first() {
        Some(place) if !word.traits.traps => {
            Err(place.mistake(format!("`{name}` can throw, but does not say so"), "add `traps;`"))
        }
        _ => Ok(()),
    }
}

/// The stated effect of a phrase or superinstruction must be that of its words, which this gives.
fn check_sequence(spec: &Spec, entry: &SpecEntry, words: &Name) -> Result<Vec<Term>, Mistake> {
    let terms = sequence::resolve(spec, words)?;
    let found = sequence::effect(spec, &terms);
    for (stack, name) in ["data", "float", "return"].into_iter().enumerate() {
        let (taken, left) = found[stack];
        let help = format!("on the {name} stack they take {taken} and leave {left}");
        let untouched = entry.inputs[stack].len().checked_sub(taken);
        let agrees = untouched.is_some_and(|untouched| entry.outputs[stack].len() == untouched + left);
        words.require(agrees, "the stack effect is not that of {}", &help)?;
    }
    Ok(terms)
}

fn check_superinstruction(spec: &Spec, entry: &SpecEntry) -> Result<(), Mistake> {
    let (name, terms) = (&entry.name, check_sequence(spec, entry, &entry.name)?);
    let help =
        format!("with its phrases spelled out, a superinstruction has 1 to {LONGEST_PATTERN} operations");
    name.require((1..=LONGEST_PATTERN).contains(&terms.len()), "{} cannot be one pattern", &help)?;
    let mut argument = Argument::None;
    for (index, &term) in terms.iter().enumerate() {
        let Term::Primitive(number) = term else { continue };
        let traits = spec.words[usize::from(number)].traits;
        let ends_stretch = traits.flow != OpFlow::Next || traits.argument == Argument::Label;
        let help = "only the last word can be a branch or a label";
        name.require(!ends_stretch || index + 1 == terms.len(), "{} reaches past a branch", help)?;
        if traits.argument != Argument::None {
            argument = traits.argument;
        }
    }
    let Some(declared) = &entry.argument_name else { return Ok(()) };
    let help = "a superinstruction gets the argument of its last word that has one";
    declared.require(entry.traits.argument == argument, "no word of the sequence gives {}", help)
}
