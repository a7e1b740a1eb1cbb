//! Excerpts and statements.

use viewshed_core::{Id, Timestamp};

use super::sources::FRESH_FOR;
use crate::rows::{IfTaken, put_all};
use crate::{Db, Json, Result, Sql, Transaction, Value, sql};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Passage {
    pub position: i64,
    pub id: Id,
    pub base: String,
    pub document: Option<Id>,
    /// Read from the document's row.
    pub document_name: Option<String>,
    pub location: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub conversation: Option<String>,
    pub agent: Option<Id>,
    pub sources: Json<Vec<Id>>,
    pub text: String,
}

const COLUMNS: [&str; 12] = [
    "org",
    "position",
    "id",
    "base",
    "document",
    "location",
    "created_at",
    "expires_at",
    "conversation",
    "agent",
    "sources",
    "text",
];

fn select(org: &Id, rest: &str) -> Sql {
    sql(format!(
        "SELECT *, (SELECT name FROM documents d WHERE d.org = p.org AND d.id = p.document) AS document_name
         FROM passages p WHERE org = $1 AND {rest}"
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
            passage.document.as_ref().into(),
            passage.location.into(),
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
    select(org, "id = $2").bind(&id).optional(db).await
}

/// A condition on a passage: its document comes from no source `s` that passes `test`.
fn from_no_source(test: &str) -> String {
    format!(
        "NOT EXISTS (SELECT 1 FROM documents d JOIN sources s ON s.org = d.org AND s.id = d.source
         WHERE d.org = p.org AND d.id = p.document AND {test})"
    )
}

/// A search's hits, apart from those of a stale source.
pub async fn at_positions(db: &Db, org: &Id, positions: &[u64]) -> Result<Vec<Passage>> {
    if positions.is_empty() {
        return Ok(Vec::new());
    }
    let parameters: Vec<_> = (0..positions.len()).map(|at| format!("${}", at + 3)).collect();
    let is_fresh = from_no_source("COALESCE(s.synced_at, s.created_at) < $2");
    let query = select(org, &format!("position IN ({}) AND {is_fresh}", parameters.join(",")));
    let query = query.bind(Timestamp::now() - FRESH_FOR);
    query.bind_all(positions.iter().map(|&position| (position as i64).into())).all(db).await
}

/// The next passages that belong in a search index, in order.
pub async fn after(db: &Db, org: &Id, position: i64, limit: usize) -> Result<Vec<Passage>> {
    let rest =
        format!("position > $2 AND {} ORDER BY position LIMIT $3", from_no_source("s.withheld"));
    select(org, &rest).bind(position).bind(limit).all(db).await
}

/// Moves a document's passages to the unused positions from `first` on, so that indexes add them.
pub async fn renumber(
    transaction: &Transaction,
    org: &Id,
    document: &Id,
    first: i64,
) -> Result<()> {
    let Some(old) = of_document(transaction, org, document, 0, 1).await?.pop() else {
        return Ok(());
    };
    let update =
        sql("UPDATE passages SET position = position + $3 WHERE org = $1 AND document = $2");
    update.bind(org).bind(document).bind(first - old.position).execute(transaction).await.map(drop)
}

/// A document's passages from a position on, in order.
pub async fn of_document(
    db: &Db,
    org: &Id,
    document: &Id,
    from: i64,
    limit: usize,
) -> Result<Vec<Passage>> {
    let query = select(org, "document = $2 AND position >= $3 ORDER BY position LIMIT $4");
    query.bind(document).bind(from).bind(limit).all(db).await
}

/// The statements of one base that have not expired and whose list of sources is one of these.
pub struct Statements<'a> {
    pub org: &'a Id,
    pub base: &'a str,
    pub now: Timestamp,
    pub source_lists: Vec<Vec<Id>>,
}

impl Statements<'_> {
    const FILTER: &'static str = "document IS NULL AND base = $2
         AND (expires_at IS NULL OR expires_at > $3) AND sources = ANY($4)";

    fn filter(&self, query: Sql) -> Sql {
        let lists = self.source_lists.iter().map(|list| serde_json::json!(list));
        query.bind(self.base).bind(self.now).bind(Value::list(lists))
    }

    pub async fn count(&self, db: &Db) -> Result<usize> {
        let query =
            sql(format!("SELECT COUNT(*) FROM passages WHERE org = $1 AND {}", Self::FILTER));
        self.filter(query.bind(self.org)).count(db).await
    }

    /// Newest first.
    pub async fn page(
        &self,
        db: &Db,
        after: Option<&(Timestamp, Id)>,
        skip: usize,
        limit: usize,
    ) -> Result<Vec<Passage>> {
        let rest = format!(
            "{} AND (created_at, id) < ($5, $6) ORDER BY created_at DESC, id DESC LIMIT $7 OFFSET $8",
            Self::FILTER
        );
        let (time, id) = after.map_or((i64::MAX, ""), |(time, id)| (time.micros(), id));
        let query = self.filter(select(self.org, &rest));
        query.bind(time).bind(id).bind(limit).bind(skip).all(db).await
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

/// Some expired statements of any organisation, as `(org, id)`.
pub async fn expired(db: &Db, now: Timestamp) -> Result<Vec<(Id, Id)>> {
    sql("SELECT org, id FROM passages WHERE expires_at <= $1 LIMIT 5000").bind(now).all(db).await
}

pub async fn delete(transaction: &Transaction, org: &Id, ids: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM passages WHERE org = $1 AND id = ANY($2)");
    delete.bind(org).bind(Value::list(ids)).execute(transaction).await.map(drop)
}
