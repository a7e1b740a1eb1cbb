//! This node's search index of each organisation, and how it follows the passage log.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result, Service};
use viewshed_search::{Batch, Conditions, Error as IndexError, Passage, PassageIndex, View};
use viewshed_store::knowledge::log::{self, Head};
use viewshed_store::knowledge::passages;

use super::backlog::{Backlog, SLICE, Wanted};
use super::loaded::Loaded;
use crate::meaning::space::Space;
use crate::passages::context_of;

const PASSAGES_PER_READ: usize = 2_000;

pub(crate) struct Followers {
    folder: PathBuf,
    by_org: Mutex<HashMap<Id, Arc<Follower>>>,
}

impl Followers {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, by_org: Mutex::default() }
    }

    pub fn of(&self, org: &Id) -> Arc<Follower> {
        let mut by_org = self.by_org.lock();
        let follower = by_org.entry(org.clone()).or_insert_with(|| {
            Arc::new(Follower {
                org: org.clone(),
                folder: self.folder.join(org.as_str()),
                advancing: Arc::default(),
                long_turn: tokio::sync::Mutex::default(),
                is_rebuilding: AtomicBool::default(),
                recalls_erased: AtomicI64::default(),
                current: RwLock::default(),
            })
        });
        follower.clone()
    }

    pub fn any_is_rebuilding(&self) -> bool {
        self.by_org.lock().values().any(|follower| follower.is_rebuilding.load(Ordering::Relaxed))
    }
}

pub(crate) struct Follower {
    org: Id,
    folder: PathBuf,
    /// Held by whoever moves the index. It says whether the files were found damaged.
    advancing: Arc<tokio::sync::Mutex<bool>>,
    /// Those who need more than one slice queue here, so that others wait behind only one of them.
    long_turn: tokio::sync::Mutex<()>,
    is_rebuilding: AtomicBool,
    /// How many of the organisation's recalls have had their words erased from the files.
    pub recalls_erased: AtomicI64,
    current: RwLock<Option<Arc<Reached>>>,
}

/// The index as of the log's `head`, but for its backlog.
#[derive(Clone)]
struct Reached {
    index: Arc<PassageIndex>,
    view: View,
    head: Head,
    backlog: Backlog,
    /// They go with the index, since another history may give the same keys to other passages.
    vectors: Arc<Mutex<Option<Arc<Loaded>>>>,
}

/// What one search reads.
pub(super) struct Searchable {
    pub index: View,
    pub vectors: Option<Arc<Loaded>>,
}

/// What the index's files say of themselves.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Checkpoint {
    head: Head,
    /// The last head with no backlog. Following the log again from there gives the backlog back.
    settled: Head,
}

enum Failure {
    Index(IndexError),
    Other(Error),
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        Self::Index(error)
    }
}

impl From<viewshed_store::Error> for Failure {
    fn from(error: viewshed_store::Error) -> Self {
        Self::Other(error.into())
    }
}

impl Follower {
    /// The index, with every change to the `wanted` bases that was acknowledged before this call,
    /// and every vector that `space` had by then. None if there never was a change.
    pub(super) async fn reach(
        self: &Arc<Self>,
        service: &Service,
        wanted: &Wanted,
        space: Option<&Space>,
    ) -> Result<Option<Searchable>> {
        let (head, revision) = match space {
            Some(space) => space.stored(&self.org).heads(service.db()).await?,
            None => (log::head(service.db(), &self.org).await?, 0),
        };
        if head == Head::default() {
            return Ok(None);
        }
        let reached = self.reach_head(service, wanted, head).await?;
        let vectors = space.map(|space| {
            let mut kept = reached.vectors.lock();
            kept.take_if(|loaded| loaded.space != space.id);
            kept.get_or_insert_with(|| Arc::new(Loaded::new(&self.org, space))).clone()
        });
        if let Some(vectors) = &vectors {
            vectors.reach(service.db(), revision).await?;
        }
        Ok(Some(Searchable { index: reached.view.clone(), vectors }))
    }

    pub(super) fn vectors(&self) -> Option<Arc<Loaded>> {
        self.reached()?.vectors.lock().clone()
    }

