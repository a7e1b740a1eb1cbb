//! The one reply to a delivery, and its drafts.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, check_text};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::conversations;
use viewshed_store::agents::deliveries::{self, Status};
use viewshed_store::agents::messages::{self, Cited, Ending, NewMessage};
use viewshed_store::agents::standing::Standing;

use super::AgentCaller;
use crate::MAX_TEXT;
use crate::chat::drafts;
use crate::chat::events::{self, Event, Recipients};
use crate::chat::sending::check_message;
use crate::runs::queue;

const MAX_CITATIONS: usize = 200;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = AgentReply)]
pub struct Reply {
    pub delivery_id: String,
    /// Markdown.
    pub text: String,
    /// The `ref`s of passages that this delivery's searches returned.
    pub citations: Option<Vec<String>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct PostedReply {
    pub id: Id,
    /// False if the same reply had been posted before.
    #[serde(skip)]
    pub is_new: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftText {
    pub delivery_id: String,
    /// The whole reply so far.
    pub text: String,
}

fn already_answered() -> Error {
    Refusal::conflict("already_answered", "this delivery has had its one reply").into()
}

pub async fn reply(agent: &AgentCaller, reply: Reply) -> Result<PostedReply> {
    check_message(&reply.text)?;
    let refs: Vec<String> = reply.citations.into_iter().flatten().unique().collect();
    if refs.len() > MAX_CITATIONS {
        return Err(Error::invalid(format!("a reply can have at most {MAX_CITATIONS} citations")));
    }
    let (writer, authority) = agent.hold(&reply.delivery_id).await?;
    let citations = given(&writer, &authority.delivery().id, &refs).await?;
    let answer = Answer { text: reply.text, citations, ..Answer::default() };
    let posted = post(&writer, &authority.standing, answer).await?;
    writer.commit().await?;
    Ok(posted)
}

#[derive(Default)]
pub(crate) struct Answer {
    pub text: String,
    pub citations: Vec<Cited>,
    pub ending: Option<Ending>,
    pub links: Option<Vec<String>>,
    pub reasoning: String,
}

/// Ends the delivery.
pub(crate) async fn post(
    writer: &SharedWriter,
    standing: &Standing,
    Answer { text, citations, ending, links, reasoning }: Answer,
) -> Result<PostedReply> {
    let (db, org, delivery) = (writer.db(), writer.org(), &standing.delivery);
    if delivery.status == Status::Answered {
        let first = messages::reply_to(db, org, &delivery.id).await?;
        let same = first.filter(|first| first.text == text && first.citations == citations);
        return same
            .map(|first| PostedReply { id: first.id, is_new: false })
            .ok_or_else(already_answered);
    }
    let id = Id::random("msg");
    let message = NewMessage {
        id: &id,
        author: None,
        text: &text,
        citations: &citations,
        ending,
        links: links.as_deref(),
        attachments: &[],
        reasoning: Some(reasoning.as_str()).filter(|it| !it.is_empty()),
        replaces: None,
        idempotency_key: None,
        created_at: writer.now(),
    };
    messages::append(db, org, delivery, message).await?;
    conversations::restamp(db, org, &delivery.conversation).await?;
    let created = Event::MessageCreated {
        conversation_id: delivery.conversation.clone(),
        message_id: id.clone(),
    };
    events::announce(writer, Recipients::members(standing), [created]).await?;
    // A delivery that was stopped is good for no more calls.
    let status = if ending == Some(Ending::Stopped) { Status::Cancelled } else { Status::Answered };
    queue::finish(writer, standing, status).await?;
    Ok(PostedReply { id, is_new: true })
}

async fn given(writer: &SharedWriter, delivery: &Id, refs: &[String]) -> Result<Vec<Cited>> {
    let well_formed: Vec<Id> = refs.iter().filter_map(|text| Id::new(text).ok()).collect();
    let found =
        deliveries::given_passages(writer.db(), writer.org(), delivery, &well_formed).await?;
    let cited = |(place, wanted): (usize, &String)| {
        let cited = found.iter().find(|(reference, _)| reference == wanted);
        cited.map(|(_, cited)| cited.0.clone()).ok_or_else(|| {
            let detail = format!("citations[{place}] is not a ref that this delivery was given");
            Refusal::unprocessable("unknown_citation", detail).into()
        })
    };
    refs.iter().enumerate().map(cited).collect()
}

pub async fn draft(agent: &AgentCaller, draft: DraftText) -> Result<()> {
    check_text("text", &draft.text, MAX_TEXT)?;
    let version = agent.operator.access_version();
    let authority = agent.authority(agent.operator.db(), &draft.delivery_id).await?;
    if authority.delivery().status == Status::Answered {
        return Err(already_answered());
    }
    drafts::post(&agent.operator, version, authority.standing, draft.text).await
}
