//! Turns a word back into Forth, from its IR. Macros therefore show as what they compiled.

mod phrases;
mod structure;

use super::effects::{self, Effects};
use super::{glossary, source};
use crate::dictionary::{Closure, Meaning};
use crate::interpreter::System;
use crate::ir::WordId;
use structure::{ShownWord, Spacing};

const LINE_WIDTH: usize = 78;
/// Deeper structures are indented no further, so that the text stays linear in the code.
const DEEPEST_INDENT: usize = 24;

pub fn render(forth: &System, word: WordId) -> String {
    let (entry, mut effects) = (&forth.dictionary[word], Effects::new(forth));
    let name = entry.display_name();
    let effect = match effects.of(word).filter(|finding| finding.is_complete()) {
        Some(finding) if finding.outcomes().is_empty() => "( never returns )".into(),
        Some(finding) => effects::describe(finding.outcomes()),
        None => "( ... -- ... )".to_string(),
    };
    let names = phrases::Names::new(forth);
    let definition = |opening: String, word: WordId| lay_out(opening, structure::tokens(&names, word, 0));
    let mut text = match entry.meaning {
        Meaning::Primitive(prim) => {
            let mut parts = Vec::new();
            crate::ir::Op::new(prim, 0).spell_out(|op| parts.push(super::listing::describe_plain_op(op)));
            let what =
                prim.phrase.map_or(format!("a primitive; `pathforth table '{name}'` lists its code"), |_| {
                    format!("a phrase for `{}`", parts.join(" "))
                });
            format!("{}\\ It is {what}.", documented(forth, word))
        }
        Meaning::Host(..) => format!("{}\\ It is written in Rust.", documented(forth, word)),
        Meaning::Colon(_) if entry.name.is_empty() => definition(format!(":noname {effect}"), word),
        Meaning::Colon(_) => definition(format!(": {name} {effect}"), word),
        Meaning::Constant(value) => format!("{value} constant {name} {effect}"),
        Meaning::Synonym(other) => format!("synonym {name} {}", forth.dictionary[other].display_name()),
        Meaning::Unread | Meaning::Unfinished => format!("\\ `{name}` is not finished."),
        Meaning::Created { action: None, .. } => format!("create {name} {effect}"),
        Meaning::Created { body, action: Some(action) } => {
            let cell = |index: i64| forth.machine.memory.fetch(body.wrapping_add(8 * index)).unwrap_or(0);
            let is_constant = entry.optimizer.is_some_and(|optimizer| forth.builtins.includes(optimizer));
            let action_name = forth.dictionary[action].display_name();
            match (&*action_name, entry.to.is_some(), forth.builtins.includes(action)) {
                ("@", true, true) => format!("{} value {name} {effect}", cell(0)),
                ("2@", true, true) => format!("{} {} 2value {name} {effect}", cell(1), cell(0)),
                ("f@", true, true) => format!("{:e} fvalue {name} {effect}", f64::from_bits(cell(0) as u64)),
                ("2@", false, true) if is_constant => {
                    format!("{} {} 2constant {name} {effect}", cell(1), cell(0))
                }
                ("f@", false, true) if is_constant => {
                    format!("{:e} fconstant {name} {effect}", f64::from_bits(cell(0) as u64))
                }
                ("(forward)", _, true) => format!("forward {name}"),
                ("+", _, true) => format!("{body} 0 +field {name} drop {effect}"),
                ("(marker)", _, true) => format!("marker {name}"),
                ("perform", true, true) => {
                    let target =
                        forth.dictionary.word_at(cell(0)).map(|target| (target, &forth.dictionary[target]));
                    let closure = forth.dictionary.closure_at(&forth.machine, cell(0));
                    let closure = closure.filter(|closure| !forth.is_builtin(closure.action, "(unset)"));
                    let setting = match target {
                        Some((_, target)) if !target.name.is_empty() => {
                            format!("' {} is {name}", target.display_name())
                        }
                        Some((target, entry)) if matches!(entry.meaning, Meaning::Colon(_)) => {
                            format!("{} is {name}", definition(":noname".into(), target))
                        }
                        _ if let Some(closure) = closure => render_closure(forth, closure).trim_end().into(),
                        _ => "\\ It has not been given an action.".into(),
                    };
                    format!("defer {name} {effect}\n{setting}")
                }
                _ if forth.dictionary[action].name.is_empty() => {
                    definition(format!("create {name} {effect}\ndoes>"), action)
                }
                _ => format!("create {name} {effect}\n' {action_name} set-does>"),
            }
        }
    };
    if matches!(entry.meaning, Meaning::Colon(_) | Meaning::Constant(_) | Meaning::Created { .. }) {
        text.extend(
            [(entry.immediate, " immediate"), (entry.compile_only, " compile-only")]
                .map(|(has, text)| if has { text } else { "" }),
        );
    }
    text + "\n"
}

pub fn render_closure(forth: &System, Closure { body, action }: Closure) -> String {
    let code = render(forth, phrases::quotation_of(forth, action).unwrap_or(action));
    format!("\\ A closure, which runs this on the items that it keeps at ${body:X}:\n{code}")
}

/// The declaration of a word that has no Forth source.
pub fn documented(forth: &System, word: WordId) -> String {
    let glossary::GlossaryEntry { name, effect, doc } = glossary::describe(forth, word);
    let immediate = if forth.dictionary[word].immediate { " immediate" } else { "" };
    format!("\\ {name} {effect}{immediate}, at {}\n\\ {doc}\n", source::place(forth, word))
}

fn lay_out(mut text: String, tokens: Vec<ShownWord>) -> String {
    let (mut depth, mut column) = (1usize, None);
    for ShownWord { text: word, layout } in tokens {
        let [starts_line, ends_line] =
            [matches!(layout, Spacing::Block | Spacing::Middle | Spacing::Close), layout != Spacing::Plain];
        depth = depth
            .saturating_sub(matches!(layout, Spacing::Middle | Spacing::Close | Spacing::Trailing).into());
        let room = column.filter(|column| !starts_line && column + 1 + word.len() <= LINE_WIDTH);
        let gap =
            room.map_or_else(|| format!("\n{}", "  ".repeat(depth.min(DEEPEST_INDENT))), |_| " ".into());
        column = (!ends_line).then_some(room.unwrap_or(0) + gap.len() + word.len());
        text += &(gap + &word);
        depth += usize::from(matches!(layout, Spacing::Block | Spacing::Open | Spacing::Middle));
    }
    text + " ;"
}
