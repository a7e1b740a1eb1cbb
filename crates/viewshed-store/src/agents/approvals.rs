//! Actions that agents asked for, and how each ended.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::deliveries::Delivery;
use super::retention::CUTOFF;
use super::sources::{self, Sources};
use super::{BY_ID, conversations, unwrapped};
use crate::rows::put;
use crate::{Db, Hold, Json, Newest, Result, Sql, Transaction, Value, Word, sql};

pub type Arguments = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, sqlx::FromRow)]
pub struct Approval {
    pub id: Id,
    pub delivery: Id,
    pub agent: Id,
    pub conversation: Id,
    pub person: Id,
    /// It asks to have `arguments.text` remembered, and `app` is its agent.
    pub is_memory: bool,
    pub app: Id,
    pub tool: String,
    /// Kept as text, so that what is shown and what is sent are read from the same bytes.
    pub arguments: String,
    #[sqlx(try_from = "Word<State>")]
    pub state: State,
    /// Nobody was asked.
    pub automatic: bool,
    /// Its tool is `auto`, and its person has not chosen that.
    pub offers_unasked: bool,
    /// It was made with its person's own account.
    pub own_account: bool,
    /// It needs its person's own account, which they had not connected.
    pub awaits_connection: bool,
    /// Committed before the app is called, so that it is never called again.
    pub started: bool,
    /// What the app answered, as JSON, which can take a hundred times as much once it is parsed.
    pub result: Option<String>,
    /// Why there is no answer.
    pub error: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Denied,
    Expired,
    Cancelled,
    Approved,
    Succeeded,
    Failed,
    Unknown,
}

unwrapped!(Word<State>);

impl State {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Approved)
    }
}

impl Approval {
    /// Whether it can go no further without its person.
    pub fn needs_person(&self) -> bool {
        self.state == State::Pending || self.state == State::Approved && self.awaits_connection
    }

    pub fn arguments(&self) -> Result<Arguments> {
        Ok(serde_json::from_str(&self.arguments)?)
    }
}

/// An approval, with what its delivery says about it.
#[derive(sqlx::FromRow)]
pub struct Asked {
    #[sqlx(flatten)]
    pub approval: Approval,
    pub message: Id,
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
    /// Whether its person is still in its conversation.
    pub is_member: bool,
}

/// Which of one person's approvals to list.
pub struct Filter<'a> {
    pub person: &'a Id,
    pub conversation: Option<&'a Id>,
    pub state: Option<State>,
    /// A request expires on time, whether or not a job has yet written that down.
    pub now: Timestamp,
}

fn is_member() -> String {
    // Both planners make a join of `EXISTS`, which can pair every conversation with each approval.
    // So can an index by person, from which `|| ''` keeps them.
    format!(
        "((SELECT COUNT(*) FROM conversation_members m WHERE m.org = a.org
             AND m.conversation = a.conversation AND m.person || '' = a.person) > 0
         AND (SELECT updated_at FROM conversations k
             WHERE k.org = a.org AND k.id = a.conversation) > {CUTOFF})"
    )
}

impl Filter<'_> {
    /// Takes the parameters up to `$5`.
    fn select(&self, org: &Id, columns: &str, rest: &str) -> Sql {
        let query = sql(format!(
            "SELECT {columns} FROM approvals a WHERE org = $1 AND person = $2
             AND ($3 IS NULL OR conversation = $3) AND ($4 IS NULL
                 OR $4 = CASE WHEN state = 'pending' AND expires_at <= $5 THEN 'expired' ELSE state END)
             AND {} {rest}", is_member()
        ));
        let query = query.bind(org).bind(self.person).bind(self.conversation);
        query.bind(self.state.map(Word)).bind(self.now)
    }

    pub async fn count_by_agent(&self, db: &Db, org: &Id) -> Result<Vec<(Id, i64)>> {
        self.select(org, "agent, COUNT(*)", "GROUP BY agent").all(db).await
    }

    /// The time, id and bytes of each on a page.
    pub async fn page(
        &self,
        db: &Db,
        org: &Id,
        agents: &[Id],
        page: Newest<'_>,
    ) -> Result<Vec<(Timestamp, Id, i64)>> {
        let columns = "created_at, id,
             CAST(octet_length(arguments) + COALESCE(octet_length(result), 0) AS BIGINT)";
        let rest = "AND agent = ANY($6) AND (created_at, id) < ($7, $8)
             ORDER BY created_at DESC, id DESC LIMIT $9 OFFSET $10";
        self.select(org, columns, rest)
            .bind(Value::list(agents))
            .bind_all(page.values())
            .all(db)
            .await
    }
}

