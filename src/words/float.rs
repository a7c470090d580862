//! Floating point: conversions, and the functions of the C library.

use crate::interpreter::Forth;
use crate::interpreter::builtin::{WordSet, word};
use crate::interpreter::number::Number;
use crate::runtime::{Outcome, math};

const UNARY: &str = "( F: r1 -- r2 )";
const BINARY: &str = "( F: r1 r2 -- r3 )";

pub static WORDS: WordSet = WordSet {
    name: "Floating point",
    source: Some(("float.fs", include_str!("float.fs"))),
    prepare: None,
    words: &[
        word("fdepth", "( ... -- ... n )", "The number of items on the float stack.", |forth| {
            forth.push(forth.machine.floats().depth())
        }),
        word("fclearstack", "( F: ... -- )", "Empty the float stack.", |forth| {
            forth.machine.floats().clear();
            Ok(())
        }),
        word("fliteral", "( F: r -- )", "Compile code that pushes a float.", |forth| {
            let value = forth.pop_float()?;
            forth.compile_number(Number::Float(value))
        })
        .compile_only(),
        word("(d>f)", "( d -- ) ( F: -- r )", "Internal: convert any double.", |forth| {
            let value = forth.pop_double()?;
            forth.push_float(value as f64)
        }),
        word("(f>d)", "( -- d ) ( F: r -- )", "Internal: convert any float.", |forth| {
            let value = forth.pop_float()?;
            forth.push_double(value as i128)
        }),
        word("fsin", UNARY, "The sine of an angle in radians.", |forth| unary(forth, f64::sin)),
        word("fcos", UNARY, "The cosine of an angle in radians.", |forth| unary(forth, f64::cos)),
        word("ftan", UNARY, "The tangent of an angle in radians.", |forth| unary(forth, f64::tan)),
        word("fsincos", "( F: r1 -- r2 r3 )", "The sine and the cosine.", |forth| {
            let (sine, cosine) = forth.pop_float()?.sin_cos();
            forth.push_float(sine)?;
            forth.push_float(cosine)
        }),
        word("fasin", UNARY, "The angle that has this sine.", |forth| unary(forth, f64::asin)),
        word("facos", UNARY, "The angle that has this cosine.", |forth| unary(forth, f64::acos)),
        word("fatan", UNARY, "The angle that has this tangent.", |forth| unary(forth, f64::atan)),
        word("fatan2", BINARY, "The angle of the point with y = r1 and x = r2.", |forth| {
            binary(forth, f64::atan2)
        }),
        word("fsinh", UNARY, "The hyperbolic sine.", |forth| unary(forth, f64::sinh)),
        word("fcosh", UNARY, "The hyperbolic cosine.", |forth| unary(forth, f64::cosh)),
        word("ftanh", UNARY, "The hyperbolic tangent.", |forth| unary(forth, f64::tanh)),
        word("fasinh", UNARY, "The inverse hyperbolic sine.", |forth| {
            unary(forth, |value| math::asinh(value))
        }),
        word("facosh", UNARY, "The inverse hyperbolic cosine.", |forth| {
            unary(forth, |value| math::acosh(value))
        }),
        word("fatanh", UNARY, "The inverse hyperbolic tangent.", |forth| {
            unary(forth, |value| math::atanh(value))
        }),
        word("fexp", UNARY, "e to the power r1.", |forth| unary(forth, f64::exp)),
        word("fexpm1", UNARY, "e to the power r1, less one; exact near zero.", |forth| {
            unary(forth, f64::exp_m1)
        }),
        word("fln", UNARY, "The natural logarithm.", |forth| unary(forth, f64::ln)),
        word("flnp1", UNARY, "The natural logarithm of r1 plus one; exact near zero.", |forth| {
            unary(forth, f64::ln_1p)
        }),
        word("flog", UNARY, "The logarithm to base ten.", |forth| unary(forth, f64::log10)),
        word("falog", UNARY, "Ten to the power r1.", |forth| unary(forth, |value| math::exp10(value))),
        word("f**", BINARY, "r1 to the power r2.", |forth| binary(forth, f64::powf)),
        word("fcopysign", BINARY, "r1 with the sign of r2.", |forth| binary(forth, f64::copysign)),
    ],
};

#[inline]
fn unary(forth: &mut Forth, function: impl Fn(f64) -> f64) -> Outcome {
    let value = forth.pop_float()?;
    forth.push_float(function(value))
}

#[inline]
fn binary(forth: &mut Forth, function: impl Fn(f64, f64) -> f64) -> Outcome {
    let second = forth.pop_float()?;
    unary(forth, |first| function(first, second))
}
