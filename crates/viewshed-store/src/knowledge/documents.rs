//! Documents and their original files.

use viewshed_core::{Id, Timestamp, fold};

use crate::{Db, Result, Sql, Transaction, Value, sql};

/// Folding can lengthen a name, and PostgreSQL bounds what it indexes.
const FOLDED_CHARS: usize = 512;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Document {
    pub id: Id,
    pub base: String,
    pub name: String,
    pub size: i64,
    pub digest: String,
    pub passages: i64,
    pub updated_at: Timestamp,
    pub source: Option<Id>,
    pub source_item: Option<String>,
}

/// What documents are sorted and filtered by.
pub fn folded(name: &str) -> String {
    fold(name).chars().take(FOLDED_CHARS).collect()
}

fn select(org: &Id, rest: &str) -> Sql {
    sql(format!("SELECT * FROM documents WHERE org = $1 AND {rest}")).bind(org)
}

pub async fn by_id(db: &Db, org: &Id, base: &str, id: &str) -> Result<Option<Document>> {
    select(org, "base = $2 AND id = $3").bind(base).bind(id).optional(db).await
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
        let query =
            sql(format!("SELECT COUNT(*) FROM documents WHERE org = $1 AND {}", Self::FILTER));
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
            "{} AND (folded_name, id) > ($4, $5) ORDER BY folded_name, id LIMIT $6 OFFSET $7",
            Self::FILTER
        );
        let (name, id) = after.map_or((String::new(), ""), |(name, id)| (folded(name), id));
        let query = select(self.org, &rest).bind(self.base).bind(fold(self.text));
        query.bind(name).bind(id).bind(limit).bind(skip).all(db).await
    }
}

/// How many documents each of these bases has, if any.
pub async fn counts(db: &Db, org: &Id, bases: &[&Id]) -> Result<Vec<(Id, i64)>> {
    let query =
        sql("SELECT base, COUNT(*) FROM documents WHERE org = $1 AND base = ANY($2) GROUP BY base");
    query.bind(org).bind(Value::list(bases)).all(db).await
}

pub async fn insert(
    transaction: &Transaction,
    org: &Id,
    document: &Document,
    file: Vec<u8>,
) -> Result<()> {
    sql("INSERT INTO documents
         (org, id, base, name, folded_name, size, digest, passages, updated_at, source, source_item)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)")
    .bind(org)
    .bind(&document.id)
    .bind(&document.base)
    .bind(&document.name)
    .bind(folded(&document.name))
    .bind(document.size)
    .bind(&document.digest)
    .bind(document.passages)
    .bind(document.updated_at)
    .bind(document.source.as_ref())
    .bind(document.source_item.as_ref())
    .execute(transaction)
    .await?;
    let insert = sql("INSERT INTO document_files (org, document, bytes) VALUES ($1, $2, $3)");
    insert.bind(org).bind(&document.id).bind(file).execute(transaction).await.map(drop)
}

pub async fn rename(transaction: &Transaction, org: &Id, id: &Id, name: &str) -> Result<()> {
    let update = sql("UPDATE documents SET name = $3, folded_name = $4 WHERE org = $1 AND id = $2");
    update.bind(org).bind(id).bind(name).bind(folded(name)).execute(transaction).await.map(drop)
}

pub async fn file(db: &Db, org: &Id, id: &Id) -> Result<Option<Vec<u8>>> {
    let from = "document_files WHERE org = $1 AND document = $2";
    let mut files =
        crate::contents::read_files(db, "document", from, [org.into(), id.into()]).await?;
    Ok(files.pop().map(|file| file.bytes))
}

/// Their files and passages go with them.
pub async fn delete(transaction: &Transaction, org: &Id, ids: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM documents WHERE org = $1 AND id = ANY($2)");
    delete.bind(org).bind(Value::list(ids)).execute(transaction).await.map(drop)
}
