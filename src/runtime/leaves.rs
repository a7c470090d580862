//! Functions that compiled code calls with their arguments in registers: the heap's, and the C library's
//! for floats. They cannot throw or run Forth code, so a call need not save the machine for them.

use super::task::Task;

// SAFETY: these are the prototypes in <math.h>, and each is defined for every argument.
unsafe extern "C" {
    safe fn atan2(y: f64, x: f64) -> f64;
    safe fn pow(base: f64, exponent: f64) -> f64;
    safe fn copysign(magnitude: f64, sign: f64) -> f64;
}

/// Lists the functions once, for their names and for their addresses.
macro_rules! leaves {
    (cells: $($cell:ident)*; floats: $($unary:ident)*; two_floats: $($binary:ident)*;) => {
        // SAFETY: as above.
        unsafe extern "C" {
            $(safe fn $unary(value: f64) -> f64;)*
        }

        /// Each function's name and kind. Its index here is the number by which it is called.
        pub const LEAVES: &[(&str, Leaf)] = &[
            $((stringify!($cell), Leaf::Cell),)*
            $((stringify!($unary), Leaf::Float),)*
            $((stringify!($binary), Leaf::TwoFloats),)*
        ];

        pub(super) const ADDRESSES: &[*const ()] =
            &[$($cell as *const (),)* $($unary as *const (),)* $($binary as *const (),)*];
    };
}

/// What a function takes. It gives one item of the same stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaf {
    Cell,
    Float,
    TwoFloats,
}

leaves! {
    cells: allocate free;
    floats: sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 exp10 log log1p log10;
    two_floats: atan2 pow copysign;
}

/// Zero if there is no room.
extern "C" fn allocate(size: usize, task: &Task) -> usize {
    task.memory.heap().allocate(size).unwrap_or(0)
}

/// A flag that is true if no block starts at `address`.
extern "C" fn free(address: usize, task: &Task) -> i64 {
    -i64::from(task.memory.heap().free(address).is_none() && address != 0)
}
