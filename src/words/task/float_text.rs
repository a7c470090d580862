//! Floats to and from text, correctly rounded by libraries.

use crate::forth;
use crate::interpreter::builtin::{WordSet, reading_leaf, user_variable, writing_leaf};
use crate::interpreter::number;
use crate::runtime::{Outcome, Task, Throw, User, result_or_code};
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
        reading_leaf(
            "(read-float)",
            "( addr u -- x )",
            2,
            "Internal: the bits of a float; -1 if it is none, or an error.",
            read_float,
        ),
        writing_leaf(
            "(float-digits)",
            "( x u -- ior )",
            2,
            "Internal: u digits of a float; the results are their address and the place of the point.",
            float_digits,
        ),
        writing_leaf(
            "(float-text)",
            "( x notation precision -- ior )",
            3,
            "Internal: the results are the text of a float.",
            float_text,
        ),
        writing_leaf(
            "(float-field)",
            "( x width -- ior )",
            2,
            "Internal: the results, places and least digits before, are a field's text.",
            float_field,
        ),
    ],
};

extern "C" fn read_float(task: &mut Task, address: i64, length: i64, _: i64) -> i64 {
    result_or_code(task.memory.bytes(address, length).map(|text| {
        let value = if text.iter().all(|&byte| byte == b' ') { Some(0.0) } else { number::float(&text) };
        value.map_or(-1, |value| value.to_bits() as i64)
    }))
}

extern "C" fn float_digits(task: &mut Task, bits: i64, count: i64, _: i64) -> i64 {
    let value = f64::from_bits(bits as u64);
    result_or_code(checked_width(task, count).map(|count| {
        let (digits, point) = match name_of_special(value) {
            Some(name) => (left_aligned(name, count), 0),
            None => {
                let DecimalFloat { digits, point, .. } = DecimalFloat::rounded(value, count);
                (digits, point)
            }
        };
        let address = task.lend(&digits);
        task.set_results([address, point]);
        0
    }))
}

extern "C" fn float_text(task: &mut Task, bits: i64, notation: i64, precision: i64) -> i64 {
    let value = f64::from_bits(bits as u64);
    let text = match notation {
        0 => printed(task, value, precision, positional),
        1 => printed(task, value, precision, |digits| with_exponent(digits, 1)),
        2 => printed(task, value, precision, |digits| {
            with_exponent(digits, (digits.point - 1).rem_euclid(3) as usize + 1)
        }),
        _ => Ok(shortest(value)),
    };
    result_or_code(text.map(|text| give_text(task, &text)))
}

extern "C" fn float_field(task: &mut Task, bits: i64, width: i64, _: i64) -> i64 {
    let ([places, least], value) = (task.results(), f64::from_bits(bits as u64));
    result_or_code(
        checked_width(task, width).map(|width| give_text(task, &field(value, width, places, least))),
    )
}

fn give_text(task: &mut Task, text: &[u8]) -> i64 {
    let address = task.lend(text);
    task.set_results([address, text.len() as i64]);
    0
}

/// A finite float is 0.digits times ten to the power `point`.
struct DecimalFloat {
    negative: bool,
    digits: Text,
    point: i64,
}

impl DecimalFloat {
    fn rounded(value: f64, count: usize) -> DecimalFloat {
        let mut digits = DecimalFloat::shortest(value);
        if !digits.round_shortest(value, count.max(1)) {
            let mut text = Text::new();
            append(&mut text, format_args!("{:.*e}", count.clamp(1, MOST_DIGITS) - 1, value.abs()));
            digits = DecimalFloat::parse(value, &text);
        }
        digits.digits.resize(count, b'0');
        digits
    }

    /// Rounds the shortest digits of `value`, where that gives the same as rounding its exact ones.
    ///
    /// A halfway point between the two would itself be a shorter or closer text for the float. So they
    /// round alike unless the shortest digits are that point. Padding is right within a float's 15 digits.
    fn round_shortest(&mut self, value: f64, count: usize) -> bool {
        let Some(dropped) = self.digits.get(count..).filter(|dropped| !dropped.is_empty()) else {
            return value == 0.0 || (count <= f64::DIGITS as usize && value.is_normal());
        };
        if dropped == b"5" {
            return false;
        }
        let rounds_up = dropped[0] >= b'5';
        self.digits.truncate(count);
        if rounds_up {
            match self.digits.iter().rposition(|&digit| digit != b'9') {
                Some(last) => {
                    self.digits.truncate(last + 1);
                    self.digits[last] += 1;
                }
                None => (self.digits, self.point) = (Text::from_slice(b"1"), self.point + 1),
            }
        }
        true
    }

