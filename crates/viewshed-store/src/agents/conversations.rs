//! Conversations and their members.

use viewshed_core::{Id, Timestamp};

use super::deliveries::QUEUED;
use super::ids_of;
use super::manifests::{TERMS, Terms};
use super::retention::CUTOFF;
use crate::rows::{IfTaken, put};
use crate::{Db, Hold, Json, Newest, Result, Transaction, Value, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Conversation {
    pub id: Id,
    pub agent: Id,
    pub started_by: Id,
    pub title: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub members: Vec<Id>,
    /// How many messages it has.
    pub length: i64,
}

/// A conversation, with what a new delivery in it needs.
#[derive(sqlx::FromRow)]
pub struct Addressed {
    #[sqlx(flatten)]
    pub conversation: Conversation,
    #[sqlx(flatten)]
    pub terms: Terms,
    pub queued: i64,
    pub last_delivery: i64,
}

/// Lets one transaction at a time change a conversation and what is in it.
pub fn hold(org: &Id, id: &Id) -> Hold {
    hold_found(org, &format!("'{id}'"))
}

/// Holds the conversation of the row `id` in `table`.
pub(super) fn hold_of(org: &Id, table: &str, id: &Id) -> Hold {
    hold_found(
        org,
        &format!("(SELECT conversation FROM {table} WHERE org = '{org}' AND id = '{id}')"),
    )
}

fn hold_found(org: &Id, conversation: &str) -> Hold {
    Hold::rows(format!("SELECT FROM conversations WHERE org = '{org}' AND id = {conversation}"))
}

/// A subquery, in a statement whose `$1` is the organisation. A conversation that is past its time
/// has no members, so nobody reads it and no delivery in it stands.
pub(super) fn members_of(conversation: &str) -> String {
    // The members' own copy of the time would draw SQLite to an index that it must scan whole.
    let rows = format!(
        "conversation_members p WHERE p.org = $1 AND p.conversation = {conversation}
         AND (SELECT updated_at FROM conversations k
             WHERE k.org = $1 AND k.id = {conversation}) > {CUTOFF}"
    );
    ids_of("p.person", &rows)
}

fn columns() -> String {
    format!(
        "c.*, {} AS members, (SELECT COALESCE(MAX(position), 0) FROM messages
             WHERE org = $1 AND conversation = c.id) AS length",
        members_of("c.id")
    )
}

pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<Conversation>> {
    let query =
        sql(format!("SELECT {} FROM conversations c WHERE org = $1 AND id = $2", columns()));
    query.bind(org).bind(id).optional(db).await
}

pub async fn addressed(db: &Db, org: &Id, id: &Id) -> Result<Option<Addressed>> {
    let of_it = "FROM deliveries WHERE org = $1 AND conversation = $2";
    let query = sql(format!(
        "SELECT {}, {TERMS}, (SELECT COUNT(*) {of_it} AND {QUEUED}) AS queued,
             (SELECT COALESCE(MAX(position), 0) {of_it}) AS last_delivery
         FROM conversations c LEFT JOIN agents a ON a.org = c.org AND a.id = c.agent
         WHERE c.org = $1 AND c.id = $2",
        columns()
    ));
    query.bind(org).bind(id).optional(db).await
}

/// How many conversations `person` is in with each agent.
pub async fn count_by_agent(db: &Db, org: &Id, person: &Id) -> Result<Vec<(Id, i64)>> {
    // All are counted in an index's order, and only the few that are past their time are sorted.
    let theirs = "FROM conversation_members WHERE org = $1 AND person = $2";
    let query = sql(format!(
        "SELECT agent, CAST(SUM(number) AS BIGINT) FROM (
             SELECT agent, COUNT(*) AS number {theirs} GROUP BY agent
             UNION ALL SELECT agent, -1 {theirs} AND updated_at <= {CUTOFF}) AS counts
         GROUP BY agent HAVING SUM(number) > 0"
    ));
    query.bind(org).bind(person).all(db).await
}

