//! Conversations that a person's own client began. One is unlisted while it has no member, which
//! keeps it out of every list, search and stream.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::conversations;
use super::manifests::{TERMS, Terms};
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Store, Transaction, Value, jobs, sql};

/// A question and its reply, as the client tells them.
#[derive(Serialize, Deserialize)]
pub struct Told {
    pub question: Option<String>,
    pub reply: Option<String>,
}

pub struct NewCall<'a> {
    pub conversation: &'a Id,
    pub agent: &'a Id,
    pub person: &'a Id,
    pub title: String,
    /// Newest first.
    pub history: &'a [Told],
    pub created_at: Timestamp,
    pub ends_at: Timestamp,
}

#[derive(sqlx::FromRow)]
pub struct SetUp {
    pub id: Id,
    #[sqlx(flatten)]
    pub terms: Terms,
}

/// A subquery: whether the conversation of the delivery `d` is a call for which `column` is set.
pub(super) fn has(column: &str) -> String {
    format!(
        "EXISTS (SELECT 1 FROM client_calls k
             WHERE k.org = d.org AND k.conversation = d.conversation AND k.{column} IS NOT NULL)"
    )
}

/// Every agent that has been set up.
pub async fn agents(db: &Db, org: &Id) -> Result<Vec<SetUp>> {
    sql(format!("SELECT a.id, {TERMS} FROM agents a WHERE a.org = $1")).bind(org).all(db).await
}

pub async fn create(transaction: &Transaction, org: &Id, call: NewCall<'_>) -> Result<()> {
    put!(transaction, "conversations", IfTaken::Fail, {
        org: org,
        id: call.conversation,
        agent: call.agent,
        started_by: call.person,
        title: call.title,
        created_at: call.created_at,
        updated_at: call.created_at,
    })?;
    put!(transaction, "client_calls", IfTaken::Fail, {
        org: org,
        conversation: call.conversation,
        ends_at: call.ends_at,
        history: (!call.history.is_empty()).then_some(Json(call.history)),
    })
}

/// Makes an unlisted conversation an ordinary one of whoever began it, and leaves any other alone.
pub async fn list(transaction: &Transaction, org: &Id, conversation: &Id) -> Result<()> {
    let keep = sql("UPDATE client_calls SET ends_at = NULL
         WHERE org = $1 AND conversation = $2 AND ends_at IS NOT NULL");
    if keep.bind(org).bind(conversation).execute(transaction).await? > 0
        && let Some(row) = conversations::get(transaction, org, conversation).await?
    {
        conversations::add_member(transaction, org, &row, &row.started_by).await?;
    }
    Ok(())
}

/// Deletes a conversation if it is still unlisted, and then its delivery's job of this kind.
/// Returns whether it did.
pub async fn discard(
    store: &Store,
    org: &Id,
    conversation: &Id,
    (kind, delivery): (&str, &Id),
) -> Result<bool> {
    let (transaction, _) = store.share(org, &[conversations::hold(org, conversation)]).await?;
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id = $2 AND EXISTS (
         SELECT 1 FROM client_calls WHERE org = $1 AND conversation = $2 AND ends_at IS NOT NULL)");
    let is_gone = delete.bind(org).bind(conversation).execute(&transaction).await? > 0;
    if is_gone {
        jobs::remove(&transaction, org, kind, std::slice::from_ref(delivery)).await?;
    }
    transaction.commit().await.map(|()| is_gone)
}

/// Deletes those of `conversations` that are still unlisted.
pub async fn delete(store: &Store, org: &Id, conversations: &[Id]) -> Result<()> {
    let (transaction, _) = store.share(org, &[]).await?;
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id IN (
         SELECT conversation FROM client_calls
         WHERE org = $1 AND conversation = ANY($2) AND ends_at IS NOT NULL)");
    delete.bind(org).bind(Value::list(conversations)).execute(&transaction).await?;
    transaction.commit().await
}

/// Deletes up to `limit` unlisted conversations whose time is over, and returns how many.
pub async fn prune(store: &Store, org: &Id, now: Timestamp, limit: usize) -> Result<usize> {
    let (transaction, _) = store.share(org, &[]).await?;
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND id IN (
         SELECT conversation FROM client_calls WHERE org = $1 AND ends_at <= $2 LIMIT $3)");
    let deleted = delete.bind(org).bind(now).bind(limit).execute(&transaction).await?;
    transaction.commit().await.map(|()| deleted as usize)
}
