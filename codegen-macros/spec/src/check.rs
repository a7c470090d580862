//! Finds the mistakes that can be seen without expanding anything.

use crate::mistake::{Mistake, suggest, unless};
use crate::model::{Binding, Class, Entry, Expression, Form, Name, Spec};
use crate::table::{Access, Argument, Boundary, Flow};
use crate::{sequence, x64};

pub fn check(spec: &Spec) -> Result<(), Vec<Mistake>> {
    let mut mistakes = Vec::new();
    for (index, word) in spec.words.iter().enumerate() {
        let name = &word.name;
        if let Some(earlier) = spec.words[..index].iter().find(|other| other.name.text == name.text) {
            let message = format!("`{}` is defined twice", name.text);
            mistakes.push(earlier.name.place.mistake(&message, "the other definition is shown too"));
            mistakes.push(name.place.mistake(message, "rename or remove one of the two"));
        }
        mistakes.extend(check_word(spec, word).err());
    }
    for entry in &spec.superinstructions {
        mistakes.extend(check_sequence(spec, entry, &entry.name).err());
        if entry.forms.is_empty() {
            mistakes.push(entry.name.place.mistake("no machine form", "add `x64 (...) -> (...) { ... }`"));
        }
    }
    for entry in spec.words.iter().chain(&spec.superinstructions) {
        mistakes.extend(check_inputs(entry).err());
        mistakes.extend(entry.forms.iter().filter_map(|form| check_form(entry, form).err()));
    }
    unless(mistakes, ())
}

fn require(holds: bool, at: &Name, message: &str, help: &str) -> Result<(), Mistake> {
    let message = message.replace("{}", &format!("`{}`", at.text));
    if holds { Ok(()) } else { Err(at.place.mistake(message, help)) }
}

fn check_word(spec: &Spec, word: &Entry) -> Result<(), Mistake> {
    let name = &word.name;
    let one_word = name.text.split_whitespace().eq([name.text.as_str()]);
    require(one_word, name, "{} is not one word", "a name has no spaces")?;
    require(!word.doc.is_empty(), name, "{} has no doc line", "write `/// What it does.` above it")?;
    if let Some(phrase) = &word.phrase {
        return check_sequence(spec, word, phrase);
    }
    let cached_shuffle = word.shuffle().is_some() && word.inputs[2].is_empty() && word.outputs[2].is_empty();
    let help = "add `x64 (...) -> (...) { ... }`";
    require(cached_shuffle || !word.forms.is_empty(), name, "{} has no machine form", help)?;
    let traits = word.traits;
    let has_address = traits.access == Access::None || !word.inputs[0].is_empty();
    require(has_address, name, "{} accesses memory without an address", "the top data input is the address")?;
    let pair = word.inputs[..2].iter().any(|inputs| inputs.len() == 2);
    require(!traits.commutative || pair, name, "{} has no two inputs to exchange", "remove `commutative`")?;
    match &word.meaning {
        Some(meaning) => check_meaning(word, &meaning.text),
        None => {
            let beyond_meanings =
                traits.flow != Flow::Next || traits.boundary != Boundary::Anywhere || traits.internal;
            let help = "add `means { output = expression }`";
            require(beyond_meanings || word.shuffle().is_some(), name, "{} has no meaning", help)
        }
    }
}

fn check_inputs(entry: &Entry) -> Result<(), Mistake> {
    let inputs: Vec<_> = entry.inputs.iter().flatten().collect();
    inputs.iter().enumerate().try_for_each(|(index, input)| {
        let is_new = inputs[..index].iter().all(|earlier| earlier.text != input.text);
        require(is_new, input, "two inputs are called {}", "give each its own name")
    })
}

/// The optimiser moves and removes primitives by what they declare, so that must cover the meaning.
fn check_meaning(word: &Entry, meaning: &str) -> Result<(), Mistake> {
    let mentions =
        |name: &str| meaning.split(|c: char| !c.is_alphanumeric() && c != '_').any(|each| each == name);
    for output in word.outputs.iter().flatten() {
        let set =
            mentions(&output.text) || word.inputs.iter().flatten().any(|input| input.text == output.text);
        require(set, output, "the meaning never sets the output {}", "assign it in `means { ... }`")?;
    }
    let (name, access) = (&word.name, word.traits.access);
    let (declared, keyword) =
        match ["load", "store"].map(|method| meaning.contains(&format!("machine . {method}"))) {
            [true, true] => (matches!(access, Access::Updates(_)), "updates"),
            [true, false] => (matches!(access, Access::Reads(_)), "reads"),
            [false, true] => (matches!(access, Access::Writes(_)), "writes"),
            [false, false] => (true, ""),
        };
    let help = format!("add `{keyword} N;`, where N counts the bytes");
    require(declared, name, &format!("{{}} {keyword} memory, but does not say so"), &help)?;
    let may_throw = meaning.contains('?') && !mentions("machine");
    require(word.traits.traps || !may_throw, name, "{} can throw, but does not say so", "add `traps;`")
}

