//! Ending what a restored organisation must not take up again.

use viewshed_core::{Id, Role, Timestamp};

use crate::agents::approvals::Approval;
use crate::agents::deliveries::UNFINISHED;
use crate::{Db, Json, Result, Transaction, sql};

/// Deletes every credential and returns their ids. Agents' signing keys go too, and the identity
/// provider's access tokens from before `now` are cut off.
pub async fn end_credentials(
    transaction: &Transaction,
    org: &Id,
    now: Timestamp,
) -> Result<Vec<Id>> {
    sql("UPDATE agents SET sealed_keys = NULL WHERE org = $1")
        .bind(org)
        .execute(transaction)
        .await?;
    let cut_off = sql("INSERT INTO sso_cutoffs (org, person, at)
         SELECT org, id, $2 FROM people WHERE org = $1
         ON CONFLICT (org, person) DO UPDATE SET at = excluded.at");
    cut_off.bind(org).bind(now).execute(transaction).await?;
    let delete = sql("DELETE FROM credentials WHERE org = $1 RETURNING id").bind(org);
    Ok(delete.all(transaction).await?.into_iter().map(|(id,)| id).collect())
}

/// Takes every delivery's authority away, and returns how many were unfinished.
pub async fn end_deliveries(transaction: &Transaction, org: &Id, now: Timestamp) -> Result<u64> {
    let expire = sql("UPDATE deliveries SET expires_at = $2 WHERE org = $1 AND expires_at > $2");
    expire.bind(org).bind(now).execute(transaction).await?;
    let cancel =
        sql(format!("UPDATE deliveries SET status = 'cancelled' WHERE org = $1 AND {UNFINISHED}"));
    cancel.bind(org).execute(transaction).await
}

/// Cancels pending approvals, makes approved ones unknown for `cause`, and returns both.
pub async fn end_approvals(
    transaction: &Transaction,
    org: &Id,
    cause: &str,
) -> Result<Vec<Approval>> {
    let end = sql("UPDATE approvals SET
             error = CASE state WHEN 'approved' THEN $2 END,
             state = CASE state WHEN 'approved' THEN 'unknown' ELSE 'cancelled' END
         WHERE org = $1 AND state IN ('pending', 'approved') RETURNING *");
    end.bind(org).bind(cause).all(transaction).await
}

/// The email of an active person who has the admin role themselves, the first admin if possible.
pub async fn an_admin(db: &Db, org: &Id) -> Result<Option<String>> {
    let query = sql("SELECT email, roles FROM people
         WHERE org = $1 AND roles <> '[]' AND NOT (suspended OR disabled OR removed)
         ORDER BY first_admin DESC, id");
    let holders: Vec<(String, Json<Vec<Id>>)> = query.bind(org).all(db).await?;
    Ok(holders.into_iter().find(|(_, roles)| roles.0.contains(&Role::ADMIN)).map(|found| found.0))
}
