//! Actions that agents asked for, and how each ended.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::{BY_ID, unwrapped};
use crate::rows::put;
use crate::{Db, Json, Result, Transaction, Word, sql};

pub type Arguments = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, sqlx::FromRow)]
pub struct Approval {
    pub id: Id,
    pub delivery: Id,
    pub agent: Id,
    pub conversation: Id,
    pub person: Id,
    pub app: Id,
    pub tool: String,
    /// Kept as text, so that what is shown and what is sent are read from the same bytes.
    pub arguments: String,
    #[sqlx(try_from = "Word<State>")]
    pub state: State,
    /// Committed before the app is called, so that it is never called again.
    pub started: bool,
    /// What the app answered.
    pub result: Option<Json<serde_json::Value>>,
    /// Why there is no answer.
    pub error: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    /// When a worker should next look at it; none once its end has been announced.
    pub due_at: Option<Timestamp>,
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

impl Approval {
    pub fn arguments(&self) -> Result<Arguments> {
        Ok(serde_json::from_str(&self.arguments)?)
    }
}

/// What a list needs in order to filter and sort.
#[derive(sqlx::FromRow)]
pub struct Heading {
    pub id: Id,
    pub agent: Id,
    pub conversation: Id,
    #[sqlx(try_from = "Word<State>")]
    pub state: State,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

pub async fn get(db: &Db, org: &Id, id: &str) -> Result<Option<Approval>> {
    sql("SELECT * FROM approvals WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
}

pub async fn of_delivery(db: &Db, org: &Id, delivery: &Id) -> Result<Vec<Approval>> {
    let query = sql("SELECT * FROM approvals WHERE org = $1 AND delivery = $2");
    query.bind(org).bind(delivery).all(db).await
}

/// What `person` was asked, in the conversations that they are still in.
pub async fn of_person(db: &Db, org: &Id, person: &Id) -> Result<Vec<Heading>> {
    let query = sql("SELECT a.id, a.agent, a.conversation, a.state, a.created_at, a.expires_at
         FROM approvals a JOIN conversation_members m
         ON m.org = a.org AND m.conversation = a.conversation AND m.person = a.person
         WHERE a.org = $1 AND a.person = $2");
    query.bind(org).bind(person).all(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, approval: &Approval) -> Result<()> {
    put!(transaction, "approvals", BY_ID, {
        org: org,
        id: &approval.id,
        delivery: &approval.delivery,
        agent: &approval.agent,
        conversation: &approval.conversation,
        person: &approval.person,
        app: &approval.app,
        tool: &approval.tool,
        arguments: &approval.arguments,
        state: Word(approval.state),
        started: approval.started,
        result: approval.result.clone(),
        error: approval.error.as_ref(),
        created_at: approval.created_at,
        expires_at: approval.expires_at,
        due_at: approval.due_at,
    })
}
