//! Work is a row: written by the transaction that causes it, and leased by whichever node gets to
//! it first. A commit wakes its own node at once; polling only picks up what another node left.

mod runner;

use futures_util::future::BoxFuture;
pub(crate) use runner::Runner;
use tokio_util::sync::CancellationToken;
use viewshed_core::{Id, Timestamp};
use viewshed_store::{Db, jobs};

use crate::access::SharedWriter;
use crate::{Operator, Result};

/// A kind of work, which its subject lists in [`crate::Subject::jobs`].
pub struct Kind {
    /// As it is stored, unless a node sets a queue of its own for it.
    pub name: &'static str,
    /// How many run at once on a node. A lane gets another only while it has fewer than are free.
    pub places: usize,
    pub places_per_lane: usize,
    /// May be run again after an error or a crash, and is dropped soon after the node is asked to
    /// stop.
    pub run: fn(Operator, Job) -> BoxFuture<'static, Result<Next>>,
}

/// A job that this node has leased.
pub struct Job {
    row: jobs::Job,
    lost: CancellationToken,
}

/// What becomes of a job that ran without an error.
pub enum Next {
    Done,
    At(Timestamp),
    /// One of its own transactions has already unscheduled it.
    Unscheduled,
}

impl Job {
    pub fn id(&self) -> &Id {
        &self.row.id
    }

    /// How many runs in a row have been cut short by an error, a crash or a stop.
    pub fn failures(&self) -> i64 {
        self.row.tries - 1
    }

    /// Whether it has been neither unscheduled nor taken over by another node.
    pub async fn is_held(&self, db: &Db) -> Result<bool> {
        let held = jobs::still_held(db, std::slice::from_ref(&self.row)).await?;
        Ok(held.iter().any(|job| job.org == self.row.org))
    }

    /// Ends within seconds of the job's being no longer held.
    pub async fn lost(&self) {
        self.lost.cancelled().await;
    }
}

impl SharedWriter {
    /// Makes the job for `id` due at `at`. If it is running, it runs again afterwards.
    pub async fn schedule(
        &self,
        kind: &'static Kind,
        id: &Id,
        lane: &Id,
        at: Timestamp,
    ) -> Result<()> {
        let service = self.service().clone();
        let Some(queue) = service.queue(kind) else { return Ok(()) };
        self.after_commit(move || service.wake(kind));
        Ok(jobs::schedule(self.db(), self.org(), &queue, (id, lane), at).await?)
    }

    pub async fn unschedule(&self, kind: &Kind, ids: &[Id]) -> Result<()> {
        let queue = self.service().queue(kind).filter(|_| !ids.is_empty());
        let Some(queue) = queue else { return Ok(()) };
        Ok(jobs::remove(self.db(), self.org(), &queue, ids).await?)
    }
}
