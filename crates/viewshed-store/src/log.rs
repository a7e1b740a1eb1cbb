//! The change log that every node's index follows.

use viewshed_core::{Change, Id};

use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Transaction, sql};

/// A node further behind than this many commits loads a snapshot.
const KEPT_COMMITS: i64 = 10_000;
/// So does one whose missed commits are longer than this together.
const BYTES_BEHIND: usize = 32 << 20;
const PRUNE_EVERY: i64 = 256;
/// A commit with more changes than this is not worth replaying.
pub const REPLAYED_CHANGES: usize = 25_000;
/// Nor is one whose changes are longer than this.
const REPLAYED_BYTES: usize = 8 << 20;

/// An organisation's latest commit. The stamp is random, so that the same revision in another
/// history, after a restore, is not taken for this one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, sqlx::FromRow)]
pub struct Head {
    pub revision: i64,
    pub stamp: i64,
}

pub struct Commit {
    pub head: Head,
    pub changes: Vec<Change>,
}

/// Logs a commit after `head`, which the transaction has locked, and returns the new head. Without
/// its `changes`, nodes load a snapshot.
pub async fn append(
    transaction: &Transaction,
    org: &Id,
    head: Head,
    changes: Option<&[Change]>,
) -> Result<Head> {
    let next = Head { revision: head.revision + 1, stamp: rand::random() };
    put!(transaction, "change_log", IfTaken::Fail, {
        org: org,
        revision: next.revision,
        previous_stamp: head.stamp,
        stamp: next.stamp,
        changes: changes.map(replayable).transpose()?.flatten(),
    })?;
    let advance = sql("UPDATE organisations SET revision = $2, stamp = $3 WHERE id = $1");
    let advance = advance.bind(org).bind(next.revision).bind(next.stamp);
    transaction.write_soon("organisations", advance).await?;
    if next.revision % PRUNE_EVERY == 0 {
        let prune = sql("DELETE FROM change_log WHERE org = $1 AND revision < $2");
        prune.bind(org).bind(next.revision - KEPT_COMMITS).execute(transaction).await?;
    }
    Ok(next)
}

fn replayable(changes: &[Change]) -> Result<Option<String>> {
    if changes.len() > REPLAYED_CHANGES {
        return Ok(None);
    }
    let mut json = String::from("[");
    for (place, change) in changes.iter().enumerate() {
        json.extend([if place == 0 { "" } else { "," }, &serde_json::to_string(change)?]);
        if json.len() > REPLAYED_BYTES {
            return Ok(None);
        }
    }
    Ok(Some(json + "]"))
}

/// The commits that follow `head`. None if they cannot be replayed from it: the log was pruned,
/// holds a very large commit or too much in all, or belongs to another history.
pub async fn since(db: &Db, org: &Id, mut head: Head) -> Result<Option<Vec<Commit>>> {
    type Row = (i64, i64, i64, Option<Json<Vec<Change>>>);
    let query = sql("SELECT revision, previous_stamp, stamp, CASE WHEN $3 >= (SELECT
         SUM(octet_length(changes)) FROM change_log WHERE org = $1 AND revision > $2) THEN changes END
         FROM change_log WHERE org = $1 AND revision > $2 ORDER BY revision");
    let rows: Vec<Row> = query.bind(org).bind(head.revision).bind(BYTES_BEHIND).all(db).await?;
    let follow = |(revision, previous_stamp, stamp, changes): Row| {
        let follows = Head { revision: revision - 1, stamp: previous_stamp } == head;
        head = Head { revision, stamp };
        changes.filter(|_| follows).map(|Json(changes)| Commit { head, changes })
    };
    Ok(rows.into_iter().map(follow).collect())
}
