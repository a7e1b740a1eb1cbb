//! Text in, unit vector out: from a model in this process, or from an embedding server.
//!
//! Whatever goes wrong is an [`Error`] that names its cause, and never a wrong vector.

mod embedder;
mod error;
mod hub;
mod model;
mod server;
mod vector;

pub use embedder::{Embedder, Source};
pub use error::{Error, Kind};
pub use hub::{Hub, MODEL_BYTES, MODEL_IDENTITY, MODEL_NAME, MODEL_REVISION, Progress};
pub use model::{MAX_TOKENS, Model};
pub use server::Server;
pub use vector::MAX_DIMENSIONS;
