//! What `help` and the glossary say about a word, taken from beside its definition.

use crate::dictionary::{ListId, Meaning};
use crate::interpreter::{System, is_blank};
use crate::ir::WordId;
use std::fmt::Write;
use std::path::Path;

pub struct GlossaryEntry {
    pub name: String,
    pub effect: String,
    pub doc: String,
}

pub fn describe(forth: &System, word: WordId) -> GlossaryEntry {
    let name = forth.dictionary[word].display_name().into_owned();
    let (effect, doc) = match (&forth.dictionary[word].meaning, forth.builtins.declaration(word)) {
        (Meaning::Primitive(prim), _) => (prim.effect.into(), prim.doc.into()),
        (&Meaning::Synonym(other), _) => return GlossaryEntry { name, ..describe(forth, other) },
        (_, Some(builtin)) => (builtin.comment.into(), builtin.doc.into()),
        _ => read_comments(forth, word).unwrap_or_default(),
    };
    GlossaryEntry { name, effect, doc }
}

/// The stack comments after the name, and the `\` lines above the definition.
fn read_comments(forth: &System, word: WordId) -> Option<(String, String)> {
    let entry = &forth.dictionary[word];
    let (file, offset) = forth.sources.find(entry.position)?;
    let (before, rest) = forth.sources.text(file).split_at(offset);
    let above = before.rsplit(|&byte| byte == b'\n').skip(1).map_while(|line| line.strip_prefix(b"\\ "));
    let mut lines: Vec<_> = above.map(|line| String::from_utf8_lossy(line.trim_ascii())).collect();
    lines.reverse();
    let line = rest.split(|&byte| byte == b'\n').next()?;
    let names = line.split(|&byte| is_blank(byte)).filter(|name| !name.is_empty());
    let (mut effect, mut inside) = (Vec::new(), false);
    for name in names.skip_while(|name| *name != &*entry.name).skip(1) {
        if !inside && name != b"(" {
            break;
        }
        inside = !name.ends_with(b")");
        effect.push(String::from_utf8_lossy(name));
    }
    let implied = match entry.meaning {
        _ if !effect.is_empty() => "",
        Meaning::Constant(_) => "( -- x )",
        Meaning::Created { .. } => "( -- addr )",
        _ => "",
    };
    Some((effect.join(" ") + implied, lines.join(" ")))
}

/// The word set of a built-in word, or the spec file of a primitive.
pub fn heading(forth: &System, word: WordId) -> String {
    if let Meaning::Primitive(prim) = forth.dictionary[word].meaning {
        return format!("Primitives: {}", Path::new(prim.origin).file_stem().unwrap_or_default().display());
    }
    let set = forth.builtins.sets.iter().rfind(|(_, first)| *first <= word);
    set.map(|(set, _)| set.name.into()).unwrap_or_default()
}

/// Every built-in word, as Markdown.
pub fn render(forth: &System) -> String {
    let mut page = String::from(
        "# Glossary\n\nEvery built-in word, by word set. `help WORD` shows the same text. This page is generated from \
         the definitions: refresh it with `UPDATE_GOLDEN=1 cargo test --test glossary`.\n\n\
         `F:` marks the float stack, `R:` the return stack and `C:` the control-flow stack while compiling. \
         Quoted items are parsed from the input.\n",
    );
    let mut words: Vec<_> = forth.dictionary.lists.words(ListId::FORTH).collect();
    words.retain(|&word| forth.builtins.includes(word));
    words.reverse();
    for set in words.chunk_by(|&a, &b| heading(forth, a) == heading(forth, b)) {
        let _ = write!(
            page,
            "\n## {}\n\n| Word | Stack effect | Meaning |\n|---|---|---|\n",
            heading(forth, set[0])
        );
        for &word in set {
            let GlossaryEntry { name, effect, doc } = describe(forth, word);
            let cells = [code(&name), code(&effect), prose(&doc)];
            let _ = writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }
    page
}

fn code(text: &str) -> String {
    match text {
        "" => String::new(),
        _ if text.contains('`') => format!("`` {text} ``"),
        _ => format!("`{text}`"),
    }
}

/// Outside backticks, names such as `<#` and `i*x` must not be read as markup.
fn prose(text: &str) -> String {
    let escape = |part: &str| {
        ["\\", "*", "<", "[", "$"]
            .iter()
            .fold(part.into(), |part: String, mark| part.replace(mark, &format!("\\{mark}")))
    };
    let parts = text
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { escape(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("`")
}
