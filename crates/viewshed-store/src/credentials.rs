//! What is known of credentials beyond the index: their use, and who has ever signed in.

use std::collections::HashMap;

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put};
use crate::{Db, Result, Store, Transaction, Value, sql};

pub async fn note_use(store: &Store, org: &Id, credential: &Id, at: Timestamp) -> Result<()> {
    let update = sql("UPDATE credentials SET last_used_at = $3 WHERE org = $1 AND id = $2");
    update.bind(org).bind(credential).bind(at).commit(store).await.map(drop)
}

/// When each of `credentials` was last used, if ever.
pub async fn last_uses(db: &Db, org: &Id, credentials: &[Id]) -> Result<HashMap<Id, Timestamp>> {
    let query = sql("SELECT id, last_used_at FROM credentials
         WHERE org = $1 AND id = ANY($2) AND last_used_at IS NOT NULL");
    Ok(query.bind(org).bind(Value::list(credentials)).all(db).await?.into_iter().collect())
}

pub async fn note_sign_in(
    transaction: &Transaction,
    org: &Id,
    person: &Id,
    at: Timestamp,
) -> Result<()> {
    put!(transaction, "first_sign_ins", IfTaken::Skip, { org: org, person: person, at: at })
}

pub async fn has_signed_in(db: &Db, org: &Id, person: &Id) -> Result<bool> {
    let query = sql("SELECT COUNT(*) FROM first_sign_ins WHERE org = $1 AND person = $2");
    Ok(query.bind(org).bind(person).count(db).await? > 0)
}

/// Notes that a key's acting as a person is audited `now`, unless it was after `since`. Returns the
/// time that then stands, and whether this call wrote it.
pub async fn note_acting(
    transaction: &Transaction,
    org: &Id,
    (key, person): (&Id, &Id),
    (since, now): (Timestamp, Timestamp),
) -> Result<(Timestamp, bool)> {
    let of_them = |statement| sql(statement).bind(org).bind(key).bind(person);
    let upsert = of_them(
        "INSERT INTO act_as_audits (org, credential, person, audited_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (org, credential, person) DO UPDATE SET audited_at = excluded.audited_at
         WHERE act_as_audits.audited_at <= $5",
    );
    if upsert.bind(now).bind(since).execute(transaction).await? > 0 {
        return Ok((now, true));
    }
    let query = "SELECT audited_at FROM act_as_audits
         WHERE org = $1 AND credential = $2 AND person = $3";
    let (earlier,) = of_them(query).one(transaction).await?;
    Ok((earlier, false))
}
