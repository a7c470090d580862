//! Feeds the number parser and the stack-comment parser with mutations of good input.
//!
//! `MUTATIONS` says how many cases each gets, and `MUTATION_SEED` which is the first.

use fastrand::Rng;
use pathforth::inspect::check::check;
use pathforth::inspect::effects::Comment;
use pathforth::interpreter::System;
use pathforth::interpreter::number::{self, Number};
use pathforth::ir::Position;
use std::ops::Range;

fn seeds() -> Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("MUTATION_SEED", 0);
    first..first + setting("MUTATIONS", 10_000)
}

/// One of the samples, with a few pieces put in, cut out, repeated or spoilt.
fn mutate(random: &mut Rng, samples: &[&str], pieces: &[&str]) -> Vec<u8> {
    let mut text = random.choice(samples).unwrap().as_bytes().to_vec();
    for _ in 0..random.usize(..5) {
        let start = random.usize(..=text.len());
        let end = random.usize(start..=text.len().min(start + 4));
        let replacement = match random.u8(..12) {
            0 => vec![random.u8(..)],
            1 => text[start..end].repeat(random.usize(..30)),
            2 => random.choice(samples).unwrap().as_bytes().to_vec(),
            3 | 4 => Vec::new(),
            _ => random.choice(pieces).unwrap().as_bytes().to_vec(),
        };
        text.splice(start..if random.bool() { start } else { end }, replacement);
    }
    text
}

/// Reads a number one byte at a time, as the manual describes it.
struct NumberReader<'a>(&'a [u8]);

impl NumberReader<'_> {
    fn take(&mut self, wanted: &str) -> bool {
        self.0.strip_prefix(wanted.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    fn take_minus(&mut self) -> bool {
        !self.take("+") && self.take("-")
    }

    fn take_digits(&mut self) -> String {
        let mut digits = String::new();
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            digits.push(char::from(*digit));
            self.0 = rest;
        }
        digits
    }

    fn character(&self) -> Option<i64> {
        let single = |text: &[u8]| match String::from_utf8(text.to_vec()) {
            _ if text.len() == 1 => Some(i64::from(text[0])),
            Ok(text) if text.chars().count() == 1 => text.chars().next().map(|code| code as i64),
            _ => None,
        };
        single(self.0).or_else(|| single(self.0.strip_suffix(b"'")?))
    }

    fn integer(mut self, mut base: i64) -> Option<Number> {
        let mut negative = self.take_minus();
        if self.take("'") {
            return self.character().map(|code| Number::Single(if negative { -code } else { code }));
        }
        // In a greater base, X is a digit.
        let prefixes = [("$", 16), ("#", 10), ("&", 10), ("%", 2), ("0x", 16), ("0X", 16)];
        let usable = &prefixes[..if base < 34 { 6 } else { 4 }];
        if let Some(&(_, own_base)) = usable.iter().find(|(prefix, _)| self.take(prefix)) {
            (base, negative) = (own_base, negative != self.take_minus());
        }
        let (mut value, mut digits, mut places) = (0i128, 0, None);
        for &byte in self.0 {
            match byte {
                b'.' => places = Some(0),
                b'_' => {}
                _ => {
                    let digit = char::from(byte).to_digit(36).filter(|&digit| i64::from(digit) < base)?;
                    value = value.wrapping_mul(base.into()).wrapping_add(digit.into());
                    (digits, places) = (digits + 1, places.map(|places| places + 1));
                }
            }
        }
        let value = if negative { value.wrapping_neg() } else { value };
        (digits > 0)
            .then(|| places.map_or(Number::Single(value as i64), |places| Number::Double(value, places)))
    }

    fn float(mut self) -> Option<Number> {
        let (sign, whole) = (if self.take_minus() { "-" } else { "" }, self.take_digits());
        let has_point = self.take(".");
        let mut fraction = self.take_digits();
        let ends_in_digit = !fraction.is_empty() || !has_point && !whole.is_empty();
        let exponent = if self.take("e") || self.take("E") {
            format!("{}0{}", if self.take_minus() { "-" } else { "" }, self.take_digits())
        } else if let [letter, rest @ ..] = self.0 {
            let thousands = b"qryzafpnum kMGTPXZYRQ".iter().position(|each| each == letter && *each != b' ');
            let small = [(b'%', -2), (b'd', -1), (b'h', 2)].into_iter().find(|scale| scale.0 == *letter);
            let power = thousands.map(|index| 3 * index as i32 - 30).or(small.map(|scale| scale.1))?;
            self.0 = rest;
            if !has_point {
                fraction = self.take_digits();
            }
            ends_in_digit.then(|| power.to_string())?
        } else {
            has_point.then(|| "0".into())?
        };
        let is_complete = self.0.is_empty() && whole.len() + fraction.len() > 0;
        is_complete.then(|| Number::Float(format!("{sign}0{whole}.{fraction}0e{exponent}").parse().unwrap()))
    }
}

