//! Search order.

use crate::dictionary::{ListId, Meaning};
use crate::forth::source;
use crate::interpreter::builtin::{VARIES, WordSet, cells, variable, word};
use crate::interpreter::{LONGEST_ORDER, Named, System, Translation};
use crate::ir::WordId;
use crate::runtime::{Cell, Outcome};

const LISTING_WIDTH: usize = 80;

pub static WORDS: WordSet = WordSet {
    name: "Search order",
    sources: &[source!("search.fs")],
    prepare: Some(prepare),
    words: &[
        variable("context", Cell::Context, "The variable that holds the word list searched first."),
        variable("current", Cell::Current, "The variable that holds the word list for new words."),
        variable("(seen-context)", Cell::SeenContext, "Internal: -1 here says that the order has changed."),
        word("wordlist", "( -- wid )", cells(0, 1), "Make a word list.", |forth| {
            let list = forth.add_list(false)?;
            forth.push_list(list)
        }),
        word("table", "( -- wid )", cells(0, 1), "Make a word list in which case matters.", |forth| {
            let list = forth.add_list(true)?;
            forth.push_list(list)
        }),
        word(
            "vocabulary",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a word list, as a word that puts it first in the order.",
            |forth| vocabulary(forth, false),
        ),
        word(
            "cs-vocabulary",
            "( \"name\" -- )",
            cells(0, 0),
            "Define a vocabulary in which case matters.",
            |forth| vocabulary(forth, true),
        ),
        word(
            "(vocabulary)",
            "( wid -- )",
            cells(1, 0),
            "Internal: replace the list that is searched first.",
            |forth| forth.pop().map(|wid| forth.set(Cell::Context, wid)),
        ),
        word(
            "(rec-wordlist)",
            "( addr u wid -- translation )",
            VARIES,
            "Internal: what executing a wid does.",
            |forth| {
                let found = pop_and_find(forth)?;
                forth.push_translation(
                    found.map_or(Translation::None, |word| Translation::Name(Named::Word(word))),
                )
            },
        ),
        word(
            "(nth-list)",
            "( u -- wid | 0 )",
            cells(1, 1),
            "Internal: the word lists that programs see, oldest first.",
            |forth| {
                let number = forth.pop()? as u32;
                let list = ListId(number.saturating_add((number >= ListId::INTERNAL.0).into()));
                if (list.0 as usize) < forth.dictionary.lists.count() {
                    forth.push_list(list)
                } else {
                    forth.push(0)
                }
            },
        ),
        word(
            "(not-a-wid)",
            "( x -- )",
            cells(1, 0),
            "Internal: throw, since x is not a word list.",
            |forth| forth.pop_list().map(drop),
        ),
        word(
            "find-name",
            "( addr u -- nt )",
            cells(2, 1),
            "Look up a name in the search order; 0 if it is not there.",
            |forth| {
                let name = forth.pop_bytes()?;
                let found = forth.find_name(&name)?;
                forth.push_name_token(found)
            },
        ),
        word(
            "find-name-in",
            "( addr u wid -- nt )",
            cells(3, 1),
            "Look up a name in one list; 0 if it is not there.",
            |forth| {
                let found = pop_and_find(forth)?;
                forth.push_name_token(found)
            },
        ),
        word(
            "search-wordlist",
            "( addr u wid -- 0 | xt n )",
            VARIES,
            "Look up a name in one list: the xt and 1 if immediate, else -1.",
            |forth| {
                let Some(found) = pop_and_find(forth)? else { return forth.push(0) };
                forth.push_xt(forth.dictionary.resolve(found))?;
                forth.push(if forth.compilation(found).1 { 1 } else { -1 })
            },
        ),
        word(
            "(newest-in)",
            "( wid -- nt )",
            cells(1, 1),
            "Internal: the newest word of a list, or 0.",
            |forth| {
                let list = forth.pop_list()?;
                let newest = forth.dictionary.lists.words(list).next();
                let newest = newest.map(|word| forth.ready(word)).transpose()?;
                forth.push_name_token(newest)
            },
        ),
        word(
            "wordlist-words",
            "( wid -- )",
            cells(1, 0),
            "List the words of a list, newest first.",
            list_words,
        ),
        word(".voc", "( wid -- )", cells(1, 0), "Print the name of a word list.", |forth| {
            let list = forth.pop_list()?;
            print_list(forth, list)
        }),
        word(
            "order",
            "( -- )",
            cells(0, 0),
            "Show the search order, first list first, then the list for new words.",
            |forth| {
                forth.order()?.to_vec().into_iter().rev().try_for_each(|list| print_list(forth, list))?;
                forth.write(b"    ")?;
                forth.current().and_then(|list| print_list(forth, list))
            },
        ),
        word("vocs", "( -- )", cells(0, 0), "List the vocabularies, newest first.", |forth| {
            let named = vocabularies(forth)?;
            named
                .into_iter()
                .try_for_each(|(_, wid)| forth.list_at(wid).and_then(|list| print_list(forth, list)))
        }),
    ],
};

