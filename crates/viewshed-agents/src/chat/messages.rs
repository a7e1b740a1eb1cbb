//! Sending a message, and reading messages and drafts as far as their sources allow.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, RefusalKind, Timestamp, check_line, check_text};
use viewshed_kernel::access::Writer;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::agents::deliveries::{self, Sources};
use viewshed_store::agents::manifests::{self, Agent};
use viewshed_store::agents::messages::{self, Cited, Message as Row, NewMessage as NewRow};
use viewshed_store::agents::{conversations, drafts, models};

use crate::chat::conversations::readable;
use crate::chat::events;
use crate::chat::events::Event;
use crate::runs::authority::{is_available, reads_all};
use crate::runs::work;
use crate::schemas::DeliveryProgress;
use crate::{DeliveryStatus, MAX_TEXT};

const TITLE_LENGTH: usize = 80;
const MAX_KEY: usize = 255;
/// Messages in one conversation that have yet to reach its agent.
const MAX_QUEUED: usize = 500;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
}

#[derive(Serialize, ToSchema)]
pub struct Message {
    pub id: Id,
    pub conversation_id: Id,
    pub author: Author,
    /// Null if it is withheld.
    pub text: Option<String>,
    pub citations: Vec<Citation>,
    /// It was made from something that the caller cannot read now.
    pub withheld: bool,
    /// Null on the agent's messages.
    pub delivery: Option<MessageDelivery>,
    pub created_at: Timestamp,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = MessageAuthor)]