#[test]
fn numbers_are_read_as_the_manual_says() {
    #[rustfmt::skip]
    let samples = [
        "0", "-17", "$-fF", "-#10", "%101.", "&9", "0x1F", "'a'", "'é", "1_000.5", "18446744073709551616.", "1e", "-1.5E-3",
        "+.5e+2", "6k5", "23%", "1e400", "4.9e-324", "1e+2ei", "1.5d0",
    ];
    let pieces: Vec<_> = "+ - . _ $ # & % ' 0x 0 1 9 e E d D k m Q z i é inf nan".split(' ').collect();
    let mut accepted = 0;
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let text = mutate(&mut random, &samples, &pieces);
        let base = random.choice([10, 10, 10, 10, 16, 2, 33, 34, 36, 100, 1, 0, -3, i64::MAX]).unwrap();
        let expected =
            NumberReader(&text).integer(base).or_else(|| NumberReader(&text).float().filter(|_| base == 10));
        let context = || format!("seed {seed}: `{}` in base {base}", text.escape_ascii());
        // As text, the two zeros differ.
        assert_eq!(format!("{:?}", number::parse(&text, base)), format!("{expected:?}"), "{}", context());
        if let Some(value) = number::float(&text).filter(|value| value.is_finite()) {
            let again = number::float(format!("{value:e}").as_bytes());
            assert_eq!(again.map(f64::to_bits), Some(value.to_bits()), "{}", context());
        }
        let is_float = |part: &[u8]| NumberReader(part).float().is_some() && base == 10;
        let is_complex = text.strip_suffix(b"i").is_some_and(|parts| {
            (0..parts.len())
                .any(|at| parts[at] == b'+' && is_float(&parts[..at]) && is_float(&parts[at + 1..]))
        });
        assert_eq!(number::complex_literal(&text, base).is_some(), is_complex, "{}", context());
        accepted += u64::from(expected.is_some());
    }
    assert!(accepted * 10 >= seeds().end - seeds().start, "only {accepted} cases were numbers");
}

fn mutated_comment(seed: u64) -> Vec<u8> {
    let samples = [
        "( -- )",
        "( n1 n2 -- n3 )",
        "( addr u -- d true | false )",
        "( x \"name\" -- ) ( F: r1 r2 -- r3 )",
        "( i*x xt -- j*x 0|n )",
        "( a b c d -- d c ; R: x -- )",
        "{ a f: x d: y | z -- n }",
        "{: é w^ ß -- ud :}",
        "\\ ( c-addr <text> -- flag )\n",
        "( n -- n' Doubles the number given )",
    ];
    let words =
        "-- | ( ) { } {: :} \\ ; F: f: d: s: r: \" ' d ud r 0 true name ... … i*x [a] < > İ \u{A0} or -> =";
    let padded: Vec<_> = words.split(' ').flat_map(|word| [word.into(), format!(" {word} ")]).collect();
    let pieces: Vec<_> = padded.iter().map(String::as_str).chain([" ", "\n", "\t", "\r\n"]).collect();
    mutate(&mut Rng::with_seed(seed), &samples, &pieces)
}

#[test]
fn a_comment_lies_within_its_text_and_admits_what_it_states() {
    let mut definite = 0;
    for seed in seeds() {
        let text = mutated_comment(seed);
        let Some(comment) = Comment::parse(&text, Position(0), true) else { continue };
        let context = || format!("seed {seed}: `{}`", text.escape_ascii());
        let Range { start, end } = comment.span;
        assert!(start <= end && end.0 as usize <= text.len(), "{}", context());
        let Some(outcomes) = comment.outcomes() else { continue };
        assert!(comment.admits(&outcomes, false).iter().all(|&fits| fits), "{}", context());
        let counts_are_sound = |taken: i32, change: i32| taken >= 0 && taken + change >= 0;
        for outcome in &outcomes {
            assert!(
                (0..2).all(|stack| counts_are_sound(outcome.inputs[stack], outcome.change[stack])),
                "{}",
                context()
            );
        }
        definite += 1;
    }
    assert!(definite * 10 >= seeds().end - seeds().start, "only {definite} comments were definite");
}

#[test]
fn check_reports_on_any_comment() {
    const BATCH: u64 = 400;
    let mut reports = 0;
    // Loading and reporting take far longer than parsing, so only some of the comments come here.
    for first in seeds().step_by(20 * BATCH as usize) {
        let mut forth =
            System::new(Default::default(), Default::default(), pathforth::words::WORD_SETS).unwrap();
        for seed in first..first + BATCH {
            let source = [b": w ", &mutated_comment(seed)[..], b"\n over + swap ;"].concat();
            if let Err(throw) = forth.interpret_text(&format!("{seed}.fs"), &source) {
                let report = forth.take_error(throw).unwrap_err();
                assert!(forth.render(&report, false).contains(&format!("{seed}.fs:")), "seed {seed}");
            }
            forth.start_afresh();
        }
        for diagnostic in check(&forth, false).diagnostics {
            assert!(diagnostic.contains(".fs:"), "{diagnostic}");
            reports += 1;
        }
    }
    assert!(reports > 0);
}
