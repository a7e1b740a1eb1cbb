//! Replies that are still being written, as the nodes on one PostgreSQL pass them to each other.
//! Its table is unlogged there, and SQLite's one node keeps them in memory instead.

use viewshed_core::{Id, Timestamp};

use super::deliveries::{Delivery, OPEN};
use super::messages::Cited;
use crate::{Db, Json, Result, Store, Transaction, Value, sql};

/// Each draft is its delivery and its text. One whose delivery has gone or was cancelled is left out.
pub async fn put_all(
    transaction: &Transaction,
    org: &Id,
    drafts: Vec<(String, String)>,
) -> Result<()> {
    let (deliveries, texts) = drafts.into_iter().unzip();
    let upsert = sql("INSERT INTO drafts (org, delivery, id, text, expires_at)
         SELECT d.org, d.id, d.draft, new.text, d.expires_at FROM unnest($2, $3) AS new (delivery, text)
         JOIN deliveries d ON d.org = $1 AND d.id = new.delivery AND d.status <> 'cancelled'
         ORDER BY d.id
         ON CONFLICT (org, delivery) DO UPDATE SET text = excluded.text");
    let upsert = upsert.bind(org).bind(Value::List(deliveries)).bind(Value::List(texts));
    transaction.write_soon("drafts", upsert).await
}

/// Each is a delivery, and as JSON the passages that its draft's numbers stand for. They take the
/// place of refs, which a played agent has none of.
pub async fn put_citable(
    transaction: &Transaction,
    org: &Id,
    citable: Vec<(String, String)>,
) -> Result<()> {
    let (deliveries, lists) = citable.into_iter().unzip();
    let upsert = sql("INSERT INTO delivery_passages (org, delivery, ref, citation, expires_at)
         SELECT d.org, d.id, d.draft, new.list, d.expires_at FROM unnest($2, $3) AS new (delivery, list)
         JOIN deliveries d ON d.org = $1 AND d.id = new.delivery AND d.status <> 'cancelled'
         ORDER BY d.id
         ON CONFLICT (org, delivery, ref) DO UPDATE SET citation = excluded.citation");
    let upsert = upsert.bind(org).bind(Value::List(deliveries)).bind(Value::List(lists));
    transaction.write_soon("delivery_passages", upsert).await
}

pub async fn citable(db: &Db, org: &Id, delivery: &Delivery) -> Result<Vec<Cited>> {
    let query =
        sql("SELECT citation FROM delivery_passages WHERE org = $1 AND delivery = $2 AND ref = $3");
    let row: Option<(Json<Vec<Cited>>,)> =
        query.bind(org).bind(&delivery.id).bind(&delivery.draft).optional(db).await?;
    Ok(row.map(|(list,)| list.0).unwrap_or_default())
}

/// Its delivery and its text.
pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<(Id, String)>> {
    let query = sql("SELECT delivery, text FROM drafts WHERE org = $1 AND id = $2");
    query.bind(org).bind(id).optional(db).await
}

#[derive(sqlx::FromRow)]
pub struct Awaited {
    pub conversation: Id,
    pub draft: Id,
    pub is_stored: bool,
}

/// The deliveries whose reply may still come, oldest first.
pub async fn awaited(db: &Db, org: &Id, conversations: &[Id]) -> Result<Vec<Awaited>> {
    let query = sql(format!(
        "SELECT conversation, draft,
             EXISTS (SELECT 1 FROM drafts t WHERE t.org = d.org AND t.delivery = d.id) AS is_stored
         FROM deliveries d WHERE org = $1 AND conversation = ANY($3) AND {OPEN} AND expires_at > $2
         ORDER BY position"
    ));
    query.bind(org).bind(Timestamp::now()).bind(Value::list(conversations)).all(db).await
}

/// Deletes the drafts and refs of expired deliveries.
pub async fn prune(store: &Store, org: &Id, now: Timestamp) -> Result<()> {
    let (transaction, _) = store.share(org, &[]).await?;
    for table in ["drafts", "delivery_passages"] {
        let delete = sql(format!("DELETE FROM {table} WHERE org = $1 AND expires_at <= $2"));
        transaction.write_soon(table, delete.bind(org).bind(now)).await?;
    }
    transaction.commit().await
}
