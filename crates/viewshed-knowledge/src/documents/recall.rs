//! A base's own part in a recall, and keeping a recalled file from coming back.

use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Refusal};
use viewshed_kernel::access::Writer;
use viewshed_kernel::{Operator, Result};
use viewshed_store::Db;
use viewshed_store::knowledge::documents::{self, Document as Row};
use viewshed_store::knowledge::editions;
use viewshed_store::knowledge::former::{self as stored, Among, Fate};

use super::clearing::{self, CLEARING};
use super::filing;
use super::former::{Reviewed, TracedDocument};
use crate::base::{Base, LockedBase};
use crate::search::upkeep;
use crate::statements;

/// What becomes of a file that has replaced an earlier one under the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Replacement {
    Keep,
    Recall,
}

/// Whether a recall leaves the current file. A replacement may be the correction or the mistake, and
/// a wrong guess would lose the one or leave the other, so it takes a `choice`.
pub fn keeps_current(document: &TracedDocument, choice: Option<Replacement>) -> Result<bool> {
    match (document.is_replacement, choice) {
        (true, Some(choice)) => Ok(choice == Replacement::Keep),
        (true, None) => {
            let detail = "this file has replaced an earlier one; choose replacement=keep or replacement=recall";
            Err(Refusal::conflict("document_replaced", detail).into())
        }
        (false, Some(Replacement::Keep)) if document.state == Fate::Current => {
            let detail = "this file has replaced no other, so a recall cannot keep it";
            Err(Refusal::conflict("document_not_replaced", detail).into())
        }
        (false, _) => Ok(false),
    }
}

/// What tells a file when it comes again. One from a folder has no id but its name.
fn marks(digest: Option<&str>, item: Option<&str>, name: Option<&str>) -> Vec<String> {
    let place = item.map(|item| format!("item {item}")).or(name.map(|name| format!("name {name}")));
    digest.map(|digest| format!("digest {digest}")).into_iter().chain(place).collect()
}

fn marks_of(row: &Row) -> Vec<String> {
    marks(Some(&row.digest), row.source_item.as_deref(), Some(&row.name))
}

/// Refuses a recalled file that a sync or a command has found again. A person may upload it.
pub(super) async fn check_not_recalled(db: &Db, org: &Id, row: &Row) -> Result<()> {
    let is_found = row.source.is_some() || row.folder.is_some();
    if is_found && stored::is_recalled_file(db, org, &row.base, marks_of(row)).await? {
        let detail = "The file was recalled, so it is not brought back.";
        return Err(Refusal::conflict("recalled", detail).into());
    }
    Ok(())
}

/// Deletes a document for good, with the statements that were `made` from it. If it `keeps_current`,
/// that file goes on under a new id, which is returned: the old one stands for what was recalled.
pub async fn take_back(
    writer: &Writer,
    base: &str,
    document: &Id,
    keeps_current: bool,
    made: Vec<Id>,
) -> Result<Option<Id>> {
    let (db, org) = (writer.db(), writer.org());
    let base = Reviewed::with(writer.caller()?, base, Capability::VisibilityManage)?;
    statements::remove(writer, made).await?;
    if !base.exists {
        return Ok(None);
    }
    // Its id makes sure of a mark for a document of which nothing else is known.
    let mut known_by = vec![format!("id {document}")];
    if let Some(former) = base.traces(Among::Former).get(db, document).await? {
        // A file that is kept has the same place, and goes on syncing from it.
        let [item, name] =
            [former.source_item, former.name].map(|it| it.filter(|_| !keeps_current));
        known_by.extend(marks(former.digest.as_deref(), item.as_deref(), name.as_deref()));
    }
    let locked = LockedBase { writer, base: Base::for_recall(&base) };
    let mut new_id = None;
    match documents::by_id(db, org, base.id(), document).await? {
        Some(kept) if keeps_current => {
            let id: &Id = new_id.insert(Id::random("doc"));
            stored::reissue(db, org, &kept.edition, id).await?;
            locked.audit("document.added", id);
        }
        current => {
            known_by.extend(current.iter().flat_map(marks_of));
            filing::remove(&locked, current.as_slice()).await?;
        }
    }
    editions::discard_staged(db, org, document).await?;
    stored::note_recall(db, org, (base.id(), document), known_by, writer.now()).await?;
    writer.schedule(&CLEARING, org, org, writer.now()).await?;
    Ok(new_id)
}

/// After a recall's commit, erases at once what upkeep would otherwise get to a little later.
pub async fn erase_remains(operator: Operator) -> Result<()> {
    clearing::delete_discarded(&operator).await?;
    upkeep::erase_now(operator).await
}
