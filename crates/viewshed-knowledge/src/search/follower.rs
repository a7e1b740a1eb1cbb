//! This node's search index of each organisation, and how it follows the passage log.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Handle;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result, Service};
use viewshed_search::{Conditions, Error as IndexError, Passage, PassageIndex};
use viewshed_store::knowledge::log::{self, Head, Removal};
use viewshed_store::knowledge::passages;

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
                current: RwLock::default(),
            })
        });
        follower.clone()
    }
}

pub(crate) struct Follower {
    org: Id,
    folder: PathBuf,
    /// Held by whoever moves the index. It says whether the files were found damaged.
    advancing: Arc<tokio::sync::Mutex<bool>>,
    current: RwLock<Option<(Arc<PassageIndex>, Head)>>,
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
    /// The index, with every change acknowledged before this call. None if there never was one.
    pub async fn reach(self: &Arc<Self>, service: &Service) -> Result<Option<Arc<PassageIndex>>> {
        let head = log::head(service.db(), &self.org).await?;
        if head == Head::default() {
            return Ok(None);
        }
        if let Some(index) = self.at(head) {
            return Ok(Some(index));
        }
        let mut is_damaged = self.advancing.clone().lock_owned().await;
        if let Some(index) = self.at(head) {
            return Ok(Some(index));
        }
        // On a thread of its own, so that a client who hangs up does not abandon a rebuild.
        let (follower, node, runtime) = (self.clone(), service.clone(), Handle::current());
        let advancing = service
            .tasks()
            .spawn_blocking(move || follower.advance(&node, &runtime, &mut is_damaged));
        advancing.await?.map(Some)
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

    fn at(&self, head: Head) -> Option<Arc<PassageIndex>> {
        self.current.read().as_ref().filter(|(_, at)| *at == head).map(|(index, _)| index.clone())
    }

    fn advance(
        &self,
        service: &Service,
        runtime: &Handle,
        is_damaged: &mut bool,
    ) -> Result<Arc<PassageIndex>> {
        loop {
            let afresh = *is_damaged;
            // Tantivy panics on some damaged files.
            let outcome =
                catch_unwind(AssertUnwindSafe(|| self.catch_up(service, runtime, afresh)));
            match outcome.unwrap_or_else(|_| Err(IndexError::Damaged("a panic".into()).into())) {
                Err(Failure::Index(cause)) if !afresh => {
                    tracing::warn!(org = %self.org, %cause, "rebuilding the search index");
                    *is_damaged = true;
                }
                Err(Failure::Index(cause)) => {
                    tracing::error!(org = %self.org, %cause, "the search index cannot be rebuilt");
                    return Err(Error::Unavailable("the search index cannot be written".into()));
                }
                Err(Failure::Other(error)) => return Err(error),
                Ok(index) => {
                    *is_damaged = false;
                    return Ok(index);
                }
            }
        }
    }

    fn catch_up(
        &self,
        service: &Service,
        runtime: &Handle,
        afresh: bool,
    ) -> Result<Arc<PassageIndex>, Failure> {
        if afresh {
            self.current.write().take();
        }
        let open = self.current.read().as_ref().map(|(index, _)| index.clone());
        let index = match open {
            Some(index) => index,
            None if afresh => first_free(&self.folder, PassageIndex::recreate)?,
            None => first_free(&self.folder, PassageIndex::open)?,
        };
        // A transaction must be dropped within the runtime.
        let _runtime = runtime.enter();
        let snapshot = runtime.block_on(service.store().snapshot())?;
        let head = runtime.block_on(log::head(&snapshot, &self.org))?;
        let (mut position, removals) = match index.checkpoint() {
            None => (0, Vec::new()),
            Some(checkpoint) => {
                let mine: Head = serde_json::from_str(&checkpoint).unwrap_or_default();
                let removals = runtime.block_on(log::removals_since(&snapshot, &self.org, mine))?;
                let astray = || IndexError::Damaged("the database's log does not follow it".into());
                (mine.position, removals.ok_or_else(astray)?)
            }
        };

        let mut batch = index.batch();
        for removal in removals {
            match removal {
                Removal::Item(id) => batch.remove_item(&id),
                Removal::Base(base) => batch.remove_base(&base),
            }
        }
        loop {
            if service.stopping().is_cancelled() {
                return Err(Failure::Other(Error::Unavailable("the server is stopping".into())));
            }
            let next = passages::after(&snapshot, &self.org, position, PASSAGES_PER_READ);
            let rows = runtime.block_on(next)?;
            let Some(last) = rows.last() else { break };
            position = last.position;
            rows.iter().try_for_each(|row| batch.add(&indexed(row)))?;
        }
        drop(snapshot);
        batch.commit(&serde_json::json!(head).to_string())?;
        *self.current.write() = Some((index.clone(), head));
        Ok(index)
    }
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

fn indexed(row: &passages::Passage) -> Passage<'_> {
    Passage {
        key: row.position as u64,
        base: &row.base,
        item: row.document.as_ref().unwrap_or(&row.id),
        text: &row.text,
        conditions: Conditions {
            expires_at: row.expires_at.map(|expiry| expiry.micros()),
            conversation: row.conversation.clone(),
            sources: row.sources.0.iter().map(Id::to_string).collect(),
        },
    }
}
