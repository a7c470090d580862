//! The final code of a word that the optimiser does not take.
//!
//! A processor expects each return to go back to its call. So where a word leaves in another way, it
//! jumps instead; and a short one, such as `r> drop`, is copied into its caller, which needs no call.

use super::{Level, Native};
use crate::dictionary::{Dictionary, Meaning};
use crate::ir::{Body, Context, Inlined, Op, WordId};
use crate::optimise::{Pass, Reach, callee, shows_stack};
use crate::table::Prim;

const LONGEST_COPY: usize = 24;

impl Native {
    /// Also gives the newest word that the body depends on.
    pub(super) fn plain_body(&self, dictionary: &Dictionary, word: WordId, ops: &[Op]) -> (Body, WordId) {
        if self.settings.level == Level::Plain || !dictionary[word].uses_return_stack {
            return (Body::plain(ops), word);
        }
        let mut own = with_separate_exits(ops);
        for index in self.summaries.trace(dictionary, word, &own).stray_exits {
            own[index].prim = Prim::STRAY_EXIT;
        }
        let (mut body, mut newest, mut labels) = (Body::default(), word, label_count(ops));
        for op in own {
            let copied =
                callee(&op).filter(|&other| other != word && body.inlined.len() < Context::MOST_INLINED);
            match copied.and_then(|other| Some((other, self.ops_to_copy(dictionary, other)?))) {
                Some((other, ops)) => {
                    self.copy(dictionary, &mut body, op, (other, ops), labels);
                    (newest, labels) = (newest.max(other), labels + 1 + label_count(ops));
                }
                None => op.spell_out(|each| body.ops.push(each)),
            }
        }
        (body, newest)
    }

    fn ops_to_copy<'a>(&self, dictionary: &'a Dictionary, word: WordId) -> Option<&'a [Op]> {
        let Meaning::Colon(ops) = &dictionary.get(word)?.meaning else { return None };
        let reach = self.summaries.known(word).reach;
        let pays = ops.len() <= LONGEST_COPY && (reach == Reach::ALL || reach.exits != 0);
        let is_simple = ops.iter().all(|op| callee(op).is_none() && !op.has(shows_stack));
        (pays && is_simple && self.settings.passes.has(Pass::Inline)).then_some(ops)
    }

    /// Appends a word's operations in place of `call`, with labels from `back` on.
    fn copy(
        &self,
        dictionary: &Dictionary,
        body: &mut Body,
        call: Op,
        (word, ops): (WordId, &[Op]),
        back: i64,
    ) {
        let context = Context::inside(body.inlined.len());
        body.inlined.push(Inlined { word, call: call.position, caller: call.context });
        let ops = with_separate_exits(ops);
        let trace = self.summaries.trace(dictionary, word, &ops);
        body.ops.push(Op { prim: Prim::RETURN_ADDRESS, argument: back, ..call });
        for (index, &op) in ops.iter().enumerate() {
            if op.prim == Prim::EXIT {
                // With no call of its own, the word that leaves its caller makes the return that is expected.
                let leaves_caller = trace.reach != Reach::ALL && trace.stray_exits.contains(&index);
                body.ops.push(Op {
                    prim: if leaves_caller { Prim::EXIT } else { Prim::STRAY_EXIT },
                    argument: 0,
                    ..call
                });
            } else {
                let argument = op.argument + op.label().map_or(0, |_| back + 1);
                Op { argument, context, ..op }.spell_out(|each| body.ops.push(each));
            }
        }
        body.ops.push(Op { prim: Prim::LABEL, argument: back, ..call });
    }
}

/// In `if r> drop then ;` one exit serves two paths, of which only one goes back to the caller.
fn with_separate_exits(ops: &[Op]) -> Vec<Op> {
    let mut separate = Vec::with_capacity(ops.len() + 1);
    for (index, &op) in ops.iter().enumerate() {
        if op.prim == Prim::LABEL && ops[index + 1].prim == Prim::EXIT {
            separate.push(ops[index + 1]);
        }
        separate.push(op);
    }
    separate
}

fn label_count(ops: &[Op]) -> i64 {
    ops.iter().filter_map(|op| op.label()).max().map_or(0, |last| last as i64 + 1)
}
