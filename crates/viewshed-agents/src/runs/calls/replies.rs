//! The one reply to a delivery, and its drafts.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, check_text};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::deliveries::{self, Status};
use viewshed_store::agents::messages::{self, Cited, NewMessage};
use viewshed_store::agents::{conversations, drafts};

use crate::MAX_TEXT;
use crate::chat::events;
use crate::chat::events::Event;
use crate::chat::messages::check_message;
use crate::runs::calls::AgentCaller;
use crate::runs::work;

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
    let writer = agent.operator.write().await?;
    let (db, org) = (writer.db(), writer.org());
    let mut delivery = agent.authority(db, &reply.delivery_id).await?.delivery;
    let citations = given(&writer, &delivery.id, &refs).await?;
    if let Some(first) = messages::reply_to(db, org, &delivery.id).await? {
        let same = first.text == reply.text && first.citations == citations;
        return same
            .then_some(PostedReply { id: first.id, is_new: false })
            .ok_or_else(already_answered);
    }

    let (id, text) = (Id::random("msg"), &reply.text);
    let message =
        NewMessage { id: &id, author: None, text, citations: &citations, idempotency_key: None };
    messages::append(db, org, &delivery, message).await?;
    let conversation = delivery.conversation.clone();
    let created =
        Event::MessageCreated { conversation_id: conversation.clone(), message_id: id.clone() };
    events::to_members(&writer, &conversation, vec![created]).await?;
    work::finish(&writer, &mut delivery, Status::Answered).await?;
    writer.commit().await?;
    Ok(PostedReply { id, is_new: true })
}

async fn given(writer: &Writer, delivery: &Id, refs: &[String]) -> Result<Vec<Cited>> {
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

/// Drafts come many times a second and grant nothing, so they take no organisation's lock.
pub async fn draft(agent: &AgentCaller, draft: DraftText) -> Result<()> {
    check_text("text", &draft.text, MAX_TEXT)?;
    let (service, org) = (agent.operator.service(), agent.operator.org());
    let delivery = agent.authority(service.db(), &draft.delivery_id).await?.delivery;
    let conversation = &delivery.conversation;
    let members = conversations::members(service.db(), org, conversation).await?;

    let transaction = service.store().begin().await?;
    match deliveries::lock(&transaction, org, &delivery.id).await? {
        None | Some(Status::Cancelled) => return Err(Error::NotFound),
        Some(Status::Answered) => return Err(already_answered()),
        Some(_) => drafts::put(&transaction, org, &delivery, &draft.text).await?,
    }
    let event = Event::DraftUpdated {
        conversation_id: conversation.clone(),
        draft_id: delivery.draft.clone(),
    };
    let announce =
        events::in_transaction(service, &transaction, org, conversation, &members, vec![event])
            .await?;
    transaction.commit().await?;
    announce();
    Ok(())
}