    async fn reach_head(
        self: &Arc<Self>,
        service: &Service,
        wanted: &Wanted,
        head: Head,
    ) -> Result<Arc<Reached>> {
        // Any head will do once a step has begun after this call did.
        let mut needed = Some(head);
        loop {
            if let Some(reached) = self.at(needed, wanted) {
                return Ok(reached);
            }
            let is_long = self.reached().is_some_and(|it| it.backlog.count(wanted) > SLICE);
            let _turn = if is_long { Some(self.long_turn.lock().await) } else { None };
            let mut is_damaged = self.advancing.clone().lock_owned().await;
            if let Some(reached) = self.at(needed, wanted) {
                return Ok(reached);
            }
            // On a thread of its own, so that a client who hangs up does not abandon a rebuild.
            let (follower, node, own) = (self.clone(), service.clone(), wanted.clone());
            let runtime = Handle::current();
            let step = move || follower.advance(&node, &runtime, &own, &mut is_damaged);
            service.tasks().spawn_blocking(step).await??;
            needed = None;
        }
    }

    /// Runs a chore on the index's files, which says whether it may have replaced any.
    pub async fn tidy(&self, chore: fn(&PassageIndex) -> Result<bool, IndexError>) -> Result<()> {
        let Some(index) = self.reached().map(|reached| reached.index.clone()) else {
            return Ok(());
        };
        match tokio::task::spawn_blocking(move || chore(&index)).await? {
            Err(cause) => self.distrust(&cause).await,
            Ok(false) => {}
            Ok(true) => {
                let _advancing = self.advancing.lock().await;
                if let Some(reached) = self.current.write().as_mut().map(Arc::make_mut) {
                    reached.view = reached.index.view();
                }
            }
        }
        Ok(())
    }

