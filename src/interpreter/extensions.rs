//! State that one word set keeps for itself, made when it is first used.

use super::{Input, System};
use crate::runtime::{ImageReader, ImageWriter, Memory};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::{Any, TypeId, type_name};
use std::io;

pub trait Extension: Any {
    /// What a built executable needs of it, or why it cannot travel. For mere data, implement [`Plain`].
    fn save(&self) -> io::Result<Vec<u8>>;

    /// With none, the executable starts from the default.
    fn restore(_saved: &[u8]) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    fn name(&self) -> &'static str {
        type_name::<Self>()
    }
}

/// State that is only data, and so goes into a built executable as it is.
pub trait Plain: Any + Serialize + DeserializeOwned {}

impl<T: Plain> Extension for T {
    fn save(&self) -> io::Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(io::Error::other)
    }

    fn restore(saved: &[u8]) -> Option<T> {
        postcard::from_bytes(saved).ok()
    }
}

#[derive(Default)]
pub struct Extensions {
    all: Vec<(TypeId, Box<dyn Extension>)>,
    /// From an image, by name; each is restored when it is first used.
    saved: Vec<(&'static str, &'static [u8])>,
}

impl Extensions {
    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        let saved = self.all.iter().map(|(_, extension)| Ok((extension.name(), extension.save()?)));
        image.value(&saved.collect::<io::Result<Vec<_>>>()?)
    }

    pub(super) fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        image.value().map(|saved| self.saved = saved)
    }

    #[cold]
    fn add<T: Extension + Default>(&mut self) -> usize {
        let saved = self.saved.iter().find(|(name, _)| *name == type_name::<T>());
        let state = saved.and_then(|(_, bytes)| T::restore(bytes)).unwrap_or_default();
        self.all.push((TypeId::of::<T>(), Box::new(state)));
        self.all.len() - 1
    }
}

impl System {
    #[inline]
    pub fn state<T: Extension + Default>(&mut self) -> &mut T {
        self.state_with_input().0
    }

    /// As [`System::state`], for work that needs memory or the input sources at the same time.
    #[inline]
    pub fn state_with_input<T: Extension + Default>(&mut self) -> (&mut T, &Memory, &mut Input) {
        let index = self.extensions.all.iter().position(|(kind, _)| *kind == TypeId::of::<T>());
        let (index, all) = (index.unwrap_or_else(|| self.extensions.add::<T>()), &mut self.extensions.all);
        let state = (&mut *all[index].1 as &mut dyn Any).downcast_mut().expect("it was filed under its type");
        (state, &self.machine.memory, &mut self.input)
    }
}
