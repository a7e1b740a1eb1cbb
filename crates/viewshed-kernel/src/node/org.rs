//! One organisation's index, and how it follows the log.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use tokio::sync::Mutex;
use viewshed_core::{Change, Id, Index};
use viewshed_store::log::{self, Head};
use viewshed_store::organisations::{self, Organisation};
use viewshed_store::{Store, Transaction};

use super::load::load;
use crate::settings::Kept;
use crate::{Error, Result};

/// Enough for the commits that can land while one request waits at the barrier.
const REMEMBERED_HEADS: usize = 64;

pub struct Org {
    pub id: Id,
    pub slug: String,
    /// Queues this node's exclusive writers, so that they do not each hold a connection while they wait.
    pub write_turn: Arc<Mutex<()>>,
    /// Held by whoever is taking away access that has ended.
    pub(crate) ending: Mutex<()>,
    /// Held by whoever is about to move the index.
    advancing: Mutex<()>,
    state: RwLock<State>,
    pub settings: Kept,
}

#[derive(Default)]
struct State {
    index: Index,
    /// The heads that the index has been at, latest first. Empty until it is loaded.
    heads: VecDeque<Head>,
    /// How often the index has moved.
    moves: usize,
}

impl State {
    fn arrive_at(&mut self, head: Head) {
        self.heads.truncate(REMEMBERED_HEADS);
        self.heads.push_front(head);
        self.moves += 1;
    }
}

impl Org {
    pub fn new(Organisation { id, slug }: Organisation) -> Self {
        Self {
            id,
            slug,
            write_turn: Arc::default(),
            ending: Mutex::default(),
            advancing: Mutex::default(),
            state: RwLock::default(),
            settings: Kept::default(),
        }
    }

    /// The guard cannot be held across an await. Taking it twice is safe, and cannot starve a
    /// change, because new requests wait at the barrier until that is applied.
    pub fn index(&self) -> MappedRwLockReadGuard<'_, Index> {
        RwLockReadGuard::map(self.state.read_recursive(), |state| &state.index)
    }

    pub fn head(&self) -> Head {
        self.state.read_recursive().heads.front().copied().unwrap_or_default()
    }

    /// To be taken before reading the head that is passed to [`Org::reach`].
    pub fn mark(&self) -> usize {
        self.state.read_recursive().moves
    }

    /// Brings the index to `head` or beyond.
    pub async fn reach(
        self: &Arc<Self>,
        store: &Arc<Store>,
        head: Head,
        mark: usize,
    ) -> Result<()> {
        if self.has_been_at(head, mark) {
            return Ok(());
        }
        // In a task of its own, so that a client who hangs up does not abandon a long load.
        let (org, store) = (self.clone(), store.clone());
        let catching_up = tokio::spawn(async move {
            let _advancing = org.advancing.lock().await;
            if org.has_been_at(head, mark) { Ok(()) } else { org.catch_up(&store).await }
        });
        // Whatever stopped it, this node cannot confirm that it is current.
        catching_up.await?.map_err(|error| Error::Unavailable(format!("{error:#}")))
    }

    /// Commits a transaction that took the log from `from` to `to`, and only then moves the index.
    pub async fn commit(
        &self,
        transaction: Transaction,
        from: Head,
        to: Head,
        changes: Option<Vec<Change>>,
    ) -> Result<()> {
        let _advancing = self.advancing.lock().await;
        transaction.commit().await?;
        // A very large commit is left for the next barrier to load, so that a command never does.
        if let Some(changes) = changes {
            let mut state = self.state.write();
            if state.heads.front() == Some(&from) {
                state.index.apply(changes);
                state.arrive_at(to);
            }
        }
        Ok(())
    }

    /// Only heads since `mark` count: an older one means that the database went back, in a restore.
    fn has_been_at(&self, head: Head, mark: usize) -> bool {
        let state = self.state.read_recursive();
        state.heads.iter().take(state.moves - mark + 1).any(|&seen| seen == head)
    }

    async fn catch_up(&self, store: &Store) -> Result<()> {
        let snapshot = store.snapshot().await?;
        let mine = self.state.read_recursive().heads.front().copied();
        if let Some(mine) = mine
            && let Some(latest) = organisations::head(&snapshot, &self.id).await?
            && let Some(commits) = log::since(&snapshot, &self.id, mine).await?
            && commits.last().map_or(mine, |commit| commit.head) == latest
        {
            let heads: Vec<Head> = commits.iter().map(|commit| commit.head).collect();
            let mut state = self.state.write();
            state.index.apply(commits.into_iter().flat_map(|commit| commit.changes));
            heads.into_iter().for_each(|head| state.arrive_at(head));
            return Ok(());
        }
        let (index, head) = load(&snapshot, &self.id).await?;
        let mut state = self.state.write();
        let outdated = std::mem::replace(&mut state.index, index);
        state.heads.clear();
        state.arrive_at(head);
        drop(state);
        tokio::task::spawn_blocking(|| drop(outdated));
        Ok(())
    }
}
