//! Excerpts and statements.

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put_all};
use crate::{Db, Json, Newest, Result, Sql, Transaction, Value, sql};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Passage {
    pub position: i64,
    pub id: Id,
    pub base: String,
    /// None for a statement.
    #[sqlx(rename = "document")]
    pub edition: Option<Id>,
    #[sqlx(flatten)]
    pub filed: Filed,
    pub location: Option<String>,
    /// The sheet and headings above it.
    pub context: String,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub conversation: Option<String>,
    pub agent: Option<Id>,
    pub sources: Json<Vec<Id>>,
    pub text: String,
}

/// What is read with a passage, from the rows of its document and that one's source.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct Filed {
    pub document_id: Option<Id>,
    pub document_name: Option<String>,
    pub fresh_until: Option<Timestamp>,
    /// Whether it is kept out of the search indexes.
    pub withheld: bool,
}

const COLUMNS: [&str; 13] = [
    "org",
    "position",
    "id",
    "base",
    "document",
    "location",
    "context",
    "created_at",
    "expires_at",
    "conversation",
    "agent",
    "sources",
    "text",
];

/// Only the passages of a live edition can be read.
fn select(org: &Id, rest: &str) -> Sql {
    sql(format!(
        "SELECT p.*, d.public_id AS document_id, d.name AS document_name, s.fresh_until,
             COALESCE(s.withheld, FALSE) AS withheld
         FROM passages p LEFT JOIN documents d ON d.org = p.org AND d.id = p.document
             LEFT JOIN sources s ON s.org = d.org AND s.id = d.source
         WHERE p.org = $1 AND COALESCE(d.state, 'live') = 'live' AND {rest}"
    ))
    .bind(org)
}

pub async fn insert(
    transaction: &Transaction,
    org: &Id,
    passages: impl Iterator<Item = Passage> + Send,
) -> Result<()> {
    let row = |passage: Passage| {
        vec![
            org.into(),
            passage.position.into(),
            (&passage.id).into(),
            passage.base.into(),
            passage.edition.as_ref().into(),
            passage.location.into(),
            passage.context.into(),
            passage.created_at.into(),
            passage.expires_at.into(),
            passage.conversation.into(),
            passage.agent.as_ref().into(),
            passage.sources.into(),
            passage.text.into(),
        ]
    };
    put_all(transaction, "passages", IfTaken::Fail, &COLUMNS, passages.map(row)).await
}

pub async fn by_id(db: &Db, org: &Id, id: &str) -> Result<Option<Passage>> {
    // An id from a request's body could hold a NUL, which PostgreSQL refuses.
    let Ok(id) = Id::new(id) else { return Ok(None) };
    select(org, "p.id = $2").bind(&id).optional(db).await
}

/// The passage that has taken the place of one from an earlier reading of the same file.
pub async fn successor_of(db: &Db, org: &Id, id: &str) -> Result<Option<Passage>> {
    let Ok(id) = Id::new(id) else { return Ok(None) };
    let rest = "p.position IN (SELECT position FROM former_passages WHERE org = $1 AND id = $2)";
    select(org, rest).bind(&id).optional(db).await
}

/// In no order. The statement's text is always the same, so PostgreSQL prepares it once.
pub async fn at_positions(db: &Db, org: &Id, positions: &[i64]) -> Result<Vec<Passage>> {
    if positions.is_empty() {
        return Ok(Vec::new());
    }
    let numbers = if db.is_sqlite() {
        "IN (SELECT CAST(value AS INTEGER) FROM json_each($2))"
    } else {
        "= ANY(CAST($2 AS BIGINT[]))"
    };
    select(org, &format!("p.position {numbers}")).bind(Value::list(positions)).all(db).await
}

/// The next passages, in order.
pub async fn after(db: &Db, org: &Id, position: i64, limit: usize) -> Result<Vec<Passage>> {
    let query = select(org, "p.position > $2 ORDER BY p.position LIMIT $3");
    query.bind(position).bind(limit).all(db).await
}

