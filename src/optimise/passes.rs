//! The optional passes, by name.

use serde::{Deserialize, Serialize};

/// Declares each pass with its name and what it does.
macro_rules! passes {
    ($($pass:ident, $name:literal, $doc:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass {
            $(#[doc = $doc] $pass,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn doc(self) -> &'static str {
                [$($doc),*][self as usize]
            }
        }
    };
}

passes! {
    Inline, "inline", "Replace calls by the callee's body";
    Profile, "profile", "Inline and lay out code by how its branches have gone so far";
    Guess, "guess", "Test for the usual targets of a DEFER or an EXECUTE, and inline them";
    Thread, "thread", "Send paths whose flag is known straight past the branch on it";
    Unroll, "unroll", "Write out short counted loops";
    Fold, "fold", "Fold constants and apply the specs' rules";
    Common, "common", "Compute a repeated expression or test once";
    Fetches, "fetches", "Reuse what was fetched or stored, where no store can alias";
    Narrow, "narrow", "Find rotations, needless masks and divisions that need no fix-up";
    Stride, "stride", "Test a +LOOP with a constant step by comparing its index";
    Hoist, "hoist", "Move invariant code out of loops";
    Switch, "switch", "Turn a dense CASE into a jump table";
    Dead, "dead", "Remove what nothing uses";
    Tail, "tail", "Turn a call before a return into a jump";
    Sink, "sink", "Compute values close to their uses";
    Rotate, "rotate", "Copy a loop's test to its end";
    Repeat, "repeat", "Write a short loop that runs long twice over";
}

/// A set of passes; by default all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passes {
    off: u32,
}

impl Passes {
    pub fn has(self, pass: Pass) -> bool {
        self.off >> pass as u32 & 1 == 0
    }

    pub fn without(self, pass: Pass) -> Passes {
        Passes { off: self.off | 1 << pass as u32 }
    }
}
