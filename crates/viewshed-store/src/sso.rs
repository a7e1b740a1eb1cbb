//! Identity providers, the accounts pinned to people, and the sign-ins that an admin should see.

use serde::Serialize;
use serde::de::DeserializeOwned;
use viewshed_core::{Id, Timestamp};

use crate::locks::Locks;
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Store, Transaction, Value, sql};

/// A provider's settings, and its sealed client secret.
pub async fn provider<S: DeserializeOwned + Send + Unpin>(
    db: &Db,
    org: &Id,
) -> Result<Option<(S, Option<Vec<u8>>)>> {
    let query = sql("SELECT settings, sealed_secret FROM sso_providers WHERE org = $1").bind(org);
    Ok(query.optional(db).await?.map(|(Json(settings), secret)| (settings, secret)))
}

pub async fn put_provider(
    transaction: &Transaction,
    org: &Id,
    (issuer, enabled): (&str, bool),
    settings: impl Serialize,
    sealed_secret: Option<Vec<u8>>,
) -> Result<()> {
    put!(transaction, "sso_providers", IfTaken::Replace(&["org"]), {
        org: org,
        issuer: issuer,
        enabled: enabled,
        settings: Json(settings),
        sealed_secret: sealed_secret,
    })
}

pub async fn delete_provider(transaction: &Transaction, org: &Id) -> Result<()> {
    sql("DELETE FROM sso_providers WHERE org = $1").bind(org).execute(transaction).await.map(drop)
}

/// Up to two organisations that have single sign-on on, with `issuer` if one is given: enough to
/// tell none, one and several apart.
pub async fn enabled_orgs(db: &Db, issuer: Option<&str>) -> Result<Vec<Id>> {
    let query = match issuer {
        Some(issuer) => {
            sql("SELECT org FROM sso_providers WHERE enabled AND issuer = $1 LIMIT 2").bind(issuer)
        }
        None => sql("SELECT org FROM sso_providers WHERE enabled LIMIT 2"),
    };
    query.column(db).await
}

pub async fn pinned_person(db: &Db, org: &Id, issuer: &str, subject: &str) -> Result<Option<Id>> {
    let query = sql("SELECT person FROM sso_pins WHERE org = $1 AND issuer = $2 AND subject = $3");
    query.bind(org).bind(issuer).bind(subject).value(db).await
}

/// The issuer and subject that a person is pinned to.
pub async fn pin_of(db: &Db, org: &Id, person: &Id) -> Result<Option<(String, String)>> {
    let query = sql("SELECT issuer, subject FROM sso_pins WHERE org = $1 AND person = $2");
    query.bind(org).bind(person).optional(db).await
}

pub async fn pin(
    transaction: &Transaction,
    org: &Id,
    person: &Id,
    issuer: &str,
    subject: &str,
) -> Result<()> {
    put!(transaction, "sso_pins", IfTaken::Replace(&["org", "person"]), {
        org: org,
        person: person,
        issuer: issuer,
        subject: subject,
    })
}

pub async fn unpin(transaction: &Transaction, org: &Id, people: &[&Id]) -> Result<()> {
    let delete = sql("DELETE FROM sso_pins WHERE org = $1 AND person = ANY($2)");
    delete.bind(org).bind(Value::list(people)).execute(transaction).await.map(drop)
}

/// Returns how many pins there were.
pub async fn unpin_all(transaction: &Transaction, org: &Id) -> Result<u64> {
    sql("DELETE FROM sso_pins WHERE org = $1").bind(org).execute(transaction).await
}

/// The groups that stand for some of `values`.
pub async fn groups_for(db: &Db, org: &Id, values: &[String]) -> Result<Vec<(String, Id)>> {
    let query = sql("SELECT value, group_id FROM sso_groups WHERE org = $1 AND value = ANY($2)");
    query.bind(org).bind(Value::list(values)).all(db).await
}

/// Every group that a claim has made.
pub async fn groups(db: &Db, org: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT group_id FROM sso_groups WHERE org = $1").bind(org);
    query.column(db).await
}

pub async fn put_group(transaction: &Transaction, org: &Id, value: &str, group: &Id) -> Result<()> {
    put!(transaction, "sso_groups", IfTaken::Replace(&["org", "value"]), {
        org: org,
        value: value,
        group_id: group,
    })
}

pub async fn cut_off(
    transaction: &Transaction,
    org: &Id,
    people: &[&Id],
    at: Timestamp,
) -> Result<()> {
    let upsert = sql("INSERT INTO sso_cutoffs (org, person, at)
         SELECT org, id, $3 FROM people WHERE org = $1 AND id = ANY($2)
         ON CONFLICT (org, person) DO UPDATE SET at = excluded.at");
    upsert.bind(org).bind(Value::list(people)).bind(at).execute(transaction).await.map(drop)
}

pub async fn cutoff(db: &Db, org: &Id, person: &Id) -> Result<Option<Timestamp>> {
    let query = sql("SELECT at FROM sso_cutoffs WHERE org = $1 AND person = $2");
    query.bind(org).bind(person).value(db).await
}

/// Adds an attempt, and keeps only the `most` newest with its outcome.
pub async fn add_attempt(
    store: &Store,
    org: &Id,
    (id, at): (&Id, Timestamp),
    outcome: &str,
    attempt: impl Serialize,
    most: usize,
) -> Result<()> {
    let (transaction, _) = store.begin_with(Locks::Minor).await?;
    put!(&transaction, "sso_attempts", IfTaken::Fail, {
        org: org,
        id: id,
        at: at,
        outcome: outcome,
        attempt: Json(attempt),
    })?;
    let prune = sql("DELETE FROM sso_attempts WHERE org = $1 AND outcome = $2 AND id NOT IN
         (SELECT id FROM sso_attempts WHERE org = $1 AND outcome = $2 ORDER BY at DESC LIMIT $3)");
    prune.bind(org).bind(outcome).bind(most).execute(&transaction).await?;
    transaction.commit().await
}

/// Newest first.
pub async fn attempts<A: DeserializeOwned + Send + Unpin>(db: &Db, org: &Id) -> Result<Vec<A>> {
    let query = sql("SELECT attempt FROM sso_attempts WHERE org = $1 ORDER BY at DESC, id DESC");
    Ok(query.bind(org).all(db).await?.into_iter().map(|(Json(attempt),)| attempt).collect())
}
