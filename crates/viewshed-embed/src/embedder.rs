use std::path::PathBuf;
use std::sync::Arc;

use viewshed_egress::Egress;

use crate::server::{BATCH_SIZE, Client};
use crate::{Error, Hub, Kind, MODEL_IDENTITY, Model, Progress, Server};

/// Where vectors come from.
#[derive(Clone)]
pub enum Source {
    /// The pinned model, fetched unless the cache has it.
    Hub(Hub),
    /// A model of the same design, as sentence-transformers saves it.
    Folder(PathBuf),
    Server(Server),
}

/// An open [`Source`]. Clones share it.
#[derive(Clone)]
pub struct Embedder(Engine);

#[derive(Clone)]
enum Engine {
    Model(Arc<Model>),
    Server(Arc<Client>),
}

impl Embedder {
    /// Tries once. Dropping the future stops a download, and the next try goes on from there.
    pub async fn open(
        source: &Source,
        egress: &Egress,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let folder = match source {
            Source::Hub(hub) => hub.fetch(egress, progress).await?,
            Source::Folder(folder) => folder.clone(),
            Source::Server(server) => {
                return Ok(Self(Engine::Server(Client::open(server, egress).await?.into())));
            }
        };
        let model = blocking(move || Model::load(&folder)).await?;
        if matches!(source, Source::Hub(_)) && model.identity() != MODEL_IDENTITY {
            return Err(Kind::Damaged.because("the model's files changed while they were read"));
        }
        Ok(Self(Engine::Model(model.into())))
    }

    /// Vectors may be compared only if this was the same for both.
    pub fn identity(&self) -> &str {
        match &self.0 {
            Engine::Model(model) => model.identity(),
            Engine::Server(client) => client.identity(),
        }
    }

    pub fn dimensions(&self) -> usize {
        match &self.0 {
            Engine::Model(model) => model.dimensions(),
            Engine::Server(client) => client.dimensions(),
        }
    }

    /// How many texts are worth giving [`Self::embed`] at once.
    pub fn batch_size(&self) -> usize {
        if self.model().is_some() { 1 } else { BATCH_SIZE }
    }

    /// The model, if it is in this process, for a caller with a thread of its own.
    pub fn model(&self) -> Option<&Model> {
        match &self.0 {
            Engine::Model(model) => Some(model),
            Engine::Server(_) => None,
        }
    }

    /// A unit vector for each text, in order.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, Error> {
        match self.0.clone() {
            Engine::Model(model) => {
                blocking(move || texts.iter().map(|text| model.embed(text)).collect()).await
            }
            Engine::Server(client) => client.embed(&texts).await,
        }
    }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // Only a runtime that is shutting down cancels such work, and it drops this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
