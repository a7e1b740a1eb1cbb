//! How long conversations are kept. Reads leave out what is past its time, so none waits for the
//! deletion.

use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Transaction, sql};

/// A conversation that was last written in at or before this is gone. For a statement whose `$1`
/// is the organisation.
pub(super) const CUTOFF: &str = "COALESCE((SELECT CASE WHEN $now - days * 86400000000 > gone_until
    THEN $now - days * 86400000000 ELSE gone_until END FROM retention WHERE org = $1), 0)";

pub async fn days(db: &Db, org: &Id) -> Result<Option<u32>> {
    let found: Option<(Option<i64>,)> =
        sql("SELECT days FROM retention WHERE org = $1").bind(org).optional(db).await?;
    Ok(found.and_then(|(days,)| u32::try_from(days?).ok()))
}

/// What is gone by now stays gone, whatever the new period.
pub async fn set_days(transaction: &Transaction, org: &Id, days: Option<u32>) -> Result<()> {
    let upsert = sql(format!(
        "INSERT INTO retention (org, days, gone_until) VALUES ($1, $2, {CUTOFF})
         ON CONFLICT (org) DO UPDATE SET days = excluded.days, gone_until = excluded.gone_until"
    ));
    upsert.bind(org).bind(days).execute(transaction).await.map(drop)
}

/// How many conversations that are still kept were last written in by `moment`, and their messages.
pub async fn count_until(db: &Db, org: &Id, moment: Timestamp) -> Result<(i64, i64)> {
    let old =
        format!("FROM conversations WHERE org = $1 AND updated_at > {CUTOFF} AND updated_at <= $2");
    let query = sql(format!(
        "SELECT (SELECT COUNT(*) {old}),
             (SELECT COUNT(*) FROM messages WHERE org = $1 AND conversation IN (SELECT id {old}))"
    ));
    query.bind(org).bind(moment).one(db).await
}

/// Some of the conversations that are gone, and have yet to be deleted.
pub async fn gone(db: &Db, org: &Id, limit: usize) -> Result<Vec<Id>> {
    let query = sql(format!(
        "SELECT id FROM conversations WHERE org = $1 AND updated_at <= {CUTOFF} LIMIT $2"
    ));
    query.bind(org).bind(limit).column(db).await
}

/// Deletes it with all that is in it, unless a message arrived in its last moment.
pub async fn delete_if_gone(transaction: &Transaction, org: &Id, conversation: &Id) -> Result<()> {
    let delete = sql(format!(
        "DELETE FROM conversations WHERE org = $1 AND id = $2 AND updated_at <= {CUTOFF}"
    ));
    delete.bind(org).bind(conversation).execute(transaction).await.map(drop)
}
