//! Floats to and from text, correctly rounded by Rust's library.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells_and_floats, user_variable, word};
use crate::interpreter::{System, number};
use crate::runtime::{Outcome, Throw, User};
use std::fmt::Write;
use std::iter::repeat_n;

type Text = smallvec::SmallVec<[u8; 64]>;

/// No float has a digit other than zero beyond this many.
const MOST_DIGITS: usize = 770;
const WIDEST_FIELD: i64 = 1 << 16;

pub static WORDS: WordSet = WordSet {
    name: "Float input and output",
    sources: &[forth::FLOAT_TEXT],
    prepare: Some(|forth| forth.set_variable("(precision)", 15)),
    words: &[
        user_variable("(precision)", User::Precision, "Internal: holds PRECISION."),
        word(
            ">float",
            "( addr u -- flag ) ( F: -- r | )",
            VARIES,
            "Read a float; blanks are zero.",
            |forth| {
                let text = forth.pop_bytes()?;
                let value =
                    if text.iter().all(|&byte| byte == b' ') { Some(0.0) } else { number::float(&text) };
                value.map_or(Ok(()), |value| forth.push_float(value))?;
                forth.push_flag(value.is_some())
            },
        ),
        word(
            "represent",
            "( addr u -- n negative finite ) ( F: r -- )",
            cells_and_floats([2, 3], [1, 0]),
            "Store the first u digits of r, which is 0.digits times ten to the power n.",
            represent,
        ),
        word(
            "f.",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Print a float without an exponent, and a space.",
            |forth| print(forth, positional),
        ),
        word(
            "fs.",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Print a float in scientific notation, and a space.",
            |forth| print(forth, |digits| with_exponent(digits, 1)),
        ),
        word(
            "fe.",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Print a float with a multiple of three as exponent, and a space.",
            |forth| {
                print(forth, |digits| with_exponent(digits, (digits.point - 1).rem_euclid(3) as usize + 1))
            },
        ),
        word(
            "e.",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Print the shortest literal that gives this float.",
            |forth| {
                let value = forth.pop_float()?;
                forth.write(&shortest(value))
            },
        ),
        word(
            "f>buf-rdp",
            "( addr width places least -- ) ( F: r -- )",
            cells_and_floats([4, 0], [1, 0]),
            "Store a float in a field: with these places if that fits and shows the least digits, else with an exponent.",
            |forth| {
                let ([address, width, places, least], value) = (forth.pop_all()?, forth.pop_float()?);
                let width = checked_width(forth, width)?;
                forth.machine.memory.write(address, &field(value, width, places, least))
            },
        ),
    ],
};

/// A finite float is 0.digits times ten to the power `point`.
struct Digits {
    negative: bool,
    digits: Text,
    point: i64,
}

impl Digits {
    fn rounded(value: f64, count: usize) -> Digits {
        let mut digits =
            Digits::parse(value, format_args!("{:.*e}", count.clamp(1, MOST_DIGITS) - 1, value.abs()));
        digits.digits.resize(count, b'0');
        digits
    }

    fn shortest(value: f64) -> Digits {
        Digits::parse(value, format_args!("{:e}", value.abs()))
    }

    fn parse(value: f64, scientific: std::fmt::Arguments) -> Digits {
        let mut digits = Text::new();
        append(&mut digits, scientific);
        let marker = digits.iter().rposition(|&byte| byte == b'e').expect("a finite float has an exponent");
        let (exponent, _) = number::wide_integer(&digits[marker + 1..], 10).expect("it is a number");
        digits.truncate(marker);
        if digits.len() > 1 {
            digits.remove(1);
        }
        Digits { negative: value.is_sign_negative(), digits, point: exponent as i64 + 1 }
    }

    /// The sign, then the digits with a point after `whole` of them; zeros fill in where they lack.
    fn split(&self, whole: usize) -> Text {
        let (before, after) = self.digits.split_at(whole.min(self.digits.len()));
        let mut text = Text::from_slice(if self.negative { b"-" } else { b"" });
        text.extend_from_slice(before);
        text.extend(repeat_n(b'0', whole - before.len()));
        text.push(b'.');
        text.extend_from_slice(after);
        text
    }
}

fn append(text: &mut Text, formatted: std::fmt::Arguments) {
    struct Appender<'a>(&'a mut Text);
    impl Write for Appender<'_> {
        fn write_str(&mut self, part: &str) -> std::fmt::Result {
            // The parts are too short to repay a block copy.
            self.0.extend(part.bytes());
            Ok(())
        }
    }
    Appender(text).write_fmt(formatted).expect("a vector takes everything");
}

