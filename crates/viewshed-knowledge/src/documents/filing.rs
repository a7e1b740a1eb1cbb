//! How a file becomes a document and its passages, and how they go, for uploads and syncs alike.

use std::io;

use sha2::{Digest, Sha256};
use viewshed_core::{Id, Refusal};
use viewshed_extract::{Excerpt, Excerpts};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result, Service};
use viewshed_store::Json;
use viewshed_store::knowledge::documents::{self as stored, Document as Row};
use viewshed_store::knowledge::log::{self, Removal};
use viewshed_store::knowledge::passages;

use crate::Knowledge;
use crate::base::LockedBase;

const PASSAGES_AT_A_TIME: usize = 500;

/// A file with its passages, made before the lock is taken.
pub(crate) struct Extracted {
    name: String,
    file: Vec<u8>,
    digest: String,
    excerpts: Excerpts,
}

impl Extracted {
    pub async fn from_file(service: &Service, name: &str, file: Vec<u8>) -> Result<Self> {
        let spool = tempfile::tempfile_in(&service.config().data).map_err(reader_failure)?;
        let outcome = service.subject::<Knowledge>().extractor.extract(name, &file, spool).await;
        let excerpts = outcome.map_err(reader_failure)?.map_err(refusal)?;
        let (digest, file) =
            tokio::task::spawn_blocking(|| (hex::encode(Sha256::digest(&file)), file)).await?;
        Ok(Self { name: name.into(), file, digest, excerpts })
    }

    /// Files it in place of the document of the same name or, if it is synced, of the same source
    /// and item. An unchanged file keeps its passages, and so its citations.
    pub async fn save(
        mut self,
        locked: &LockedBase<'_>,
        synced: Option<(&Id, &str)>,
    ) -> Result<Row> {
        let (db, org, base) = (locked.writer.db(), locked.writer.org(), locked.base.key());
        let old = match synced {
            Some((source, item)) => stored::synced_from(db, org, source, item).await?,
            None => stored::uploaded_as(db, org, base, &self.name).await?,
        };
        let (id, action) = match old {
            Some(old) if old.digest == self.digest => return Ok(old),
            Some(old) => {
                erase(locked, vec![old.id.clone()]).await?;
                (old.id, "document.replaced")
            }
            None => (Id::random("doc"), "document.added"),
        };
        let row = Row {
            id,
            base: base.into(),
            name: self.name,
            size: self.file.len() as i64,
            digest: self.digest,
            passages: self.excerpts.len() as i64,
            updated_at: locked.writer.now(),
            source: synced.map(|(source, _)| source.clone()),
            source_item: synced.map(|(_, item)| item.into()),
        };
        stored::insert(db, org, &row, self.file).await?;
        let mut positions = log::append(db, org, &[], self.excerpts.len()).await?..;
        let passage = |(excerpt, position): (Excerpt, i64)| passages::Passage {
            position,
            id: Id::random("psg"),
            base: base.into(),
            document: Some(row.id.clone()),
            document_name: None,
            location: excerpt.location,
            created_at: row.updated_at,
            expires_at: None,
            conversation: None,
            agent: None,
            sources: Json(Vec::new()),
            text: excerpt.text,
        };
        while self.excerpts.len() > 0 {
            let some = self.excerpts.by_ref().take(PASSAGES_AT_A_TIME);
            let some: Vec<Excerpt> = some.collect::<io::Result<_>>().map_err(reader_failure)?;
            let rows: Vec<_> = some.into_iter().zip(&mut positions).map(passage).collect();
            passages::insert(db, org, rows.into_iter()).await?;
        }
        locked.audit(action, &row.id);
        Ok(row)
    }
}

fn reader_failure(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::StorageFull => Error::StorageFull,
        _ => anyhow::Error::from(cause).context("the document reader cannot be run").into(),
    }
}

pub(crate) fn refusal(cause: viewshed_extract::Refusal) -> Refusal {
    Refusal::unprocessable(cause.code(), cause.to_string())
}

pub(crate) async fn remove(locked: &LockedBase<'_>, ids: Vec<Id>) -> Result<()> {
    ids.iter().for_each(|id| locked.audit("document.deleted", id));
    erase(locked, ids).await
}

async fn erase(locked: &LockedBase<'_>, ids: Vec<Id>) -> Result<()> {
    if !ids.is_empty() {
        let (db, org) = (locked.writer.db(), locked.writer.org());
        stored::delete(db, org, &ids).await?;
        let removals: Vec<_> = ids.into_iter().map(Removal::Item).collect();
        log::append(db, org, &removals, 0).await?;
    }
    Ok(())
}
