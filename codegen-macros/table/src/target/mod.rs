//! The register map of each processor, which the generator and the compiler must agree on.

pub mod x64;
