//! The sources that bases are synced from.

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put};
use crate::{Db, Result, Transaction, Value, sql};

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
    pub synced_at: Option<Timestamp>,
    pub fresh_until: Timestamp,
    /// Whether its passages are kept out of the search indexes.
    pub withheld: bool,
    pub error: Option<String>,
    /// When someone last asked for a sync.
    pub asked_at: Option<Timestamp>,
}

pub async fn put(transaction: &Transaction, source: &Source) -> Result<()> {
    put!(transaction, "sources", IfTaken::Replace(&["org", "id"]), {
        org: &source.org,
        id: &source.id,
        base: &source.base,
        url: &source.url,
        tenant: &source.tenant,
        client_id: &source.client_id,
        sealed_secret: source.sealed_secret.as_slice(),
        drive: &source.drive,
        folder: &source.folder,
        interval_minutes: source.interval_minutes,
        created_at: source.created_at,
        delta_link: source.delta_link.as_ref(),
        synced_at: source.synced_at,
        fresh_until: source.fresh_until,
        withheld: source.withheld,
        error: source.error.as_ref(),
        asked_at: source.asked_at,
    })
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

/// The source that a job is for, in whatever base.
pub async fn of_job(db: &Db, org: &Id, id: &Id) -> Result<Option<Source>> {
    sql("SELECT * FROM sources WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
}

pub async fn delete(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM sources WHERE org = $1 AND id = $2");
    delete.bind(org).bind(id).execute(transaction).await.map(drop)
}

/// Returns their ids.
pub async fn delete_of_bases(
    transaction: &Transaction,
    org: &Id,
    bases: &[String],
) -> Result<Vec<Id>> {
    let delete = sql("DELETE FROM sources WHERE org = $1 AND base = ANY($2) RETURNING id");
    delete.bind(org).bind(Value::list(bases)).column(transaction).await
}
