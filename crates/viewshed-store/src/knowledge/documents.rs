//! Documents, each as its live edition.

use viewshed_core::{Id, Timestamp, fold};

use crate::{Db, Json, Result, Sql, Transaction, Value, sql};

/// Folding can lengthen a name, and PostgreSQL bounds what it indexes.
const FOLDED_CHARS: usize = 512;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Document {
    #[sqlx(rename = "public_id")]
    pub id: Id,
    /// What its passages and its file hang on. It never leaves the server.
    #[sqlx(rename = "id")]
    pub edition: Id,
    pub base: String,
    pub name: String,
    pub size: i64,
    pub digest: String,
    pub first_position: i64,
    pub passages: i64,
    pub updated_at: Timestamp,
    pub source: Option<Id>,
    pub source_item: Option<String>,
    /// Where a command found the file.
    pub folder: Option<String>,
    /// The version of the last reader that was tried on it.
    pub reader: i64,
    pub unread_pages: Json<Vec<u32>>,
    pub awaits_ocr: bool,
}

/// What documents are sorted and filtered by.
pub fn folded(name: &str) -> String {
    fold(name).chars().take(FOLDED_CHARS).collect()
}

fn select(org: &Id, rest: &str) -> Sql {
    sql(format!("SELECT * FROM documents WHERE org = $1 AND state = 'live' AND {rest}")).bind(org)
}

pub async fn by_id(db: &Db, org: &Id, base: &str, id: &str) -> Result<Option<Document>> {
    select(org, "base = $2 AND public_id = $3").bind(base).bind(id).optional(db).await
}

pub async fn by_ids(db: &Db, org: &Id, ids: &[&Id]) -> Result<Vec<Document>> {
    select(org, "public_id = ANY($2)").bind(Value::list(ids)).all(db).await
}

pub async fn by_edition(db: &Db, org: &Id, edition: &Id) -> Result<Option<Document>> {
    select(org, "id = $2").bind(edition).optional(db).await
}

pub async fn of_folder(db: &Db, org: &Id, base: &str, folder: &str) -> Result<Vec<Document>> {
    select(org, "base = $2 AND folder = $3").bind(base).bind(folder).all(db).await
}

pub async fn set_folder(
    transaction: &Transaction,
    org: &Id,
    edition: &Id,
    folder: &str,
) -> Result<()> {
    let update = sql("UPDATE documents SET folder = $3 WHERE org = $1 AND id = $2");
    update.bind(org).bind(edition).bind(folder).execute(transaction).await.map(drop)
}

pub async fn uploaded_as(db: &Db, org: &Id, base: &str, name: &str) -> Result<Option<Document>> {
    select(org, "base = $2 AND name = $3 AND source IS NULL")
        .bind(base)
        .bind(name)
        .optional(db)
        .await
}

pub async fn synced_from(db: &Db, org: &Id, source: &Id, item: &str) -> Result<Option<Document>> {
    select(org, "source = $2 AND source_item = $3").bind(source).bind(item).optional(db).await
}

pub async fn of_items(db: &Db, org: &Id, source: &Id, items: &[String]) -> Result<Vec<Document>> {
    let query = select(org, "source = $2 AND source_item = ANY($3)");
    query.bind(source).bind(Value::list(items)).all(db).await
}

pub async fn of_source(db: &Db, org: &Id, source: &Id) -> Result<Vec<Document>> {
    select(org, "source = $2").bind(source).all(db).await
}

/// The documents of one base whose names hold `text`.
pub struct Named<'a> {
    pub org: &'a Id,
    pub base: &'a str,
    pub text: &'a str,
}

impl Named<'_> {
    // Unlike LIKE, this has no wildcards to escape.
    const FILTER: &'static str =
        "base = $2 AND ($3 = '' OR replace(folded_name, $3, '') <> folded_name)";

    pub async fn count(&self, db: &Db) -> Result<usize> {
        let query = sql(format!(
            "SELECT COUNT(*) FROM documents WHERE org = $1 AND state = 'live' AND {}",
            Self::FILTER
        ));
        query.bind(self.org).bind(self.base).bind(fold(self.text)).count(db).await
    }

    /// By name, after the document with this name and id.
    pub async fn page(
        &self,
        db: &Db,
        after: Option<&(String, Id)>,
        skip: usize,
        limit: usize,
    ) -> Result<Vec<Document>> {
        let rest = format!(
            "{} AND (folded_name, public_id) > ($4, $5)
             ORDER BY folded_name, public_id LIMIT $6 OFFSET $7",
            Self::FILTER
        );
        let (name, id) = after.map_or((String::new(), ""), |(name, id)| (folded(name), id));
        let query = select(self.org, &rest).bind(self.base).bind(fold(self.text));
        query.bind(name).bind(id).bind(limit).bind(skip).all(db).await
    }
}

/// How many documents each of these bases has, if any.
pub async fn counts(db: &Db, org: &Id, bases: &[&Id]) -> Result<Vec<(Id, i64)>> {
    let query = sql("SELECT base, COUNT(*) FROM documents
         WHERE org = $1 AND state = 'live' AND base = ANY($2) GROUP BY base");
    query.bind(org).bind(Value::list(bases)).all(db).await
}

/// Returns the document, if that item has one.
pub async fn rename_synced(
    transaction: &Transaction,
    org: &Id,
    source: &Id,
    item: &str,
    name: &str,
) -> Result<Option<Document>> {
    let update = sql("UPDATE documents SET name = $4, folded_name = $5
         WHERE org = $1 AND state = 'live' AND source = $2 AND source_item = $3 RETURNING *");
    let update = update.bind(org).bind(source).bind(item).bind(name).bind(folded(name));
    update.optional(transaction).await
}
