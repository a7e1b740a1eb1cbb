//! Documents as reviewers know them, past ones included, and a base's own part in a recall.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Refusal, ResourceType, Timestamp};
use viewshed_kernel::access::{Read, Review, Writer};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Operator, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::knowledge::documents::{self, Document as Row};
use viewshed_store::knowledge::editions;
pub use viewshed_store::knowledge::former::Fate;
use viewshed_store::knowledge::former::{self as stored, Trace, Traces};

use super::clearing::{self, CLEARING};
use super::filing;
use crate::base::{Base, LockedBase};
use crate::search::upkeep;
use crate::statements;

#[derive(Debug, Serialize, ToSchema)]
pub struct TracedDocument {
    pub id: Id,
    /// Null unless the caller can read the base.
    pub name: Option<String>,
    /// `current`, `replaced`, `deleted` or `recalled`. A replacement has the same id.
    #[schema(value_type = String)]
    pub state: Fate,
    pub changed_at: Timestamp,
}

fn view(base: &Authorized<Review>, trace: Trace) -> TracedDocument {
    let name = trace.name.filter(|_| base.access().read);
    TracedDocument { id: trace.id, name, state: trace.fate.0, changed_at: trace.changed_at }
}

/// A base, for a holder of `capability`, who need not be able to read it.
pub fn reviewed(caller: &Caller, base: &str, capability: Capability) -> Result<Authorized<Review>> {
    let kind = ResourceType::KnowledgeBase;
    if !caller.capabilities().has(capability) {
        if caller.authorize_a::<Review>(kind, base).is_err() {
            caller.authorize_a::<Read>(kind, base)?;
        }
        return Err(Refusal::needs(capability, "tracing or recalling a document").into());
    }
    caller.authorize_a(kind, base)
}

fn traces(base: &Authorized<Review>, are_former: bool) -> Traces<'_> {
    Traces { org: base.org(), base: base.id(), are_former }
}

/// A base's former documents or else its current ones, the latest change first.
pub async fn list(
    caller: &Caller,
    base: &str,
    are_former: bool,
    paging: &Paging,
) -> Result<Page<TracedDocument>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let base = caller.authorize_a::<Review>(ResourceType::KnowledgeBase, base)?;
    let (db, traces) = (&caller.service().store().snapshot().await?, traces(&base, are_former));
    let rows = traces.page(db, window.newest()).await?;
    let key = |row: &Trace| (row.changed_at, row.id.clone());
    Ok(window.page(traces.count(db).await?, rows, key, |row| view(&base, row)))
}

/// As it is now, or else as it last was.
pub async fn find(db: &Db, base: &Authorized<Review>, id: &str) -> Result<TracedDocument> {
    let id = id_or_missing(id)?;
    let found = match traces(base, false).get(db, &id).await? {
        None => traces(base, true).get(db, &id).await?,
        current => current,
    };
    found.map(|trace| view(base, trace)).ok_or(Error::NotFound)
}

pub async fn open(caller: &Caller, base: &str, id: &str) -> Result<TracedDocument> {
    find(caller.db(), &caller.authorize_a(ResourceType::KnowledgeBase, base)?, id).await
}

/// Keeps what a recall would need of documents that are ending. Memory has no recall.
pub(super) async fn note(locked: &LockedBase<'_>, rows: &[Row], fate: Fate) -> Result<()> {
    let writer = locked.writer;
    if locked.base.resource().is_some() {
        stored::note(writer.db(), writer.org(), rows, fate, writer.now()).await?;
    }
    Ok(())
}

/// What tells a file when it comes again. One from a folder has no id but its name.
fn marks(digest: Option<&str>, item: Option<&str>, name: Option<&str>) -> Vec<String> {
    let place = item.map(|item| format!("item {item}")).or(name.map(|name| format!("name {name}")));
    digest.map(|digest| format!("digest {digest}")).into_iter().chain(place).collect()
}

/// Refuses a recalled file that a sync or a command has found again. A person may upload it.
pub(super) async fn check_not_recalled(db: &Db, org: &Id, row: &Row) -> Result<()> {
    let marks = marks(Some(&row.digest), row.source_item.as_deref(), Some(&row.name));
    let is_found = row.source.is_some() || row.folder.is_some();
    if is_found && stored::is_recalled_file(db, org, &row.base, marks).await? {
        let detail = "The file was recalled, so it is not brought back.";
        return Err(Refusal::conflict("recalled", detail).into());
    }
    Ok(())
}

/// Deletes a document for good, with the statements that were `made` from it.
pub async fn recall(writer: &Writer, base: &str, document: &Id, made: Vec<Id>) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let base = reviewed(writer.caller()?, base, Capability::VisibilityManage)?;
    // Its id makes sure of a mark for a document of which nothing else is known.
    let mut known_by = vec![format!("id {document}")];
    for are_former in [false, true] {
        if let Some(it) = traces(&base, are_former).get(db, document).await? {
            known_by.extend(marks(
                it.digest.as_deref(),
                it.source_item.as_deref(),
                it.name.as_deref(),
            ));
        }
    }
    let locked = LockedBase { writer, base: Base::for_recall(&base) };
    let current = documents::by_id(db, org, base.id(), document).await?;
    filing::remove(&locked, current.as_slice()).await?;
    editions::discard_staged(db, org, document).await?;
    stored::note_recall(db, org, (base.id(), document), known_by, writer.now()).await?;
    writer.schedule(&CLEARING, org, org, writer.now()).await?;
    statements::remove(writer, made).await
}

/// After a recall's commit, erases at once what upkeep would otherwise get to within minutes.
pub async fn erase_remains(operator: Operator) -> Result<()> {
    clearing::delete_discarded(&operator).await?;
    upkeep::erase_now(operator).await
}
