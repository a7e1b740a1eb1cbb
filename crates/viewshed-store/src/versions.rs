//! The versions of prompts, skills and agents' instructions.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use crate::contents::read_files;
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Sql, Transaction, sql};

#[derive(sqlx::FromRow)]
pub struct Heading {
    pub version: i64,
    pub saved_at: Timestamp,
    pub saved_by: Option<Id>,
}

#[derive(sqlx::FromRow)]
pub struct Version {
    #[sqlx(flatten)]
    pub heading: Heading,
    pub text: String,
    /// None if they are the resource's present files, and their digests have yet to be taken.
    pub files: Option<Json<Vec<Entry>>>,
}

/// One of a skill's supporting files.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub size: i64,
    /// SHA-256, in hexadecimal.
    pub digest: String,
}

pub async fn headings(db: &Db, org: &Id, resource: &Id) -> Result<Vec<Heading>> {
    let query =
        sql("SELECT version, saved_at, saved_by FROM versions WHERE org = $1 AND resource = $2");
    query.bind(org).bind(resource).all(db).await
}

pub async fn get(db: &Db, org: &Id, resource: &Id, version: i64) -> Result<Option<Version>> {
    let query = sql("SELECT * FROM versions WHERE org = $1 AND resource = $2 AND version = $3");
    query.bind(org).bind(resource).bind(version).optional(db).await
}

pub async fn latest(db: &Db, org: &Id, resource: &Id) -> Result<Option<Version>> {
    let query = sql(
        "SELECT * FROM versions WHERE org = $1 AND resource = $2 ORDER BY version DESC LIMIT 1",
    );
    query.bind(org).bind(resource).optional(db).await
}

/// Adds a version, and drops what no longer belongs to the last `kept`.
pub async fn add(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    (heading, text, files): (&Heading, &str, &[Entry]),
    kept: i64,
) -> Result<()> {
    put!(transaction, "versions", IfTaken::Fail, {
        org: org,
        resource: resource,
        version: heading.version,
        saved_at: heading.saved_at,
        saved_by: heading.saved_by.as_ref(),
        files: Json(files),
        text: text,
    })?;
    if heading.version > kept {
        for (table, column) in [("versions", "version"), ("former_files", "last_version")] {
            let delete = sql(format!(
                "DELETE FROM {table} WHERE org = $1 AND resource = $2 AND {column} <= $3"
            ));
            delete
                .bind(org)
                .bind(resource)
                .bind(heading.version - kept)
                .execute(transaction)
                .await?;
        }
    }
    Ok(())
}

/// The write that gives a version its digests, unless it has them.
pub fn noting_files(org: &Id, resource: &Id, version: i64, files: &[Entry]) -> Sql {
    let update = sql("UPDATE versions SET files = $4
         WHERE org = $1 AND resource = $2 AND version = $3 AND files IS NULL");
    update.bind(org).bind(resource).bind(version).bind(Json(files))
}

/// Keeps the bytes of a present file, which `version` is the last to have.
pub async fn keep_file(
    transaction: &Transaction,
    org: &Id,
    resource: &Id,
    file: &Entry,
    version: i64,
) -> Result<()> {
    let copy = sql("INSERT INTO former_files (org, resource, digest, last_version, bytes)
         SELECT org, resource, $4, $5, bytes FROM files WHERE org = $1 AND resource = $2 AND path = $3
         ON CONFLICT (org, resource, digest) DO UPDATE SET last_version = excluded.last_version");
    let copy = copy.bind(org).bind(resource).bind(&file.path).bind(&file.digest).bind(version);
    copy.execute(transaction).await.map(drop)
}

pub async fn former_file(
    db: &Db,
    org: &Id,
    resource: &Id,
    digest: &str,
) -> Result<Option<Vec<u8>>> {
    let from = "former_files WHERE org = $1 AND resource = $2 AND digest = $3";
    let mut found =
        read_files(db, "digest", from, [org.into(), resource.into(), digest.into()]).await?;
    Ok(found.pop().map(|file| file.bytes))
}
