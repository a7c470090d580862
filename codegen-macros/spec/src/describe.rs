//! The part of the table that says what a word means.

use crate::SpecFile;
use crate::mistake::Mistake;
use crate::model::{Name, Spec, SpecEntry};
use crate::sequence;
use crate::table::{Argument, Primitive, Term};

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