/// Those that `person` is in with any of `agents`, by when they were last written in.
pub async fn page(
    db: &Db,
    org: &Id,
    person: &Id,
    agents: &[Id],
    page: Newest<'_>,
) -> Result<Vec<Conversation>> {
    // Joining a text to the agent keeps the planner to the index that has the order.
    let query = sql(format!(
        "SELECT {} FROM conversations c WHERE org = $1 AND id IN (
             SELECT conversation FROM conversation_members
             WHERE org = $1 AND person = $2 AND agent || '' = ANY($3)
             AND (updated_at, conversation) < ($4, $5) AND updated_at > {CUTOFF}
             ORDER BY updated_at DESC, conversation DESC LIMIT $6 OFFSET $7)
         ORDER BY updated_at DESC, id DESC",
        columns()
    ));
    query.bind(org).bind(person).bind(Value::list(agents)).bind_all(page.values()).all(db).await
}

/// Those of `ids` that exist, by when they were last written in.
pub async fn each(db: &Db, org: &Id, ids: &[&Id]) -> Result<Vec<Conversation>> {
    let query = sql(format!(
        "SELECT {} FROM conversations c WHERE org = $1 AND id = ANY($2)
         ORDER BY updated_at DESC, id DESC",
        columns()
    ));
    query.bind(org).bind(Value::list(ids)).all(db).await
}

/// Adds a conversation whose one member is whoever started it.
pub async fn create(
    transaction: &Transaction,
    org: &Id,
    conversation: &Conversation,
) -> Result<()> {
    put!(transaction, "conversations", IfTaken::Fail, {
        org: org,
        id: &conversation.id,
        agent: &conversation.agent,
        started_by: &conversation.started_by,
        title: &conversation.title,
        created_at: conversation.created_at,
        updated_at: conversation.updated_at,
    })?;
    add_member(transaction, org, conversation, &conversation.started_by).await
}

/// Saves its title and `updated_at`.
pub async fn save(transaction: &Transaction, org: &Id, conversation: &Conversation) -> Result<()> {
    let at =
        |statement| sql(statement).bind(org).bind(&conversation.id).bind(conversation.updated_at);
    let own = at("UPDATE conversations SET updated_at = $3, title = $4 WHERE org = $1 AND id = $2");
    transaction.write_soon("conversations", own.bind(&conversation.title)).await?;
    let copies = at("UPDATE conversation_members SET updated_at = $3, stamp = $4
         WHERE org = $1 AND conversation = $2");
    transaction.write_soon("conversation_members", copies.bind(new_stamp())).await
}

/// Has searches read the conversation again. [`save`] does this too.
pub async fn restamp(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let update =
        sql("UPDATE conversation_members SET stamp = $3 WHERE org = $1 AND conversation = $2");
    transaction
        .write_soon("conversation_members", update.bind(org).bind(id).bind(new_stamp()))
        .await
}

/// Small enough that a sum of them cannot overflow.
fn new_stamp() -> i64 {
    rand::random::<u32>().into()
}

pub async fn delete(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id = $2");
    delete.bind(org).bind(id).execute(transaction).await.map(drop)
}

pub async fn add_member(
    transaction: &Transaction,
    org: &Id,
    conversation: &Conversation,
    person: &Id,
) -> Result<()> {
    put!(transaction, "conversation_members", IfTaken::Skip, {
        org: org,
        conversation: &conversation.id,
        person: person,
        agent: &conversation.agent,
        updated_at: conversation.updated_at,
        stamp: new_stamp(),
    })
}

pub async fn remove_member(
    transaction: &Transaction,
    org: &Id,
    id: &Id,
    person: &Id,
) -> Result<()> {
    let delete = sql(
        "DELETE FROM conversation_members WHERE org = $1 AND conversation = $2 AND person = $3",
    );
    delete.bind(org).bind(id).bind(person).execute(transaction).await.map(drop)
}

/// Takes `people` out of every conversation, and deletes those that have nobody left.
pub async fn remove_people(transaction: &Transaction, org: &Id, people: &[Id]) -> Result<()> {
    let leave = sql(
        "DELETE FROM conversation_members WHERE org = $1 AND person = ANY($2) RETURNING conversation",
    );
    let left: Vec<(Id,)> = leave.bind(org).bind(Value::list(people)).all(transaction).await?;
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id = ANY($2) AND NOT EXISTS (
         SELECT 1 FROM conversation_members m WHERE m.org = $1 AND m.conversation = conversations.id)");
    let left = Value::list(left.into_iter().map(|(id,)| id));
    delete.bind(org).bind(left).execute(transaction).await.map(drop)
}
