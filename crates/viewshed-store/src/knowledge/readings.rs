//! Reading a stored file again: which documents wait for that, and what becomes of their citations.

use viewshed_core::Id;

use super::documents::Document;
use super::editions::PASSAGES_AT_A_TIME;
use crate::rows::{IfTaken, put_all};
use crate::{Db, Json, Result, Sql, Transaction, sql};

/// What a node can do for a document.
#[derive(Clone, Copy)]
pub struct Readers {
    pub version: i64,
    pub has_ocr: bool,
}

impl Readers {
    const CAN_IMPROVE: &'static str = "(reader < $2 OR (awaits_ocr AND $3))";

    fn query(self, org: &Id, columns: &str, rest: &str) -> Sql {
        sql(format!("SELECT {columns} FROM documents WHERE org = $1 AND state = 'live' AND {rest}"))
            .bind(org)
            .bind(self.version)
            .bind(self.has_ocr)
    }

    /// The next documents that wait for these readers, in the order of their editions.
    pub async fn waiting(self, db: &Db, org: &Id, after: &str) -> Result<Vec<Document>> {
        let rest = format!("{} AND id > $4 ORDER BY id LIMIT 50", Self::CAN_IMPROVE);
        self.query(org, "*", &rest).bind(after).all(db).await
    }

    /// How many passages a base's documents have, and how many of the documents wait.
    pub async fn progress(self, db: &Db, org: &Id, base: &str) -> Result<(i64, i64)> {
        let columns = format!(
            "CAST(COALESCE(SUM(passages), 0) AS BIGINT), COUNT(*) FILTER (WHERE {})",
            Self::CAN_IMPROVE
        );
        self.query(org, &columns, "base = $4").bind(base).one(db).await
    }
}

/// Saves what was learnt of a document that keeps its passages.
pub async fn note_attempt(transaction: &Transaction, org: &Id, document: &Document) -> Result<()> {
    let update = sql("UPDATE documents SET reader = $3, unread_pages = $4, awaits_ocr = $5
         WHERE org = $1 AND id = $2");
    let update = update.bind(org).bind(&document.edition).bind(document.reader);
    let update = update.bind(Json(&document.unread_pages.0)).bind(document.awaits_ocr);
    update.execute(transaction).await.map(drop)
}

/// The position, id and text of an edition's next passages, even if it is only staged.
pub async fn texts(db: &Db, org: &Id, edition: &Id, from: i64) -> Result<Vec<(i64, Id, String)>> {
    let query = sql("SELECT position, id, text FROM passages
         WHERE org = $1 AND document = $2 AND position >= $3 ORDER BY position LIMIT $4");
    query.bind(org).bind(edition).bind(from).bind(PASSAGES_AT_A_TIME).all(db).await
}

/// The next ids that lead to an edition's passages, each with the position that it leads to.
pub async fn former(db: &Db, org: &Id, edition: &Id, after: &str) -> Result<Vec<(Id, i64)>> {
    let query = sql("SELECT id, position FROM former_passages
         WHERE org = $1 AND document = $2 AND id > $3 ORDER BY id LIMIT $4");
    query.bind(org).bind(edition).bind(after).bind(PASSAGES_AT_A_TIME).all(db).await
}

pub async fn put_former(
    transaction: &Transaction,
    org: &Id,
    edition: &Id,
    former: Vec<(Id, i64)>,
) -> Result<()> {
    let rows: Vec<_> = (former.iter())
        .map(|(id, position)| vec![org.into(), edition.into(), id.into(), (*position).into()])
        .collect();
    let columns = ["org", "document", "id", "position"];
    put_all(transaction, "former_passages", IfTaken::Fail, &columns, rows.into_iter()).await
}
