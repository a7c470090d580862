//! Saves a whole system between two words of the top level, and brings it back in another process.

use super::System;
use super::builtin::WordSet;
use crate::native::Settings;
use crate::runtime::{Cell, ImageReader, ImageWriter, User};
use std::io;

impl System {
    /// Fails if the system holds something that cannot travel, such as an open file.
    pub fn save(&self, image: &mut ImageWriter, with_source: bool) -> io::Result<()> {
        // Every field is named, so that a new one cannot be left out unnoticed.
        let System {
            task,
            machine,
            dictionary,
            native,
            builtins,
            compiler,
            sources,
            history,
            paths,
            foreign,
            input: _,
            files_read: _,
            recognition: _,
            copies: _,
            console: _,
            errors: _,
            reentries: _,
            put_aside: _,
        } = self;
        image.value(&(machine.sizes_for_image()?, native.settings))?;
        task.save(image)?;
        machine.save(image)?;
        dictionary.save(image)?;
        native.save(machine, image)?;
        builtins.save(image)?;
        sources.save(image, &builtins.texts(), with_source)?;
        image.value(&(history, paths, compiler.latest, foreign))
    }

    /// The system must be the first in its process, so that its addresses are free.
    pub fn restore(
        image: &mut ImageReader,
        word_sets: &'static [&'static WordSet],
        avoided_features: u8,
    ) -> io::Result<System> {
        let (sizes, mut settings): (_, Settings) = image.value()?;
        settings.limits.avoided_features |= avoided_features;
        let mut forth = System::without_words(sizes, settings)?;
        forth.task.restore(image)?;
        forth.machine.restore(image)?;
        // These were so only for the process that built it.
        forth.set(Cell::HeapWiping, 0);
        forth.set_user(User::Diversion, 0);
        forth.dictionary.restore(image)?;
        forth.native.restore(&forth.dictionary, &mut forth.machine, forth.task.returns(), image)?;
        forth.builtins.restore(image, word_sets)?;
        forth.sources.restore(image, &forth.builtins.texts())?;
        forth.sources.keep_all();
        (forth.history, forth.paths, forth.compiler.latest, forth.foreign) = image.value()?;
        Ok(forth)
    }
}
