//! Passages' vectors, and which passages still lack one. A writer has [`super::log::hold`].

use std::ops::Range;

use viewshed_core::{Id, Timestamp};

use super::log::Head;
use crate::rows::{IfTaken, put};
use crate::{Db, Result, Sql, Transaction, Value, sql};

/// Rows in one read.
const BLOCKS_AT_A_TIME: usize = 1_000;

/// Where a document `d`'s passages without a vector begin. `|| ''` keeps both planners on the
/// primary key.
const NEXT_OF_DOCUMENT: &str = "COALESCE((SELECT v.position + 1 FROM vectors v
     WHERE v.org = d.org AND v.position >= d.first_position
         AND v.position < d.first_position + d.passages AND v.space || '' = $2
     ORDER BY v.position DESC LIMIT 1), d.first_position)";

/// Whether the passage `p`, a statement, has no vector in the space that `parameter` names.
pub(super) fn statement_waits(parameter: &str) -> String {
    format!(
        "NOT EXISTS (SELECT 1 FROM vectors v
             WHERE v.org = p.org AND v.position = p.position AND v.space = {parameter})"
    )
}

/// One organisation's vectors in one space.
#[derive(Clone, Copy)]
pub struct Vectors<'a> {
    pub org: &'a Id,
    pub space: &'a Id,
}

/// The vectors of neighbouring passages, end to end.
#[derive(sqlx::FromRow)]
pub struct Block {
    /// The position of the first.
    pub start: i64,
    pub revision: i64,
    pub bytes: Vec<u8>,
}

/// A live edition or a statement whose passages from `start` up to `stop` have no vector.
#[derive(Debug, PartialEq, sqlx::FromRow)]
pub struct Waiting {
    pub item: Id,
    pub base: String,
    pub name: String,
    pub start: i64,
    pub stop: i64,
    pub written_at: Timestamp,
    /// Whether a sync or a folder brought it.
    pub is_bulk: bool,
}

impl Vectors<'_> {
    fn sql(self, text: impl Into<String>) -> Sql {
        sql(text.into()).bind(self.org).bind(self.space)
    }

    /// The passage log's head and the last revision of these vectors, in one round trip.
    pub async fn heads(self, db: &Db) -> Result<(Head, i64)> {
        let query = self.sql(
            "SELECT position, stamp,
                 COALESCE((SELECT revision FROM vector_heads WHERE space = $2 AND org = $1), 0)
             FROM passage_log WHERE org = $1 ORDER BY position DESC LIMIT 1",
        );
        let (position, stamp, revision) = query.optional(db).await?.unwrap_or_default();
        Ok((Head { position, stamp }, revision))
    }

    /// Revisions follow the clock, so that they also rise across a restore.
    pub async fn put(
        self,
        transaction: &Transaction,
        positions: Range<i64>,
        bytes: Vec<u8>,
    ) -> Result<()> {
        let upsert = self.sql(
            "INSERT INTO vector_heads (org, space, revision) VALUES ($1, $2, $3)
             ON CONFLICT (space, org) DO UPDATE SET revision = CASE
                 WHEN vector_heads.revision < excluded.revision THEN excluded.revision
                 ELSE vector_heads.revision + 1 END RETURNING revision",
        );
        let (revision,): (i64,) = upsert.bind(Timestamp::now()).one(transaction).await?;
        put!(transaction, "vectors", IfTaken::Fail, {
            org: self.org,
            position: positions.end - 1,
            space: self.space,
            passages: positions.end - positions.start,
            revision: revision,
            bytes: bytes,
        })
    }

    /// The next blocks that were stored after `revision`, in order, and whether more may follow.
    pub async fn after(self, db: &Db, revision: i64) -> Result<(Vec<Block>, bool)> {
        let query = self.sql(
            "SELECT position - passages + 1 AS start, revision, bytes FROM vectors
             WHERE space = $2 AND org = $1 AND revision > $3 ORDER BY revision LIMIT $4",
        );
        let blocks = query.bind(revision).bind(BLOCKS_AT_A_TIME).all(db).await?;
        let is_full = blocks.len() == BLOCKS_AT_A_TIME;
        Ok((blocks, is_full))
    }

    /// The positions that have a vector, in no order.
    pub async fn positions(self, db: &Db) -> Result<Vec<Range<i64>>> {
        let query =
            self.sql("SELECT position, passages FROM vectors WHERE space = $2 AND org = $1");
        let mut all = Vec::new();
        query.each(db, |(last, count): (i64, i64)| all.push(last + 1 - count..last + 1)).await?;
        Ok(all)
    }

    /// Those of `items` that wait, or else all that do.
    pub async fn waiting(self, db: &Db, items: Option<&[Id]>) -> Result<Vec<Waiting>> {
        let among = if items.is_some() { "AND id = ANY($3)" } else { "" };
        // With ids, `|| ''` keeps the planners off the indexes that hold every item.
        let (is_live, is_statement) = match items {
            Some(_) => ("state || '' = 'live'", "document || '' IS NULL"),
            None => ("state = 'live'", "document IS NULL"),
        };
        let query = self.sql(format!(
            "SELECT * FROM (
                 SELECT id AS item, base, name, {NEXT_OF_DOCUMENT} AS start,
                     first_position + passages AS stop, updated_at AS written_at,
                     (source IS NOT NULL OR folder IS NOT NULL) AS is_bulk
                 FROM documents d WHERE org = $1 AND {is_live} {among}) AS editions
             WHERE start < stop
             UNION ALL SELECT id, base, '', position, position + 1, created_at, FALSE
             FROM passages p WHERE org = $1 AND {is_statement} {among} AND {}",
            statement_waits("$2")
        ));
        query.bind_all(items.map(Value::list)).all(db).await
    }

    /// How many passages of a base's documents wait.
    pub async fn waiting_excerpts(self, db: &Db, base: &str) -> Result<usize> {
        let query = self.sql(format!(
            "SELECT CAST(COALESCE(SUM(first_position + passages - {NEXT_OF_DOCUMENT}), 0) AS BIGINT)
             FROM documents d WHERE org = $1 AND state = 'live' AND base = $3"
        ));
        query.bind(base).count(db).await
    }
}

/// Deletes an edition's vectors in every space, so that they are made again.
pub async fn forget(transaction: &Transaction, org: &Id, positions: Range<i64>) -> Result<()> {
    let delete = sql("DELETE FROM vectors WHERE org = $1 AND position >= $2 AND position < $3");
    delete.bind(org).bind(positions.start).bind(positions.end).execute(transaction).await.map(drop)
}
