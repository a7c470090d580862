//! State that one word set keeps for itself, made when it is first used.

use super::{Forth, Input};
use crate::runtime::{Memory, Outcome};
use std::any::{Any, TypeId};

pub trait Extension: Any {
    /// Writes out whatever is buffered; runs at exit, also after an error.
    fn finish(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Extensions(Vec<(TypeId, Box<dyn Extension>)>);

impl Forth {
    #[inline]
    pub fn state<T: Extension + Default>(&mut self) -> &mut T {
        self.state_with_input().0
    }

    /// As [`Forth::state`], for work that needs memory or the input sources at the same time.
    #[inline]
    pub fn state_with_input<T: Extension + Default>(&mut self) -> (&mut T, &mut Memory, &mut Input) {
        let all = &mut self.extensions.0;
        let index = all.iter().position(|(kind, _)| *kind == TypeId::of::<T>()).unwrap_or_else(|| {
            all.push((TypeId::of::<T>(), Box::new(T::default())));
            all.len() - 1
        });
        let state = (&mut *all[index].1 as &mut dyn Any).downcast_mut().expect("it was filed under its type");
        (state, &mut self.machine.memory, &mut self.input)
    }

    /// Writes out every buffer, even if one fails.
    pub fn finish(&mut self) -> Outcome {
        let extensions = self.extensions.0.iter_mut().map(|(_, extension)| extension.finish());
        let outcome = extensions.fold(self.console.flush(), Result::and);
        outcome.map_err(|error| self.output_failed(error))
    }
}
