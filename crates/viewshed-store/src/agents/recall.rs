//! Finding all that drew on a document, and erasing its text.

use viewshed_core::{Id, Timestamp};

use super::approvals::Approval;
use crate::{Db, Result, Transaction, Value, sql};

/// A delivery that drew on the document.
#[derive(sqlx::FromRow)]
pub struct Drawn {
    pub id: Id,
    pub agent: Id,
    pub conversation: Id,
    pub was_sent: bool,
    /// By the recall of this document, or of another.
    pub is_erased: bool,
    pub is_answered: bool,
    pub is_open: bool,
    pub expires_at: Option<Timestamp>,
    /// The calls that it has made to apps.
    pub app_calls: i64,
}

impl Drawn {
    pub fn is_live(&self) -> bool {
        self.expires_at.is_some_and(|end| end > Timestamp::now())
    }
}

pub struct Reach {
    pub deliveries: Vec<Drawn>,
    /// Those that have not been forgotten.
    pub statements: Vec<Id>,
    pub artifacts: Vec<Id>,
    /// These three drew on the base before documents were recorded.
    pub untraced_answers: usize,
    pub untraced_statements: usize,
    pub untraced_artifacts: usize,
}

/// A condition on an answer `m`. Unlike LIKE, this has no wildcards to escape.
const CITES: &str = "replace(m.citations, $3, '') <> m.citations";
const UNTRACED: &str = "FROM messages m WHERE m.org = $1 AND m.author IS NULL AND m.delivery IN (
    SELECT delivery FROM delivery_sources WHERE org = $1 AND source = $2 AND revision = 0)";

fn is_erased(delivery: &str) -> String {
    format!(
        "EXISTS (SELECT 1 FROM delivery_sources
         WHERE org = $1 AND delivery = {delivery} AND kind = 'gone' AND source = 'recalled')"
    )
}

pub async fn reach(db: &Db, org: &Id, base: &Id, document: &Id) -> Result<Reach> {
    let of_it = |text: String| sql(text).bind(org).bind(document);
    let made = "SELECT statement FROM statement_documents WHERE org = $1 AND document = $2";
    let mut items: Vec<Id> = of_it(made.into()).column(db).await?;
    items.push(document.clone());
    let drawn = sql(format!(
        "WITH RECURSIVE reached (id) AS (
             SELECT delivery FROM delivery_sources WHERE org = $1 AND item <> '' AND item = ANY($4)
             UNION SELECT m.delivery {UNTRACED} AND {CITES}
             UNION SELECT l.delivery FROM reached
                 JOIN answer_links l ON l.org = $1 AND l.earlier = reached.id)
         SELECT id, agent, conversation, expires_at, attempts > 0 AS was_sent, {} AS is_erased,
             status IN ('queued', 'delivered') AS is_open,
             EXISTS (SELECT 1 FROM messages
                 WHERE org = $1 AND delivery = d.id AND author IS NULL) AS is_answered,
             (SELECT COUNT(*) FROM approvals
                 WHERE org = $1 AND delivery = d.id AND started AND NOT is_memory) AS app_calls
         FROM deliveries d WHERE org = $1 AND id IN (SELECT id FROM reached)",
        is_erased("d.id")
    ));
    let drawn = drawn.bind(org).bind(base).bind(document).bind(Value::list(items));
    let deliveries: Vec<Drawn> = drawn.all(db).await?;
    let kept = format!("SELECT id FROM passages WHERE org = $1 AND id IN ({made})");
    let saved = "SELECT answer FROM saved_sources WHERE org = $1 AND item = $2";

    let of_base = |text: String| sql(text).bind(org).bind(base);
    let answers = format!(
        "SELECT COUNT(*) {UNTRACED} AND NOT m.delivery = ANY($3) AND NOT {}",
        is_erased("m.delivery")
    );
    let reached = Value::list(deliveries.iter().map(|it| &it.id));
    let statements = "SELECT COUNT(*) FROM passages p WHERE org = $1 AND document IS NULL
         AND replace(sources, '\"' || $2 || '\"', '') <> sources AND NOT EXISTS (
             SELECT 1 FROM statement_documents WHERE org = $1 AND statement = p.id AND base = $2)";
    let artifacts = "SELECT COUNT(*) FROM (SELECT answer FROM saved_sources
         WHERE org = $1 AND kind = 'resource' AND source = $2
         GROUP BY answer HAVING MAX(length(item)) = 0) AS untraced";
    Ok(Reach {
        statements: of_it(kept).column(db).await?,
        artifacts: of_it(saved.into()).column(db).await?,
        untraced_answers: of_base(answers).bind(reached).count(db).await?,
        untraced_statements: of_base(statements.into()).count(db).await?,
        untraced_artifacts: of_base(artifacts.into()).count(db).await?,
        deliveries,
    })
}

/// Gives up on the calls that are being made, so that their results are never stored.
pub async fn abandon_calls(
    transaction: &Transaction,
    org: &Id,
    deliveries: &[Id],
) -> Result<Vec<Approval>> {
    let update = sql("UPDATE approvals SET state = 'unknown'
         WHERE org = $1 AND delivery = ANY($2) AND state = 'approved' AND started RETURNING *");
    update.bind(org).bind(Value::list(deliveries)).all(transaction).await
}

/// Withholds what came of these deliveries for good, erases it, and ends their authority.
pub async fn erase_deliveries(
    transaction: &Transaction,
    org: &Id,
    deliveries: &[Id],
    now: Timestamp,
) -> Result<()> {
    let of_them = |text: String| sql(text).bind(org).bind(Value::list(deliveries));
    let theirs = "WHERE org = $1 AND delivery = ANY($2)";
    for statement in [
        "INSERT INTO delivery_sources (org, delivery, kind, source, item, revision)
         SELECT org, id, 'gone', 'recalled', '', 1 FROM deliveries WHERE org = $1 AND id = ANY($2)"
            .into(),
        format!(
            "UPDATE messages SET text = '', citations = '[]', links = '[]', reasoning = NULL
             {theirs} AND author IS NULL"
        ),
        format!("UPDATE approvals SET arguments = '{{}}', result = NULL, error = NULL {theirs}"),
        format!("DELETE FROM runs {theirs}"),
        format!("DELETE FROM drafts {theirs}"),
        format!("DELETE FROM delivery_passages {theirs}"),
    ] {
        of_them(statement).execute(transaction).await?;
    }
    let end = "UPDATE deliveries SET steps = '[]', last_error = NULL,
         expires_at = CASE WHEN expires_at < $3 THEN expires_at ELSE $3 END,
         trouble = CASE WHEN status IN ('queued', 'delivered', 'cancelled')
             THEN 'access_changed' ELSE trouble END,
         status = CASE WHEN status IN ('queued', 'delivered') THEN 'cancelled' ELSE status END
         WHERE org = $1 AND id = ANY($2)";
    of_them(end.into()).bind(now).execute(transaction).await.map(drop)
}

/// Empties these saved answers, and leaves each with one source that nobody can read.
pub async fn erase_artifacts(transaction: &Transaction, org: &Id, artifacts: &[Id]) -> Result<()> {
    for statement in [
        "DELETE FROM files WHERE org = $1 AND resource = ANY($2)",
        "DELETE FROM saved_sources WHERE org = $1 AND answer = ANY($2)",
        "INSERT INTO saved_sources (org, answer, kind, source, item, revision)
         SELECT org, id, 'gone', 'recalled', '', 1 FROM saved_answers WHERE org = $1 AND id = ANY($2)",
    ] {
        sql(statement).bind(org).bind(Value::list(artifacts)).execute(transaction).await?;
    }
    Ok(())
}
