//! The files that people bring to a conversation.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::deliveries::Delivery;
use crate::contents::read_files;
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Store, Transaction, Value, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Attachment {
    pub id: Id,
    pub conversation: Id,
    pub added_by: Id,
    pub name: String,
    pub size: i64,
    pub image_type: Option<String>,
    pub passages: i64,
    pub unread_pages: Json<Vec<u32>>,
    pub created_at: Timestamp,
}

/// An attachment as a message names it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attached {
    pub id: Id,
    pub name: String,
}

#[derive(sqlx::FromRow)]
pub struct Passage {
    pub position: i64,
    pub location: Option<String>,
    pub context: String,
    pub text: String,
}

pub async fn create(
    transaction: &Transaction,
    org: &Id,
    row: &Attachment,
    file: Vec<u8>,
    passages: Vec<Passage>,
) -> Result<()> {
    put!(transaction, "attachments", IfTaken::Fail, {
        org: org,
        id: &row.id,
        conversation: &row.conversation,
        added_by: &row.added_by,
        name: &row.name,
        size: row.size,
        image_type: row.image_type.as_ref(),
        passages: row.passages,
        unread_pages: Json(&row.unread_pages.0),
        created_at: row.created_at,
    })?;
    put!(transaction, "attachment_files", IfTaken::Fail, { org: org, attachment: &row.id, bytes: file })?;
    let rows = passages.into_iter().map(|Passage { position, location, context, text }| {
        let (org, id) = (org.into(), (&row.id).into());
        vec![org, id, position.into(), location.into(), context.into(), text.into()]
    });
    let columns = &["org", "attachment", "position", "location", "context", "text"];
    put_all(transaction, "attachment_passages", IfTaken::Fail, columns, rows).await
}

pub async fn of_conversation(db: &Db, org: &Id, conversation: &Id) -> Result<Vec<Attachment>> {
    let query = sql("SELECT * FROM attachments WHERE org = $1 AND conversation = $2");
    query.bind(org).bind(conversation).all(db).await
}

/// Whether a message names it.
pub async fn is_sent(db: &Db, org: &Id, row: &Attachment) -> Result<bool> {
    let query = sql("SELECT attachments FROM messages
         WHERE org = $1 AND conversation = $2 AND attachments IS NOT NULL");
    let lists: Vec<(Json<Vec<Attached>>,)> =
        query.bind(org).bind(&row.conversation).all(db).await?;
    Ok(lists.into_iter().flat_map(|(list,)| list.0).any(|named| named.id == row.id))
}

/// Those that came with the delivery's question or an earlier one to the same address, newest
/// first. A question that was cancelled unanswered was not to reach the agent.
pub async fn up_to(db: &Db, org: &Id, delivery: &Delivery) -> Result<Vec<Attached>> {
    let query = sql("SELECT m.attachments
         FROM messages m JOIN deliveries d ON d.org = m.org AND d.id = m.delivery
         WHERE m.org = $1 AND m.conversation = $2 AND m.attachments IS NOT NULL
         AND d.position <= $3 AND d.epoch = $4 AND (d.status <> 'cancelled' OR EXISTS (
             SELECT 1 FROM messages y WHERE y.org = d.org AND y.delivery = d.id AND y.author IS NULL))
         ORDER BY d.position DESC");
    let query = query.bind(org).bind(&delivery.conversation).bind(delivery.position);
    let lists: Vec<(Json<Vec<Attached>>,)> = query.bind(delivery.epoch).all(db).await?;
    Ok(lists.into_iter().flat_map(|(list,)| list.0).collect())
}

pub async fn passages(db: &Db, org: &Id, id: &Id, from: i64, limit: usize) -> Result<Vec<Passage>> {
    let query = sql("SELECT position, location, context, text FROM attachment_passages
         WHERE org = $1 AND attachment = $2 AND position >= $3 ORDER BY position LIMIT $4");
    query.bind(org).bind(id).bind(from).bind(limit).all(db).await
}

pub async fn file(db: &Db, org: &Id, id: &Id) -> Result<Option<Vec<u8>>> {
    let from = "attachment_files WHERE org = $1 AND attachment = $2";
    let mut files = read_files(db, "attachment", from, [org.into(), id.into()]).await?;
    Ok(files.pop().map(|file| file.bytes))
}

pub async fn delete(transaction: &Transaction, org: &Id, ids: &[&Id]) -> Result<()> {
    let delete = sql("DELETE FROM attachments WHERE org = $1 AND id = ANY($2)");
    delete.bind(org).bind(Value::list(ids)).execute(transaction).await.map(drop)
}

/// Deletes the conversations that hold nothing but one person's files, none added after `until`.
pub async fn delete_abandoned(store: &Store, org: &Id, until: Timestamp) -> Result<()> {
    let (transaction, _) = store.share(org, &[]).await?;
    // A first message sets the title, so one that is being sent now keeps its conversation.
    let delete = sql("DELETE FROM conversations WHERE org = $1 AND title = '' AND id IN (
         SELECT conversation FROM attachments a WHERE org = $1
         AND NOT EXISTS (SELECT 1 FROM messages m WHERE m.org = $1 AND m.conversation = a.conversation)
         AND NOT EXISTS (SELECT 1 FROM conversation_members p
             WHERE p.org = $1 AND p.conversation = a.conversation AND p.person <> a.added_by)
         GROUP BY conversation HAVING MAX(created_at) <= $2)");
    delete.bind(org).bind(until).execute(&transaction).await?;
    transaction.commit().await
}