    /// Deletes the indexes that no node has open, since nothing erases words from those.
    pub fn discard_abandoned(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            if let Err(cause @ IndexError::Damaged(_)) = PassageIndex::discard(&entry.path()) {
                tracing::warn!(org = %self.org, %cause, "an unused search index was not deleted");
            }
        }
    }

    /// Has the next search rebuild the index.
    pub async fn distrust(&self, cause: &impl std::fmt::Display) {
        tracing::warn!(org = %self.org, %cause, "the search index will be rebuilt");
        *self.advancing.lock().await = true;
        self.current.write().take();
    }

    fn reached(&self) -> Option<Arc<Reached>> {
        self.current.read().clone()
    }

    fn at(&self, head: Option<Head>, wanted: &Wanted) -> Option<Arc<Reached>> {
        let reached = self.reached().filter(|it| head.is_none_or(|head| head == it.head))?;
        (reached.backlog.count(wanted) == 0).then_some(reached)
    }

    fn advance(
        &self,
        service: &Service,
        runtime: &Handle,
        wanted: &Wanted,
        is_damaged: &mut bool,
    ) -> Result<()> {
        loop {
            let afresh = *is_damaged;
            self.is_rebuilding.store(afresh, Ordering::Relaxed);
            // Tantivy panics on some damaged files.
            let outcome =
                catch_unwind(AssertUnwindSafe(|| self.step(service, runtime, wanted, afresh)));
            self.is_rebuilding.store(false, Ordering::Relaxed);
            match outcome.unwrap_or_else(|_| Err(IndexError::Damaged("a panic".into()).into())) {
                Err(Failure::Index(cause @ IndexError::OtherFormat)) if !afresh => {
                    tracing::info!(org = %self.org, %cause, "rebuilding the search index");
                    *is_damaged = true;
                }
                Err(Failure::Index(cause)) if !afresh => {
                    tracing::warn!(org = %self.org, %cause, "rebuilding the search index");
                    *is_damaged = true;
                }
                Err(Failure::Index(cause)) => {
                    tracing::error!(org = %self.org, %cause, "the search index cannot be rebuilt");
                    return Err(Error::Unavailable("the search index cannot be written".into()));
                }
                Err(Failure::Other(error)) => return Err(error),
                Ok(reached) => {
                    *is_damaged = false;
                    *self.current.write() = Some(Arc::new(reached));
                    return Ok(());
                }
            }
        }
    }

    /// Reads the log to its end, and indexes one slice of what the `wanted` bases lack.
    fn step(
        &self,
        service: &Service,
        runtime: &Handle,
        wanted: &Wanted,
        afresh: bool,
    ) -> Result<Reached, Failure> {
        if afresh {
            self.current.write().take();
        }
        let known = self.reached();
        let index = match &known {
            Some(known) => known.index.clone(),
            None if afresh => first_free(&self.folder, PassageIndex::recreate)?,
            None => first_free(&self.folder, PassageIndex::open)?,
        };
        let checkpoint = index.checkpoint().map(|text| serde_json::from_str::<Checkpoint>(&text));
        let checkpoint = checkpoint.transpose().map_err(IndexError::from)?;
        // A transaction must be dropped within the runtime.
        let _runtime = runtime.enter();
        let snapshot = runtime.block_on(service.store().snapshot())?;
        let head = runtime.block_on(log::head(&snapshot, &self.org))?;
        let since = |mine: Head| -> Result<_, Failure> {
            let astray = || IndexError::Damaged("the database's log does not follow it".into());
            Ok(runtime.block_on(log::since(&snapshot, &self.org, mine))?.ok_or_else(astray)?)
        };
        let check_running = || {
            let stopping = || Failure::Other(Error::Unavailable("the server is stopping".into()));
            if service.stopping().is_cancelled() { Err(stopping()) } else { Ok(()) }
        };
        check_running()?;

        let mut backlog = known.as_ref().map(|known| known.backlog.clone()).unwrap_or_default();
        let mut batch = index.batch();
        if let Some(checkpoint) = checkpoint {
            let mut entries = since(checkpoint.head)?;
            if known.is_none() && checkpoint.settled != checkpoint.head {
                entries = since(checkpoint.settled)?;
            }
            entries.into_iter().for_each(|entry| backlog.follow(entry, &mut batch));
            let slice = backlog.take_slice(wanted);
            let rows = runtime.block_on(passages::at_positions(&snapshot, &self.org, &slice))?;
            add(&mut batch, &rows)?;
        } else {
            let mut position = 0;
            loop {
                let next = passages::after(&snapshot, &self.org, position, PASSAGES_PER_READ);
                let rows = runtime.block_on(next)?;
                let Some(last) = rows.last() else { break };
                position = last.position;
                add(&mut batch, &rows)?;
                check_running()?;
            }
        }
        drop(snapshot);
        if checkpoint.is_some_and(|it| it.settled == head) {
            drop(batch);
        } else {
            let settled = checkpoint.filter(|_| !backlog.is_empty()).map_or(head, |it| it.settled);
            batch.commit(&serde_json::json!(Checkpoint { head, settled }).to_string())?;
        }
        let vectors = known.map(|known| known.vectors.clone()).unwrap_or_default();
        Ok(Reached { view: index.view(), index, head, backlog, vectors })
    }
}

fn add(batch: &mut Batch<'_>, rows: &[passages::Passage]) -> Result<(), IndexError> {
    rows.iter()
        .filter(|row| !row.filed.withheld)
        .try_for_each(|row| batch.add(&indexed(row, &context_of(row))))
}

/// Nodes that share a data folder each take an index of their own.
fn first_free(
    folder: &Path,
    open: fn(&Path) -> Result<PassageIndex, IndexError>,
) -> Result<Arc<PassageIndex>, IndexError> {
    let mut attempts = (1..=64).map(|number: u8| open(&folder.join(number.to_string())));
    let free = attempts.find(|attempt| !matches!(attempt, Err(IndexError::InUse)));
    free.unwrap_or(Err(IndexError::InUse)).map(Arc::new)
}

fn indexed<'a>(row: &'a passages::Passage, context: &'a str) -> Passage<'a> {
    Passage {
        key: row.position as u64,
        base: &row.base,
        item: row.edition.as_ref().unwrap_or(&row.id),
        context,
        text: &row.text,
        conditions: Conditions {
            expires_at: row.expires_at.map(|expiry| expiry.micros()),
            conversation: row.conversation.clone(),
            sources: row.sources.0.iter().map(Id::to_string).collect(),
        },
    }
}
