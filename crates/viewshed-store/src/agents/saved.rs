//! Artifacts whose file is an answer, and so follows that answer's sources.

use viewshed_core::Id;

use super::lineage::BEHIND;
use super::messages::Message;
use super::sources::{self, Sources};
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Transaction, sql};

/// Gives `artifact` the sources that `answer` has now.
pub async fn put(
    transaction: &Transaction,
    org: &Id,
    artifact: &Id,
    answer: &Message,
    revision: i64,
) -> Result<()> {
    put!(transaction, "saved_answers", IfTaken::Fail, {
        org: org, id: artifact, person: &answer.asker,
    })?;
    let copy = sql(format!(
        "{BEHIND} INSERT INTO saved_sources (org, answer, kind, source, item, revision)
         SELECT $1, $3, kind, source, '', MIN(revision) FROM delivery_sources
         WHERE org = $1 AND delivery = $2 GROUP BY kind, source
         UNION ALL SELECT $1, $3, 'resource', base, document, $4 FROM behind"
    ));
    let copy = copy.bind(org).bind(&answer.delivery).bind(artifact).bind(revision);
    copy.execute(transaction).await.map(drop)
}

/// Empty for an ordinary artifact.
pub async fn sources(db: &Db, org: &Id, artifact: &Id) -> Result<Sources> {
    let query = sql(format!(
        "SELECT {} FROM saved_answers d WHERE d.org = $1 AND d.id = $2",
        sources::of("saved_sources", "answer", "''")
    ));
    let found: Option<(Json<Sources>,)> = query.bind(org).bind(artifact).optional(db).await?;
    Ok(found.map(|(sources,)| sources.0).unwrap_or_default())
}

/// Makes it an ordinary artifact.
pub async fn forget(transaction: &Transaction, org: &Id, artifact: &Id) -> Result<()> {
    let delete = sql("DELETE FROM saved_answers WHERE org = $1 AND id = $2");
    delete.bind(org).bind(artifact).execute(transaction).await.map(drop)
}
