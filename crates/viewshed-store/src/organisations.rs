//! Organisations, and the head of each one's log.

use viewshed_core::{Id, Timestamp};

use crate::log::Head;
use crate::{Db, Result, Transaction, Value, sql};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Organisation {
    pub id: Id,
    pub slug: String,
}

/// Returns false if the slug is taken.
pub async fn create(transaction: &Transaction, org: &Organisation, now: Timestamp) -> Result<bool> {
    let insert =
        sql("INSERT INTO organisations (id, slug, created_at, revision, stamp, audit_count)
         VALUES ($1, $2, $3, 0, 0, 0) ON CONFLICT (slug) DO NOTHING");
    Ok(insert.bind(&org.id).bind(&org.slug).bind(now).execute(transaction).await? == 1)
}

pub async fn all(db: &Db) -> Result<Vec<Organisation>> {
    sql("SELECT id, slug FROM organisations ORDER BY slug").all(db).await
}

pub async fn by_slug(db: &Db, slug: &str) -> Result<Option<Organisation>> {
    sql("SELECT id, slug FROM organisations WHERE slug = $1").bind(slug).optional(db).await
}

pub async fn by_id(db: &Db, id: &Id) -> Result<Option<Organisation>> {
    sql("SELECT id, slug FROM organisations WHERE id = $1").bind(id).optional(db).await
}

pub async fn head(db: &Db, org: &Id) -> Result<Option<Head>> {
    Ok(heads(db, &[org]).await?.pop().map(|(_, head)| head))
}

/// The heads of those of `orgs` that exist.
pub async fn heads(db: &Db, orgs: &[&Id]) -> Result<Vec<(Id, Head)>> {
    let query = match orgs {
        // The usual case, and a plan that neither database needs to think about.
        [org] => sql("SELECT id, revision, stamp FROM organisations WHERE id = $1").bind(*org),
        _ => sql("SELECT id, revision, stamp FROM organisations WHERE id = ANY($1)")
            .bind(Value::list(orgs)),
    };
    let rows: Vec<(Id, i64, i64)> = query.all(db).await?;
    Ok(rows.into_iter().map(|(org, revision, stamp)| (org, Head { revision, stamp })).collect())
}
