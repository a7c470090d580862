//! Structures, in Forth 2012's style and in Gforth's.

use super::values::define_with_copy;
use crate::dictionary::Meaning;
use crate::forth::source;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::Throw;

pub static WORDS: WordSet = WordSet {
    name: "Structures",
    sources: &[source!("structures.fs"), source!("value_fields.fs")],
    prepare: None,
    words: &[
        word(
            "+field",
            "( n1 size \"name\" -- n2 )",
            cells(2, 1),
            "Define a word that adds the offset n1.",
            |forth| {
                let ([offset, size], add) = (forth.pop_all()?, forth.builtin("+")?);
                define_with_copy(forth, Meaning::Created { body: offset, action: Some(add) }, &[offset])?;
                forth.push(offset.wrapping_add(size))
            },
        ),
        word(
            "begin-structure",
            "( \"name\" -- struct-sys 0 )",
            cells(0, 2),
            "Start a structure, whose name will give its size.",
            |forth| {
                let (body, fetch) = (forth.align()?, forth.builtin("@")?);
                let word = define_with_copy(forth, Meaning::Created { body, action: Some(fetch) }, &[0])?;
                forth.push_all([forth.dictionary.header(word), 0])
            },
        ),
        word("end-structure", "( struct-sys n -- )", cells(2, 0), "End a structure of n bytes.", |forth| {
            let [header, size] = forth.pop_all()?;
            let open = forth.dictionary.word_at(header).filter(|&word| !forth.builtins.includes(word));
            let Some((word, &Meaning::Created { body, .. })) =
                open.map(|word| (word, &forth.dictionary[word].meaning))
            else {
                return Err(forth.fail(Throw::UNSTRUCTURED, "there is no BEGIN-STRUCTURE for this to close"));
            };
            // Code that was compiled meanwhile fetches the size.
            forth.dictionary[word].meaning = Meaning::Constant(size);
            forth.native.invalidate(&forth.dictionary, &mut forth.machine, word);
            forth.publish(word);
            forth.machine.memory.store(body, size)
        }),
    ],
};