fn name_of_special(value: f64) -> Option<&'static [u8]> {
    match value {
        f64::INFINITY => Some(b"infinity"),
        f64::NEG_INFINITY => Some(b"-infinity"),
        _ => value.is_nan().then_some(b"NaN"),
    }
}

fn checked_width(forth: &mut System, width: i64) -> Outcome<usize> {
    if (0..=WIDEST_FIELD).contains(&width) {
        return Ok(width as usize);
    }
    Err(forth.fail(Throw::BAD_NUMBER, format!("a float takes 0 to {WIDEST_FIELD} digits, not {width}")))
}

fn represent(forth: &mut System) -> Outcome {
    let ([address, count], value) = (forth.pop_all()?, forth.pop_float()?);
    let count = checked_width(forth, count)?;
    let Digits { negative, digits, point } = match name_of_special(value) {
        Some(name) => Digits { negative: value < 0.0, digits: left_aligned(name, count), point: 0 },
        None => Digits::rounded(value, count),
    };
    forth.machine.memory.write(address, &digits)?;
    forth.push_all([point, -i64::from(negative), -i64::from(value.is_finite())])
}

fn left_aligned(text: &[u8], width: usize) -> Text {
    text.iter().copied().chain(std::iter::repeat(b' ')).take(width).collect()
}

fn print(forth: &mut System, notation: impl Fn(&mut Digits) -> Text) -> Outcome {
    let (value, count) = (forth.pop_float()?, checked_width(forth, forth.user(User::Precision).max(1))?);
    let mut text =
        name_of_special(value).map_or_else(|| notation(&mut Digits::rounded(value, count)), Text::from_slice);
    text.push(b' ');
    forth.write(&text)
}

fn positional(digits: &mut Digits) -> Text {
    digits.digits.truncate(digits.digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
    if digits.point < 1 {
        digits.digits.insert_many(0, repeat_n(b'0', (1 - digits.point) as usize));
    }
    digits.split(digits.point.max(1) as usize)
}

fn with_exponent(digits: &Digits, whole: usize) -> Text {
    let mut text = digits.split(whole);
    let exponent = digits.point - whole as i64;
    text.push(b'E');
    text.extend_from_slice(number::Digits::new(exponent.unsigned_abs().into(), exponent < 0, 10).bare());
    text
}

/// Without an exponent where that is about as short.
fn shortest(value: f64) -> Text {
    if let Some(name) = name_of_special(value) {
        return Text::from_slice(name);
    }
    let mut digits = Digits::shortest(value);
    let plain = (-3..=15).contains(&digits.point);
    let mut text = if plain { positional(&mut digits) } else { digits.split(1) };
    text.truncate(text.len() - usize::from(text.ends_with(b".")));
    drop_leading_zero(&mut text, value);
    text.push(b'e');
    if !plain {
        append(&mut text, format_args!("{}", digits.point - 1));
    }
    text
}

/// Asterisks fill a field that is too narrow for any notation.
fn field(value: f64, width: usize, places: i64, least: i64) -> Text {
    if let Some(name) = name_of_special(value) {
        return left_aligned(name, width);
    }
    // Zero counts as having one digit before its point.
    let magnitude = if value == 0.0 { 1.0 } else { value.abs() };
    let shows_enough =
        least <= 0 || magnitude >= 10f64.powi(least.saturating_sub(places).clamp(-999, 999) as i32 - 1);
    let fixed = usize::try_from(places).ok().filter(|&places| shows_enough && places < width);
    let fits = |text: &Text| text.len() <= width;
    let text = fixed.map(|places| fixed_point(value, width, places)).filter(fits).or_else(|| {
        // The exponent's length depends on the rounding, and the point goes if nothing else helps.
        let mut texts =
            (1..width.saturating_sub(2)).rev().map(|count| with_exponent(&Digits::rounded(value, count), 1));
        texts.find(fits).or_else(|| {
            Some(
                with_exponent(&Digits::rounded(value, 1), 1)
                    .into_iter()
                    .filter(|&byte| byte != b'.')
                    .collect(),
            )
            .filter(fits)
        })
    });
    let Some(text) = text else { return Text::from_elem(b'*', width) };
    repeat_n(b' ', width - text.len()).chain(text).collect()
}

/// A zero before the point goes if there is no room for it.
fn fixed_point(value: f64, width: usize, places: usize) -> Text {
    let mut text = Text::new();
    append(&mut text, format_args!("{value:.places$}{}", if places == 0 { "." } else { "" }));
    if text.len() > width {
        drop_leading_zero(&mut text, value);
    }
    text
}

fn drop_leading_zero(text: &mut Text, value: f64) {
    let first = usize::from(value.is_sign_negative());
    if text[first] == b'0' && value != 0.0 {
        text.remove(first);
    }
}
