//! The parts of the table that say what words mean: primitives and rewrite rules.

use crate::SpecFile;
use crate::mistake::Mistake;
use crate::model::{Name, RuleSpec, Spec, SpecEntry};
use crate::sequence;
use crate::table::{Argument, Primitive, ResolvedRule, Term};

/// The optimiser keeps a rule's bindings in an array of this size.
const MOST_VARIABLES: usize = 6;

pub fn primitive(spec: &Spec, entry: &SpecEntry, files: &[SpecFile]) -> Result<Primitive, Mistake> {
    let texts = |stacks: &[Vec<Name>; 3]| -> [Vec<String>; 3] {
        stacks.each_ref().map(|names| names.iter().map(|name| name.text.clone()).collect())
    };
    let (inputs, outputs) = (texts(&entry.inputs), texts(&entry.outputs));
    let stacks = ["", "F: ", "R: "].into_iter().enumerate().filter_map(|(stack, prefix)| {
        let items = [&inputs[stack][..], &["--".to_owned()], &outputs[stack][..]].concat();
        (items.len() > 1).then(|| format!("( {prefix}{} )", items.join(" ")))
    });
    let effect = stacks.reduce(|all, next| all + " " + &next).unwrap_or("( -- )".into());

    let phrase = entry.phrase.as_ref().map(|words| sequence::resolve(spec, words)).transpose()?;
    let mut traits = entry.traits;
    // A phrase hands its argument to the word in it that takes one.
    for term in phrase.iter().flatten() {
        if let Term::Primitive(number) = *term {
            let inner = spec.words[usize::from(number)].traits;
            if inner.argument != Argument::None {
                (traits.argument, traits.flow) = (inner.argument, inner.flow);
            }
        }
    }
    Ok(Primitive {
        name: entry.name.text.clone(),
        constant: entry.constant.clone(),
        doc: entry.doc.clone(),
        effect,
        origin: entry.name.place.describe(files),
        gives_flag: outputs[0].len() == 1 && entry.forms.iter().any(|form| form.condition().is_some()),
        inputs,
        outputs,
        argument_name: entry.argument_name.as_ref().map(|name| name.text.clone()),
        traits,
        shuffle: entry.shuffle(),
        phrase,
        meaning: entry.meaning.as_ref().map(|meaning| meaning.text.clone()),
    })
}

pub fn rule(spec: &Spec, rule: &RuleSpec, files: &[SpecFile]) -> Result<ResolvedRule, Mistake> {
    let mut names: Vec<String> = Vec::new();
    let mut side = |words: &Name, may_bind: bool| {
        let mut unbound = None;
        let terms = sequence::resolve_with(spec, words, &mut |word| {
            let term = match word.as_bytes() {
                [b'#', _] => Term::Constant,
                [b'?', _] => Term::Flag,
                [b'x' | b'y' | b'z'] => Term::Value,
                _ => return None,
            };
            if may_bind && names.len() < MOST_VARIABLES && !names.iter().any(|name| name == word) {
                names.push(word.to_owned());
            }
            let index = names.iter().position(|name| name == word);
            unbound = index.is_none().then(|| word.to_owned());
            index.map(|index| term(index as u8))
        });
        let help = format!("a rule has at most {MOST_VARIABLES} variables, and its left side names them all");
        unbound.map_or(terms, |word| Err(words.place.mistake(format!("`{word}` has no value here"), help)))
    };
    let (from, to) = (side(&rule.from, true)?, side(&rule.to, false)?);
    let guard = rule.guard.as_ref().map(|guard| side(guard, false)).transpose()?.unwrap_or_default();

    let computes = |term: &Term| match *term {
        Term::Primitive(number) => spec.words[usize::from(number)].meaning.is_some(),
        _ => true,
    };
    let effect = sequence::effect(spec, &from);
    let is_tree = matches!(from.last(), Some(Term::Primitive(_))) && from.iter().all(computes);
    if !is_tree || effect.iter().any(|&(taken, _)| taken > 0) {
        let help = "write one expression over `x y z`, `#a` and `?f`, without shuffles";
        return Err(rule.from.place.mistake("this cannot be matched", help));
    }
    if sequence::effect(spec, &to) != effect {
        return Err(rule
            .to
            .place
            .mistake("the two sides have different stack effects", "leave the same items"));
    }
    if let Some(words) = &rule.guard
        && sequence::effect(spec, &guard) != [(0, 1), (0, 0), (0, 0)]
    {
        return Err(words.place.mistake("this is no condition", "take nothing, and leave one flag"));
    }
    Ok(ResolvedRule { from, to, guard, origin: rule.from.place.describe(files) })
}
