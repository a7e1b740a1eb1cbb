//! What is kept of documents that were deleted, replaced or recalled.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::documents::Document;
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Newest, Result, Transaction, Value, Word, sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Current,
    Replaced,
    Deleted,
    Recalled,
}

/// A document as it is now, or as it was when it met its fate.
#[derive(Clone, sqlx::FromRow)]
pub struct Trace {
    pub id: Id,
    /// None, like its digest, if it ended before these were kept.
    pub name: Option<String>,
    pub digest: Option<String>,
    pub source_item: Option<String>,
    pub fate: Word<Fate>,
    pub changed_at: Timestamp,
}

const FORMER: &str = "SELECT id, name, digest, source_item, fate, ended_at AS changed_at
    FROM former_documents WHERE org = $1 AND base = $2";
const CURRENT: &str = "SELECT public_id AS id, CAST(name AS TEXT) AS name, digest,
        CAST(source_item AS TEXT) AS source_item, 'current' AS fate, updated_at AS changed_at
    FROM documents WHERE org = $1 AND base = $2 AND state = 'live'";

/// The rows of a deleted base have gone with it, names and all.
const AUDITED: &str =
    "SELECT subject AS id, CAST(NULL AS TEXT) AS name, CAST(NULL AS TEXT) AS digest,
        CAST(NULL AS TEXT) AS source_item, MAX(at) AS changed_at,
        MAX(CASE action WHEN 'document.recalled' THEN 'recalled' ELSE 'deleted' END) AS fate
    FROM audit_entries WHERE org = $1 AND resource = $2 AND action || '' LIKE 'document.%'
    GROUP BY subject";

#[derive(Clone, Copy)]
pub enum Among {
    Current,
    Former,
    /// All that the audit trail knows the base to have had.
    Audited,
}

/// Some of a base's documents.
pub struct Traces<'a> {
    pub org: &'a Id,
    pub base: &'a Id,
    pub among: Among,
}

impl Traces<'_> {
    fn select(&self, columns: &str, rest: &str) -> crate::Sql {
        let rows = match self.among {
            Among::Current => CURRENT,
            Among::Former => FORMER,
            Among::Audited => AUDITED,
        };
        sql(format!("SELECT {columns} FROM ({rows}) AS t {rest}")).bind(self.org).bind(self.base)
    }

    pub async fn get(&self, db: &Db, id: &Id) -> Result<Option<Trace>> {
        self.select("*", "WHERE id = $3").bind(id).optional(db).await
    }

    pub async fn count(&self, db: &Db) -> Result<usize> {
        self.select("COUNT(*)", "").count(db).await
    }

    pub async fn page(&self, db: &Db, page: Newest<'_>) -> Result<Vec<Trace>> {
        let rest = "WHERE (changed_at, id) < ($3, $4) ORDER BY changed_at DESC, id DESC LIMIT $5 OFFSET $6";
        self.select("*", rest).bind_all(page.values()).all(db).await
    }
}

pub async fn note(
    transaction: &Transaction,
    org: &Id,
    documents: &[Document],
    fate: Fate,
    at: Timestamp,
) -> Result<()> {
    let row = |it: &Document| -> Vec<Value> {
        let file = [Some(&it.base), Some(&it.name), Some(&it.digest), it.source_item.as_ref()];
        let (key, end) = ([org.into(), (&it.id).into()], [Word(fate).into(), at.into()]);
        key.into_iter().chain(file.map(Value::from)).chain(end).collect()
    };
    let rows: Vec<_> = documents.iter().map(row).collect();
    let columns = ["org", "id", "base", "name", "digest", "source_item", "fate", "ended_at"];
    let taken = IfTaken::Replace(&columns[..2]);
    put_all(transaction, "former_documents", taken, &columns, rows.into_iter()).await
}

/// For a document that is former already. No sync will bring back a file with any of `marks`.
pub async fn note_recall(
    transaction: &Transaction,
    org: &Id,
    (base, document): (&Id, &Id),
    marks: Vec<String>,
    at: Timestamp,
) -> Result<()> {
    for mark in marks {
        put!(transaction, "recalled_files", IfTaken::Skip, {
            org: org, base: base, mark: mark, document: document,
        })?;
    }
    let update = sql("UPDATE former_documents SET fate = 'recalled', ended_at = $3
         WHERE org = $1 AND id = $2 AND fate <> 'recalled'");
    update.bind(org).bind(document).bind(at).execute(transaction).await.map(drop)
}

pub async fn is_recalled_file(db: &Db, org: &Id, base: &str, marks: Vec<String>) -> Result<bool> {
    let query =
        sql("SELECT COUNT(*) FROM recalled_files WHERE org = $1 AND base = $2 AND mark = ANY($3)");
    Ok(query.bind(org).bind(base).bind(Value::List(marks)).count(db).await? > 0)
}

/// The recalled documents, and the statements that were made from them.
pub async fn recalled(db: &Db, org: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT document FROM recalled_files WHERE org = $1
         UNION SELECT statement FROM statement_documents
         WHERE org = $1 AND document IN (SELECT document FROM recalled_files WHERE org = $1)");
    query.bind(org).column(db).await
}

/// How many recalls the organisation has had.
pub async fn recalls(db: &Db, org: &Id) -> Result<i64> {
    let query =
        sql("SELECT entries FROM audit_counts WHERE org = $1 AND action = 'document.recalled'");
    Ok(query.bind(org).value(db).await?.unwrap_or(0))
}

/// Gives a live document another id.
pub async fn reissue(transaction: &Transaction, org: &Id, edition: &Id, id: &Id) -> Result<()> {
    let update = sql("UPDATE documents SET public_id = $3 WHERE org = $1 AND id = $2");
    update.bind(org).bind(edition).bind(id).execute(transaction).await.map(drop)
}
