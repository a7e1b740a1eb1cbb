//! What is sent to agents, and what each delivery was given.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::messages::Cited;
use super::retention::CUTOFF;
use super::sources::{self, Sources};
use super::steps::Step;
use super::trouble::Trouble;
use super::{conversations, unwrapped};
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Hold, Json, Newest, Result, Transaction, Value, Word, sql};

// SQLite uses a partial index only if a statement repeats its condition word for word.
pub(super) const OPEN: &str = "status IN ('queued', 'delivered')";
pub(crate) const QUEUED: &str = "status IN ('queued', 'delivered') AND status = 'queued'";
/// Those that are queued, and the runs that wait for their person.
pub(crate) const UNFINISHED: &str = "status IN ('queued', 'delivered') AND (status = 'queued'
    OR EXISTS (SELECT 1 FROM runs t WHERE t.org = deliveries.org AND t.delivery = deliveries.id))";

#[derive(Clone, sqlx::FromRow)]
pub struct Delivery {
    pub id: Id,
    pub agent: Id,
    /// The agent's epoch when it was made.
    pub epoch: i64,
    pub conversation: Id,
    pub position: i64,
    pub person: Id,
    /// The person's message that caused it: directly, or by way of `approval`.
    pub message: Id,
    pub approval: Option<Id>,
    pub draft: Id,
    #[sqlx(try_from = "Word<Status>")]
    pub status: Status,
    pub attempts: i64,
    /// How many calls the agent has made with it, or how often its run has moved on.
    pub calls: i64,
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
    #[sqlx(try_from = "Json<Vec<Step>>")]
    pub steps: Vec<Step>,
    /// For the agent's owner.
    pub last_error: Option<String>,
    /// For the person who waits.
    pub trouble: Option<Word<Trouble>>,
    pub created_at: Timestamp,
    /// Set by the first attempt.
    pub expires_at: Option<Timestamp>,
}

impl Delivery {
    /// Whether it has had an attempt, and its time is not over.
    pub fn is_live(&self) -> bool {
        self.expires_at.is_some_and(|end| end > Timestamp::now())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Delivered,
    Answered,
    Failed,
    Cancelled,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Delivered => "delivered",
            Self::Answered => "answered",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

unwrapped!(Word<Status>);

/// Those of the delivery `d`.
pub(super) fn columns() -> String {
    format!("d.*, {} AS sources", sources::of_delivery())
}

/// Holds the delivery's conversation.
pub fn hold(org: &Id, id: &Id) -> Hold {
    conversations::hold_of(org, "deliveries", id)
}

/// Its sources are added apart.
pub async fn create(transaction: &Transaction, org: &Id, delivery: &Delivery) -> Result<()> {
    put!(transaction, "deliveries", IfTaken::Fail, {
        org: org,
        id: &delivery.id,
        agent: &delivery.agent,
        epoch: delivery.epoch,
        conversation: &delivery.conversation,
        position: delivery.position,
        person: &delivery.person,
        message: &delivery.message,
        approval: delivery.approval.as_ref(),
        draft: &delivery.draft,
        status: Word(delivery.status),
        attempts: delivery.attempts,
        calls: delivery.calls,
        created_at: delivery.created_at,
    })
}

/// Saves its counts, steps, last error and expiry. No index holds those, so none is written.
pub async fn save(transaction: &Transaction, org: &Id, delivery: &Delivery) -> Result<()> {
    let update = sql("UPDATE deliveries SET attempts = $3, calls = $4, last_error = $5,
         expires_at = $6, steps = $7, trouble = $8 WHERE org = $1 AND id = $2");
    let update = update.bind(org).bind(&delivery.id).bind(delivery.attempts).bind(delivery.calls);
    let update = update.bind(delivery.last_error.as_ref()).bind(delivery.expires_at);
    let update = update.bind(Json(&delivery.steps)).bind(delivery.trouble);
    transaction.write_soon("deliveries", update).await
}

pub async fn set_status(
    transaction: &Transaction,
    org: &Id,
    id: &Id,
    status: Status,
) -> Result<()> {
    let update = sql("UPDATE deliveries SET status = $3 WHERE org = $1 AND id = $2");
    transaction.write_soon("deliveries", update.bind(org).bind(id).bind(Word(status))).await
}

/// A condition on the deliveries of the agent `$2`.
fn is_kept() -> String {
    format!(
        "conversation NOT IN (SELECT id FROM conversations
         WHERE {CUTOFF} > 0 AND org = $1 AND agent = $2 AND updated_at <= {CUTOFF})"
    )
}

pub async fn count_of_agent(db: &Db, org: &Id, agent: &Id) -> Result<usize> {
    let query = sql(format!(
        "SELECT COUNT(*) FROM deliveries WHERE org = $1 AND agent = $2 AND {}",
        is_kept()
    ));
    query.bind(org).bind(agent).count(db).await
}

pub async fn of_agent(db: &Db, org: &Id, agent: &Id, page: Newest<'_>) -> Result<Vec<Delivery>> {
    let query = sql(format!(
        "SELECT {} FROM deliveries d WHERE org = $1 AND agent = $2 AND (created_at, id) < ($3, $4)
         AND {} ORDER BY created_at DESC, id DESC LIMIT $5 OFFSET $6",
        columns(),
        is_kept()
    ));
    query.bind(org).bind(agent).bind_all(page.values()).all(db).await
}

/// Lets the delivery cite each passage by its ref, until it expires.
pub async fn give_passages(
    transaction: &Transaction,
    org: &Id,
    delivery: &Delivery,
    passages: &[(String, Cited)],
) -> Result<()> {
    let row = |(reference, cited): &(String, Cited)| -> Vec<Value> {
        let (id, expires_at) = (&delivery.id, delivery.expires_at);
        vec![org.into(), id.into(), reference.into(), Json(cited).into(), expires_at.into()]
    };
    let rows: Vec<_> = passages.iter().map(row).collect();
    let columns = &["org", "delivery", "ref", "citation", "expires_at"];
    put_all(
        transaction,
        "delivery_passages",
        IfTaken::Replace(&columns[..3]),
        columns,
        rows.into_iter(),
    )
    .await
}

/// Those of `refs` that the delivery was given.
pub async fn given_passages(
    db: &Db,
    org: &Id,
    delivery: &Id,
    refs: &[Id],
) -> Result<Vec<(String, Json<Cited>)>> {
    let query = sql("SELECT ref, citation FROM delivery_passages
         WHERE org = $1 AND delivery = $2 AND ref = ANY($3)");
    query.bind(org).bind(delivery).bind(Value::list(refs)).all(db).await
}
