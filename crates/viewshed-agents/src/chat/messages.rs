//! Reading messages, as far as their sources allow.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::messages::{self, Cited, Message as Row};

use crate::chat::attachments;
use crate::chat::conversations::{may_read, readable};
use crate::chat::steps::{self, Step};
use crate::runs::authority::reads_all;
use crate::schemas::{DeliveryProgress, DeliveryTrouble, MessageEnding};
use crate::{DeliveryStatus, Ending, Trouble};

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

pub(super) fn view(caller: &Caller, row: Row) -> Message {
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

/// A message of a conversation that the caller can read. Its text may yet be withheld from them.
pub(crate) async fn find(caller: &Caller, db: &Db, id: &str) -> Result<Row> {
    let found = messages::get(db, caller.org(), &id_or_missing(id)?).await?;
    let found = found.filter(|found| may_read(caller, &found.members, &found.agent));
    Ok(found.ok_or(Error::NotFound)?.message)
}

pub async fn get(caller: &Caller, id: &str) -> Result<Message> {
    Ok(view(caller, find(caller, caller.db(), id).await?))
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
