//! Numbers in text: the syntax of literals, and digits for output.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Single(i64),
    /// With the number of digits after its last point.
    Double(i128, usize),
    Float(f64),
}

#[inline]
pub fn digit(byte: u8, base: i64) -> Option<u8> {
    char::from(byte).to_digit(36).filter(|&value| i64::from(value) < base).map(|value| value as u8)
}

/// Accumulates digits into `value`, and gives how many there were.
#[inline]
pub fn accumulate(value: &mut u128, text: &[u8], base: i64) -> usize {
    let digits = text.iter().map_while(|&byte| digit(byte, base));
    digits.map(|digit| *value = value.wrapping_mul(base as u128).wrapping_add(digit.into())).count()
}

fn strip_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// A literal as the text interpreter reads it.
#[inline]
pub fn parse(text: &[u8], base: i64) -> Option<Number> {
    integer(text, base).or_else(|| float_literal(text, base).map(Number::Float))
}

/// A single or double.
#[inline]
pub fn integer(text: &[u8], base: i64) -> Option<Number> {
    let (value, after_point) = wide_integer(text, base)?;
    Some(after_point.map_or(Number::Single(value as i64), |places| Number::Double(value, places)))
}

/// The value of the digits that a text starts with.
pub fn leading_digits(text: &[u8], base: i64) -> i128 {
    let mut value = 0;
    accumulate(&mut value, text, base);
    value as i128
}

/// An integer with Gforth's prefixes, before or after its sign, and the digits after its last point.
pub fn wide_integer(text: &[u8], base: i64) -> Option<(i128, Option<usize>)> {
    let (negative, text) = strip_sign(text);
    let (base, text) = match text {
        [b'\'', quoted @ ..] => {
            return character(quoted).map(|code| ((if negative { -code } else { code }).into(), None));
        }
        [b'$', rest @ ..] => (16, rest),
        [b'0', b'x' | b'X', rest @ ..] if base < 34 => (16, rest),
        [b'#' | b'&', rest @ ..] => (10, rest),
        [b'%', rest @ ..] => (2, rest),
        _ => return digits(negative, text, base),
    };
    let (also_negative, text) = strip_sign(text);
    digits(negative != also_negative, text, base)
}

#[inline]
fn digits(negative: bool, mut text: &[u8], base: i64) -> Option<(i128, Option<usize>)> {
    let (mut value, mut after_point) = (0, None);
    let mut count = accumulate(&mut value, text, base);
    let mut any = count > 0;
    while let Some((separator @ (b'.' | b'_'), rest)) = text[count..].split_first() {
        (text, count) = (rest, accumulate(&mut value, rest, base));
        after_point = if *separator == b'.' { Some(count) } else { after_point.map(|places| places + count) };
        any |= count > 0;
    }
    let value = (if negative { value.wrapping_neg() } else { value }) as i128;
    (any && count == text.len()).then_some((value, after_point))
}

/// One byte or UTF-8 character, with or without a closing quote.
fn character(text: &[u8]) -> Option<i64> {
    let whole = |text: &[u8]| match (text, str::from_utf8(text).map(str::chars)) {
        (&[byte], _) => Some(byte.into()),
        (_, Ok(mut chars)) => chars.next().filter(|_| chars.next().is_none()).map(|code| code as i64),
        _ => None,
    };
    whole(text).or_else(|| whole(text.strip_suffix(b"'")?))
}

/// Whether an integer says its own base.
pub fn has_prefix(text: &[u8]) -> bool {
    matches!(strip_sign(text).1, [b'$' | b'#' | b'&' | b'%', ..] | [b'0', b'x' | b'X', ..])
}

/// The letters that scale a float, each with its power of ten.
#[rustfmt::skip]
const SCALES: [(u8, i8); 23] = [
    (b'Q', 30), (b'R', 27), (b'Y', 24), (b'Z', 21), (b'X', 18), (b'P', 15), (b'T', 12), (b'G', 9),
    (b'M', 6), (b'k', 3), (b'h', 2), (b'd', -1), (b'%', -2), (b'm', -3), (b'u', -6), (b'n', -9),
    (b'p', -12), (b'f', -15), (b'a', -18), (b'z', -21), (b'y', -24), (b'r', -27), (b'q', -30),
];

