//! Conversations and their members.

use viewshed_core::{Id, Timestamp};

use super::BY_ID;
use crate::rows::put;
use crate::{Db, Result, Transaction, Value, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Conversation {
    pub id: Id,
    pub agent: Id,
    pub started_by: Id,
    pub title: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

const OF_MEMBER: &str = "SELECT c.* FROM conversation_members m
    JOIN conversations c ON c.org = m.org AND c.id = m.conversation
    WHERE m.org = $1 AND m.person = $2";

/// The conversation, if `person` is in it.
pub async fn get(db: &Db, org: &Id, person: &Id, id: &str) -> Result<Option<Conversation>> {
    let query = sql(format!("{OF_MEMBER} AND m.conversation = $3"));
    query.bind(org).bind(person).bind(id).optional(db).await
}

pub async fn of_member(db: &Db, org: &Id, person: &Id) -> Result<Vec<Conversation>> {
    sql(OF_MEMBER).bind(org).bind(person).all(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, conversation: &Conversation) -> Result<()> {
    put!(transaction, "conversations", BY_ID, {
        org: org,
        id: &conversation.id,
        agent: &conversation.agent,
        started_by: &conversation.started_by,
        title: &conversation.title,
        created_at: conversation.created_at,
        updated_at: conversation.updated_at,
    })
}

pub async fn delete(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id = $2");
    delete.bind(org).bind(id).execute(transaction).await.map(drop)
}

/// The members of several conversations, as (conversation, person), by person.
pub async fn members_of_each(db: &Db, org: &Id, conversations: &[Id]) -> Result<Vec<(Id, Id)>> {
    let query = sql("SELECT conversation, person FROM conversation_members
         WHERE org = $1 AND conversation = ANY($2) ORDER BY person");
    query.bind(org).bind(Value::list(conversations)).all(db).await
}

pub async fn members(db: &Db, org: &Id, conversation: &Id) -> Result<Vec<Id>> {
    let rows = members_of_each(db, org, std::slice::from_ref(conversation)).await?;
    Ok(rows.into_iter().map(|(_, person)| person).collect())
}

pub async fn set_member(
    transaction: &Transaction,
    org: &Id,
    conversation: &Id,
    person: &Id,
    is_member: bool,
) -> Result<()> {
    let statement = sql(if is_member {
        "INSERT INTO conversation_members (org, conversation, person) VALUES ($1, $2, $3)
         ON CONFLICT DO NOTHING"
    } else {
        "DELETE FROM conversation_members WHERE org = $1 AND conversation = $2 AND person = $3"
    });
    statement.bind(org).bind(conversation).bind(person).execute(transaction).await.map(drop)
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