/// An edition's passages from a position on, in order.
pub async fn of_edition(
    db: &Db,
    org: &Id,
    edition: &Id,
    from: i64,
    limit: usize,
) -> Result<Vec<Passage>> {
    let query = select(org, "p.document = $2 AND p.position >= $3 ORDER BY p.position LIMIT $4");
    query.bind(edition).bind(from).bind(limit).all(db).await
}

/// The statements of one base that have not expired and whose list of sources is one of these.
pub struct Statements<'a> {
    pub org: &'a Id,
    pub base: &'a str,
    pub now: Timestamp,
    pub source_lists: Vec<Vec<Id>>,
}

impl Statements<'_> {
    const FILTER: &'static str = "p.document IS NULL AND p.base = $2
         AND (p.expires_at IS NULL OR p.expires_at > $3) AND p.sources = ANY($4)";

    fn filter(&self, query: Sql) -> Sql {
        let lists = self.source_lists.iter().map(|list| serde_json::json!(list));
        query.bind(self.base).bind(self.now).bind(Value::list(lists))
    }

    pub async fn count(&self, db: &Db) -> Result<usize> {
        let query =
            sql(format!("SELECT COUNT(*) FROM passages p WHERE p.org = $1 AND {}", Self::FILTER));
        self.filter(query.bind(self.org)).count(db).await
    }

    /// Those that have no vector in `space`.
    pub async fn count_unembedded(&self, db: &Db, space: &Id) -> Result<usize> {
        let (filter, waits) = (Self::FILTER, super::vectors::statement_waits("$5"));
        let query = sql(format!(
            "SELECT COUNT(*) FROM passages p WHERE p.org = $1 AND {filter} AND {waits}"
        ));
        self.filter(query.bind(self.org)).bind(space).count(db).await
    }

    /// Newest first.
    pub async fn page(&self, db: &Db, page: Newest<'_>) -> Result<Vec<Passage>> {
        let rest = format!(
            "{} AND (p.created_at, p.id) < ($5, $6)
             ORDER BY p.created_at DESC, p.id DESC LIMIT $7 OFFSET $8",
            Self::FILTER
        );
        let query = self.filter(select(self.org, &rest));
        query.bind_all(page.values()).all(db).await
    }

    /// The newest of those that name no conversation, or this one.
    pub async fn newest_for(
        &self,
        db: &Db,
        conversation: &str,
        most: usize,
    ) -> Result<Vec<Passage>> {
        let rest = format!(
            "{} AND (p.conversation IS NULL OR p.conversation = $5)
             ORDER BY p.created_at DESC, p.id DESC LIMIT $6",
            Self::FILTER
        );
        self.filter(select(self.org, &rest)).bind(conversation).bind(most).all(db).await
    }
}

/// The different lists of sources among a base's statements.
pub async fn source_lists(db: &Db, org: &Id, base: &str) -> Result<Vec<Vec<Id>>> {
    let query = sql(
        "SELECT DISTINCT sources FROM passages WHERE org = $1 AND base = $2 AND document IS NULL",
    );
    let rows: Vec<(Json<Vec<Id>>,)> = query.bind(org).bind(base).all(db).await?;
    Ok(rows.into_iter().map(|(Json(list),)| list).collect())
}

/// Every statement that has sources, with them.
pub async fn sourced_statements(db: &Db, org: &Id) -> Result<Vec<(Id, Json<Vec<Id>>)>> {
    let query = sql(
        "SELECT id, sources FROM passages WHERE org = $1 AND document IS NULL AND sources <> '[]'",
    );
    query.bind(org).all(db).await
}

/// Deletes these bases' statements, and returns their ids.
pub async fn delete_statements_of(
    transaction: &Transaction,
    org: &Id,
    bases: &[String],
) -> Result<Vec<Id>> {
    let delete = sql(
        "DELETE FROM passages WHERE org = $1 AND document IS NULL AND base = ANY($2) RETURNING id",
    );
    delete.bind(org).bind(Value::list(bases)).column(transaction).await
}

pub async fn delete(transaction: &Transaction, org: &Id, ids: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM passages WHERE org = $1 AND id = ANY($2)");
    delete.bind(org).bind(Value::list(ids)).execute(transaction).await.map(drop)
}
