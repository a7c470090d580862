//! Tells a THROW that passes on a caught error from one that starts a new error with the same code.
//!
//! A code is only a number, so this looks at how it got onto the stack: outward from the THROW, at
//! the operation before each call. A literal, a sum or the result of a word that catches nothing is a
//! new code. Once a word is reached that catches, the code is taken to be the one that was caught.
//! Only reports depend on the answer, and one of an error that was thrown again shows both places.

use super::System;
use super::number;
use crate::dictionary::Meaning;
use crate::ir::{Entry, Op, WordId};
use crate::native::BacktraceFrame;
use crate::runtime::User;
use crate::table::{Access, Prim};

/// How many operations of a word and its callees are searched for a CATCH.
const MOST_SEARCHED: usize = 1000;

impl System {
    /// Whether the THROW with this backtrace may be passing on a code that was caught.
    pub(super) fn may_pass_on(&mut self, backtrace: &[BacktraceFrame]) -> bool {
        for frame in backtrace {
            let before = self.op_before(frame);
            if before.is_some_and(|op| self.gives_new_code(op)) {
                return false;
            }
            if self.catches(frame.word) {
                return true;
            }
            if before.is_some_and(|op| is_arithmetic(op.prim)) {
                return false;
            }
        }
        !self.follows_number()
    }

    fn ops_of(&self, word: WordId) -> &[Op] {
        match self.dictionary.get(word).map(|word| &word.meaning) {
            Some(Meaning::Colon(ops)) => ops,
            _ => &[],
        }
    }

    /// The operation before the call or THROW that a frame is in, if its position says which that is.
    fn op_before(&self, frame: &BacktraceFrame) -> Option<Op> {
        let ops = self.ops_of(frame.word);
        let is_there =
            |op: &Op| op.position == frame.position && (op.prim == Prim::CALL || op.prim == Prim::THROW);
        let last = ops.iter().rposition(is_there)?;
        let is_certain = ops[last].prim == Prim::THROW || !ops[..last].iter().any(is_there);
        ops[..last].last().copied().filter(|_| is_certain)
    }

    fn gives_new_code(&mut self, op: Op) -> bool {
        let effect = match op.prim {
            Prim::LIT => return true,
            Prim::HOST => match self.dictionary.get(WordId(op.argument as u32)).map(|word| &word.meaning) {
                Some(&Meaning::Host(_, effect)) => effect,
                _ => None,
            },
            Prim::CALL => {
                let callee = Entry::from_argument(op.argument).word;
                self.native.summaries.of(&self.dictionary, callee).effect.filter(|_| !self.catches(callee))
            }
            // As in `0= -5 and throw`.
            prim => return prim.name == "and",
        };
        effect.is_some_and(|effect| effect.outputs[0] > 0)
    }

    /// Whether a word, or one of its nearest callees, has a CATCH or a TRY.
    fn catches(&self, word: WordId) -> bool {
        let (mut words, mut next, mut searched) = (vec![word], 0, 0);
        while next < words.len() && searched < MOST_SEARCHED {
            for op in self.ops_of(words[next]) {
                let callee = Entry::from_argument(op.argument).word;
                match op.prim {
                    Prim::TRY => return true,
                    Prim::CALL if words.len() < MOST_SEARCHED && !words.contains(&callee) => {
                        words.push(callee)
                    }
                    _ => searched += 1,
                }
            }
            next += 1;
        }
        false
    }

    /// Whether the token before the one that is being interpreted is a number.
    fn follows_number(&self) -> bool {
        let line = self.input.source.line;
        let parsed = &line[..line.len() - self.parse_area().len()];
        let mut tokens = parsed.rsplit(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        tokens.nth(1).is_some_and(|token| number::integer(token, self.user(User::Base)).is_some())
    }
}

fn is_arithmetic(prim: Prim) -> bool {
    prim.has_meaning
        && prim.shuffle.is_none()
        && prim.outputs[0] > 0
        && prim.traits.access == Access::default()
}
