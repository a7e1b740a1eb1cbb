//! The one way to change anyone's access: lock, catch up, check, change, log and audit.

use std::collections::BTreeMap;
use std::ops::Deref;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, timeout_at};
use viewshed_core::{Capabilities, Capability, Change, Draft, Pending, Source};
use viewshed_store::{Hold, LOCK_WAIT, log, records};

use super::{Caller, Operator, SharedWriter, ends};
use crate::audit::{Deriver, Event};
use crate::{Progress, Result};

/// How many records each kind of change touched, such as `person.created`.
pub type Tally = BTreeMap<String, usize>;

/// A transaction that has its organisation to itself, and so may change access. Dropping it changes
/// nothing. Do slow work before taking one.
pub struct Writer {
    shared: SharedWriter,
    pending: Mutex<Pending>,
    _turn: OwnedMutexGuard<()>,
}

/// Whoever can begin a transaction. Beginning and committing are boxed, so that they are compiled
/// once and not in every use case.
pub trait Writes {
    /// For a change of access.
    fn write(&self) -> BoxFuture<'_, Result<Writer>>;

    /// For any other change. Two that want the same hold take turns.
    fn write_shared<'a>(&'a self, holds: &'a [Hold]) -> BoxFuture<'a, Result<SharedWriter>>;
}

impl Writes for Caller {
    fn write(&self) -> BoxFuture<'_, Result<Writer>> {
        Box::pin(async move {
            let mut writer = self.through.write().await?;
            writer.shared.admit(self).await?;
            Ok(writer)
        })
    }

    fn write_shared<'a>(&'a self, holds: &'a [Hold]) -> BoxFuture<'a, Result<SharedWriter>> {
        Box::pin(async move {
            let holds: Vec<Hold> = self.repeats_hold().into_iter().chain(holds.to_vec()).collect();
            let mut writer = SharedWriter::begin(&self.through, &holds).await?;
            writer.admit(self).await?;
            Ok(writer)
        })
    }
}

impl Writes for Operator {
    fn write(&self) -> BoxFuture<'_, Result<Writer>> {
        Box::pin(async move {
            loop {
                let writer = Writer::lock(self).await?;
                if !writer.is_past_an_end() {
                    return Ok(writer);
                }
                drop(writer);
                ends::settle(&self.service, &self.org).await?;
            }
        })
    }

    fn write_shared<'a>(&'a self, holds: &'a [Hold]) -> BoxFuture<'a, Result<SharedWriter>> {
        Box::pin(async move { SharedWriter::begin(self, holds).await })
    }
}

impl Deref for Writer {
    type Target = SharedWriter;

    fn deref(&self) -> &SharedWriter {
        &self.shared
    }
}

impl Writer {
    /// Its index may still hold access that has ended.
    pub(super) async fn lock(operator: &Operator) -> Result<Self> {
        let (end, busy) = (Instant::now() + LOCK_WAIT, |_| viewshed_store::Error::busy());
        let turn = operator.org.write_turn.clone().lock_owned();
        let turn = timeout_at(end, turn).await.map_err(busy)?;
        let lock = operator.service.store.lock(operator.org());
        let locking = async { timeout_at(end, lock).await.map_err(busy)? };
        let shared = SharedWriter::within(operator, locking).await?;
        Ok(Self { shared, pending: Mutex::default(), _turn: turn })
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
        let (index, mut deriver) = (self.index(), Deriver::default());
        let events = changes.filter_map(|change| deriver.event(&index, None, &change));
        events.for_each(|event| count(&mut tally, &event));
        Ok(tally)
    }

    pub fn commit_with(self, progress: Progress<'_>) -> BoxFuture<'_, Result<Tally>> {
        Box::pin(async move {
            let (mut changes, mut tally) = self.finish()?;
            let (total, mut deriver, mut part) = (changes.len(), Deriver::default(), vec![]);
            // A part at a time, so that a large import is never in memory twice.
            for saved in (0..total).step_by(log::REPLAYED_CHANGES) {
                progress("Saving", saved, total);
                part.clear();
                part.extend(changes.by_ref().take(log::REPLAYED_CHANGES));
                self.save(&mut part, &mut deriver, &mut tally).await?;
            }
            self.write_own_records().await?;
            let changes = (part.len() == total).then_some(part);
            // Logged even if it changed no indexed record, so that the access version moves.
            let next = log::append(self.db(), self.org(), self.head, changes.as_deref()).await?;
            let SharedWriter { transaction, operator, head, after_commit, .. } = self.shared;
            operator.org.commit(transaction, head, next, changes).await?;
            after_commit.into_inner().into_iter().for_each(|then| then());
            Ok(tally)
        })
    }

    async fn save(
        &self,
        changes: &mut [Change],
        deriver: &mut Deriver,
        tally: &mut Tally,
    ) -> Result<()> {
        for subject in self.service().subjects() {
            subject.on_changes(self, changes).await?;
        }
        let (author, mut unsaved) = (self.author(), &*changes);
        while !unsaved.is_empty() {
            let (step, events) = deriver.step(&self.index(), author.person, &mut unsaved);
            records::write(self.db(), self.org(), step).await?;
            events.iter().for_each(|event| count(tally, event));
            author.record(self.db(), self.org(), events).await?;
        }
        Ok(())
    }

    /// The drafted changes, and a tally of the denies that they pass on.
    fn finish(&self) -> Result<(impl ExactSizeIterator<Item = Change> + use<>, Tally)> {
        let mut tally = Tally::new();
        self.edit(|draft| {
            for (heir, earlier) in draft.heirs() {
                let event =
                    Event::new("deny.inherited").subject(heir).after(json!({"from": earlier}));
                count(&mut tally, &event);
                self.audit(event);
            }
            draft.check_an_admin_stays(self.now())
        })?;
        Ok((
            std::mem::take(&mut *self.pending.lock()).finish_lazily(&self.index(), self.now()),
            tally,
        ))
    }
}

fn count(tally: &mut Tally, event: &Event) {
    *tally.entry(event.action.to_string()).or_default() += 1;
}
