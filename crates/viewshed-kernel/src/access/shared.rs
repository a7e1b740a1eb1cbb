//! Writing what changes nobody's access: messages, documents and the like.

use futures_util::future::BoxFuture;
use parking_lot::{MappedRwLockReadGuard, Mutex};
use viewshed_core::{Id, Index, Timestamp};
use viewshed_store::log::Head;
use viewshed_store::{Db, Hold, Transaction};

use super::{AccessVersion, Caller, Operator, ends};
use crate::audit::{Author, Event};
use crate::inside::*;
use crate::{Error, Result, Service};

/// A transaction during which access stands still: the index is exactly the stored state. Others
/// like it run meanwhile, and a change of access waits for those that have begun, so keep it short.
/// Dropping it changes nothing.
pub struct SharedWriter {
    pub(super) transaction: Transaction,
    pub(super) operator: Operator,
    pub(super) caller: Option<Caller>,
    pub(super) head: Head,
    now: Timestamp,
    events: Mutex<Vec<Event>>,
    pub(super) after_commit: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl SharedWriter {
    pub(super) async fn begin(operator: &Operator, holds: &[Hold]) -> Result<Self> {
        loop {
            let locking = operator.service.store.share(operator.org(), holds);
            let writer = Self::within(operator, locking).await?;
            if !writer.is_past_an_end() {
                return Ok(writer);
            }
            drop(writer);
            ends::settle(&operator.service, &operator.org).await?;
        }
    }

    pub(super) fn is_past_an_end(&self) -> bool {
        self.index().has_ends_by(self.now)
    }

    /// Takes the lock, and only then catches up and checks the credential.
    pub(super) async fn within(
        operator: &Operator,
        locking: impl Future<Output = viewshed_store::Result<(Transaction, Head)>>,
    ) -> Result<Self> {
        let mark = operator.org.mark();
        let (transaction, head) = locking.await?;
        operator.org.reach(&operator.service.store, head, mark).await?;
        operator.check_credential()?;
        Ok(Self {
            transaction,
            operator: operator.clone(),
            caller: None,
            head,
            now: Timestamp::now(),
            events: Mutex::default(),
            after_commit: Mutex::default(),
        })
    }

    pub(super) async fn admit(&mut self, caller: &Caller) -> Result<()> {
        caller.check_admitted()?;
        self.caller = Some(caller.clone());
        self.refuse_repeat().await
    }

    pub fn db(&self) -> &Transaction {
        &self.transaction
    }

    /// For reading what only a [`super::Writer`] changes, side by side with a read of [`Self::db`].
    /// It does not show what this transaction wrote.
    pub fn settled_db(&self) -> &Db {
        if self.transaction.is_sqlite() { &self.transaction } else { self.operator.db() }
    }

    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    pub fn org(&self) -> &Id {
        self.operator.org()
    }

    pub fn service(&self) -> &Service {
        self.operator.service()
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// How many changes of access came before this transaction.
    pub fn revision(&self) -> i64 {
        self.head.revision
    }

    pub fn access_version(&self) -> AccessVersion {
        AccessVersion::of(self.head)
    }

    /// The state before this transaction.
    pub fn index(&self) -> MappedRwLockReadGuard<'_, Index> {
        self.operator.index()
    }

    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or(Error::Unauthenticated)
    }

    /// Audits something that is not an indexed record.
    pub fn audit(&self, event: Event) {
        self.events.lock().push(event);
    }

    /// For waking a worker or a stream, which must not look before the commit.
    pub fn after_commit(&self, then: impl FnOnce() + Send + 'static) {
        self.after_commit.lock().push(Box::new(then));
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            self.write_own_records().await?;
            // In a task of its own, so that a client who hangs up does not lose others their events.
            let committing = tokio::spawn(async move {
                self.transaction.commit().await?;
                self.after_commit.into_inner().into_iter().for_each(|then| then());
                Ok(())
            });
            committing.await?
        })
    }

    pub(super) fn author(&self) -> Author<'_> {
        let person = self.caller.as_ref().map(Caller::person);
        Author { person, credential: self.operator.credential(), at: self.now }
    }

    pub(super) async fn write_own_records(&self) -> Result<()> {
        let events = std::mem::take(&mut *self.events.lock());
        self.author().record(self.db(), self.org(), events).await?;
        self.keep_receipt().await
    }
}
