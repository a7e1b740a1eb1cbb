//! How a file becomes a document and its passages, and how they go, for uploads and syncs alike.
//!
//! A large edition is staged in many short transactions, unseen. One last transaction checks access
//! and puts it in the old one's place.

use std::io;
use std::ops::Range;

use sha2::{Digest, Sha256};
use viewshed_core::{Id, Refusal, Timestamp};
use viewshed_extract::{Excerpt, Excerpts, READER_VERSION};
use viewshed_kernel::access::{SharedWriter, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result, Service};
use viewshed_store::knowledge::documents::{self as stored, Document as Row};
use viewshed_store::knowledge::editions::{self, PART_BYTES, PASSAGES_AT_A_TIME};
use viewshed_store::knowledge::log::{self, Entry};
use viewshed_store::knowledge::passages::{self, Filed};
use viewshed_store::knowledge::vectors;
use viewshed_store::{Db, Json, Transaction, jobs};

use super::clearing::{self, CLEARING, is_little};
use super::former::{self, Fate};
use super::rereading;
use crate::base::{Base, LockedBase};
use crate::{Knowledge, meaning};

const EDITION: &str = "edn";

/// Where a file comes from, which says what document it replaces.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// The upload of the same name.
    Upload,
    /// The same, for a file that a command found in this folder.
    Folder(&'a str),
    /// That of the same source and item.
    Synced(&'a Id, &'a str),
}

/// A file for which all the slow work has been done.
pub(crate) enum Filing {
    /// It keeps its passages, and so its citations.
    Unchanged(Row),
    New(Edition),
}

impl Filing {
    pub async fn prepare(
        service: &Service,
        org: &Id,
        base: &Base<Write>,
        name: &str,
        origin: Origin<'_>,
        file: Vec<u8>,
    ) -> Result<Self> {
        let (digest, file) =
            tokio::task::spawn_blocking(|| (hex::encode(Sha256::digest(&file)), file)).await?;
        let (source, source_item, folder) = match origin {
            Origin::Upload => (None, None, None),
            Origin::Folder(folder) => (None, None, Some(folder.into())),
            Origin::Synced(source, item) => (Some(source.clone()), Some(item.into()), None),
        };
        let mut row = Row {
            id: Id::random("doc"),
            edition: Id::random(EDITION),
            base: base.key().into(),
            name: name.into(),
            size: file.len() as i64,
            digest,
            first_position: 0,
            passages: 0,
            updated_at: Timestamp::now(),
            source,
            source_item,
            folder,
            reader: READER_VERSION.into(),
            unread_pages: Json(Vec::new()),
            awaits_ocr: false,
        };
        let old = replaced_by(service.db(), org, &row).await?;
        if let Some(old) = old.filter(|old| old.digest == row.digest) {
            return Ok(Self::Unchanged(old));
        }
        super::recall::check_not_recalled(service.db(), org, &row).await?;
        let outcome =
            service.subject::<Knowledge>().extractor.extract(name, &file, spool(service)?);
        let mut excerpts = outcome.await.map_err(reader_failure)?.map_err(refusal)?;
        row.passages = excerpts.len() as i64;
        row.unread_pages = Json(excerpts.unread_pages().into());
        row.awaits_ocr = !excerpts.unread_pages().is_empty();
        if is_little(row.passages, row.size) {
            return Ok(Self::New(Edition {
                row,
                unwritten: Some((file, next_of(&mut excerpts)?)),
            }));
        }
        Edition::stage(service, org, row, file, excerpts).await.map(Self::New)
    }

    pub async fn publish(self, locked: &LockedBase<'_>) -> Result<Row> {
        let mut new = match self {
            Self::Unchanged(row) => return Ok(row),
            Self::New(edition) => edition,
        };
        let writer = locked.writer;
        let old = match replaced_by(writer.db(), writer.org(), &new.row).await? {
            Some(old) if old.digest == new.row.digest => return Ok(old),
            old => old,
        };
        super::recall::check_not_recalled(writer.db(), writer.org(), &new.row).await?;
        former::note(locked, old.as_slice(), Fate::Replaced).await?;
        new.row.updated_at = writer.now();
        let row = new.publish(writer, old.as_ref()).await?;
        locked.audit(if old.is_some() { "document.replaced" } else { "document.added" }, &row.id);
        Ok(row)
    }
}

async fn replaced_by(db: &Db, org: &Id, new: &Row) -> Result<Option<Row>> {
    Ok(match new.source.as_ref().zip(new.source_item.as_deref()) {
        Some((source, item)) => stored::synced_from(db, org, source, item).await?,
        None => stored::uploaded_as(db, org, &new.base, &new.name).await?,
    })
}

/// One reading of one file, which no reader sees yet. If it is dropped, it is cleared away.
pub(crate) struct Edition {
    pub row: Row,
    /// A small one is not staged: it is written by the transaction that publishes it.
    unwritten: Option<(Vec<u8>, Vec<Excerpt>)>,
}

