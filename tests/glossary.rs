//! Every built-in word is described beside its definition, and the glossary says the same.

mod common;

use pathforth::dictionary::ListId;
use pathforth::inspect::glossary;
use pathforth::interpreter::System;
use pathforth::ir::WordId;

fn system() -> System {
    System::new(Default::default(), Default::default(), pathforth::words::WORD_SETS).unwrap()
}

#[test]
fn the_glossary_is_current() {
    common::assert_golden("docs/glossary.md", &glossary::render(&system()));
}

#[test]
fn every_word_has_an_effect_a_description_and_a_name_of_its_own() {
    let forth = system();
    let lists = &forth.dictionary.lists;
    let is_faulty = |&word: &WordId| {
        let entry = glossary::describe(&forth, word);
        !entry.effect.contains("--") || !entry.doc.ends_with(['.', '?']) || lists.hidden_by(word).is_some()
    };
    let faulty =
        lists.words(ListId::FORTH).filter(is_faulty).map(|word| forth.dictionary[word].display_name());
    assert_eq!(faulty.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_built_in_definition_compiles() {
    let mut forth = system();
    for word in (0..forth.dictionary.count() as u32).map(WordId) {
        if let Err(throw) = forth.ready(word) {
            let report = forth.take_error(throw).unwrap_err();
            panic!("{}", forth.render(&report, false));
        }
    }
}

#[test]
fn help_shows_primitives_rust_words_forth_words_and_the_users_own() {
    let folder = common::ScratchFolder::new();
    folder.write("own.fs", "\\ Doubles a number.\n: twice ( n -- 2n ) 2* ;\n");
    assert_eq!(
        folder.run(&["own.fs", "-e", "help >r help base help [ifdef] help twice"], "").success(),
        ">r ( x -- ) ( R: -- x )\n    Move a cell to the return stack.\n\
         base ( -- addr )\n    The variable that holds the radix of numbers.\n\
         [ifdef] ( \"name\" -- )  immediate\n    Unless the word can be found, skip to [ELSE] or [THEN].\n\
         twice ( n -- 2n )\n    Doubles a number.\n    Defined at own.fs:2:3.\n"
    );
    assert!(common::evaluate("help dupp").failure().contains("did you mean `dup`"));
}

#[test]
fn every_word_of_the_standard_is_there() {
    let forth = system();
    let lines = include_str!("standard-words.txt").lines().filter(|line| !line.starts_with("== "));
    let mut names: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    assert_eq!(names.len(), 450);
    names.retain(|name| forth.dictionary.find_in(ListId::FORTH, name.as_bytes()).is_none());
    assert_eq!(names, [""; 0]);
}
