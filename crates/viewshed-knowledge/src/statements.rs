//! Statements: what a person, or an agent for them, asks to have remembered.

use futures_util::FutureExt;
use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp, check_line, check_text, limits};
use viewshed_kernel::access::{Read, SharedWriter};
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Caller, Error, Operator, Page, Paging, Result};
use viewshed_store::knowledge::log::{self, Entry};
use viewshed_store::knowledge::passages::{self as stored, Filed, Passage as Row, Statements};
use viewshed_store::{Db, Json};

use super::base::{Base, LockedBase, MEMORY, may_read_source, write_as, write_for};
use super::passages::{Passage, is_readable};

pub const MAX_CHARS: usize = 8_000;
const NEWEST: usize = 100;

/// Deletes a statement once it has expired. No read waits for that.
pub(super) static EXPIRY: Kind = Kind {
    name: "statement_expiry",
    places: 4,
    places_per_lane: 2,
    run: |operator, job| expire(operator, job).boxed(),
};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStatement {
    pub text: String,
    /// Only searches that name the same conversation find it. It is a label, not an access rule.
    pub conversation: Option<String>,
    /// From then on no read returns it. A time that has passed is refused.
    pub expires_at: Option<Timestamp>,
}

impl NewStatement {
    pub fn check(&self) -> Result<()> {
        check_text("text", &self.text, MAX_CHARS)?;
        if self.text.trim().is_empty() {
            return Err(Error::invalid("text is empty"));
        }
        if self.expires_at.is_some_and(|end| end <= Timestamp::now()) {
            return Err(Error::invalid("expires_at is in the past"));
        }
        check_conversation(self.conversation.as_deref())
    }
}

pub(super) fn check_conversation(label: Option<&str>) -> Result<()> {
    Ok(label.map_or(Ok(()), |label| check_line("conversation", label, limits::NAME))?)
}

pub async fn add(caller: &Caller, address: &str, new: NewStatement) -> Result<Passage> {
    new.check()?;
    let writer = write_as(caller).await?;
    let passage = insert(&LockedBase::check(&writer, address)?, new, None, Vec::new()).await?;
    writer.commit().await?;
    Ok(passage)
}

/// Adds to the memory of the writer's caller. It exists for them while they can read `sources`.
/// The writer must have [`crate::hold`].
pub async fn add_by_agent(
    writer: &SharedWriter,
    new: NewStatement,
    agent: &Id,
    mut sources: Vec<Id>,
) -> Result<Passage> {
    new.check()?;
    sources.sort();
    sources.dedup();
    insert(&LockedBase::check(writer, MEMORY)?, new, Some(agent.clone()), sources).await
}

async fn insert(
    locked: &LockedBase<'_>,
    new: NewStatement,
    agent: Option<Id>,
    sources: Vec<Id>,
) -> Result<Passage> {
    let (writer, id, base) = (locked.writer, Id::random("psg"), locked.base.key());
    let added = |positions| vec![Entry::Added { base: base.into(), item: id.clone(), positions }];
    let row = Row {
        position: log::reserve(writer.db(), writer.org(), 1, added).await?,
        id,
        base: base.into(),
        edition: None,
        filed: Filed::default(),
        location: None,
        context: String::new(),
        created_at: writer.now(),
        expires_at: new.expires_at,
        conversation: new.conversation,
        agent,
        sources: Json(sources),
        text: new.text,
    };
    stored::insert(writer.db(), writer.org(), [row.clone()].into_iter()).await?;
    if let Some(end) = row.expires_at {
        writer.schedule(&EXPIRY, &row.id, writer.org(), end).await?;
    }
    crate::meaning::queue::add(writer, &row.id).await?;
    locked.audit("statement.added", &row.id);
    Ok(Passage::new(writer.caller()?, row))
}

/// Those of a base's statements that exist for the caller.
pub(super) async fn readable<'a>(
    caller: &'a Caller,
    db: &Db,
    base: &'a Base<Read>,
) -> Result<Statements<'a>> {
    let (org, base) = (caller.org(), base.key());
    let mut source_lists = stored::source_lists(db, org, base).await?;
    source_lists.retain(|sources| sources.iter().all(|source| may_read_source(caller, source)));
    Ok(Statements { org, base, now: Timestamp::now(), source_lists })
}

/// Newest first, whatever conversation they name.
pub async fn list(caller: &Caller, address: &str, paging: &Paging) -> Result<Page<Passage>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let base = Base::<Read>::check(caller, address)?;
    let db = &caller.service().store().snapshot().await?;
    let live = readable(caller, db, &base).await?;
    let rows = live.page(db, window.newest()).await?;
    let key = |row: &Row| (row.created_at, row.id.clone());
    Ok(window.page(live.count(db).await?, rows, key, |row| Passage::new(caller, row)))
}

/// The newest, leaving out those that are for another conversation.
pub async fn newest(caller: &Caller, address: &str, conversation: &str) -> Result<Vec<Passage>> {
    let base = Base::<Read>::check(caller, address)?;
    let live = readable(caller, caller.db(), &base).await?;
    if live.source_lists.is_empty() {
        return Ok(Vec::new());
    }
    let rows = live.newest_for(caller.db(), conversation, NEWEST).await?;
    Ok(rows.into_iter().map(|row| Passage::new(caller, row)).collect())
}

pub async fn delete(caller: &Caller, address: &str, id: &str) -> Result<()> {
    let writer = write_as(caller).await?;
    let locked = LockedBase::check(&writer, address)?;
    let row = (stored::by_id(writer.db(), writer.org(), id).await?)
        .filter(|row| row.base == locked.base.key() && row.edition.is_none())
        .filter(|row| is_readable(caller, row, writer.now()))
        .ok_or(Error::NotFound)?;
    locked.audit("statement.deleted", &row.id);
    remove(&writer, vec![row.id]).await?;
    writer.commit().await
}

pub(super) async fn remove(writer: &SharedWriter, ids: Vec<Id>) -> Result<()> {
    if !ids.is_empty() {
        stored::delete(writer.db(), writer.org(), &ids).await?;
        writer.unschedule(&EXPIRY, &ids).await?;
        log::append(writer.db(), writer.org(), ids.into_iter().map(Entry::Removed).collect())
            .await?;
    }
    Ok(())
}

async fn expire(operator: Operator, job: Job) -> Result<Next> {
    let writer = write_for(&operator).await?;
    remove(&writer, vec![job.id().clone()]).await?;
    writer.commit().await.map(|()| Next::Unscheduled)
}
