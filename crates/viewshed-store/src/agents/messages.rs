//! What people and agents wrote.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::attachments::Attached;
use super::deliveries::{Delivery, Status};
use super::sources::{self, Sources};
use super::steps::Step;
use super::trouble::Trouble;
use super::{conversations, unwrapped};
use crate::{Db, Json, Result, Sql, Transaction, Word, sql};

/// A message, with what its delivery says about it.
#[derive(Clone, sqlx::FromRow)]
pub struct Message {
    pub id: Id,
    pub conversation: Id,
    pub position: i64,
    /// None for the agent.
    pub author: Option<Id>,
    pub text: String,
    #[sqlx(try_from = "Json<Vec<Cited>>")]
    pub citations: Vec<Cited>,
    pub created_at: Timestamp,
    pub ending: Option<Word<Ending>>,
    pub links: Option<Json<Vec<String>>>,
    pub attachments: Option<Json<Vec<Attached>>>,
    pub reasoning: Option<String>,
    pub delivery: Id,
    /// The delivery's person.
    pub asker: Id,
    #[sqlx(try_from = "Word<Status>")]
    pub status: Status,
    pub is_stopped: bool,
    /// A question has these two until it has a reply.
    #[sqlx(try_from = "Json<Vec<Step>>")]
    pub steps: Vec<Step>,
    pub trouble: Option<Word<Trouble>>,
    /// Of a reply, or of a question's steps.
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
}

/// Why a reply stops short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Stopped,
    Length,
    Filtered,
    Steps,
    Budget,
}

/// A passage as it was when an agent was given it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cited {
    pub passage: Id,
    /// Its id and name.
    pub document: Option<(Id, String)>,
    pub location: Option<String>,
}

unwrapped!(Json<Vec<Cited>>);

pub struct NewMessage<'a> {
    pub id: &'a Id,
    pub author: Option<&'a Id>,
    pub text: &'a str,
    pub citations: &'a [Cited],
    pub ending: Option<Ending>,
    pub links: Option<&'a [String]>,
    pub attachments: &'a [Attached],
    pub reasoning: Option<&'a str>,
    pub replaces: Option<&'a Id>,
    pub idempotency_key: Option<&'a str>,
    pub created_at: Timestamp,
}

/// A message, with what decides who can read its conversation.
#[derive(sqlx::FromRow)]
pub struct Placed {
    #[sqlx(flatten)]
    pub message: Message,
    pub agent: Id,
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub members: Vec<Id>,
}

fn select(org: &Id, more_columns: &str, condition: &str) -> Sql {
    let is_unanswered = "d.status <> 'answered' AND NOT EXISTS (
        SELECT 1 FROM messages y WHERE y.org = d.org AND y.delivery = d.id AND y.author IS NULL)";
    let query = sql(format!(
        "SELECT m.*, d.status, d.person AS asker,
             d.status = 'cancelled' AND NOT ({is_unanswered}) AS is_stopped,
             CASE WHEN m.author IS NULL OR {is_unanswered} THEN d.steps ELSE '[]' END AS steps,
             CASE WHEN d.status <> 'delivered' AND {is_unanswered} THEN d.trouble END AS trouble,
             CASE WHEN m.author IS NULL OR d.steps <> '[]' AND {is_unanswered} THEN {}
                 ELSE '[]' END AS sources {more_columns}
         FROM messages m JOIN deliveries d ON d.org = m.org AND d.id = m.delivery
         WHERE m.org = $1 AND {condition}",
        sources::of_delivery()
    ));
    query.bind(org)
}

/// Adds to the end of the delivery's conversation.
pub async fn append(
    transaction: &Transaction,
    org: &Id,
    delivery: &Delivery,
    message: NewMessage<'_>,
) -> Result<()> {
    let insert = sql("INSERT INTO messages
         (org, conversation, id, author, delivery, text, citations, idempotency_key, created_at,
             ending, links, attachments, reasoning, replaces, position)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
             COALESCE(MAX(position), 0) + 1
         FROM messages WHERE org = $1 AND conversation = $2");
    let insert = insert.bind(org).bind(&delivery.conversation).bind(message.id);
    let insert = insert.bind(message.author).bind(&delivery.id).bind(message.text);
    let insert = insert.bind(Json(message.citations)).bind(message.idempotency_key);
    let insert = insert.bind(message.created_at).bind(message.ending.map(Word));
    let attachments = Some(message.attachments).filter(|attached| !attached.is_empty());
    let insert = insert.bind(message.links.map(Json)).bind(attachments.map(Json));
    transaction.write_soon("messages", insert.bind(message.reasoning).bind(message.replaces)).await
}

pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<Placed>> {
    let place = format!(", d.agent, {} AS members", conversations::members_of("m.conversation"));
    select(org, &place, "m.id = $2").bind(id).optional(db).await
}

pub async fn with_key(
    db: &Db,
    org: &Id,
    conversation: &Id,
    author: &Id,
    key: &str,
) -> Result<Option<Message>> {
    let query = select(org, "", "m.conversation = $2 AND m.author = $3 AND m.idempotency_key = $4");
    query.bind(conversation).bind(author).bind(key).optional(db).await
}

pub async fn reply_to(db: &Db, org: &Id, delivery: &Id) -> Result<Option<Message>> {
    select(org, "", "m.delivery = $2 AND m.author IS NULL").bind(delivery).optional(db).await
}

/// Oldest first. Positions count from 1 and have no gaps, so `after` is also an offset.
pub async fn page(
    db: &Db,
    org: &Id,
    conversation: &Id,
    after: usize,
    limit: usize,
) -> Result<Vec<Message>> {
    let query =
        select(org, "", "m.conversation = $2 AND m.position > $3 ORDER BY m.position LIMIT $4");
    query.bind(conversation).bind(after).bind(limit).all(db).await
}

/// How many bytes of text and citations each message of that page has.
pub async fn page_sizes(
    db: &Db,
    org: &Id,
    conversation: &Id,
    after: usize,
    limit: usize,
) -> Result<Vec<usize>> {
    let query = sql("SELECT CAST(octet_length(text) + octet_length(citations)
             + COALESCE(octet_length(reasoning), 0) AS BIGINT) FROM messages
         WHERE org = $1 AND conversation = $2 AND position > $3 ORDER BY position LIMIT $4");
    query.bind(org).bind(conversation).bind(after).bind(limit).sizes(db).await
}
