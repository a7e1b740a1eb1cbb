//! Sending a message, and reading messages as far as their sources allow.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, RefusalKind, Timestamp, check_line, check_text};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Json;
use viewshed_store::agents::attachments::Attached;
use viewshed_store::agents::conversations::Addressed;
use viewshed_store::agents::messages::{self, Cited, Message as Row, NewMessage as NewRow};
use viewshed_store::agents::models::Model;
use viewshed_store::agents::sources::Sources;
use viewshed_store::agents::{conversations, models};

use crate::chat::conversations::{hold, may_read, readable};
use crate::chat::events::{Event, Recipients};
use crate::chat::steps::{self, Step};
use crate::chat::{attachments, events};
use crate::runs::authority::{is_available, reads_all};
use crate::runs::queue::{Cause, enqueue};
use crate::schemas::{DeliveryProgress, DeliveryTrouble, MessageEnding};
use crate::{DeliveryStatus, Ending, MAX_TEXT, Trouble, usage};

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

#[derive(Serialize, ToSchema)]
pub struct Message {
    pub id: Id,
    pub conversation_id: Id,
    pub author: Author,
    /// Null if it is withheld.
    pub text: Option<String>,
    pub citations: Vec<Citation>,
    pub attachments: Vec<Named>,
    /// What a model thought before it answered, as plain text. Only for whoever asked.
    pub reasoning: Option<String>,
    /// What Viewshed did for the answer. A question has them until there is a reply.
    pub steps: Vec<Step>,
    /// Why a reply ends early, if it does. A question that was stopped says so too.
    #[schema(value_type = Option<MessageEnding>)]
    pub ending: Option<Ending>,
    /// The only addresses in `text` that may be shown as links, since following any other could
    /// carry out what the agent read. Null if any may.
    pub links: Option<Vec<String>>,
    /// It was made from something that the caller cannot read now.
    pub withheld: bool,
    /// Null on the agent's messages.
    pub delivery: Option<MessageDelivery>,
    /// On a question: why its answer is late, or will not come.
    #[schema(value_type = Option<DeliveryTrouble>)]
    pub trouble: Option<Trouble>,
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
    /// Whether `document` is an attachment of the conversation, and in no base.
    pub attached: bool,
}

fn view(caller: &Caller, row: Row) -> Message {
    let index = caller.index();
    let (reader, is_readable) = (caller.person(), reads_all(&index, caller.person(), &row.sources));
    let withheld = row.author.is_none() && !is_readable;
    let steps = row.steps.into_iter().filter(|_| is_readable);
    // That their access changed is the asker's own business.
    let is_told = |trouble: &Trouble| *trouble != Trouble::AccessChanged || *reader == row.asker;
    let citation = |Cited { passage, document, location }| Citation {
        attached: attachments::has_passage(&passage),
        passage_id: passage,
        document: document.map(|(id, name)| Named::new(&id, &name)),
        location,
    };
    Message {
        id: row.id,
        conversation_id: row.conversation,
        steps: steps.filter_map(|step| steps::view(&index, reader, &row.asker, step)).collect(),
        ending: (row.ending.map(|ending| ending.0))
            .or(row.is_stopped.then_some(Ending::Stopped))
            .filter(|_| !withheld),
        attachments: (row.attachments.into_iter().flat_map(|attached| attached.0))
            .map(|it| Named::new(&it.id, &it.name))
            .collect(),
        // It may repeat a call's arguments or result, which are the asker's alone.
        reasoning: row.reasoning.filter(|_| !withheld && *reader == row.asker),
        links: row.links.map(|links| links.0).filter(|_| !withheld),
        trouble: row.trouble.map(|trouble| trouble.0).filter(is_told),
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
    let found = messages::get(caller.db(), caller.org(), &id_or_missing(id)?).await?;
    let found = found.filter(|found| may_read(caller, &found.members, &found.agent));
    Ok(view(caller, found.ok_or(Error::NotFound)?.message))
}

/// Oldest first.
pub async fn list(caller: &Caller, conversation: &str, paging: &Paging) -> Result<Page<Message>> {
    let mut window = paging.window::<i64>()?;
    let (db, org) = (caller.db(), caller.org());
    let conversation = readable(caller, db, conversation).await?;
    let (id, total) = (&conversation.id, conversation.length as usize);
    let after = window.after.map_or(window.skip, |after| usize::try_from(after).unwrap_or(0));
    if window.may_end_early {
        window.fit(messages::page_sizes(db, org, id, after, window.limit).await?);
    }
    // Those that have been added since were not counted.
    let wanted = total.saturating_sub(after).min(window.limit + 1);
    let rows = messages::page(db, org, id, after, wanted).await?;
    Ok(window.page(total, rows, |row| row.position, |row| view(caller, row)))
}

/// The last `count` messages, oldest first, and how many there are in all.
pub async fn latest(caller: &Caller, conversation: &str, count: usize) -> Result<Page<Message>> {
    let (db, org) = (caller.db(), caller.org());
    let conversation = readable(caller, db, conversation).await?;
    let total = conversation.length as usize;
    let after = total.saturating_sub(count);
    let rows = messages::page(db, org, &conversation.id, after, total - after).await?;
    let items = rows.into_iter().map(|row| view(caller, row)).collect();
    Ok(Page { items, total, next_cursor: None })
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

pub(super) struct Question<'a> {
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

    let (message, created_at) = (Id::random("msg"), writer.now());
    let delivery =
        enqueue(&writer, &to, Cause { person, message: &message, approval: None }).await?;
    let (author, text) = (Some(person), &new.text);
    let row = NewRow {
        id: &message,
        author,
        text,
        citations: &[],
        ending: None,
        links: None,
        attachments: &new.attachments,
        reasoning: None,
        replaces: new.replaces,
        idempotency_key: new.idempotency_key,
        created_at,
    };
    messages::append(db, org, &delivery, row).await?;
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
