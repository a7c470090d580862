//! Functions of the C library that Rust's lacks, or computes less exactly.

// SAFETY: these are the prototypes in <math.h>, and each is defined for every argument.
unsafe extern "C" {
    pub safe fn asinh(value: f64) -> f64;
    pub safe fn acosh(value: f64) -> f64;
    pub safe fn atanh(value: f64) -> f64;
    pub safe fn exp10(value: f64) -> f64;
}
