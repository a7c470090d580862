//! The processors that specs can have forms for.

mod x64;

use crate::processor::Processor;

pub const PROCESSORS: &[&dyn Processor] = &[&x64::X64];