impl Edition {
    pub async fn stage(
        service: &Service,
        org: &Id,
        row: Row,
        file: Vec<u8>,
        mut excerpts: Excerpts,
    ) -> Result<Self> {
        let mut row = Row { edition: Id::random(EDITION), passages: excerpts.len() as i64, ..row };
        let (transaction, _) = service.store().share(org, &[log::hold(org)]).await?;
        begin(&transaction, org, &mut row).await?;
        jobs::schedule(&transaction, org, CLEARING.name, (org, org), Timestamp::now()).await?;
        transaction.commit().await?;

        let edition = Self { row, unwritten: None };
        for part in file.chunks(PART_BYTES).enumerate() {
            let transaction = edition.go_on(service, org).await?;
            editions::put_part(&transaction, org, &edition.row.edition, part).await?;
            transaction.commit().await?;
        }
        drop(file);
        for written in (0..edition.row.passages).step_by(PASSAGES_AT_A_TIME) {
            let some = next_of(&mut excerpts)?;
            let transaction = edition.go_on(service, org).await?;
            write_passages(&transaction, org, &edition.row, written, some).await?;
            transaction.commit().await?;
        }
        Ok(edition)
    }

    /// Staging shows nobody anything, so its transactions are no one's and check no access.
    pub async fn go_on(&self, service: &Service, org: &Id) -> Result<Transaction> {
        let (transaction, _) = service.store().share(org, &[]).await?;
        let is_staged = editions::touch(&transaction, org, &self.row.edition).await?;
        is_staged.then_some(transaction).ok_or_else(given_up)
    }

    pub async fn publish(self, writer: &SharedWriter, old: Option<&Row>) -> Result<Row> {
        let (db, org, mut row) = (writer.db(), writer.org(), self.row);
        if let Some((file, excerpts)) = self.unwritten {
            begin(db, org, &mut row).await?;
            editions::put_part(db, org, &row.edition, (0, file.as_slice())).await?;
            write_passages(db, org, &row, 0, excerpts).await?;
        }
        let mut entries = vec![added(&row)];
        if let Some(old) = old {
            row.id = old.id.clone();
            entries.push(Entry::Removed(old.edition.clone()));
            clearing::clear(writer, editions::discard(db, org, &[&old.edition]).await?).await?;
        }
        if !editions::publish(db, org, &row).await? {
            return Err(given_up());
        }
        log::append(db, org, entries).await?;
        rereading::queue(writer, &row).await?;
        meaning::queue::add(writer, &row.edition).await?;
        Ok(row)
    }
}

async fn begin(transaction: &Transaction, org: &Id, row: &mut Row) -> Result<()> {
    row.first_position = log::reserve(transaction, org, row.passages, |_| Vec::new()).await?;
    Ok(editions::stage(transaction, org, row).await?)
}

fn next_of(excerpts: &mut Excerpts) -> Result<Vec<Excerpt>> {
    excerpts.take(PASSAGES_AT_A_TIME).collect::<io::Result<_>>().map_err(reader_failure)
}

async fn write_passages(
    transaction: &Transaction,
    org: &Id,
    row: &Row,
    written: i64,
    excerpts: Vec<Excerpt>,
) -> Result<()> {
    let passage = |(excerpt, position): (Excerpt, i64)| passages::Passage {
        position,
        id: Id::random("psg"),
        base: row.base.clone(),
        edition: Some(row.edition.clone()),
        filed: Filed::default(),
        location: excerpt.location,
        context: excerpt.context,
        created_at: row.updated_at,
        expires_at: None,
        conversation: None,
        agent: None,
        sources: Json(Vec::new()),
        text: excerpt.text,
    };
    let rows = excerpts.into_iter().zip(row.first_position + written..).map(passage);
    Ok(passages::insert(transaction, org, rows).await?)
}

/// Has every node index a document, or index it again.
pub(crate) fn added(row: &Row) -> Entry {
    Entry::Added { base: row.base.clone(), item: row.edition.clone(), positions: positions(row) }
}

/// The same for one that has a new name, which is a part of what its vectors were made from.
pub(crate) async fn renamed(writer: &SharedWriter, row: &Row) -> Result<Entry> {
    vectors::forget(writer.db(), writer.org(), positions(row)).await?;
    Ok(added(row))
}

fn positions(row: &Row) -> Range<i64> {
    row.first_position..row.first_position + row.passages
}

fn given_up() -> Error {
    Error::Unavailable("saving the document stalled, so it was given up".into())
}

pub(super) fn spool(service: &Service) -> Result<std::fs::File> {
    tempfile::tempfile_in(&service.config().data).map_err(reader_failure)
}

pub(super) fn reader_failure(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::StorageFull => Error::StorageFull,
        _ => anyhow::Error::from(cause).context("the document reader cannot be run").into(),
    }
}

pub(crate) fn refusal(cause: viewshed_extract::Refusal) -> Refusal {
    Refusal::unprocessable(cause.code(), cause.to_string())
}

pub(crate) async fn remove(locked: &LockedBase<'_>, rows: &[Row]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    rows.iter().for_each(|row| locked.audit("document.deleted", &row.id));
    former::note(locked, rows, Fate::Deleted).await?;
    let (db, org) = (locked.writer.db(), locked.writer.org());
    let ids: Vec<_> = rows.iter().map(|row| &row.edition).collect();
    clearing::clear(locked.writer, editions::discard(db, org, &ids).await?).await?;
    let entries = ids.into_iter().cloned().map(Entry::Removed).collect();
    Ok(log::append(db, org, entries).await?)
}
