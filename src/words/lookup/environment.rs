//! What a program can ask about the system.

use crate::dictionary::ListId;
use crate::interpreter::builtin::{VARIES, WordSet, word};
use crate::interpreter::{LARGEST_FRAME, LONGEST_ORDER, System};
use crate::runtime::Outcome;

/// Each is present with its extensions.
const WORD_SETS: &str =
    "block core double exception facility file floating locals memory-alloc search-order string tools xchar";
/// The proposals that became Forth 2012, which programs ask for as `X:name`.
const PROPOSALS: &str = "2value buffer deferred defined ekeys escaped-strings extension-query fp-stack ftrunc fvalue \
    locals n-to-r number-prefixes parse-name required s-escape-quote s-to-f structures synonym text-substitution \
    throw-iors traverse-wordlist xchar";

pub static WORDS: WordSet = WordSet {
    name: "Environment queries",
    sources: &[],
    prepare: None,
    words: &[word(
        "environment?",
        "( addr u -- false | i*x true )",
        VARIES,
        "Ask about the system.",
        |forth| {
            let query = forth.pop_bytes()?;
            let known = match forth.find_name_in(ListId::ENVIRONMENT, &query)? {
                Some(word) => forth.execute(forth.dictionary.resolve(word)).map(|()| true)?,
                None => answer(forth, &String::from_utf8_lossy(&query).to_ascii_lowercase())?,
            };
            forth.push_flag(known)
        },
    )],
};

fn answer(forth: &mut System, query: &str) -> Outcome<bool> {
    let among = |names: &str, name: &str| names.split(' ').any(|each| each == name);
    let mut text = |text: &str| forth.push_lasting(text.as_bytes()).map(|()| true);
    let cells: &[i64] = match query {
        "pathforth" => return text(env!("CARGO_PKG_VERSION")),
        "os-class" => return text("unix"),
        "os-type" => return text("linux-gnu"),
        "xchar-encoding" => return text("UTF-8"),
        "max-float" => forth.push_float(f64::MAX).map(|()| &[])?,
        "/counted-string" | "max-char" => &[255],
        "/hold" => &[512],
        "/pad" => &[4096],
        "address-unit-bits" => &[8],
        "floored" => &[-1],
        "max-n" => &[i64::MAX],
        "max-u" => &[-1],
        "max-d" => &[-1, i64::MAX],
        "max-ud" => &[-1, -1],
        "max-xchar" => &[char::MAX as i64],
        "xchar-maxmem" => &[4],
        "#locals" => &[LARGEST_FRAME / 8],
        "wordlists" => &[LONGEST_ORDER as i64],
        "stack-cells" => &[forth.task.data().capacity() as i64],
        "return-stack-cells" => &[forth.task.returns().capacity() as i64],
        "floating-stack" => &[forth.task.floats().capacity() as i64],
        _ if among(WORD_SETS, query.strip_suffix("-ext").unwrap_or(query)) => &[-1],
        _ => return Ok(query.strip_prefix("x:").is_some_and(|name| among(PROPOSALS, name))),
    };
    cells.iter().try_for_each(|&cell| forth.push(cell)).map(|()| true)
}