/// Holds the approval's conversation.
pub fn hold(org: &Id, id: &Id) -> Hold {
    conversations::hold_of(org, "approvals", id)
}

pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<Approval>> {
    sql("SELECT * FROM approvals WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
}

/// Hands over those of `ids` that exist, in no order.
pub async fn each(db: &Db, org: &Id, ids: &[&Id], take: impl FnMut(Asked) + Send) -> Result<()> {
    let query = sql(format!(
        "SELECT a.*, d.message, {} AS sources, {} AS is_member
         FROM approvals a JOIN deliveries d ON d.org = a.org AND d.id = a.delivery
         WHERE a.org = $1 AND a.id = ANY($2)",
        sources::of_delivery(),
        is_member()
    ));
    query.bind(org).bind(Value::list(ids)).each(db, take).await
}

pub async fn of_delivery(db: &Db, org: &Id, delivery: &Id) -> Result<Vec<Approval>> {
    let query = sql("SELECT * FROM approvals WHERE org = $1 AND delivery = $2");
    query.bind(org).bind(delivery).all(db).await
}

/// The conversation and state of each that can go no further without `person`.
pub async fn awaiting(
    db: &Db,
    org: &Id,
    person: &Id,
    now: Timestamp,
) -> Result<Vec<(Id, Word<State>)>> {
    // Joining a text to the person keeps the planner to the index of those that are open.
    let query = sql("SELECT conversation, state FROM approvals
         WHERE org = $1 AND state IN ('pending', 'approved') AND person || '' = $2
         AND (state = 'pending' OR awaits_connection) AND expires_at > $3");
    query.bind(org).bind(person).bind(now).all(db).await
}

/// How many actions a person's message has led to, by way of any delivery.
pub async fn count_of_message(db: &Db, org: &Id, delivery: &Delivery) -> Result<usize> {
    let query = sql("SELECT COUNT(*) FROM deliveries d
         JOIN approvals a ON a.org = d.org AND a.delivery = d.id
         WHERE d.org = $1 AND d.conversation = $2 AND d.message = $3");
    query.bind(org).bind(&delivery.conversation).bind(&delivery.message).count(db).await
}

/// Notes that `person` has connected `app`, and returns the actions that were waiting for that.
pub async fn mark_connected(
    transaction: &Transaction,
    org: &Id,
    app: &Id,
    person: &Id,
) -> Result<Vec<Approval>> {
    let update = sql("UPDATE approvals SET awaits_connection = FALSE
         WHERE org = $1 AND state IN ('pending', 'approved') AND awaits_connection
         AND app = $2 AND person || '' = $3 RETURNING *");
    update.bind(org).bind(app).bind(person).all(transaction).await
}

pub async fn put(transaction: &Transaction, org: &Id, approval: &Approval) -> Result<()> {
    put!(transaction, "approvals", BY_ID, {
        org: org,
        id: &approval.id,
        delivery: &approval.delivery,
        agent: &approval.agent,
        conversation: &approval.conversation,
        person: &approval.person,
        is_memory: approval.is_memory,
        app: &approval.app,
        tool: &approval.tool,
        arguments: &approval.arguments,
        state: Word(approval.state),
        automatic: approval.automatic,
        offers_unasked: approval.offers_unasked,
        own_account: approval.own_account,
        awaits_connection: approval.awaits_connection,
        started: approval.started,
        result: approval.result.as_ref(),
        error: approval.error.as_ref(),
        created_at: approval.created_at,
        expires_at: approval.expires_at,
    })
}
