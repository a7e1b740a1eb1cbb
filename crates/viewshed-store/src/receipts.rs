//! Which keyed requests were carried out.

use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Transaction, sql};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Receipt {
    pub made: Option<Id>,
    pub created_at: Timestamp,
}

pub async fn get(db: &Db, org: &Id, person: &Id, key: &str) -> Result<Option<Receipt>> {
    let query = sql("SELECT made, created_at FROM receipts
         WHERE org = $1 AND person = $2 AND request_key = $3");
    query.bind(org).bind(person).bind(key).optional(db).await
}

pub async fn insert(
    transaction: &Transaction,
    org: &Id,
    person: &Id,
    key: &str,
    receipt: &Receipt,
) -> Result<()> {
    let insert = sql("INSERT INTO receipts (org, person, request_key, made, created_at)
         VALUES ($1, $2, $3, $4, $5)");
    let insert = insert.bind(org).bind(person).bind(key).bind(receipt.made.as_ref());
    insert.bind(receipt.created_at).execute(transaction).await.map(drop)
}

pub async fn delete_before(transaction: &Transaction, org: &Id, moment: Timestamp) -> Result<()> {
    let delete = sql("DELETE FROM receipts WHERE org = $1 AND created_at < $2");
    delete.bind(org).bind(moment).execute(transaction).await.map(drop)
}
