//! The one way to change an organisation: lock, catch up, check, change, log and audit.

use std::collections::BTreeMap;

use parking_lot::{MappedRwLockReadGuard, Mutex};
use serde_json::json;
use tokio::sync::OwnedMutexGuard;
use viewshed_core::{
    Capabilities, Capability, Change, Draft, Id, Index, Pending, Source, Timestamp,
};
use viewshed_store::log::{self, Head};
use viewshed_store::{Transaction, organisations, records};

use super::{Caller, Operator};
use crate::audit::{self, Author, Event};
use crate::inside::*;
use crate::{Error, Progress, Result};

/// How many records each kind of change touched, such as `person.created`.
pub type Tally = BTreeMap<String, usize>;

/// A transaction that holds its organisation's lock. While it lives, the index is exactly the
/// stored state. Dropping it changes nothing. Do slow work before taking one.
pub struct Writer {
    transaction: Transaction,
    operator: Operator,
    caller: Option<Caller>,
    head: Head,
    now: Timestamp,
    pending: Mutex<Pending>,
    events: Mutex<Vec<Event>>,
    after_commit: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    _turn: OwnedMutexGuard<()>,
}

/// Whoever can begin a change.
pub trait Writes {
    async fn write(&self) -> Result<Writer>;
}

impl Writes for Caller {
    async fn write(&self) -> Result<Writer> {
        let writer = self.through.write().await?;
        self.check_admitted()?;
        let writer = Writer { caller: Some(self.clone()), ..writer };
        writer.refuse_repeat().await?;
        Ok(writer)
    }
}

impl Writes for Operator {
    async fn write(&self) -> Result<Writer> {
        let turn = self.org.write_turn.clone().lock_owned().await;
        let (store, mark) = (&self.service.store, self.org.mark());
        let transaction = store.begin().await?;
        let head = organisations::lock(&transaction, self.org()).await?;
        self.org.reach(store, head, mark).await?;
        self.check_credential()?;
        Ok(Writer {
            transaction,
            operator: self.clone(),
            caller: None,
            head,
            now: Timestamp::now(),
            pending: Mutex::default(),
            events: Mutex::default(),
            after_commit: Mutex::default(),
            _turn: turn,
        })
    }
}

impl Writer {
    pub fn db(&self) -> &Transaction {
        &self.transaction
    }

    pub fn org(&self) -> &Id {
        self.operator.org()
    }

    pub fn service(&self) -> &crate::Service {
        self.operator.service()
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The state before this transaction's edits.
    pub fn index(&self) -> MappedRwLockReadGuard<'_, Index> {
        self.operator.index()
    }

    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or(Error::Unauthenticated)
    }

    /// Drafts changes to indexed records, within a caller's capabilities or, for an operator,
    /// with all of them. The commit writes, logs and audits them.
    pub fn edit<T>(&self, edit: impl FnOnce(&mut Draft) -> T) -> T {
        self.edit_as(Source::Local, edit)
    }

    /// Like [`Writer::edit`], for the groups of another source.
    pub fn edit_as<T>(&self, source: Source, edit: impl FnOnce(&mut Draft) -> T) -> T {
        let holds = self.caller.as_ref().map_or_else(Capabilities::all, Caller::capabilities);
        edit(&mut Draft::new(&self.index(), &mut self.pending.lock(), holds, source))
    }

    /// Audits something that is not an indexed record.
    pub fn audit(&self, event: Event) {
        self.events.lock().push(event);
    }

    /// For waking a worker or a stream, which must not look before the commit.
    pub fn after_commit(&self, then: impl FnOnce() + Send + 'static) {
        self.after_commit.lock().push(Box::new(then));
    }

    pub async fn commit(self) -> Result<()> {
        self.commit_with(&|_, _, _| {}).await.map(drop)
    }

    /// Commits or, in a dry run, saves nothing. Either way it says what changes.
    pub async fn conclude(self, dry_run: bool, progress: Progress<'_>) -> Result<Tally> {
        let reviews = |holds: Capabilities| {
            holds.has(Capability::VisibilityManage) || holds.has(Capability::AuditRead)
        };
        let counts_rules = self.caller.as_ref().is_none_or(|caller| reviews(caller.capabilities()));
        let mut tally = if dry_run { self.rehearse()? } else { self.commit_with(progress).await? };
        // Denies that pass to a re-added person are on resources that may be hidden from the caller.
        tally.retain(|action, _| counts_rules || action != "sharing.changed");
        Ok(tally)
    }

    fn rehearse(self) -> Result<Tally> {
        let (changes, mut tally) = self.finish()?;
        audit::events(&self.index(), None, &changes, 0..changes.len())
            .for_each(|event| count(&mut tally, &event));
        Ok(tally)
    }

    pub async fn commit_with(self, progress: Progress<'_>) -> Result<Tally> {
        let (mut changes, mut tally) = self.finish()?;
        if !changes.is_empty() {
            for subject in self.service().subjects() {
                subject.on_changes(&self, &mut changes).await?;
            }
        }
        let person = self.caller.as_ref().map(Caller::person);
        let author = Author { person, credential: self.operator.credential(), at: self.now };
        let mut saved = 0;
        while saved < changes.len() {
            progress("Saving", saved, changes.len());
            let (step, events) = audit::next_events(&self.index(), person, &changes, saved);
            saved = step.end;
            records::write(self.db(), self.org(), &changes[step]).await?;
            events.iter().for_each(|event| count(&mut tally, event));
            author.record(self.db(), self.org(), events).await?;
        }
        let events = std::mem::take(&mut *self.events.lock());
        author.record(self.db(), self.org(), events).await?;

        self.keep_receipt().await?;
        if changes.is_empty() {
            self.transaction.commit().await?;
        } else {
            let next = log::append(self.db(), self.org(), self.head, &changes).await?;
            self.operator.org.commit(self.transaction, self.head, next, changes).await?;
        }
        self.after_commit.into_inner().into_iter().for_each(|then| then());
        Ok(tally)
    }

    /// The drafted changes, and a tally of the denies that they pass on.
    fn finish(&self) -> Result<(Vec<Change>, Tally)> {
        let mut tally = Tally::new();
        self.edit(|draft| {
            for (heir, earlier) in draft.heirs() {
                let event =
                    Event::new("deny.inherited").subject(heir).after(json!({"from": earlier}));
                count(&mut tally, &event);
                self.audit(event);
            }
            draft.check_an_admin_stays()
        })?;
        Ok((std::mem::take(&mut *self.pending.lock()).finish(&self.index()), tally))
    }
}

fn count(tally: &mut Tally, event: &Event) {
    *tally.entry(event.action.to_string()).or_default() += 1;
}
