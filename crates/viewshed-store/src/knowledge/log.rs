//! The order in which an organisation's passages came and went. A writer has either [`hold`] or
//! the organisation to itself.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use crate::rows::{IfTaken, put};
use crate::{Db, Hold, Json, Result, Transaction, sql};

/// An index that is further behind than this is rebuilt.
const KEPT_POSITIONS: i64 = 1_000_000;
const PRUNED_EVERY: i64 = 1_000;

/// The latest entry. Its stamp is random, which tells it from one of another history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, sqlx::FromRow)]
pub struct Head {
    pub position: i64,
    pub stamp: i64,
}

/// An item is an edition or a statement.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The item's passages are to be indexed, or indexed again.
    Added { base: String, item: Id, positions: Range<i64> },
    #[serde(rename = "item")]
    Removed(Id),
    #[serde(rename = "base")]
    BaseEmptied(String),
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

pub async fn append(transaction: &Transaction, org: &Id, entries: Vec<Entry>) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    reserve(transaction, org, 0, |_| entries).await.map(drop)
}

/// Sets `count` positions aside for passages, logs the entries that are made from them, and
/// returns the first.
pub async fn reserve(
    transaction: &Transaction,
    org: &Id,
    count: i64,
    entries: impl FnOnce(Range<i64>) -> Vec<Entry>,
) -> Result<i64> {
    let first = head(transaction, org).await?.position + 1;
    if first / PRUNED_EVERY != (first + count + 1) / PRUNED_EVERY {
        let prune = sql("DELETE FROM passage_log WHERE org = $1 AND position < $2");
        prune.bind(org).bind(first - KEPT_POSITIONS).execute(transaction).await?;
    }
    put!(transaction, "passage_log", IfTaken::Fail, {
        org: org,
        position: first + count,
        stamp: rand::random::<i64>(),
        entries: Json(entries(first..first + count)),
    })?;
    Ok(first)
}

/// The entries after `head`. None if that was pruned, or belongs to another history.
pub async fn since(db: &Db, org: &Id, head: Head) -> Result<Option<Vec<Entry>>> {
    let query = sql("SELECT position, stamp, entries FROM passage_log
         WHERE org = $1 AND position >= $2 ORDER BY position");
    let rows: Vec<(i64, i64, Json<Vec<Entry>>)> =
        query.bind(org).bind(head.position).all(db).await?;
    let mut rows = rows.into_iter();
    let follows = rows.next().is_some_and(|(position, stamp, _)| Head { position, stamp } == head);
    Ok(follows.then(|| rows.flat_map(|(.., Json(entries))| entries).collect()))
}
