//! What is sent to agents, and what each delivery was given.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::messages::Cited;
use super::{BY_ID, unwrapped};
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Transaction, Value, Word, sql};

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
    /// How many searches, memories and action requests the agent has made with it.
    pub calls: i64,
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    /// Set by the first attempt.
    pub expires_at: Option<Timestamp>,
    /// While it is queued: the time of the next attempt, or the end of the lease on this one.
    pub due_at: Option<Timestamp>,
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

/// Something that a delivery was told about, and that its answer may therefore repeat.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A knowledge base, or an app that returned a result.
    Resource(Id),
    /// This person's memory.
    Memory(Id),
}

pub type Sources = BTreeSet<Source>;

unwrapped!(Word<Status>);
unwrapped!(Json<Sources>);

pub async fn get(db: &Db, org: &Id, id: &str) -> Result<Option<Delivery>> {
    sql("SELECT * FROM deliveries WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, delivery: &Delivery) -> Result<()> {
    put!(transaction, "deliveries", BY_ID, {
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
        sources: Json(&delivery.sources),
        last_error: delivery.last_error.as_ref(),
        created_at: delivery.created_at,
        expires_at: delivery.expires_at,
        due_at: delivery.due_at,
    })
}

/// Holds one delivery still until the transaction ends, and returns its status.
pub async fn lock(transaction: &Transaction, org: &Id, id: &Id) -> Result<Option<Status>> {
    let query = sql("SELECT status FROM deliveries WHERE org = $1 AND id = $2 FOR NO KEY UPDATE");
    Ok(query.bind(org).bind(id).optional(transaction).await?.map(|(Word(status),)| status))
}

pub async fn next_position(db: &Db, org: &Id, conversation: &Id) -> Result<i64> {
    let query = sql(
        "SELECT COALESCE(MAX(position), 0) + 1 FROM deliveries WHERE org = $1 AND conversation = $2",
    );
    query.bind(org).bind(conversation).one(db).await.map(|(position,)| position)
}

pub async fn count_queued(db: &Db, org: &Id, conversation: &Id) -> Result<usize> {
    let query = sql(
        "SELECT COUNT(*) FROM deliveries WHERE org = $1 AND conversation = $2 AND due_at IS NOT NULL",
    );
    query.bind(org).bind(conversation).count(db).await
}

pub async fn count_of_agent(db: &Db, org: &Id, agent: &Id) -> Result<usize> {
    let query = sql("SELECT COUNT(*) FROM deliveries WHERE org = $1 AND agent = $2");
    query.bind(org).bind(agent).count(db).await
}

/// Newest first, from after `after` or past `skip` rows.
pub async fn of_agent(
    db: &Db,
    org: &Id,
    agent: &Id,
    after: Option<&(Timestamp, Id)>,
    skip: usize,
    limit: usize,
) -> Result<Vec<Delivery>> {
    let query = sql("SELECT * FROM deliveries
         WHERE org = $1 AND agent = $2 AND (created_at, id) < ($3, $4)
         ORDER BY created_at DESC, id DESC LIMIT $5 OFFSET $6");
    let (time, id) = after.map_or((i64::MAX, ""), |(time, id)| (time.micros(), id));
    query.bind(org).bind(agent).bind(time).bind(id).bind(limit).bind(skip).all(db).await
}

/// Every set of sources that some delivery has.
pub async fn distinct_sources(db: &Db, org: &Id) -> Result<Vec<Sources>> {
    let rows =
        sql("SELECT DISTINCT sources FROM deliveries WHERE org = $1").bind(org).all(db).await?;
    Ok(rows.into_iter().map(|(Json(sources),)| sources).collect())
}

pub async fn replace_sources(
    transaction: &Transaction,
    org: &Id,
    old: &Sources,
    new: &Sources,
) -> Result<()> {
    let update = sql("UPDATE deliveries SET sources = $3 WHERE org = $1 AND sources = $2");
    update.bind(org).bind(Json(old)).bind(Json(new)).execute(transaction).await.map(drop)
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
