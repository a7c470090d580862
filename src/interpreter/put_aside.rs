//! `>r` and its kin outside a definition, where the real return stack is the interpreter's.

use super::System;
use crate::dictionary::Meaning;
use crate::ir::Op;
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;

impl System {
    pub(super) fn has_primitive_on_top(&self) -> bool {
        let word = self.data().peek(0).ok().and_then(|xt| self.dictionary.word_at(xt));
        word.is_some_and(|word| matches!(self.dictionary[word].meaning, Meaning::Primitive(_)))
    }

    /// Runs a primitive that uses the return stack, on a stack of the interpreter's own.
    pub(super) fn interpret_return_primitive(&mut self, whole: Prim) -> Outcome {
        let mut prims = Vec::new();
        Op::new(whole, 0).spell_out(|op| prims.push(op.prim));
        for prim in prims {
            let Some(sources) = prim.shuffle else {
                let message = format!("`{}` can only be used inside a definition", whole.name);
                return Err(self.fail(Throw::COMPILE_ONLY, message));
            };
            let mut inputs = (0..prim.inputs[0]).map(|_| self.pop()).collect::<Outcome<Vec<_>>>()?;
            inputs.reverse();
            let first =
                self.put_aside.len().checked_sub(prim.inputs[2].into()).ok_or(Throw::RETURN_UNDERFLOW)?;
            inputs.extend(self.put_aside.drain(first..));
            let (data, returns) = sources.split_at(prim.outputs[0].into());
            self.put_aside.extend(returns.iter().map(|&source| inputs[usize::from(source)]));
            data.iter().try_for_each(|&source| self.push(inputs[usize::from(source)]))?;
        }
        Ok(())
    }
}
