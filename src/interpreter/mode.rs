//! The three things that can be done with a token.

use super::System;
use crate::runtime::Cell;

/// In the order in which `translate:` keeps their actions.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Interpreting,
    Compiling,
    Postponing,
}

impl System {
    #[inline]
    pub fn is_compiling(&self) -> bool {
        self.get(Cell::State) != 0
    }

    /// What STATE asks for.
    #[inline]
    pub fn mode(&self) -> Mode {
        if self.is_compiling() { Mode::Compiling } else { Mode::Interpreting }
    }
}
