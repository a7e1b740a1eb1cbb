//! A ModernBERT sentence encoder, run on the calling thread.
//!
//! A text gets the same bits on every processor and whatever else was embedded: it is never
//! batched, products are summed as integers, and all other sums have a fixed order.

mod attention;
mod config;
mod encoder;
mod folder;
mod lanes;
mod linear;
mod tensors;
mod tokenizer;

use std::path::Path;

use fearless_simd::{Level, dispatch};

use self::config::Config;
use self::encoder::Encoder;
use self::folder::Folder;
pub(crate) use self::folder::Hashed;
use self::tensors::Tensors;
use self::tokenizer::Tokenizer;
use crate::vector::{identity, unit};
use crate::{Error, Kind};

/// A longer text gets the vector of its start.
pub const MAX_TOKENS: usize = 2048;

pub struct Model {
    tokenizer: Tokenizer,
    encoder: Encoder,
    identity: String,
}

impl Model {
    /// Reads all that it needs, so the folder may change afterwards.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let mut folder = Folder::open(folder)?;
        let config = Config::read(&mut folder)?;
        let tokenizer = Tokenizer::read(&mut folder, config.vocab_size)?;
        let encoder = Encoder::new(&config, Tensors::read(&mut folder)?)?;
        Ok(Self { tokenizer, encoder, identity: identity("model", folder.checksums()) })
    }

    /// Follows from the bytes that were read, wherever they were.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn dimensions(&self) -> usize {
        self.encoder.width()
    }

    /// What the model reads of `text`, with the marks at its start and end.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        self.tokenizer.encode(text)
    }

    /// A unit vector.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.embed_at(Level::new(), text)
    }

    /// As [`Self::embed`], with a chosen set of the processor's instructions.
    pub fn embed_at(&self, level: Level, text: &str) -> Result<Vec<f32>, Error> {
        let tokens = self.tokens(text);
        let vector = dispatch!(level, simd => encoder::first_state(simd, &self.encoder, &tokens));
        let broken = "the model gave a vector that is all zeros or not a number";
        unit(&vector).ok_or_else(|| Kind::Damaged.because(broken))
    }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Kind::Unsupported.because(format!(
        "this model cannot run inside Viewshed, as {what}; serve it and give --embedding-url"
    ))
}

/// `Ok` if it holds; if not, the model is unsupported for the reason given.
fn require(holds: bool, otherwise: impl std::fmt::Display) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(unsupported(otherwise)) }
}
