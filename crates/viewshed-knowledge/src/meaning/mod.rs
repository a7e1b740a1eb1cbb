//! This node's embedding model: opening it, watching it, and saying how it stands.
//!
//! Whenever it is not ready, searches go by words and this node takes no embedding jobs.

pub(crate) mod engine;
mod fault;
pub(crate) mod queue;
pub(crate) mod space;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use viewshed_core::Capability;
use viewshed_embed::{Embedder, Progress};
pub use viewshed_embed::{Hub, MODEL_NAME, Server, Source};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result, Service, clock};

use self::engine::Engine;
pub use self::fault::Fault;
use crate::Knowledge;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// Each try may be a large download.
const LONGEST_PAUSE_FOR_HUB: Duration = Duration::from_mins(15);

pub(crate) struct Meaning {
    source: Option<Source>,
    progress: Progress,
    /// None until the first try has ended.
    outcome: RwLock<Option<Result<Arc<Engine>, Fault>>>,
}

/// How search by meaning stands on this node.
pub enum Standing {
    /// The operator chose `none`.
    Off,
    /// The bytes so far, and in all.
    Fetching(u64, u64),
    Loading,
    /// With why the last passages could not be embedded, if they could not.
    Ready(Option<Fault>),
    /// It is tried again.
    Failed(Fault),
}

impl Meaning {
    pub fn new(source: Option<Source>) -> Self {
        Self { source, progress: Progress::default(), outcome: RwLock::default() }
    }

    pub fn of(service: &Service) -> &Self {
        &service.subject::<Knowledge>().meaning
    }

    pub fn engine(&self) -> Option<Arc<Engine>> {
        self.outcome.read().as_ref()?.as_ref().ok().cloned()
    }

    pub fn standing(&self) -> Standing {
        match (&*self.outcome.read(), self.progress.fetched()) {
            _ if self.source.is_none() => Standing::Off,
            (Some(Ok(engine)), _) => Standing::Ready(engine.trouble()),
            (_, Some((done, total))) => Standing::Fetching(done, total),
            (Some(Err(fault)), None) => Standing::Failed(fault.clone()),
            (None, None) => Standing::Loading,
        }
    }
}

/// Whether passages and queries are sent to an embedding server.
pub fn uses_server(service: &Service) -> bool {
    matches!(Meaning::of(service).source, Some(Source::Server(_)))
}

/// The model's name, or its folder's, and how it stands.
pub fn report(caller: &Caller) -> Result<(String, Standing)> {
    caller.require(Capability::SettingsManage, "managing models")?;
    let meaning = Meaning::of(caller.service());
    let name = match &meaning.source {
        None => String::new(),
        Some(Source::Hub(_)) => MODEL_NAME.into(),
        Some(Source::Folder(folder)) => folder.display().to_string(),
        Some(Source::Server(server)) => server.model.clone(),
    };
    Ok((name, meaning.standing()))
}

pub(crate) fn start(service: &Service) {
    service.set_queue(&queue::EMBEDDING, None);
    if let Some(source) = Meaning::of(service).source.clone() {
        service.spawn_until_stopped(keep_open(service.clone(), source));
        queue::start(service);
    }
}

async fn keep_open(service: Service, source: Source) {
    let is_hub = matches!(source, Source::Hub(_));
    let longest = if is_hub { LONGEST_PAUSE_FOR_HUB } else { LONGEST_PAUSE };
    let (meaning, mut pause) = (Meaning::of(&service), FIRST_PAUSE);
    loop {
        let Err(cause) = open_and_watch(&service, &source).await;
        service.set_queue(&queue::EMBEDDING, None);
        let before = meaning.outcome.write().replace(Err(cause.clone()));
        if matches!(before, Some(Ok(_))) {
            pause = FIRST_PAUSE;
        }
        if before.and_then(Result::err).as_ref() != Some(&cause) {
            tracing::warn!(%cause, "searching by words alone, until the embedding model works");
        }
        clock::sleep(pause).await;
        pause = longest.min(pause * 2);
    }
}

async fn open_and_watch(service: &Service, source: &Source) -> Result<Infallible, Fault> {
    let meaning = Meaning::of(service);
    let embedder = Embedder::open(source, &service.config().egress, &meaning.progress).await?;
    let engine = Arc::new(Engine::new(service, embedder).await?);
    service.set_queue(&queue::EMBEDDING, Some(space::queue_of(&engine.space.id)));
    *meaning.outcome.write() = Some(Ok(engine.clone()));
    tracing::info!(space = %engine.space.id, "searching by words and meaning");
    tokio::select! {
        fault = engine.watch() => Err(fault),
        () = engine.space.keep(service) => Err(Fault::other("the database no longer holds its vectors")),
    }
}
