//! All that decides what a delivery is good for, read in one statement and so from one state.

use viewshed_core::Id;

use super::deliveries::{self, Delivery, QUEUED};
use super::grants::Scopes;
use super::manifests::{TERMS, Terms};
use super::{client_calls, conversations, grants, ids_of};
use crate::{Db, Json, Result, Sql, Value, sql};

#[derive(sqlx::FromRow)]
pub struct Standing {
    #[sqlx(flatten)]
    pub delivery: Delivery,
    #[sqlx(flatten)]
    pub terms: Terms,
    pub pseudonym_key: Vec<u8>,
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub members: Vec<Id>,
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub bindings: Vec<Id>,
    /// What the delivery's person has granted the agent.
    pub granted: Option<Json<Scopes>>,
    /// The apps that they have chosen not to be asked about.
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub unasked_apps: Vec<Id>,
    /// The delivery that waits behind this one in its conversation.
    pub next_queued: Option<Id>,
    /// Whether its question replaced another.
    pub is_retry: bool,
    /// Whether any message of its conversation has some.
    pub has_attachments: bool,
    /// Whether its answer goes to a person's own client, and its conversation has no member.
    pub is_unlisted: bool,
    /// Whether its history starts with what such a client sent, which may have come from anywhere.
    pub has_untracked_history: bool,
}

fn select(org: &Id, which: &str) -> Sql {
    let (delivery, members) = (deliveries::columns(), conversations::members_of("d.conversation"));
    let bindings = ids_of("b.resource", "agent_bindings b WHERE b.org = $1 AND b.agent = d.agent");
    let unasked = grants::unasked_of("d.agent", "d.person");
    let (is_unlisted, has_history) = (client_calls::has("ends_at"), client_calls::has("history"));
    let query = sql(format!(
        "SELECT {delivery}, {TERMS}, a.pseudonym_key, {members} AS members, {bindings} AS bindings,
             {unasked} AS unasked_apps, {is_unlisted} AS is_unlisted,
             {has_history} AS has_untracked_history,
             (SELECT scopes FROM agent_grants g
              WHERE g.org = $1 AND g.agent = d.agent AND g.person = d.person) AS granted,
             (SELECT id FROM deliveries WHERE org = $1 AND conversation = d.conversation
              AND position > d.position AND {QUEUED} ORDER BY position LIMIT 1) AS next_queued,
             EXISTS (SELECT 1 FROM messages WHERE org = $1 AND id = d.message
                 AND replaces IS NOT NULL) AS is_retry,
             EXISTS (SELECT 1 FROM messages WHERE org = $1 AND conversation = d.conversation
                 AND attachments IS NOT NULL) AS has_attachments
         FROM deliveries d JOIN agents a ON a.org = d.org AND a.id = d.agent
         WHERE d.org = $1 AND {which}"
    ));
    query.bind(org)
}

pub async fn get(db: &Db, org: &Id, delivery: &Id) -> Result<Option<Standing>> {
    select(org, "d.id = $2").bind(delivery).optional(db).await
}

pub async fn of_each(db: &Db, org: &Id, deliveries: &[&Id]) -> Result<Vec<Standing>> {
    select(org, "d.id = ANY($2)").bind(Value::list(deliveries)).all(db).await
}
