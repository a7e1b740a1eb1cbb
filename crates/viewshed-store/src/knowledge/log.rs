//! The order of an organisation's passages and removals. Writers hold the organisation's lock.

use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use crate::{Db, Hold, Json, Result, Transaction, sql};

/// An index that is further behind than this is rebuilt.
const KEPT_POSITIONS: i64 = 1_000_000;

/// The latest entry. Its stamp is random, which tells it from one of another history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, sqlx::FromRow)]
pub struct Head {
    pub position: i64,
    pub stamp: i64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    /// A document or a statement.
    Item(Id),
    Base(String),
}

/// What a shared transaction holds in order to change an organisation's knowledge.
pub fn hold(org: &Id) -> Hold {
    Hold::named(org, &["knowledge"])
}

pub async fn head(db: &Db, org: &Id) -> Result<Head> {
    let query = sql(
        "SELECT position, stamp FROM passage_log WHERE org = $1 ORDER BY position DESC LIMIT 1",
    );
    Ok(query.bind(org).optional(db).await?.unwrap_or_default())
}

/// Logs the removals, and returns the first of `added` positions for passages that follow them.
pub async fn append(
    transaction: &Transaction,
    org: &Id,
    removals: &[Removal],
    added: usize,
) -> Result<i64> {
    let first = head(transaction, org).await?.position + 1;
    let insert =
        sql("INSERT INTO passage_log (org, position, stamp, removals) VALUES ($1, $2, $3, $4)");
    let insert = insert.bind(org).bind(first + added as i64).bind(rand::random::<i64>());
    insert.bind(Json(removals)).execute(transaction).await?;
    let prune = sql("DELETE FROM passage_log WHERE org = $1 AND position < $2");
    prune.bind(org).bind(first - KEPT_POSITIONS).execute(transaction).await?;
    Ok(first)
}

/// The removals after `head`. None if that entry was pruned, or belongs to another history.
pub async fn removals_since(db: &Db, org: &Id, head: Head) -> Result<Option<Vec<Removal>>> {
    let query = sql("SELECT position, stamp, removals FROM passage_log
         WHERE org = $1 AND position >= $2 ORDER BY position");
    let rows: Vec<(i64, i64, Json<Vec<Removal>>)> =
        query.bind(org).bind(head.position).all(db).await?;
    let mut rows = rows.into_iter();
    let follows = rows.next().is_some_and(|(position, stamp, _)| Head { position, stamp } == head);
    Ok(follows.then(|| rows.flat_map(|(.., Json(removals))| removals).collect()))
}
