//! The resources that each person has marked as seen, and the rosters that their rows share.

use std::collections::HashMap;

use viewshed_core::{Id, NewRoster, Seen};

use crate::rows::{IfTaken, put};
use crate::{Db, Hold, Result, Transaction, Value, sql};

/// One for everyone, so that no roster is deleted while another person comes to use it.
pub fn hold(org: &Id) -> Hold {
    Hold::named(org, &["news"])
}

pub async fn seen(db: &Db, org: &Id, person: &Id) -> Result<Seen> {
    let query = sql("SELECT granted, denied, resources, excepted FROM news_seen
         WHERE org = $1 AND person = $2");
    let row: Option<(String, String, String, String)> =
        query.bind(org).bind(person).optional(db).await?;
    let (granted, denied, resources, excepted) = row.unwrap_or_default();
    Ok(Seen { granted, denied, resources, excepted })
}

pub async fn set_seen(
    transaction: &Transaction,
    org: &Id,
    person: &Id,
    before: &Seen,
    after: Seen,
) -> Result<()> {
    let uses = before.rosters().map(|id| (id, -1)).chain(after.rosters().map(|id| (id, 1)));
    count_uses(transaction, org, uses.collect()).await?;
    put!(transaction, "news_seen", IfTaken::Replace(&["org", "person"]), {
        org: org,
        person: person,
        granted: after.granted,
        denied: after.denied,
        resources: after.resources,
        excepted: after.excepted,
    })
}

pub async fn clear_people(transaction: &Transaction, org: &Id, people: &[&Id]) -> Result<()> {
    let delete = sql("DELETE FROM news_seen WHERE org = $1 AND person = ANY($2)
         RETURNING granted || ' ' || denied");
    let rows: Vec<(String,)> = delete.bind(org).bind(Value::list(people)).all(transaction).await?;
    let rosters = rows.iter().flat_map(|(ids,)| ids.split_ascii_whitespace());
    count_uses(transaction, org, rosters.map(|id| (id, -1)).collect()).await
}

/// Each roster's id and resources.
pub async fn rosters(db: &Db, org: &Id, ids: &[String]) -> Result<Vec<(String, String)>> {
    let query = sql("SELECT id, resources FROM news_rosters WHERE org = $1 AND id = ANY($2)");
    query.bind(org).bind(Value::list(ids)).all(db).await
}

/// The id of each audience's newest roster.
pub async fn latest_rosters(
    db: &Db,
    org: &Id,
    audiences: &[String],
) -> Result<HashMap<String, String>> {
    let query = sql("SELECT audience, id FROM news_rosters WHERE org = $1 AND audience = ANY($2)");
    let rows: Vec<(String, String)> = query.bind(org).bind(Value::list(audiences)).all(db).await?;
    Ok(rows.into_iter().collect())
}

pub async fn add_rosters(transaction: &Transaction, org: &Id, new: Vec<NewRoster>) -> Result<()> {
    if new.is_empty() {
        return Ok(());
    }
    let retire =
        sql("UPDATE news_rosters SET audience = NULL WHERE org = $1 AND audience = ANY($2)");
    let audiences = Value::list(new.iter().map(|roster| &roster.audience));
    retire.bind(org).bind(audiences).execute(transaction).await?;
    for roster in new {
        put!(transaction, "news_rosters", IfTaken::Fail, {
            org: org,
            id: &roster.id,
            audience: roster.audience,
            uses: 0_i64,
            resources: roster.resources,
        })?;
    }
    Ok(())
}

/// Adds to each roster's count of the rows that name it, and deletes those that none does.
async fn count_uses(transaction: &Transaction, org: &Id, uses: Vec<(&str, i64)>) -> Result<()> {
    let (mut sums, mut by_sum) = (HashMap::<&str, i64>::new(), HashMap::<i64, Vec<&str>>::new());
    for (id, change) in uses {
        *sums.entry(id).or_default() += change;
    }
    for (id, sum) in sums.into_iter().filter(|(_, sum)| *sum != 0) {
        by_sum.entry(sum).or_default().push(id);
    }
    for (sum, ids) in by_sum {
        let add = sql("UPDATE news_rosters SET uses = uses + $3 WHERE org = $1 AND id = ANY($2)");
        add.bind(org).bind(Value::list(&ids)).bind(sum).execute(transaction).await?;
        if sum < 0 {
            let delete =
                sql("DELETE FROM news_rosters WHERE org = $1 AND id = ANY($2) AND uses = 0");
            delete.bind(org).bind(Value::list(&ids)).execute(transaction).await?;
        }
    }
    Ok(())
}
