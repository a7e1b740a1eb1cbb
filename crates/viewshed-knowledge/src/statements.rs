//! Statements: what a person, or an agent for them, asks to have remembered.

use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp, check_line, check_text, limits};
use viewshed_kernel::access::{Read, SharedWriter};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::Json;
use viewshed_store::knowledge::log::{self, Removal};
use viewshed_store::knowledge::passages::{self as stored, Passage as Row, Statements};

use super::base::{Base, LockedBase, MEMORY, may_read};
use super::passages::{Passage, is_readable};

pub const MAX_CHARS: usize = 8_000;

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
    let writer = caller.write().await?;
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
    let writer = locked.writer;
    let row = Row {
        position: log::append(writer.db(), writer.org(), &[], 1).await?,
        id: Id::random("psg"),
        base: locked.base.key().into(),
        document: None,
        document_name: None,
        location: None,
        created_at: writer.now(),
        expires_at: new.expires_at,
        conversation: new.conversation,
        agent,
        sources: Json(sources),
        text: new.text,
    };
    stored::insert(writer.db(), writer.org(), [row.clone()].into_iter()).await?;
    locked.audit("statement.added", &row.id);
    Ok(Passage::new(writer.caller()?, row))
}

/// Newest first, whatever conversation they name.
pub async fn list(caller: &Caller, address: &str, paging: &Paging) -> Result<Page<Passage>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let (base, db, org) = (Base::check::<Read>(caller, address)?, caller.db(), caller.org());
    let mut source_lists = stored::source_lists(db, org, base.key()).await?;
    source_lists.retain(|sources| sources.iter().all(|source| may_read(caller, source)));
    let live = Statements { org, base: base.key(), now: Timestamp::now(), source_lists };
    let rows = live.page(db, window.after.as_ref(), window.skip, window.limit + 1).await?;
    let key = |row: &Row| (row.created_at, row.id.clone());
    Ok(window.page(live.count(db).await?, rows, key, |row| Passage::new(caller, row)))
}

pub async fn delete(caller: &Caller, address: &str, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    let locked = LockedBase::check(&writer, address)?;
    let row = (stored::by_id(writer.db(), writer.org(), id).await?)
        .filter(|row| row.base == locked.base.key() && row.document.is_none())
        .filter(|row| is_readable(caller, row, writer.now()))
        .ok_or(Error::NotFound)?;
    locked.audit("statement.deleted", &row.id);
    remove(&writer, vec![row.id]).await?;
    writer.commit().await
}

pub(super) async fn remove(writer: &SharedWriter, ids: Vec<Id>) -> Result<()> {
    if !ids.is_empty() {
        stored::delete(writer.db(), writer.org(), &ids).await?;
        let removals: Vec<_> = ids.into_iter().map(Removal::Item).collect();
        log::append(writer.db(), writer.org(), &removals, 0).await?;
    }
    Ok(())
}