fn prepare(forth: &mut System) -> Outcome {
    let action = forth.builtin("(vocabulary)")?;
    for (name, list) in [
        ("forth", ListId::FORTH),
        ("root", ListId::ROOT),
        ("environment", ListId::ENVIRONMENT),
        ("editor", ListId::EDITOR),
    ] {
        let (word, body) = (forth.builtin(name)?, forth.dictionary.lists.wid(list));
        forth.make_child(word, body, action)?;
    }
    let look_up = forth.builtin("(rec-wordlist)")?;
    forth.set_list_action(look_up)?;
    forth.set_constant("(other-lists)", forth.get(Cell::OtherLists))?;
    forth.set_constant("(longest-order)", LONGEST_ORDER as i64)?;
    ["forth", "forth-wordlist", "set-order", "order", "words"]
        .into_iter()
        .try_for_each(|name| forth.add_to_root(name))
}

fn vocabulary(forth: &mut System, case_sensitive: bool) -> Outcome {
    let (list, action) = (forth.add_list(case_sensitive)?, forth.builtin("(vocabulary)")?);
    forth.define(Meaning::Created { body: forth.dictionary.lists.wid(list), action: Some(action) }).map(drop)
}

#[inline]
fn pop_and_find(forth: &mut System) -> Outcome<Option<WordId>> {
    let (list, name) = (forth.pop_list()?, forth.pop_bytes()?);
    forth.find_name_in(list, &name)
}

/// Each vocabulary with its wid, newest first.
fn vocabularies(forth: &mut System) -> Outcome<Vec<(WordId, i64)>> {
    let wanted = Some(forth.builtin("(vocabulary)")?);
    let words = (0..forth.dictionary.count() as u32).rev().map(WordId);
    let named = words.filter_map(|word| match forth.dictionary[word].meaning {
        Meaning::Created { body, action } if action == wanted => Some((word, body)),
        _ => None,
    });
    Ok(named.collect())
}

fn print_list(forth: &mut System, list: ListId) -> Outcome {
    let wid = forth.dictionary.lists.wid(list);
    let name = match (list, vocabularies(forth)?.into_iter().find(|&(_, body)| body == wid)) {
        (ListId::FORTH, _) => "Forth".into(),
        (ListId::ROOT, _) => "Root".into(),
        (_, Some((word, _))) => forth.dictionary[word].display_name().into_owned(),
        (_, None) => format!("<{wid}>"),
    };
    forth.print(name + " ")
}

fn list_words(forth: &mut System) -> Outcome {
    let (list, mut text, mut line_start) = (forth.pop_list()?, vec![b'\n'], 1);
    for word in forth.dictionary.lists.words(list) {
        let name = forth.dictionary[word].name;
        if text.len() > line_start && text.len() - line_start + name.len() >= LISTING_WIDTH {
            text.push(b'\n');
            line_start = text.len();
        }
        text.extend(name.iter().chain(b" "));
    }
    forth.write(&text)
}
