//! The text of prompts and skills, and the files of skills and artifacts.

use viewshed_core::Id;

use crate::{Db, Result, Transaction, sql};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct File {
    pub path: String,
    pub bytes: Vec<u8>,
}

pub async fn text(db: &Db, org: &Id, resource: &Id) -> Result<Option<String>> {
    let query = sql("SELECT text FROM contents WHERE org = $1 AND resource = $2");
    Ok(query.bind(org).bind(resource).optional(db).await?.map(|(text,)| text))
}

pub async fn put_text(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    text: &str,
) -> Result<()> {
    let upsert = sql("INSERT INTO contents (org, resource, text) VALUES ($1, $2, $3)
         ON CONFLICT (org, resource) DO UPDATE SET text = excluded.text");
    upsert.bind(org).bind(resource).bind(text).execute(transaction).await.map(drop)
}

/// Each file's path and size, by path.
pub async fn file_sizes(db: &Db, org: &Id, resource: &Id) -> Result<Vec<(String, i64)>> {
    let query = sql("SELECT path, size FROM files WHERE org = $1 AND resource = $2 ORDER BY path");
    query.bind(org).bind(resource).all(db).await
}

/// Every file, by path.
pub async fn files(db: &Db, org: &Id, resource: &Id) -> Result<Vec<File>> {
    let query = sql("SELECT path, bytes FROM files WHERE org = $1 AND resource = $2 ORDER BY path");
    query.bind(org).bind(resource).all_large(db).await
}

pub async fn file(db: &Db, org: &Id, resource: &Id, path: &str) -> Result<Option<File>> {
    let query = sql("SELECT path, bytes FROM files WHERE org = $1 AND resource = $2 AND path = $3");
    Ok(query.bind(org).bind(resource).bind(path).all_large(db).await?.pop())
}

pub async fn replace_files(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    files: Vec<File>,
) -> Result<()> {
    let of_resource = |statement| sql(statement).bind(org).bind(resource);
    of_resource("DELETE FROM files WHERE org = $1 AND resource = $2").execute(transaction).await?;
    for File { path, bytes } in files {
        let insert = of_resource(
            "INSERT INTO files (org, resource, path, size, bytes) VALUES ($1, $2, $3, $4, $5)",
        );
        insert.bind(path).bind(bytes.len()).bind(bytes).execute(transaction).await?;
    }
    Ok(())
}
