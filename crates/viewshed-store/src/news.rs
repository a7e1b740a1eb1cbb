//! The resources that each person has marked as seen.

use viewshed_core::Id;

use crate::rows::{IfTaken, put};
use crate::{Db, Hold, Result, Transaction, Value, sql};

pub fn hold(org: &Id, person: &Id) -> Hold {
    Hold::named(org, &["news", person])
}

/// Ids, with a space between them.
pub async fn seen(db: &Db, org: &Id, person: &Id) -> Result<String> {
    let query = sql("SELECT resources FROM news_seen WHERE org = $1 AND person = $2");
    let row: Option<(String,)> = query.bind(org).bind(person).optional(db).await?;
    Ok(row.unwrap_or_default().0)
}

pub async fn set_seen(transaction: &Transaction, org: &Id, person: &Id, ids: String) -> Result<()> {
    put!(transaction, "news_seen", IfTaken::Replace(&["org", "person"]), {
        org: org,
        person: person,
        resources: ids,
    })
}

pub async fn clear_people(transaction: &Transaction, org: &Id, people: &[&Id]) -> Result<()> {
    let delete = sql("DELETE FROM news_seen WHERE org = $1 AND person = ANY($2)");
    delete.bind(org).bind(Value::list(people)).execute(transaction).await.map(drop)
}
