//! The files and folders of a source's library, and what became of each file.

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put_all};
use crate::{Db, Result, Transaction, Value, sql};

#[derive(Clone, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Item {
    pub id: String,
    pub parent: String,
    pub name: String,
    /// Changes with a file's content. A folder has none.
    pub version: Option<String>,
    pub size: i64,
    /// Below the source's folder. Only the files within it have one, and an outcome.
    pub path: Option<String>,
    pub outcome: Option<String>,
    pub detail: Option<String>,
    /// When its permissions were last read. None once it has changed.
    pub checked_at: Option<Timestamp>,
    /// A digest of a folder's permissions.
    pub grantees: Option<String>,
}

pub async fn all(db: &Db, org: &Id, source: &Id) -> Result<Vec<Item>> {
    let query = sql("SELECT * FROM source_items WHERE org = $1 AND source = $2");
    query.bind(org).bind(source).all(db).await
}

/// The files within the source's folder, by path, after the one with this path and id.
pub async fn files(
    db: &Db,
    org: &Id,
    source: &Id,
    (path, id): (String, String),
    skip: usize,
    limit: usize,
) -> Result<Vec<Item>> {
    let query = sql("SELECT * FROM source_items
         WHERE org = $1 AND source = $2 AND path IS NOT NULL AND (path, id) > ($3, $4)
         ORDER BY path, id LIMIT $5 OFFSET $6");
    query.bind(org).bind(source).bind(path).bind(id).bind(limit).bind(skip).all(db).await
}

/// How many files have each outcome.
pub async fn tally(db: &Db, org: &Id, source: &Id) -> Result<Vec<(String, i64)>> {
    let query = sql("SELECT outcome, COUNT(*) FROM source_items
         WHERE org = $1 AND source = $2 AND outcome IS NOT NULL GROUP BY outcome");
    query.bind(org).bind(source).all(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, source: &Id, items: Vec<Item>) -> Result<()> {
    let columns = [
        "org",
        "source",
        "id",
        "parent",
        "name",
        "version",
        "size",
        "path",
        "outcome",
        "detail",
        "checked_at",
        "grantees",
    ];
    let row = |item: Item| {
        vec![
            org.into(),
            source.into(),
            item.id.into(),
            item.parent.into(),
            item.name.into(),
            item.version.into(),
            item.size.into(),
            item.path.into(),
            item.outcome.into(),
            item.detail.into(),
            item.checked_at.into(),
            item.grantees.into(),
        ]
    };
    let rows = items.into_iter().map(row);
    put_all(transaction, "source_items", IfTaken::Replace(&columns[..3]), &columns, rows).await
}

pub async fn delete(
    transaction: &Transaction,
    org: &Id,
    source: &Id,
    ids: Vec<String>,
) -> Result<()> {
    let delete = sql("DELETE FROM source_items WHERE org = $1 AND source = $2 AND id = ANY($3)");
    delete.bind(org).bind(source).bind(Value::List(ids)).execute(transaction).await.map(drop)
}
