//! The text of prompts and skills, and the files of skills and artifacts.

use viewshed_core::Id;

use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Result, Transaction, Value, sql};

/// PostgreSQL unpacks a file up to each slice, so they are few.
const SLICE_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct File {
    pub path: String,
    pub bytes: Vec<u8>,
}

pub async fn text(db: &Db, org: &Id, resource: &Id) -> Result<Option<String>> {
    let query = sql("SELECT text FROM contents WHERE org = $1 AND resource = $2");
    query.bind(org).bind(resource).value(db).await
}

/// The first `characters` of each text.
pub async fn heads(
    db: &Db,
    org: &Id,
    resources: &[&Id],
    characters: usize,
) -> Result<Vec<(Id, String)>> {
    let query = sql(format!(
        "SELECT resource, substr(text, 1, {characters}) FROM contents
         WHERE org = $1 AND resource = ANY($2) ORDER BY resource"
    ));
    query.bind(org).bind(Value::list(resources)).all(db).await
}

pub async fn put_text(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    text: &str,
) -> Result<()> {
    put!(transaction, "contents", IfTaken::Replace(&["org", "resource"]), {
        org: org,
        resource: resource,
        text: text,
    })
}

/// Each file's path and size, by path.
pub async fn file_sizes(db: &Db, org: &Id, resource: &Id) -> Result<Vec<(String, i64)>> {
    let query = sql("SELECT path, size FROM files WHERE org = $1 AND resource = $2 ORDER BY path");
    query.bind(org).bind(resource).all(db).await
}

/// Every file, by path.
pub async fn files(db: &Db, org: &Id, resource: &Id) -> Result<Vec<File>> {
    let from = "files WHERE org = $1 AND resource = $2 ORDER BY path";
    read_files(db, "path", from, [org.into(), resource.into()]).await
}

pub async fn file(db: &Db, org: &Id, resource: &Id, path: &str) -> Result<Option<File>> {
    let from = "files WHERE org = $1 AND resource = $2 AND path = $3";
    Ok(read_files(db, "path", from, [org.into(), resource.into(), path.into()]).await?.pop())
}

/// The `bytes` of each row of `from`, under the name in the column `name`, which no two share.
/// Read plainly, a file would be in memory three times at once.
pub(crate) async fn read_files(
    db: &Db,
    name: &str,
    from: &str,
    values: impl IntoIterator<Item = Value>,
) -> Result<Vec<File>> {
    if db.is_sqlite() {
        let query = sql(format!("SELECT {name} AS path, bytes FROM {from}"));
        return query.bind_all(values).all_decoded_last(db).await;
    }
    let query = sql(format!(
        "SELECT {name}, octet_length(bytes), substr(bytes,
         generate_series(1, GREATEST(octet_length(bytes), 1), {SLICE_BYTES}), {SLICE_BYTES})
         FROM {from}"
    ));
    let mut files: Vec<File> = Vec::new();
    let take = |(path, size, mut slice): (String, i32, Vec<u8>)| match files.last_mut() {
        Some(file) if file.path == path => file.bytes.extend(slice),
        _ => {
            slice.reserve_exact((size as usize).saturating_sub(slice.len()));
            files.push(File { path, bytes: slice });
        }
    };
    query.bind_all(values).each(db, take).await?;
    Ok(files)
}

pub async fn replace_files(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    files: Vec<File>,
) -> Result<()> {
    let delete = sql("DELETE FROM files WHERE org = $1 AND resource = $2");
    delete.bind(org).bind(resource).execute(transaction).await?;
    let rows = files.into_iter().map(|File { path, bytes }| {
        vec![org.into(), resource.into(), path.into(), bytes.len().into(), bytes.into()]
    });
    let columns = ["org", "resource", "path", "size", "bytes"];
    put_all(transaction, "files", IfTaken::Fail, &columns, rows).await
}