pub enum Author {
    /// The name is null for someone who has been removed.
    Person {
        id: Id,
        name: Option<String>,
    },
    Agent,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MessageDelivery {
    #[schema(value_type = DeliveryProgress)]
    pub status: DeliveryStatus,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Citation {
    pub passage_id: Id,
    /// Null for a statement.
    pub document: Option<Named>,
    pub location: Option<String>,
}

/// A reply as far as it has been written.
#[derive(Serialize, ToSchema)]
#[schema(as = ReplyDraft)]
pub struct Draft {
    pub id: Id,
    pub conversation_id: Id,
    pub text: Option<String>,
    pub withheld: bool,
}

fn view(caller: &Caller, row: Row) -> Message {
    let index = caller.index();
    let withheld = row.author.is_none() && !reads_all(&index, caller.person(), &row.sources);
    let citation = |Cited { passage, document, location }| Citation {
        passage_id: passage,
        document: document.map(|(id, name)| Named::new(&id, &name)),
        location,
    };
    Message {
        id: row.id,
        conversation_id: row.conversation,
        delivery: row.author.is_some().then_some(MessageDelivery { status: row.status }),
        author: row.author.map_or(Author::Agent, |id| Author::Person {
            name: index.person(&id).map(|person| person.name.clone()),
            id,
        }),
        text: (!withheld).then_some(row.text),
        citations: row.citations.into_iter().filter(|_| !withheld).map(citation).collect(),
        withheld,
        created_at: row.created_at,
    }
}

pub async fn get(caller: &Caller, id: &str) -> Result<Message> {
    let row = messages::get(caller.db(), caller.org(), &id_or_missing(id)?).await?;
    let row = row.ok_or(Error::NotFound)?;
    readable(caller, caller.db(), &row.conversation).await?;
    Ok(view(caller, row))
}

/// Oldest first.
pub async fn list(caller: &Caller, conversation: &str, paging: &Paging) -> Result<Page<Message>> {
    let mut window = paging.window::<i64>()?;
    let (db, org) = (caller.db(), caller.org());
    let conversation = readable(caller, db, conversation).await?.id;
    let after = window.after.map_or(window.skip, |after| usize::try_from(after).unwrap_or(0));
    if window.may_end_early {
        window.fit(messages::page_sizes(db, org, &conversation, after, window.limit).await?);
    }
    let rows = messages::page(db, org, &conversation, after, window.limit + 1).await?;
    let total = messages::count(db, org, &conversation).await?;
    Ok(window.page(total, rows, |row| row.position, |row| view(caller, row)))
}

/// The last `count` messages, oldest first, and how many there are in all.
pub async fn latest(caller: &Caller, conversation: &str, count: usize) -> Result<Page<Message>> {
    let (db, org) = (caller.db(), caller.org());
    let conversation = readable(caller, db, conversation).await?.id;
    let total = messages::count(db, org, &conversation).await?;
    let rows = messages::page(db, org, &conversation, total.saturating_sub(count), count).await?;
    let items = rows.into_iter().map(|row| view(caller, row)).collect();
    Ok(Page { items, total, next_cursor: None })
}

pub async fn draft(caller: &Caller, id: &str) -> Result<Draft> {
    let row = drafts::get(caller.db(), caller.org(), &id_or_missing(id)?).await?;
    let row = row.ok_or(Error::NotFound)?;
    readable(caller, caller.db(), &row.conversation).await?;
    let withheld = !reads_all(&caller.index(), caller.person(), &row.sources);
    let text = (!withheld).then_some(row.text);
    Ok(Draft { id: row.id, conversation_id: row.conversation, text, withheld })
}

pub(crate) fn check_message(text: &str) -> Result<()> {
    check_text("text", text, MAX_TEXT)?;
    if text.trim().is_empty() { Err(Error::invalid("text is empty")) } else { Ok(()) }
}

/// Writes the message and its delivery together. Sending again with the same `idempotency_key`
/// returns the first message.
pub async fn send(
    caller: &Caller,
    conversation: &str,
    new: NewMessage,
    idempotency_key: Option<&str>,
) -> Result<Message> {
    check_message(&new.text)?;
    idempotency_key.map_or(Ok(()), |key| check_line("Idempotency-Key", key, MAX_KEY))?;
    let writer = caller.write().await?;
    let (db, org, person) = (writer.db(), writer.org(), caller.person());
    let mut conversation = readable(caller, db, conversation).await?;
    if let Some(key) = idempotency_key
        && let Some(first) = messages::with_key(db, org, &conversation.id, person, key).await?
    {
        if first.text != new.text {
            let detail = "this Idempotency-Key was used for another text";
            return Err(Refusal::unprocessable("idempotency_key_reused", detail).into());
        }
        return Ok(view(caller, first));
    }
    let agent = manifests::get(db, org, &conversation.agent).await?;
    admit(&writer, &agent, &conversation.id, person).await?;

    let id = Id::random("msg");
    let cause =
        work::Cause { conversation: &conversation.id, person, message: &id, approval: None };
    let delivery = work::enqueue(&writer, &agent, cause, Sources::new()).await?;
    let row =
        NewRow { id: &id, author: Some(person), text: &new.text, citations: &[], idempotency_key };
    messages::append(db, org, &delivery, row).await?;
    if conversation.title.is_empty() {
        let words = new.text.split_whitespace().take(TITLE_LENGTH).join(" ");
        conversation.title = words.chars().take(TITLE_LENGTH).collect();
    }
    conversation.updated_at = writer.now();
    conversations::put(db, org, &conversation).await?;
    let row = messages::get(db, org, &id).await?.ok_or(Error::NotFound)?;
    let event = Event::MessageCreated { conversation_id: conversation.id.clone(), message_id: id };
    events::to_members(&writer, &conversation.id, vec![event]).await?;
    writer.commit().await?;
    Ok(view(caller, row))
}

async fn admit(writer: &Writer, agent: &Agent, conversation: &Id, person: &Id) -> Result<()> {
    let unavailable = || {
        Refusal::conflict("agent_unavailable", "this agent is not taking messages; ask its owner")
    };
    if !is_available(&writer.index(), agent) {
        return Err(unavailable().into());
    }
    if deliveries::count_queued(writer.db(), writer.org(), conversation).await? >= MAX_QUEUED {
        let detail = format!("{MAX_QUEUED} messages here are still waiting for the agent");
        return Err(Error::refused(
            RefusalKind::TooMany { retry_after: 60 },
            "rate_limited",
            detail,
        ));
    }
    let Some(model) = &agent.relay_model else { return Ok(()) };
    let model = models::get(writer.db(), writer.org(), model).await?.ok_or_else(unavailable)?;
    crate::models::charge(writer, &model, person).await
}
