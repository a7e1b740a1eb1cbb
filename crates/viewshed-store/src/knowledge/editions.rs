//! An edition's way from staged to live to gone, and its original file.

use viewshed_core::{Id, Timestamp};

use super::documents::{Document, folded};
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Snapshot, Transaction, Value, sql};

/// How much of a file one row holds.
pub const PART_BYTES: usize = 1 << 20;
/// How many passages one transaction writes or deletes.
pub const PASSAGES_AT_A_TIME: usize = 250;

/// Adds an edition that no reader sees yet.
pub async fn stage(transaction: &Transaction, org: &Id, document: &Document) -> Result<()> {
    put!(transaction, "documents", IfTaken::Fail, {
        org: org,
        id: &document.edition,
        public_id: &document.id,
        state: "staged",
        base: &document.base,
        name: &document.name,
        folded_name: folded(&document.name),
        size: document.size,
        digest: &document.digest,
        first_position: document.first_position,
        passages: document.passages,
        updated_at: Timestamp::now(),
        source: document.source.as_ref(),
        source_item: document.source_item.as_ref(),
        folder: document.folder.as_ref(),
        reader: document.reader,
        unread_pages: Json(&document.unread_pages.0),
        awaits_ocr: document.awaits_ocr,
    })
}

/// Notes that it is still being written. False if it has been given up.
pub async fn touch(transaction: &Transaction, org: &Id, edition: &Id) -> Result<bool> {
    let update =
        sql("UPDATE documents SET updated_at = $3 WHERE org = $1 AND id = $2 AND state = 'staged'");
    Ok(update.bind(org).bind(edition).bind(Timestamp::now()).execute(transaction).await? == 1)
}

/// Makes a staged edition live, under this id, name and time. False if it has been given up.
pub async fn publish(transaction: &Transaction, org: &Id, document: &Document) -> Result<bool> {
    let update = sql("UPDATE documents
         SET state = 'live', public_id = $3, name = $4, folded_name = $5, updated_at = $6
         WHERE org = $1 AND id = $2 AND state = 'staged'");
    let update = update.bind(org).bind(&document.edition).bind(&document.id).bind(&document.name);
    let update = update.bind(folded(&document.name)).bind(document.updated_at);
    Ok(update.execute(transaction).await? == 1)
}

/// Parts count from 0.
pub async fn put_part(
    transaction: &Transaction,
    org: &Id,
    edition: &Id,
    (part, bytes): (usize, &[u8]),
) -> Result<()> {
    if part == 0 {
        return put!(transaction, "document_files", IfTaken::Fail, {
            org: org, document: edition, bytes: bytes,
        });
    }
    put!(transaction, "document_file_parts", IfTaken::Fail, {
        org: org, document: edition, part: part, bytes: bytes,
    })
}

/// The original of a document that was found in the same snapshot.
pub async fn file(snapshot: &Snapshot, org: &Id, document: &Document) -> Result<Vec<u8>> {
    let (from, edition) = ("document_files WHERE org = $1 AND document = $2", &document.edition);
    let mut first =
        crate::contents::read_files(snapshot, "document", from, [org.into(), edition.into()])
            .await?;
    let mut bytes = first.pop().map(|file| file.bytes).unwrap_or_default();
    let rest = (document.size as usize).saturating_sub(bytes.len());
    if rest > 0 {
        bytes.reserve_exact(rest);
        let parts = sql(
            "SELECT bytes FROM document_file_parts WHERE org = $1 AND document = $2 ORDER BY part",
        );
        parts
            .bind(org)
            .bind(edition)
            .each(snapshot, |(part,): (Vec<u8>,)| bytes.extend(part))
            .await?;
    }
    Ok(bytes)
}

/// An edition that has just left readers' sight.
#[derive(sqlx::FromRow)]
pub struct Discarded {
    pub id: Id,
    pub passages: i64,
    pub size: i64,
}

async fn discard_where(
    transaction: &Transaction,
    org: &Id,
    test: &str,
    value: Value,
) -> Result<Vec<Discarded>> {
    let update = sql(format!(
        "UPDATE documents SET state = 'discarded' WHERE org = $1 AND {test}
         RETURNING id, passages, size"
    ));
    update.bind(org).bind(value).all(transaction).await
}

pub async fn discard(transaction: &Transaction, org: &Id, ids: &[&Id]) -> Result<Vec<Discarded>> {
    discard_where(transaction, org, "id = ANY($2)", Value::list(ids)).await
}

pub async fn discard_bases(
    transaction: &Transaction,
    org: &Id,
    bases: &[String],
) -> Result<Vec<Discarded>> {
    discard_where(transaction, org, "base = ANY($2) AND state = 'live'", Value::list(bases)).await
}

/// Gives up the new readings of a document that are being written.
pub async fn discard_staged(transaction: &Transaction, org: &Id, document: &Id) -> Result<()> {
    let test = "state <> 'live' AND state = 'staged' AND public_id = $2";
    discard_where(transaction, org, test, document.into()).await.map(drop)
}

/// Gives up those that have not been written to after `moment`.
pub async fn discard_abandoned(
    transaction: &Transaction,
    org: &Id,
    moment: Timestamp,
) -> Result<()> {
    let test = "state <> 'live' AND state = 'staged' AND updated_at <= $2";
    discard_where(transaction, org, test, moment.into()).await.map(drop)
}

/// When the staged edition that has been quiet for longest was last written to.
pub async fn quietest_staged(db: &Db, org: &Id) -> Result<Option<Timestamp>> {
    let query = sql("SELECT MIN(updated_at) FROM documents
         WHERE org = $1 AND state <> 'live' AND state = 'staged'");
    let (moment,) = query.bind(org).one(db).await?;
    Ok(moment)
}

/// Their files and passages go with them.
pub async fn delete(transaction: &Transaction, org: &Id, ids: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM documents WHERE org = $1 AND id = ANY($2)");
    delete.bind(org).bind(Value::list(ids)).execute(transaction).await.map(drop)
}

/// Deletes a little of what has been discarded. False if nothing was left.
pub async fn delete_some_discarded(transaction: &Transaction, org: &Id) -> Result<bool> {
    let some = sql("SELECT id FROM documents
         WHERE org = $1 AND state <> 'live' AND state = 'discarded' LIMIT 4");
    let ids: Vec<Id> = some.bind(org).column(transaction).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    for (table, key, most) in [
        ("passages", "position", PASSAGES_AT_A_TIME),
        ("former_passages", "document, id", PASSAGES_AT_A_TIME),
        ("document_file_parts", "document, part", 2),
    ] {
        let delete = sql(format!(
            "DELETE FROM {table} WHERE (org, {key}) IN
             (SELECT org, {key} FROM {table} WHERE org = $1 AND document = ANY($2) LIMIT {most})"
        ));
        if delete.bind(org).bind(Value::list(&ids)).execute(transaction).await? == most as u64 {
            return Ok(true);
        }
    }
    delete(transaction, org, &ids).await.map(|()| true)
}
