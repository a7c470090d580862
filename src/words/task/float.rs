//! Floating point: conversions.

use crate::forth;
use crate::interpreter::builtin::{
    WordSet, cells_and_floats, float_leaf, reading_leaf, two_float_leaf, word, writing_leaf,
};
use crate::interpreter::number::Number;
use crate::runtime::{Task, User, math};

pub static WORDS: WordSet = WordSet {
    name: "Floating point",
    sources: &[forth::FLOAT],
    prepare: None,
    words: &[
        word(
            "fliteral",
            "( F: r -- )",
            cells_and_floats([0, 0], [1, 0]),
            "Compile code that pushes a float.",
            |forth| {
                let value = forth.pop_float()?;
                forth.compile_number(Number::Float(value))
            },
        )
        .compile_only(),
        float_leaf("fsin", "The sine of an angle in radians.", math::sin),
        float_leaf("fcos", "The cosine of an angle in radians.", math::cos),
        float_leaf("ftan", "The tangent of an angle in radians.", math::tan),
        float_leaf("fasin", "The angle that has this sine.", math::asin),
        float_leaf("facos", "The angle that has this cosine.", math::acos),
        float_leaf("fatan", "The angle that has this tangent.", math::atan),
        two_float_leaf("fatan2", "The angle of the point with y = r1 and x = r2.", math::atan2),
        float_leaf("fsinh", "The hyperbolic sine.", math::sinh),
        float_leaf("fcosh", "The hyperbolic cosine.", math::cosh),
        float_leaf("ftanh", "The hyperbolic tangent.", math::tanh),
        float_leaf("fasinh", "The inverse hyperbolic sine.", math::asinh),
        float_leaf("facosh", "The inverse hyperbolic cosine.", math::acosh),
        float_leaf("fatanh", "The inverse hyperbolic tangent.", math::atanh),
        float_leaf("fexp", "e to the power r1.", math::exp),
        float_leaf("fexpm1", "e to the power r1, less one; exact near zero.", math::expm1),
        float_leaf("fln", "The natural logarithm.", math::log),
        float_leaf("flnp1", "The natural logarithm of r1 plus one; exact near zero.", math::log1p),
        float_leaf("flog", "The logarithm to base ten.", math::log10),
        float_leaf("falog", "Ten to the power r1.", math::exp10),
        two_float_leaf("f**", "r1 to the power r2.", math::pow),
        reading_leaf(
            "(d>bits)",
            "( d -- x )",
            2,
            "Internal: the bits of the float for any double.",
            double_to_float,
        ),
        writing_leaf(
            "(sine-and-cosine)",
            "( x1 -- x2 )",
            1,
            "Internal: the bits of a float's sine. The second result is its cosine.",
            sine_and_cosine,
        ),
        writing_leaf(
            "(bits>d)",
            "( x -- low )",
            1,
            "Internal: the double for any float, which is also the results.",
            float_to_double,
        ),
    ],
};

extern "C" fn double_to_float(_: &mut Task, low: i64, high: i64, _: i64) -> i64 {
    ((i128::from(high) << 64 | i128::from(low as u64)) as f64).to_bits() as i64
}

extern "C" fn sine_and_cosine(task: &mut Task, bits: i64, _: i64, _: i64) -> i64 {
    let (mut sine, mut cosine) = (0.0, 0.0);
    math::sincos(f64::from_bits(bits as u64), &mut sine, &mut cosine);
    task.set_user(User::Results, cosine.to_bits() as i64);
    sine.to_bits() as i64
}

extern "C" fn float_to_double(task: &mut Task, bits: i64, _: i64, _: i64) -> i64 {
    let value = f64::from_bits(bits as u64) as i128;
    task.set_results([value as i64, (value >> 64) as i64]);
    value as i64
}
