//! The seals that chain the audit trail.

use viewshed_core::Id;

use crate::locks::Locks;
use crate::rows::{IfTaken, put_all};
use crate::{Db, Result, Store, sql};

const EXTENTS: &str = "SELECT id AS org, audit_count AS written,
    COALESCE((SELECT MAX(position) FROM audit_seals WHERE org = o.id), 0) AS sealed
    FROM organisations o";

#[derive(Clone, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Seal {
    pub position: i64,
    pub hash: Vec<u8>,
}

/// How far an organisation's trail has been written, and how far sealed.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Extent {
    pub org: Id,
    pub written: i64,
    pub sealed: i64,
}

pub async fn extents(db: &Db) -> Result<Vec<Extent>> {
    sql(EXTENTS).all(db).await
}

pub async fn extent(db: &Db, org: &Id) -> Result<Extent> {
    sql(format!("{EXTENTS} WHERE id = $1")).bind(org).one(db).await
}

/// The empty seal at position 0 if there is none yet.
pub async fn last_seal(db: &Db, org: &Id) -> Result<Seal> {
    let last = sql("SELECT position, hash FROM audit_seals WHERE org = $1
         ORDER BY position DESC LIMIT 1");
    Ok(last.bind(org).optional(db).await?.unwrap_or_default())
}

pub async fn seal_at(db: &Db, org: &Id, position: i64) -> Result<Option<Seal>> {
    let query = sql("SELECT position, hash FROM audit_seals WHERE org = $1 AND position = $2");
    query.bind(org).bind(position).optional(db).await
}

/// Returns false, and adds none, if another node has sealed any of these positions.
pub async fn add_seals(store: &Store, org: &Id, seals: Vec<Seal>) -> Result<bool> {
    let rows =
        seals.into_iter().map(|seal| vec![org.into(), seal.position.into(), seal.hash.into()]);
    let add = async {
        let (transaction, _) = store.begin_with(Locks::Minor).await?;
        put_all(&transaction, "audit_seals", IfTaken::Fail, &["org", "position", "hash"], rows)
            .await?;
        transaction.commit().await
    };
    match add.await {
        Err(error) if error.is_unique_violation() => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
