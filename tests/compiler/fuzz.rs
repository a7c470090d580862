//! Mutates the project's own specs. Whatever comes of it must be built, or refused with a place.
//!
//! `FUZZ_SECONDS=600` goes on for that long, and `FUZZ_SEED` sets the first seed.

use crate::common::project_path;
use crate::meanings::pick;
use fastrand::Rng;
use pathforth_spec::{SpecFile, build, read_folder};
use std::time::{Duration, Instant};

const QUICK_CASES: u64 = 300;

/// Pieces that the specs hardly use, or that lie at some limit.
const ODDITIES: &str = "0 -1 3 16 255 256 65535 65536 2147483648 -9223372036854775808 18446744073709551616 1.5 \
    0x 1u8 r#fn _ self é \u{200b} \u{feff} \r \\ ' \" # ? -- -> => * + | . ; : , = ( ) [ ] { } /* /// //! lock rep \
    jump cond own temp float_temp address distance glue machine return float internal commutative processor \
    common OWORD YWORD ymm0 lp rsp cl y offset index base label home entry \"\"";

/// Words, numbers and single marks, with the white space as pieces of its own.
fn pieces(text: &str) -> Vec<&str> {
    let is_letter = |each: char| each.is_alphanumeric() || each == '_';
    let (mut rest, mut pieces) = (text, Vec::new());
    while let Some(first) = rest.chars().next() {
        let end = if is_letter(first) { rest.find(|each| !is_letter(each)) } else { Some(first.len_utf8()) };
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// Most changes put one word for another, since those get past the parser.
fn mutated(rng: &mut Rng, text: &str, other: &str) -> String {
    let (mut own, other) = (pieces(text), pieces(other));
    let oddities: Vec<_> = ODDITIES.split(' ').collect();
    for _ in 0..rng.usize(1..=3) {
        let is_word = |piece: &str| piece.starts_with(char::is_alphanumeric);
        let words: Vec<_> = (0..own.len()).filter(|&index| is_word(own[index])).collect();
        if words.is_empty() {
            break;
        }
        let (word, start) = (*pick(rng, &words), rng.usize(..own.len()));
        match rng.u8(..12) {
            0..3 => own[word] = own[*pick(rng, &words)],
            3 | 4 => own[word] = *pick(rng, &oddities),
            5 | 6 => own[word] = *pick(rng, &other),
            7 => drop(own.splice(word..word, [*pick(rng, &oddities), " "])),
            8 => drop(own.splice(word..word, [own[word], " "].repeat(*pick(rng, &[1, 2, 20, 300])))),
            9 => drop(own.drain(start..own.len().min(start + rng.usize(1..8)))),
            10 => own.truncate(start),
            _ => {
                let line = other.concat().lines().count();
                let mut lines = other.split_inclusive(|&piece| piece == "\n");
                let at = own.iter().skip(start).position(|&piece| piece == "\n").map_or(0, |end| start + end);
                own.splice(at..at, lines.nth(rng.usize(..line)).unwrap_or_default().iter().copied());
            }
        }
    }
    own.concat()
}

/// The word that a paragraph defines, if any.
fn defined_by(paragraph: &str) -> Option<&str> {
    let (_, rest) = paragraph.split_once("primitive \"").or(paragraph.split_once("phrase \""))?;
    rest.split('"').next()
}

/// Adds a paragraph, and those that define the words in its sequences.
fn add_with_needs<'a>(paragraph: &'a str, all: &[&'a str], chosen: &mut Vec<&'a str>) {
    if chosen.contains(&paragraph) {
        return;
    }
    chosen.push(paragraph);
    for word in paragraph.split('"').skip(1).step_by(2).flat_map(str::split_whitespace) {
        if let Some(definition) = all.iter().find(|other| defined_by(other) == Some(word)) {
            add_with_needs(definition, all, chosen);
        }
    }
}

/// One paragraph of the specs, changed, among the few others that it needs.
fn case(seed: u64, paragraphs: &[&str]) -> Vec<SpecFile> {
    let mut rng = Rng::with_seed(seed);
    let mut chosen = Vec::new();
    let to_change = *pick(&mut rng, paragraphs);
    add_with_needs(to_change, paragraphs, &mut chosen);
    // With the roles and the address modes, superinstructions are derived too, which takes longer.
    let fuses = rng.u8(..4) == 0;
    for paragraph in paragraphs {
        if fuses && (paragraph.contains("fuses_as") || paragraph.contains("address \"base\"")) {
            add_with_needs(paragraph, paragraphs, &mut chosen);
        }
    }
    let without_roles = |text: &str| {
        let mut parts = text.split("fuses_as");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |kept, part| kept + part.split_once(';').map_or(part, |(_, rest)| rest))
    };
    let mut texts: Vec<_> =
        chosen.iter().map(|&text| if fuses { text.into() } else { without_roles(text) }).collect();
    let donor = *pick(&mut rng, paragraphs);
    texts[0] = mutated(&mut rng, &texts[0], donor);
    let changed = SpecFile { name: "changed.prim".into(), text: texts.remove(0) };
    vec![changed, SpecFile { name: "needed.prim".into(), text: texts.join("\n\n") }]
}

#[test]
fn a_mutated_spec_is_built_or_refused_with_its_place() {
    let setting = |name| std::env::var(name).ok().map(|value: String| value.parse::<u64>().unwrap());
    let first = setting("FUZZ_SEED").unwrap_or(0);
    let deadline = Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS").unwrap_or(0));
    let files = read_folder(&project_path("primitives")).unwrap();
    let paragraphs: Vec<_> = files.iter().flat_map(|file| file.text.split("\n\n")).collect();
    let (mut seed, mut built) = (first, 0);
    while seed < first + QUICK_CASES || Instant::now() < deadline {
        let files = case(seed, &paragraphs);
        // A thread of its own frees what the tokeniser remembers of each text.
        let outcome = std::thread::scope(|scope| scope.spawn(|| build(&files).map(drop)).join());
        let context = || format!("seed {seed}:\n{}", files[0].text);
        match outcome.unwrap_or_else(|_| panic!("{}", context())) {
            Ok(()) => built += 1,
            Err(report) => {
                assert!(report.contains("--> ") && report.contains("= help: "), "{report}\n{}", context())
            }
        }
        seed += 1;
    }
    println!("{} cases, of which {built} were built", seed - first);
    assert!(built > 0 && built < seed - first);
}
