//! A model that works, and how queries and passages take their turns at it.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use thread_priority::{ThreadPriority, set_current_thread_priority};
use tokio::sync::{Notify, Semaphore, oneshot};
use viewshed_embed::Embedder;
use viewshed_kernel::{Service, clock};
use viewshed_search::Direction;

use super::Fault;
use super::queue::Cursors;
use super::space::{PROBES, Space};

/// How long a search waits for an embedding server before it goes by words.
const SERVER_WAIT: Duration = Duration::from_secs(5);
const CHECK_SERVER_EVERY: Duration = Duration::from_mins(1);
const SERVER_CALLS_AT_ONCE: usize = 2;
const MOST_BACKGROUND_THREADS: usize = 8;
/// From 0 to 99. On Linux it is a niceness of 10, so a request gets nine tenths of a shared core.
const BACKGROUND_PRIORITY: u8 = 22;
/// Ten of the built-in model's vectors fill a page of SQLite's.
const LEAST_BATCH: usize = 10;
/// The rest of a query counts only as words, which bounds what one search can cost.
const QUERY_CHARS: usize = 1_000;
/// A passage that a server refuses is halved until it is shorter than this.
const LEAST_PASSAGE_BYTES: usize = 128;

/// As the model gives it.
type Vector = Vec<f32>;

pub(crate) struct Engine {
    embedder: Embedder,
    pub space: Space,
    pub cursors: Cursors,
    /// Queries and passages never share a place, so no query waits for a passage.
    query_places: Arc<Semaphore>,
    passage_places: Arc<Semaphore>,
    threads: usize,
    doubt: Notify,
    trouble: Mutex<Option<Fault>>,
}

impl Engine {
    pub async fn new(service: &Service, embedder: Embedder) -> Result<Self, Fault> {
        let mut probes = Vec::new();
        for text in PROBES {
            probes.push(embed_one(&embedder, text).await?);
        }
        let space = Space::of(service, embedder.identity(), &probes).await.map_err(Fault::other)?;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = (cores / 2).clamp(1, MOST_BACKGROUND_THREADS);
        let places = if embedder.model().is_some() { threads } else { SERVER_CALLS_AT_ONCE };
        Ok(Self {
            embedder,
            space,
            cursors: Cursors::default(),
            query_places: Arc::new(Semaphore::new(cores)),
            passage_places: Arc::new(Semaphore::new(places)),
            threads,
            doubt: Notify::new(),
            trouble: Mutex::default(),
        })
    }

    fn is_server(&self) -> bool {
        self.embedder.model().is_none()
    }

    pub fn batch_size(&self) -> usize {
        self.embedder.batch_size().max(LEAST_BATCH)
    }

    pub fn trouble(&self) -> Option<Fault> {
        self.trouble.lock().clone()
    }

    /// Ends when a server fails, or no longer gives this space's vectors. One text that it refuses
    /// is not enough for that.
    pub async fn watch(&self) -> Fault {
        loop {
            tokio::select! {
                () = self.doubt.notified() => {}
                () = clock::sleep(CHECK_SERVER_EVERY) => {}
            }
            if let Err(fault) = in_time(self.check()).await {
                return fault;
            }
        }
    }

    async fn check(&self) -> Result<(), Fault> {
        if self.is_server() && !self.space.begins_with(&embed_one(&self.embedder, PROBES[0]).await?)
        {
            return Err(Fault::of_server("the embedding server now runs another model"));
        }
        Ok(())
    }

    pub async fn embed_query(&self, query: &str) -> Result<Direction, Fault> {
        let text: String = query.chars().take(QUERY_CHARS).collect();
        let outcome = if self.is_server() {
            in_time(embed_one(&self.embedder, &text)).await
        } else {
            let place = self.query_places.clone().acquire_owned().await.map_err(Fault::other)?;
            let embedder = self.embedder.clone();
            let work = tokio::task::spawn_blocking(move || (embed_here(&embedder, &text), place).0);
            work.await.map_err(Fault::other)?
        };
        Ok(self.space.frame.direction(&outcome.inspect_err(|_| self.doubt.notify_one())?))
    }

    /// The texts' vectors as they are stored, end to end.
    pub async fn embed_passages(&self, texts: Vec<String>) -> Result<Vec<u8>, Fault> {
        let outcome = if self.is_server() {
            self.ask_server(texts).await
        } else {
            let each = stream::iter(texts).map(|text| self.embed_in_background(text));
            each.buffered(self.threads).try_collect().await
        };
        *self.trouble.lock() = outcome.as_ref().err().cloned();
        let vectors = outcome.inspect_err(|_| self.doubt.notify_one())?;
        Ok(vectors.iter().flat_map(|vector| self.space.frame.store(vector)).collect())
    }

    /// On a thread of its own, since a priority that was lowered cannot be raised again.
    async fn embed_in_background(&self, text: String) -> Result<Vector, Fault> {
        let place = self.passage_places.clone().acquire_owned().await.map_err(Fault::other)?;
        let (embedder, (sender, receiver)) = (self.embedder.clone(), oneshot::channel());
        let work = move || {
            let low = BACKGROUND_PRIORITY.try_into().map(ThreadPriority::Crossplatform);
            // It fails where the whole process runs lower still.
            let _ = low.map(set_current_thread_priority);
            let _ = sender.send(embed_here(&embedder, &text));
            drop(place);
        };
        std::thread::Builder::new().name("embedding".into()).spawn(work).map_err(Fault::other)?;
        receiver.await.map_err(|_| Fault::other("the model failed on a passage"))?
    }

    async fn ask_server(&self, texts: Vec<String>) -> Result<Vec<Vector>, Fault> {
        let _place = self.passage_places.acquire().await.map_err(Fault::other)?;
        let vectors = match self.embedder.embed(texts.clone()).await.map_err(Fault::from) {
            Err(fault) if fault.is_rejection => {
                stream::iter(texts).then(|text| self.ask_with_less(text)).try_collect().await?
            }
            outcome => outcome?,
        };
        // What is stored stays, so it must be of the model that the space is for.
        self.check().await.map(|()| vectors)
    }

    /// The vector of as much of a text's beginning as the server takes, or else one near nothing.
    async fn ask_with_less(&self, mut text: String) -> Result<Vector, Fault> {
        loop {
            match embed_one(&self.embedder, &text).await {
                Err(fault) if fault.is_rejection && text.len() >= LEAST_PASSAGE_BYTES => {
                    text.truncate(text.floor_char_boundary(text.len() / 2));
                }
                Err(cause) if cause.is_rejection => {
                    self.check().await?;
                    tracing::warn!(%cause, "a passage will be found by its words alone");
                    return Ok(vec![0.0; self.embedder.dimensions()]);
                }
                outcome => return outcome,
            }
        }
    }
}

async fn in_time<T>(call: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    tokio::time::timeout(SERVER_WAIT, call).await.unwrap_or_else(|_| {
        let seconds = SERVER_WAIT.as_secs();
        Err(Fault::of_server(format!("the embedding server did not answer in {seconds} seconds")))
    })
}

async fn embed_one(embedder: &Embedder, text: &str) -> Result<Vector, Fault> {
    embedder.embed(vec![text.into()]).await?.pop().ok_or_else(|| Fault::other("no vector came"))
}

/// On the calling thread.
fn embed_here(embedder: &Embedder, text: &str) -> Result<Vector, Fault> {
    let model = embedder.model().ok_or_else(|| Fault::other("the model is not in this process"))?;
    Ok(model.embed(text)?)
}