    fn shortest(value: f64) -> DecimalFloat {
        DecimalFloat::parse(value, zmij::Buffer::new().format_finite(value.abs()).as_bytes())
    }

    /// Reads digits with a point or an exponent or both. Only zero keeps a zero at either end.
    fn parse(value: f64, text: &[u8]) -> DecimalFloat {
        let (mut digits, mut point, mut is_whole) = (Text::new(), 0, true);
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'.' => is_whole = false,
                b'e' => {
                    point += number::wide_integer(&text[index + 1..], 10).expect("it is a number").0 as i64;
                    break;
                }
                b'0' if digits.is_empty() => point -= i64::from(!is_whole),
                _ => {
                    digits.push(byte);
                    point += i64::from(is_whole);
                }
            }
        }
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
        if digits.is_empty() {
            (digits, point) = (Text::from_slice(b"0"), 1);
        }
        DecimalFloat { negative: value.is_sign_negative(), digits, point }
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

fn checked_width(task: &mut Task, width: i64) -> Outcome<usize> {
    if (0..=WIDEST_FIELD).contains(&width) {
        return Ok(width as usize);
    }
    Err(task.explain(Throw::BAD_NUMBER, format!("a float takes 0 to {WIDEST_FIELD} digits, not {width}")))
}

fn left_aligned(text: &[u8], width: usize) -> Text {
    text.iter().copied().chain(std::iter::repeat(b' ')).take(width).collect()
}

fn printed(
    task: &mut Task,
    value: f64,
    precision: i64,
    notation: impl Fn(&mut DecimalFloat) -> Text,
) -> Outcome<Text> {
    let count = checked_width(task, precision.max(1))?;
    let mut text = name_of_special(value)
        .map_or_else(|| notation(&mut DecimalFloat::rounded(value, count)), Text::from_slice);
    text.push(b' ');
    Ok(text)
}

fn positional(digits: &mut DecimalFloat) -> Text {
    digits.digits.truncate(digits.digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
    if digits.point < 1 {
        digits.digits.insert_many(0, repeat_n(b'0', (1 - digits.point) as usize));
    }
    digits.split(digits.point.max(1) as usize)
}

fn with_exponent(digits: &DecimalFloat, whole: usize) -> Text {
    let mut text = digits.split(whole);
    let exponent = digits.point - whole as i64;
    text.push(b'E');
    append(&mut text, format_args!("{exponent}"));
    text
}

/// Without an exponent where that is about as short.
fn shortest(value: f64) -> Text {
    if let Some(name) = name_of_special(value) {
        return Text::from_slice(name);
    }
    let mut digits = DecimalFloat::shortest(value);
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
        let mut texts = (1..width.saturating_sub(2))
            .rev()
            .map(|count| with_exponent(&DecimalFloat::rounded(value, count), 1));
        texts.find(fits).or_else(|| {
            Some(
                with_exponent(&DecimalFloat::rounded(value, 1), 1)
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

#[test]
fn rounding_the_shortest_digits_agrees_with_exact_rounding() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let value = match round % 3 {
            0 => f64::from_bits(random.u64(1..f64::INFINITY.to_bits()) >> (random.u32(..2) * 60)).max(5e-324),
            1 => f64::from(random.u32(1..100_000)) / 10f64.powi(random.i32(0..6)),
            _ => f64::from(random.u32(1..100_000)) / 64.0,
        };
        let count = random.usize(1..20);
        let DecimalFloat { digits, point, .. } = DecimalFloat::rounded(value, count);
        let (first, rest) = str::from_utf8(&digits).unwrap().split_at(1);
        let text = format!("{first}{}{rest}e{}", if count > 1 { "." } else { "" }, point - 1);
        assert_eq!(text, format!("{value:.*e}", count - 1));
    }
}
