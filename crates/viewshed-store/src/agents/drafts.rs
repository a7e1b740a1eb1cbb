//! Replies that are still being written.

use viewshed_core::{Id, Timestamp};

use super::deliveries::{Delivery, Sources};
use crate::{Db, Json, Result, Transaction, Value, sql};

#[derive(sqlx::FromRow)]
pub struct Draft {
    pub id: Id,
    pub conversation: Id,
    pub text: String,
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
}

const JOINED: &str = "drafts t JOIN deliveries d ON d.org = t.org AND d.id = t.delivery
    WHERE t.org = $1 AND t.expires_at > $2";

pub async fn put(
    transaction: &Transaction,
    org: &Id,
    delivery: &Delivery,
    text: &str,
) -> Result<()> {
    let upsert = sql("INSERT INTO drafts (org, delivery, id, text, expires_at)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT (org, delivery) DO UPDATE SET text = excluded.text");
    let upsert = upsert.bind(org).bind(&delivery.id).bind(&delivery.draft).bind(text);
    upsert.bind(delivery.expires_at).execute(transaction).await.map(drop)
}

pub async fn get(db: &Db, org: &Id, id: &str) -> Result<Option<Draft>> {
    let query =
        sql(format!("SELECT t.id, d.conversation, t.text, d.sources FROM {JOINED} AND t.id = $3"));
    query.bind(org).bind(Timestamp::now()).bind(id).optional(db).await
}

/// The drafts whose reply may still come, as (conversation, draft), oldest first.
pub async fn open(db: &Db, org: &Id, conversations: &[Id]) -> Result<Vec<(Id, Id)>> {
    let query = sql(format!(
        "SELECT d.conversation, t.id FROM {JOINED} AND d.conversation = ANY($3)
         AND d.status IN ('queued', 'delivered') ORDER BY d.position"
    ));
    query.bind(org).bind(Timestamp::now()).bind(Value::list(conversations)).all(db).await
}