/// A float in source, which needs base ten, and an exponent, a point or a scale: `1e`, `1.5`, `1k5`.
pub fn float_literal(text: &[u8], base: i64) -> Option<f64> {
    let (significand, rest) = split_significand(text);
    match rest {
        _ if base != 10 => None,
        [] if significand.contains(&b'.') => float(text),
        [b'e' | b'E', ..] => float(text),
        [letter, fraction @ ..] if fraction.iter().all(u8::is_ascii_digit) => {
            let (_, power) = SCALES.iter().find(|scale| scale.0 == *letter)?;
            // The letter stands for the point, unless it comes last.
            let point: &[u8] = if fraction.is_empty() { b"" } else { b"." };
            significand.last().filter(|digit| digit.is_ascii_digit())?;
            float(&[significand, point, fraction, format!("e{power}").as_bytes()].concat())
        }
        _ => None,
    }
}

/// Two floats, as in `1e+2ei`.
pub fn complex_literal(text: &[u8], base: i64) -> Option<[f64; 2]> {
    let text = text.strip_suffix(b"i")?;
    // Only the signs of the first part and of its exponent can come before the plus between the parts.
    let mut pluses = memchr::memchr_iter(b'+', text).take(3);
    pluses
        .find_map(|plus| Some([float_literal(&text[..plus], base)?, float_literal(&text[plus + 1..], base)?]))
}

/// The sign, digits and points that a text starts with, and the rest.
fn split_significand(text: &[u8]) -> (&[u8], &[u8]) {
    let unsigned = strip_sign(text).1;
    let length = unsigned.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    text.split_at(text.len() - unsigned.len() + length)
}

/// A float in the syntax of >FLOAT, correctly rounded.
pub fn float(text: &[u8]) -> Option<f64> {
    let (significand, rest) = split_significand(text);
    let exponent = match rest {
        [b'e' | b'E' | b'd' | b'D', exponent @ ..] => exponent,
        [] | [b'+' | b'-', ..] => rest,
        _ => return None,
    };
    // Rust's own syntax needs an `e` and at least one digit for an exponent.
    let read = |text: &[u8]| str::from_utf8(text).ok()?.parse().ok();
    match rest {
        _ if strip_sign(exponent).1.is_empty() => read(significand),
        [b'e' | b'E', ..] => read(text),
        _ => read(&[significand, b"e", exponent].concat()),
    }
}

/// Room for a double in binary, its sign and a space.
pub struct Digits {
    buffer: [u8; 130],
    start: usize,
}

impl Digits {
    /// The number with a space after it. `base` must be at least 2.
    #[inline]
    pub fn new(mut magnitude: u128, negative: bool, base: u64) -> Digits {
        let mut digits = Digits { buffer: [b' '; 130], start: 129 };
        while magnitude > u64::MAX.into() {
            digits.prepend_digit((magnitude % u128::from(base)) as u64);
            magnitude /= u128::from(base);
        }
        let mut rest = magnitude as u64;
        loop {
            // Dividing by a constant is several times faster.
            let quotient = if base == 10 { rest / 10 } else { rest / base };
            digits.prepend_digit(rest - quotient * base);
            rest = quotient;
            if rest == 0 {
                break;
            }
        }
        if negative {
            digits.prepend(b'-');
        }
        digits
    }

    fn prepend_digit(&mut self, value: u64) {
        self.prepend((value as u8).wrapping_add(if value < 10 { b'0' } else { b'A' - 10 }));
    }

    fn prepend(&mut self, byte: u8) {
        self.start -= 1;
        self.buffer[self.start] = byte;
    }

    pub fn with_space(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub fn bare(&self) -> &[u8] {
        &self.buffer[self.start..self.buffer.len() - 1]
    }
}
