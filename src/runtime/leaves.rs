//! Plain functions that compiled code calls with their arguments in registers.
//!
//! They cannot throw or run Forth code, so a call need not save the machine for them. One that can
//! fail gives the negative code, for the Forth around it to throw.

use super::Outcome;
use super::task::Task;

#[derive(Clone, Copy)]
pub enum Leaf {
    /// Changes no memory that Forth can see, so what has been fetched stays good across it.
    Reading(CellFunction),
    Writing(CellFunction),
    Float(extern "C" fn(f64) -> f64),
    TwoFloats(extern "C" fn(f64, f64) -> f64),
}

/// Gives one cell. Where it has fewer than three inputs, zeros follow them.
pub type CellFunction = extern "C" fn(&mut Task, i64, i64, i64) -> i64;

impl Leaf {
    pub fn address(self) -> usize {
        match self {
            Leaf::Reading(function) | Leaf::Writing(function) => function as usize,
            Leaf::Float(function) => function as usize,
            Leaf::TwoFloats(function) => function as usize,
        }
    }
}

/// The cell that a leaf gives for a result which is not negative, or for an error.
#[inline]
pub fn result_or_code(outcome: Outcome<i64>) -> i64 {
    outcome.unwrap_or_else(|throw| throw.code)
}

/// The C library's functions on floats.
pub mod math {
    // SAFETY: these are the prototypes in <math.h>, and each is defined for every argument.
    unsafe extern "C" {
        pub safe fn sin(value: f64) -> f64;
        pub safe fn cos(value: f64) -> f64;
        pub safe fn sincos(value: f64, sine: &mut f64, cosine: &mut f64);
        pub safe fn tan(value: f64) -> f64;
        pub safe fn asin(value: f64) -> f64;
        pub safe fn acos(value: f64) -> f64;
        pub safe fn atan(value: f64) -> f64;
        pub safe fn sinh(value: f64) -> f64;
        pub safe fn cosh(value: f64) -> f64;
        pub safe fn tanh(value: f64) -> f64;
        pub safe fn asinh(value: f64) -> f64;
        pub safe fn acosh(value: f64) -> f64;
        pub safe fn atanh(value: f64) -> f64;
        pub safe fn exp(value: f64) -> f64;
        pub safe fn expm1(value: f64) -> f64;
        pub safe fn exp10(value: f64) -> f64;
        pub safe fn log(value: f64) -> f64;
        pub safe fn log1p(value: f64) -> f64;
        pub safe fn log10(value: f64) -> f64;
        pub safe fn atan2(y: f64, x: f64) -> f64;
        pub safe fn pow(base: f64, exponent: f64) -> f64;
    }
}
