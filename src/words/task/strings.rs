//! Strings: comparing, searching, copying and substituting.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{Plain, System};
use crate::runtime::{Bytes, Outcome, Throw};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

pub static WORDS: WordSet = WordSet {
    name: "Strings",
    sources: &[forth::STRINGS],
    prepare: None,
    words: &[
        word(
            "compare",
            "( addr1 u1 addr2 u2 -- n )",
            cells(4, 1),
            "-1, 0 or 1 as the first string sorts before, with or after the second.",
            |forth| compare(forth, <[u8]>::cmp),
        ),
        word(
            "capscompare",
            "( addr1 u1 addr2 u2 -- n )",
            cells(4, 1),
            "As COMPARE, ignoring the case of ASCII letters.",
            |forth| {
                compare(forth, |first, second| {
                    let [first, second] = [first, second].map(|text| text.iter().map(u8::to_ascii_uppercase));
                    first.cmp(second)
                })
            },
        ),
        word(
            "search",
            "( addr1 u1 addr2 u2 -- addr3 u3 flag )",
            cells(4, 3),
            "The rest of the first string from where it holds the second, or all of it and false.",
            |forth| search(forth, memchr::memmem::find),
        ),
        word(
            "capssearch",
            "( addr1 u1 addr2 u2 -- addr3 u3 flag )",
            cells(4, 3),
            "As SEARCH, ignoring the case of ASCII letters.",
            |forth| {
                search(forth, |text, part| {
                    memchr::memmem::find(&text.to_ascii_uppercase(), &part.to_ascii_uppercase())
                })
            },
        ),
        word(
            "scan",
            "( addr1 u1 c -- addr2 u2 )",
            cells(3, 2),
            "The rest of a string from its first c.",
            |forth| {
                let (byte, text) = (forth.pop()?, forth.pop_bytes()?);
                let found = u8::try_from(byte).ok().and_then(|byte| memchr::memchr(byte, &text));
                forth.push_bytes(text.part(found.unwrap_or(text.len())..text.len()))
            },
        ),
        word(
            "sliteral",
            "( addr u -- )",
            cells(2, 0),
            "Compile code that pushes a copy of a string.",
            |forth| {
                let text = forth.pop_bytes()?;
                forth.compile_string(&text)
            },
        )
        .compile_only(),
        word(
            "replaces",
            "( addr1 u1 addr2 u2 -- )",
            cells(4, 0),
            "Make SUBSTITUTE put the first string for the name in the second.",
            |forth| {
                let (name, text) = (forth.pop_bytes()?, forth.pop_bytes()?);
                forth.state::<Substitutions>().0.insert(name.to_ascii_lowercase(), text.to_vec());
                Ok(())
            },
        ),
        word(
            "substitute",
            "( addr1 u1 addr2 u2 -- addr2 u3 n )",
            cells(4, 3),
            "Copy a string with each %name% replaced. n counts them, or is -78 if there is no room.",
            |forth| {
                let ([address, room], text) = (forth.pop_all()?, forth.pop_bytes()?);
                let (result, count) = forth.state::<Substitutions>().apply(&text);
                if result.len() > room as usize || address == text.address() {
                    return forth.push_all([address, 0, Throw::SUBSTITUTION_FAILED.code]);
                }
                forth.machine.memory.write(address, &result)?;
                forth.push_all([address, result.len() as i64, count])
            },
        ),
        word(
            "unescape",
            "( addr1 u1 addr2 -- addr2 u2 )",
            cells(3, 2),
            "Copy a string with each percent sign doubled.",
            |forth| {
                let (address, text) = (forth.pop()?, forth.pop_bytes()?);
                let result = text.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..]);
                forth.machine.memory.write(address, &result)?;
                forth.push_all([address, result.len() as i64])
            },
        ),
    ],
};

#[inline]
fn pop_two(forth: &mut System) -> Outcome<(Bytes, Bytes)> {
    let second = forth.pop_bytes()?;
    Ok((forth.pop_bytes()?, second))
}

#[inline]
fn compare(forth: &mut System, order: impl Fn(&[u8], &[u8]) -> Ordering) -> Outcome {
    let (first, second) = pop_two(forth)?;
    forth.push(order(&first, &second) as i64)
}

#[inline]
fn search(forth: &mut System, find: impl Fn(&[u8], &[u8]) -> Option<usize>) -> Outcome {
    let (text, part) = pop_two(forth)?;
    let found = find(&text, &part);
    forth.push_bytes(text.part(found.unwrap_or(0)..text.len()))?;
    forth.push_flag(found.is_some())
}

/// By name in lower case.
#[derive(Default, Serialize, Deserialize)]
struct Substitutions(std::collections::BTreeMap<Vec<u8>, Vec<u8>>);

impl Plain for Substitutions {}

impl Substitutions {
    /// The result, and how many names were replaced.
    fn apply(&self, text: &[u8]) -> (Vec<u8>, i64) {
        let (mut result, mut count, mut parts) = (Vec::new(), 0, text.split(|&byte| byte == b'%'));
        result.extend(parts.next().unwrap_or_default());
        while let Some(name) = parts.next() {
            let after = parts.next();
            match (after, self.0.get(&name.to_ascii_lowercase())) {
                (Some(_), _) if name.is_empty() => result.push(b'%'),
                (Some(_), Some(replacement)) => {
                    result.extend(replacement);
                    count += 1;
                }
                (Some(_), None) => result.extend([b"%", name, b"%"].concat()),
                (None, _) => result.extend([b"%", name].concat()),
            }
            result.extend(after.unwrap_or_default());
        }
        (result, count)
    }
}
