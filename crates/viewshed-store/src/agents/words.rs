//! What a node reads in order to search one person's conversations.

use viewshed_core::{Id, Timestamp};

use super::retention::CUTOFF;
use super::sources::{self, Sources};
use crate::{Db, Json, Result, Value, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Stamped {
    pub conversation: Id,
    pub agent: Id,
    pub updated_at: Timestamp,
    pub stamp: i64,
}

#[derive(sqlx::FromRow)]
pub struct Text {
    pub conversation: Id,
    pub text: String,
    /// Of a reply that was made from anything.
    pub delivery: Option<Id>,
}

/// Differs, all but surely, once [`stamps`] does.
pub async fn stamp_sum(db: &Db, org: &Id, person: &Id) -> Result<(i64, i64)> {
    let query = sql(format!(
        "SELECT COUNT(*), CAST(COALESCE(SUM(stamp), 0) AS BIGINT) FROM conversation_members
         WHERE org = $1 AND person = $2 AND updated_at > {CUTOFF}"
    ));
    query.bind(org).bind(person).one(db).await
}

/// Of those that were last written in at `since` or later.
pub async fn stamps(db: &Db, org: &Id, person: &Id, since: Timestamp) -> Result<Vec<Stamped>> {
    // The sum keeps the planner to the nearer of the two bounds.
    let query = sql(format!(
        "SELECT conversation, agent, updated_at, stamp FROM conversation_members
         WHERE org = $1 AND person = $2 AND updated_at >= $3 AND updated_at + 0 > {CUTOFF}"
    ));
    query.bind(org).bind(person).bind(since).all(db).await
}

/// Their titles and messages.
pub async fn each_text(
    db: &Db,
    org: &Id,
    conversations: &[&Id],
    take: impl FnMut(Text) + Send,
) -> Result<()> {
    let query = sql("SELECT conversation, text, CASE WHEN author IS NULL AND EXISTS (
             SELECT 1 FROM delivery_sources s WHERE s.org = m.org AND s.delivery = m.delivery)
             THEN delivery END AS delivery
         FROM messages m WHERE org = $1 AND conversation = ANY($2)
         UNION ALL SELECT id, title, NULL FROM conversations WHERE org = $1 AND id = ANY($2)");
    query.bind(org).bind(Value::list(conversations)).each(db, take).await
}

pub async fn sources_of(db: &Db, org: &Id, deliveries: &[&Id]) -> Result<Vec<(Id, Json<Sources>)>> {
    let query = sql(format!(
        "SELECT d.id, {} FROM deliveries d WHERE d.org = $1 AND d.id = ANY($2)",
        sources::of_delivery()
    ));
    query.bind(org).bind(Value::list(deliveries)).all(db).await
}
