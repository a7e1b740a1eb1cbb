//! Which keyed requests were carried out.

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put};
use crate::{Db, Result, Store, Transaction, sql};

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
    put!(transaction, "receipts", IfTaken::Fail, {
        org: org,
        person: person,
        request_key: key,
        made: receipt.made.as_ref(),
        created_at: receipt.created_at,
    })
}

pub async fn delete_before(store: &Store, org: &Id, moment: Timestamp) -> Result<()> {
    let delete = sql("DELETE FROM receipts WHERE org = $1 AND created_at < $2");
    delete.bind(org).bind(moment).commit(store).await.map(drop)
}