/// The stated effect of a phrase or superinstruction must be that of its words.
fn check_sequence(spec: &Spec, entry: &Entry, words: &Name) -> Result<(), Mistake> {
    let found = sequence::effect(spec, &sequence::resolve(spec, words)?);
    for (stack, name) in ["data", "float", "return"].into_iter().enumerate() {
        let (taken, left) = found[stack];
        let help = format!("on the {name} stack they take {taken} and leave {left}");
        let untouched = entry.inputs[stack].len().checked_sub(taken);
        let agrees = untouched.is_some_and(|untouched| entry.outputs[stack].len() == untouched + left);
        require(agrees, words, "the stack effect is not that of {}", &help)?;
    }
    Ok(())
}

fn check_form(entry: &Entry, form: &Form) -> Result<(), Mistake> {
    let has = |names: &[&Name], name: &Name| names.iter().any(|each| each.text == name.text);
    let inputs: Vec<_> = entry.cached_inputs().map(|(_, name)| name).collect();
    let outputs: Vec<_> = entry.cached_outputs().map(|(_, name)| name).collect();
    let classed: Vec<_> = form.inputs.iter().map(|(name, _)| name).collect();
    let bound: Vec<_> = form.outputs.iter().map(|(name, _)| name).collect();
    let argument: Vec<_> = entry.argument_name.iter().collect();

    for (name, classes) in &form.inputs {
        let known = has(&inputs, name) || has(&argument, name) || classes == &[Class::Temporary];
        require(known, name, "{} is not an input", "name an item of the stack effect, or mark it `temp`")?;
    }
    for name in classed.iter().chain(&bound) {
        require(x64::named(&name.text).is_none(), name, "{} is a machine register", "choose another name")?;
    }
    let numeric = argument.iter().filter(|_| entry.traits.argument == Argument::Number);
    for input in inputs.iter().chain(numeric) {
        let help = format!("give it one in the machine form, as in `({}: reg)`", input.text);
        require(has(&classed, input), input, "the input {} has no operand class", &help)?;
    }
    for output in &outputs {
        let help = format!("bind it in the machine form, as in `-> ({}: reg)`", output.text);
        let message = format!("`{}` never sets its output {{}}", entry.name.text);
        require(has(&bound, output), output, &message, &help)?;
    }
    let mentioned: Vec<_> =
        form.code.iter().flat_map(|statement| &statement.operands).flat_map(Expression::names).collect();
    for (name, binding) in &form.outputs {
        let is_jump = name.text == "jump" && matches!(binding, Binding::Condition(_));
        require(
            has(&outputs, name) || is_jump,
            name,
            "{} is not an output",
            "name an item of the stack effect",
        )?;
        match binding {
            Binding::Fresh => require(has(&mentioned, name), name, "no instruction sets {}", "write to it")?,
            Binding::In(source) => {
                let known = has(&classed, source) || x64::named(&source.text).is_some();
                require(known, source, "unknown operand {}", "name an input, `rax` or `rdx`")?;
            }
            Binding::Condition(code) => {
                let help = format!("the codes are {}", x64::CONDITIONS.as_flattened().join(" "));
                require(x64::opposite(&code.text).is_some(), code, "unknown condition {}", &help)?;
            }
        }
    }
    let fresh = form.outputs.iter().filter(|(_, binding)| matches!(binding, Binding::Fresh));
    let known: Vec<_> = (classed.iter().chain(&argument).copied())
        .chain(fresh.map(|(name, _)| name))
        .map(|name| name.text.as_str())
        .chain(x64::NAMED.iter().map(|entry| entry.0))
        .collect();
    for name in mentioned {
        if !known.contains(&name.text.as_str()) {
            let all = format!("this form can use {}", known.join(" "));
            require(false, name, "unknown operand {}", &suggest(&name.text, known.iter().copied(), &all))?;
        }
    }
    form.code.iter().flat_map(|statement| &statement.operands).try_for_each(|operand| match operand {
        Expression::Glue(name) => {
            let help = format!("the routines are {}", x64::GLUE.join(" "));
            require(x64::GLUE.contains(&name.text.as_str()), name, "unknown routine {}", &help)
        }
        _ => Ok(()),
    })
}
