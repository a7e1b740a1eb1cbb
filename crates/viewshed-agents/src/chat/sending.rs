//! Sending a question to a conversation's agent.

use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, RefusalKind, check_line, check_text};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::Json;
use viewshed_store::agents::attachments::Attached;
use viewshed_store::agents::conversations::Addressed;
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::messages::{self, Message as Row, NewMessage as NewRow};
use viewshed_store::agents::models::Model;
use viewshed_store::agents::sources::Sources;
use viewshed_store::agents::{conversations, models};

use crate::chat::conversations::{hold, may_read};
use crate::chat::events::{Event, Recipients};
use crate::chat::messages::{Message, view};
use crate::chat::{attachments, events};
use crate::runs::authority::is_available;
use crate::runs::queue::{Cause, enqueue};
use crate::{MAX_TEXT, usage};

const TITLE_LENGTH: usize = 80;
const MAX_KEY: usize = 255;
/// Messages in one conversation that have yet to reach its agent.
const MAX_QUEUED: usize = 500;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    /// It may be empty if there are attachments.
    pub text: String,
    /// Files that were added to this conversation.
    #[serde(default)]
    pub attachments: Vec<Id>,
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
    check_question(&new.text, new.attachments.len())?;
    idempotency_key.map_or(Ok(()), |key| check_line("Idempotency-Key", key, MAX_KEY))?;
    let (writer, id) = (hold(caller, conversation).await?, id_or_missing(conversation)?);
    let (db, org, person) = (writer.db(), writer.org(), caller.person());
    let (to, model) = addressed(&writer, caller, &id).await?;
    if let Some(key) = idempotency_key
        && let Some(first) = messages::with_key(db, org, &id, person, key).await?
    {
        let attached = first.attachments.iter().flat_map(|it| &it.0).map(|it| &it.id);
        if first.text != new.text || !attached.eq(new.attachments.iter().unique()) {
            let detail = "this Idempotency-Key was used for another text";
            return Err(Refusal::unprocessable("idempotency_key_reused", detail).into());
        }
        // The first may be waiting for the same commit.
        return writer.commit().await.map(|()| view(caller, first));
    }
    let attachments = attachments::named(&writer, caller, &id, &new.attachments).await?;
    let question = Question { text: new.text, attachments, idempotency_key, replaces: None };
    ask(writer, caller, (to, model), question).await
}

#[derive(Default)]
pub(crate) struct Question<'a> {
    pub text: String,
    pub attachments: Vec<Attached>,
    pub idempotency_key: Option<&'a str>,
    pub replaces: Option<&'a Id>,
}

pub(super) fn check_question(text: &str, attachments: usize) -> Result<()> {
    if attachments == 0 { check_message(text) } else { Ok(check_text("text", text, MAX_TEXT)?) }
}

/// The conversation, and its agent's model if it has one.
pub(super) async fn addressed(
    writer: &SharedWriter,
    caller: &Caller,
    id: &Id,
) -> Result<(Addressed, Option<Model>)> {
    let (to, model) = tokio::try_join!(
        conversations::addressed(writer.db(), writer.org(), id),
        models::of_conversation(writer.settled_db(), writer.org(), id)
    )?;
    let to = to.filter(|to| may_read(caller, &to.conversation.members, &to.conversation.agent));
    Ok((to.ok_or(Error::NotFound)?, model))
}

pub(crate) fn title_of(text: &str, attachments: &[Attached]) -> String {
    let file = attachments.first().filter(|_| text.trim().is_empty());
    let words =
        file.map_or(text, |file| &file.name).split_whitespace().take(TITLE_LENGTH).join(" ");
    words.chars().take(TITLE_LENGTH).collect()
}

/// Writes a question that has been admitted, and its delivery.
pub(crate) async fn put(
    writer: &SharedWriter,
    to: &Addressed,
    person: &Id,
    new: &Question<'_>,
) -> Result<Delivery> {
    let message = &Id::random("msg");
    let delivery = enqueue(writer, to, Cause { person, message, approval: None }).await?;
    let row = NewRow {
        id: message,
        author: Some(person),
        text: &new.text,
        citations: &[],
        ending: None,
        links: None,
        attachments: &new.attachments,
        reasoning: None,
        replaces: new.replaces,
        idempotency_key: new.idempotency_key,
        created_at: delivery.created_at,
    };
    messages::append(writer.db(), writer.org(), &delivery, row).await?;
    Ok(delivery)
}

/// Commits the question with its delivery.
pub(super) async fn ask(
    writer: SharedWriter,
    caller: &Caller,
    (mut to, model): (Addressed, Option<Model>),
    new: Question<'_>,
) -> Result<Message> {
    let (db, org, person) = (writer.db(), writer.org(), caller.person());
    let id = to.conversation.id.clone();
    admit(&writer, &to, model, person).await?;

    let delivery = put(&writer, &to, person, &new).await?;
    let (message, created_at) = (delivery.message, delivery.created_at);
    let conversation = &mut to.conversation;
    if conversation.title.is_empty() {
        conversation.title = title_of(&new.text, &new.attachments);
    }
    conversation.updated_at = created_at;
    conversations::save(db, org, conversation).await?;
    let event = Event::MessageCreated { conversation_id: id.clone(), message_id: message.clone() };
    events::announce(&writer, Recipients::of(conversation), [event]).await?;
    writer.commit().await?;
    let row = Row {
        id: message,
        conversation: id,
        position: conversation.length + 1,
        author: Some(person.clone()),
        text: new.text,
        citations: Vec::new(),
        created_at,
        ending: None,
        links: None,
        attachments: Some(Json(new.attachments)),
        reasoning: None,
        delivery: delivery.id,
        asker: delivery.person,
        status: delivery.status,
        is_stopped: false,
        steps: Vec::new(),
        trouble: None,
        sources: Sources::new(),
    };
    Ok(view(caller, row))
}

pub(crate) async fn admit(
    writer: &SharedWriter,
    to: &Addressed,
    model: Option<Model>,
    person: &Id,
) -> Result<()> {
    let has_lost_its_model = to.terms.relay.model().is_some() && model.is_none();
    if has_lost_its_model || !is_available(&writer.index(), &to.conversation.agent, &to.terms) {
        let detail = "this agent is not taking messages; ask its owner";
        return Err(Refusal::conflict("agent_unavailable", detail).into());
    }
    if to.queued as usize >= MAX_QUEUED {
        let detail = format!("{MAX_QUEUED} messages here are still waiting for the agent");
        return Err(Error::refused(
            RefusalKind::TooMany { retry_after: 60 },
            "rate_limited",
            detail,
        ));
    }
    let Some(model) = model else { return Ok(()) };
    usage::charge(writer, &model, person).await
}
