//! What a word does to the return stack beneath its own cells.

use serde::{Deserialize, Serialize};

/// The cells that a word finds on the return stack are numbered from its return address, which is 0.
///
/// ```text
/// r> drop          cells 1, leaves through cell 1
/// r> swap >r >r    cells 1, growth 1
/// rp@ 16 + @       cells 3
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// How many it reads, changes or removes.
    pub cells: u8,
    /// A bit for each cell but 0 through which it may leave, with all beneath that cell intact.
    pub exits: u32,
    /// When it returns to its caller: how many of that word's cells it may have changed or removed.
    pub changes: u8,
    /// And how many more cells the caller then has.
    pub growth: i8,
}

impl Reach {
    pub const NONE: Reach = Reach { cells: 0, exits: 0, changes: 0, growth: 0 };
    /// The worst answer: it may do anything to any caller.
    pub const ALL: Reach = Reach { cells: u8::MAX, ..Reach::NONE };

    /// Covers both words, and every word that only passes on what they do.
    pub fn with(self, other: Reach) -> Reach {
        if self == Reach::ALL || other == Reach::ALL || other.changes != 0 || other.growth != 0 {
            return Reach::ALL;
        }
        let nearer_exits =
            other.exits.checked_ilog2().map_or(0, |furthest| (u32::MAX >> (31 - furthest)) & !1);
        Reach { cells: self.cells.max(other.cells), exits: self.exits | nearer_exits, ..self }
    }
}
