//! Uploading, listing, opening and deleting documents.

mod citations;
pub(crate) mod clearing;
pub mod command;
pub(crate) mod filing;
pub mod former;
pub mod reading;
pub mod recall;
pub(crate) mod rereading;
mod status;
pub mod unfiled;

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_catalogue::resources::artifact::Download;
use viewshed_core::{Id, Refusal, Timestamp, check_line};
use viewshed_kernel::access::{Action, Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::page::foreign_cursor;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::knowledge::documents::{self as stored, Document as Row};
use viewshed_store::knowledge::editions;
use viewshed_store::{Db, contents};

use self::filing::{Filing, Origin, refusal, remove};
pub use self::status::{Status, status};
use crate::base::{Base, LockedBase, may_read, write_as};
use crate::receipts::{self, Way};

pub const MAX_BYTES: usize = viewshed_extract::MAX_FILE_BYTES;
pub(super) const MAX_NAME_CHARS: usize = 500;

#[derive(Debug, Serialize, ToSchema)]
pub struct Document {
    pub id: Id,
    pub name: String,
    /// How many passages it was split into.
    pub passages: i64,
    /// In bytes.
    pub size: i64,
    pub updated_at: Timestamp,
    /// Whether it comes from SharePoint.
    pub synced: bool,
    /// Pages, counted from 1, that show something which has not been read, such as a scan.
    pub unread_pages: Vec<u32>,
}

impl From<Row> for Document {
    fn from(Row { id, name, passages, size, updated_at, source, unread_pages, .. }: Row) -> Self {
        Self {
            id,
            name,
            passages,
            size,
            updated_at,
            synced: source.is_some(),
            unread_pages: unread_pages.0,
        }
    }
}

/// The faults that show in a file's name and size.
pub fn check_file(name: &str, size: u64) -> Result<(), Refusal> {
    check_line("name", name, MAX_NAME_CHARS)?;
    viewshed_extract::check_name(name).map_err(refusal)?;
    if size > MAX_BYTES as u64 {
        let limit = MAX_BYTES >> 20;
        return Err(Refusal::too_large(format!("The file is over the limit of {limit} MiB.")));
    }
    Ok(())
}

/// Adds a document, or replaces the uploaded one of the same name. A refusal leaves that one.
pub async fn upload(caller: &Caller, address: &str, name: &str, file: Vec<u8>) -> Result<Document> {
    check_file(name, file.len() as u64)?;
    let base = Base::<Write>::check(caller, address)?;
    let filing =
        Filing::prepare(caller.service(), caller.org(), &base, name, Origin::Upload, file).await?;
    let writer = write_as(caller).await?;
    let row = filing.publish(&LockedBase::check(&writer, address)?).await?;
    writer.commit().await?;
    Ok(row.into())
}

/// By name. `text` is a part of the name.
pub async fn list(
    caller: &Caller,
    address: &str,
    text: &str,
    paging: &Paging,
) -> Result<Page<Document>> {
    let window = paging.window::<(String, Id)>()?;
    viewshed_core::check_text("q", text, MAX_NAME_CHARS)?;
    if window.after.as_ref().is_some_and(|(name, _)| name.contains('\0')) {
        return Err(foreign_cursor());
    }
    let base = Base::<Read>::check(caller, address)?;
    let db = &caller.service().store().snapshot().await?;
    let named = stored::Named { org: caller.org(), base: base.key(), text };
    let rows = named.page(db, window.after.as_ref(), window.skip, window.limit + 1).await?;
    let key = |row: &Row| (row.name.clone(), row.id.clone());
    Ok(window.page(named.count(db).await?, rows, key, Document::from))
}

/// How many documents are in each of these bases that has any and that the caller can read.
pub async fn counts(caller: &Caller, mut bases: Vec<&Id>) -> Result<HashMap<Id, i64>> {
    bases.retain(|base| may_read(caller, base));
    Ok(stored::counts(caller.db(), caller.org(), &bases).await?.into_iter().collect())
}

pub(super) async fn find(db: &Db, org: &Id, base: &Base<impl Action>, id: &str) -> Result<Row> {
    stored::by_id(db, org, base.key(), id).await?.ok_or(Error::NotFound)
}

pub async fn open(caller: &Caller, address: &str, id: &str) -> Result<Document> {
    let base = Base::<Read>::check(caller, address)?;
    Ok(find(caller.db(), caller.org(), &base, id).await?.into())
}

/// The file as it was given.
pub async fn download(caller: &Caller, address: &str, id: &str) -> Result<Download> {
    let base = Base::<Read>::check(caller, address)?;
    let snapshot = caller.service().store().snapshot().await?;
    let row = find(&snapshot, caller.org(), &base, id).await?;
    let bytes = editions::file(&snapshot, caller.org(), &row).await?;
    receipts::note(caller, Way::Downloaded, [(address, &row.id)]);
    Ok(contents::File { path: row.name, bytes }.into())
}

pub async fn delete(caller: &Caller, address: &str, id: &str) -> Result<()> {
    let writer = write_as(caller).await?;
    let locked = LockedBase::check(&writer, address)?;
    let row = find(writer.db(), writer.org(), &locked.base, id).await?;
    if row.source.is_some() {
        let detail = "it is synced: delete it in SharePoint, or remove its source";
        return Err(Refusal::conflict("synced_document", detail).into());
    }
    remove(&locked, &[row]).await?;
    writer.commit().await
}
