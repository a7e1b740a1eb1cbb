//! SharePoint sources, and the leases that let one node at a time sync each.

use std::time::Duration;

use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Sql, Transaction, sql};

/// A source is stale once it has had no successful sync for this long.
pub(super) const FRESH_FOR: Duration = Duration::from_secs(7 * 86_400);
/// `$1` is [`FRESH_FOR`] ago.
const IS_STALE: &str = "(COALESCE(synced_at, created_at) < $1)";

#[derive(Clone, sqlx::FromRow)]
pub struct Source {
    pub org: Id,
    pub id: Id,
    pub base: String,
    pub url: String,
    pub tenant: String,
    pub client_id: String,
    pub sealed_secret: Vec<u8>,
    pub drive: String,
    pub folder: String,
    pub interval_minutes: i64,
    pub created_at: Timestamp,
    pub delta_link: Option<String>,
    pub due_at: Timestamp,
    pub lease: Option<Id>,
    pub lease_until: Option<Timestamp>,
    pub synced_at: Option<Timestamp>,
    pub error: Option<String>,
    /// When someone last asked for a sync.
    pub asked_at: Option<Timestamp>,
}

impl Source {
    pub fn is_stale(&self, now: Timestamp) -> bool {
        self.synced_at.unwrap_or(self.created_at) < now - FRESH_FOR
    }
}

/// Adds a source, or changes its secret, its interval and when a sync was asked for.
pub async fn put(transaction: &Transaction, source: &Source) -> Result<()> {
    sql("INSERT INTO sources (org, id, base, url, tenant, client_id, sealed_secret, drive, folder,
             interval_minutes, created_at, due_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
         ON CONFLICT (org, id) DO UPDATE SET sealed_secret = $7, interval_minutes = $10,
             due_at = $12, asked_at = $12")
    .bind(&source.org)
    .bind(&source.id)
    .bind(&source.base)
    .bind(&source.url)
    .bind(&source.tenant)
    .bind(&source.client_id)
    .bind(source.sealed_secret.as_slice())
    .bind(&source.drive)
    .bind(&source.folder)
    .bind(source.interval_minutes)
    .bind(source.created_at)
    .bind(source.due_at)
    .execute(transaction)
    .await
    .map(drop)
}

/// Oldest first.
pub async fn of_base(db: &Db, org: &Id, base: &str) -> Result<Vec<Source>> {
    let query = sql("SELECT * FROM sources WHERE org = $1 AND base = $2 ORDER BY created_at, id");
    query.bind(org).bind(base).all(db).await
}

pub async fn by_id(db: &Db, org: &Id, base: &str, id: &str) -> Result<Option<Source>> {
    let query = sql("SELECT * FROM sources WHERE org = $1 AND base = $2 AND id = $3");
    query.bind(org).bind(base).bind(id).optional(db).await
}

pub async fn delete(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM sources WHERE org = $1 AND id = $2");
    delete.bind(org).bind(id).execute(transaction).await.map(drop)
}

/// The sources of any organisation, as `(org, id)`, that [`settle`] would change.
pub async fn to_settle(db: &Db, now: Timestamp) -> Result<Vec<(Id, Id)>> {
    let query = sql(format!("SELECT org, id FROM sources WHERE withheld <> {IS_STALE}"));
    query.bind(now - FRESH_FOR).all(db).await
}

/// Marks a stale source as withheld, or a fresh one as not. Returns the mark if it changed.
pub async fn settle(
    transaction: &Transaction,
    org: &Id,
    id: &Id,
    now: Timestamp,
) -> Result<Option<bool>> {
    let update = sql(format!(
        "UPDATE sources SET withheld = NOT withheld
         WHERE org = $2 AND id = $3 AND withheld <> {IS_STALE} RETURNING withheld"
    ));
    let changed = update.bind(now - FRESH_FOR).bind(org).bind(id).optional(transaction).await?;
    Ok(changed.map(|(withheld,)| withheld))
}

const CLAIMABLE: &str = "(lease IS NULL AND due_at <= $1) OR lease_until <= $1";

pub async fn any_due(db: &Db, now: Timestamp) -> Result<bool> {
    let query = sql(format!("SELECT COUNT(*) FROM sources WHERE {CLAIMABLE}"));
    Ok(query.bind(now).count(db).await? > 0)
}

/// Leases a source that is due, or whose node died. Its next run is set now, so that a request
/// made during this one is not lost.
pub async fn claim(
    transaction: &Transaction,
    now: Timestamp,
    until: Timestamp,
) -> Result<Option<Source>> {
    let update = sql(format!(
        "UPDATE sources SET lease = $2, lease_until = $3, due_at = $1 + interval_minutes * 60000000
         WHERE (org, id) IN (SELECT org, id FROM sources WHERE {CLAIMABLE}
             ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING *"
    ));
    update.bind(now).bind(&Id::random("lease")).bind(until).optional(transaction).await
}

/// An update that does nothing once the source is deleted, or leased to another node.
fn update_leased(source: &Source, assignments: &str) -> Sql {
    let text =
        format!("UPDATE sources SET {assignments} WHERE org = $1 AND id = $2 AND lease = $3");
    sql(text).bind(&source.org).bind(&source.id).bind(source.lease.as_ref())
}

/// Returns whether the lease is still held.
pub async fn renew(transaction: &Transaction, source: &Source, until: Timestamp) -> Result<bool> {
    Ok(update_leased(source, "lease_until = $4").bind(until).execute(transaction).await? == 1)
}

pub async fn set_delta_link(transaction: &Transaction, source: &Source, link: &str) -> Result<()> {
    update_leased(source, "delta_link = $4").bind(link).execute(transaction).await.map(drop)
}

/// Ends the lease with the time of success, or the cause of failure.
pub async fn finish(
    transaction: &Transaction,
    source: &Source,
    outcome: Result<Timestamp, String>,
) -> Result<()> {
    let update = update_leased(
        source,
        "lease = NULL, lease_until = NULL, synced_at = COALESCE($4, synced_at), error = $5",
    );
    let update = update.bind(outcome.as_ref().ok().copied()).bind(outcome.err());
    update.execute(transaction).await.map(drop)
}
