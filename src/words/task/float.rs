//! Floating point: conversions.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells_and_floats, float_leaf, two_float_leaf, word};
use crate::interpreter::number::Number;
use crate::runtime::math;

pub static WORDS: WordSet = WordSet {
    name: "Floating point",
    sources: &[forth::FLOAT],
    prepare: None,
    words: &[
        word("fdepth", "( ... -- ... n )", VARIES, "The number of items on the float stack.", |forth| {
            forth.push(forth.task.floats().depth())
        }),
        word("fclearstack", "( F: ... -- )", VARIES, "Empty the float stack.", |forth| {
            forth.task.floats().clear();
            Ok(())
        }),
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
        word(
            "(d>f)",
            "( d -- ) ( F: -- r )",
            cells_and_floats([2, 0], [0, 1]),
            "Internal: convert any double.",
            |forth| {
                let value = forth.pop_double()?;
                forth.push_float(value as f64)
            },
        ),
        word(
            "(f>d)",
            "( -- d ) ( F: r -- )",
            cells_and_floats([0, 2], [1, 0]),
            "Internal: convert any float.",
            |forth| {
                let value = forth.pop_float()?;
                forth.push_double(value as i128)
            },
        ),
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
    ],
};
