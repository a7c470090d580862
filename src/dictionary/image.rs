//! Saves and restores the dictionary. The operations of colon definitions stay in the image's file.

use super::{Dictionary, Meaning, Word};
use crate::ir::Op;
use crate::runtime::{ImageReader, ImageWriter, damaged};
use std::borrow::Cow;
use std::io;

impl Dictionary {
    pub fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        let Dictionary { words, lists, first_header: _, op_count: _, bodies: _ } = self;
        let bodies = words.iter().filter_map(|word| match &word.meaning {
            Meaning::Colon(ops) => Some(&**ops),
            _ => None,
        });
        let bodies: Vec<&[Op]> = bodies.collect();
        image.value(&bodies.iter().map(|ops| ops.len()).collect::<Vec<_>>())?;
        image.bytes(bytemuck::cast_slice(&bodies.concat()))?;
        image.value(&(words, lists))
    }

    pub fn restore(&mut self, image: &mut ImageReader) -> io::Result<()> {
        let mut lengths = image.value::<Vec<usize>>()?.into_iter();
        let mut all: &[Op] = bytemuck::try_cast_slice(image.bytes()?).map_err(|_| damaged())?;
        (self.words, self.lists) = image.value()?;
        for Word { meaning, .. } in &mut self.words {
            if let Meaning::Colon(ops) = meaning {
                *ops = Cow::Borrowed(
                    lengths.next().and_then(|length| all.split_off(..length)).ok_or_else(damaged)?,
                );
            }
        }
        Ok(())
    }
}
