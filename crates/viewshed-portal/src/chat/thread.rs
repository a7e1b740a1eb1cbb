//! A conversation's messages, drafts and approvals, in the order in which they happened.

pub(super) mod room;

use std::num::NonZero;
use std::time::Duration;

use askama::Template;
use axum::response::Html;
use itertools::Itertools;
use viewshed_agents::chat::conversations::Conversation;
use viewshed_agents::chat::drafts::Draft;
use viewshed_agents::chat::messages::{Author, Citation, Message};
use viewshed_agents::chat::{drafts, messages};
use viewshed_agents::runs::approvals;
use viewshed_agents::runs::approvals::{Approval, ApprovalFilter};
use viewshed_agents::{ApprovalState, DeliveryStatus};
use viewshed_core::Timestamp;
use viewshed_door::extract::Path;
use viewshed_door::parts::summarised;
use viewshed_door::{Error, Paging};

use self::room::Room;
use super::approval::Card;
use super::clock::Clock;
use crate::knowledge::place;
use crate::{Page, Rendered, Result, fragment, markdown};

/// Messages on one page. `?part=N` shows the Nth such stretch from the start.
const PART: u32 = 100;
const APPROVALS_SHOWN: u32 = 200;
/// The markup around a citation.
const CITATION_BYTES: usize = 100;
/// An agent owes no reply, so it is not shown as writing for longer than this.
const PATIENCE: Duration = Duration::from_mins(1);

enum Entry<'a> {
    Message(&'a Message),
    Approval(Card<'a>),
}

impl Entry<'_> {
    fn time(&self) -> Timestamp {
        match self {
            Self::Message(message) => message.created_at,
            Self::Approval(card) => card.approval.created_at,
        }
    }
}

#[derive(Template)]
#[template(path = "chat/thread.html")]
struct Thread<'a> {
    page: &'a Page,
    clock: Clock<'a>,
    conversation: &'a Conversation,
    messages: Vec<Message>,
    approvals: Vec<Approval>,
    drafts: Vec<Draft>,
    room: Room,
    earlier: Option<usize>,
    /// The next part, or None if the latest messages are shown.
    later: Option<usize>,
}

impl Thread<'_> {
    fn entries(&self) -> Vec<Entry<'_>> {
        let card =
            |approval| Entry::Approval(Card::new(self.page, &self.clock, approval, &self.room));
        let messages = self.messages.iter().map(Entry::Message);
        let approvals = self.approvals.iter().rev().map(card);
        messages.merge_by(approvals, |first, second| first.time() <= second.time()).collect()
    }

    fn is_own(&self, message: &Message) -> bool {
        matches!(&message.author, Author::Person { id, .. } if *id == self.page.person.id)
    }

    fn is_last(&self, message: &Message) -> bool {
        self.later.is_none() && self.messages.last().is_some_and(|last| last.id == message.id)
    }

    /// The small print under a message that has had no answer yet, as an icon and a word.
    fn receipt(&self, message: &Message) -> Option<(&'static str, &'static str)> {
        match status(message)? {
            _ if self.has_response(message) => None,
            DeliveryStatus::Queued if is_recent(message) => Some(("clock", "queued")),
            DeliveryStatus::Queued => Some(("clock", "waiting")),
            DeliveryStatus::Delivered => Some(("check", "delivered")),
            _ => None,
        }
    }

    /// Whether the agent has the last message, and has yet to show anything for it.
    fn is_awaited(&self) -> bool {
        let Some(last) = self.messages.last().filter(|last| self.is_last(last)) else {
            return false;
        };
        matches!(status(last), Some(DeliveryStatus::Queued | DeliveryStatus::Delivered))
            && is_recent(last)
            && !self.has_response(last)
    }

    /// Whether the agent is visibly at work: it is writing, or has asked for an approval.
    fn has_response(&self, message: &Message) -> bool {
        !self.drafts.is_empty()
            || self.approvals.iter().any(|approval| approval.message_id == message.id)
    }

    fn source_place(&self, citation: &Citation) -> String {
        place(self.page, citation.location.as_deref()).unwrap_or_default()
    }

    fn source_name(&self, citation: &Citation) -> String {
        let name = citation.document.as_ref().map(|document| document.name.to_string());
        name.unwrap_or_else(|| self.page.t("chat-source-note").to_string())
    }
}

fn status(message: &Message) -> Option<DeliveryStatus> {
    message.delivery.as_ref().map(|delivery| delivery.status)
}

/// How a delivery ended, if that was without an answer.
fn ending(message: &Message) -> Option<&'static str> {
    let is_end = |status: &DeliveryStatus| {
        matches!(status, DeliveryStatus::Failed | DeliveryStatus::Cancelled)
    };
    status(message).filter(is_end).map(DeliveryStatus::as_str)
}

fn citation_bytes(citation: &Citation) -> usize {
    let name = citation.document.as_ref().map_or(0, |document| document.name.len());
    CITATION_BYTES + name + citation.location.as_ref().map_or(0, String::len)
}

fn is_recent(message: &Message) -> bool {
    Timestamp::now().since(message.created_at) < PATIENCE
}

pub async fn draw(page: &Page, conversation: &Conversation) -> Result<String> {
    let (caller, id, size) = (&page.caller, &conversation.id, PART as usize);
    let (listed, skipped, later) = match page.param("part").parse::<NonZero<u32>>() {
        Ok(part) => {
            let paging = Paging { page: Some(part.get()), ..Paging::first(PART) };
            let part = part.get() as usize;
            (messages::list(caller, id, &paging).await?, (part - 1) * size, Some(part + 1))
        }
        Err(_) => {
            let latest = messages::latest(caller, id, size).await?;
            let skipped = latest.total.saturating_sub(size);
            (latest, skipped, None)
        }
    };
    let later = later.filter(|_| listed.next_cursor.is_some());
    let earlier = Some(skipped.min(listed.total).div_ceil(size)).filter(|part| *part > 0);
    let (mut messages, mut room) = (listed.items, Room::new(page));
    for message in messages.iter_mut().rev() {
        let citations = message.citations.iter().map(citation_bytes).sum();
        if !room.fit(&message.id, &mut message.text, citations) {
            message.citations = Vec::new();
        }
    }

    let filter = &ApprovalFilter { conversation: Some(id.clone()), state: None };
    let mut approvals = Vec::new();
    let list = |paging| async move { approvals::list(caller, filter, &paging).await };
    let keep = |mut approval: Approval| {
        if approval.state == ApprovalState::Pending
            || messages.iter().any(|message| message.id == approval.message_id)
        {
            Card::fit(&mut approval, &mut room);
            approvals.push(approval);
        }
    };
    summarised(Paging::first(APPROVALS_SHOWN), list, keep).await?;

    let mut drafts = Vec::new();
    for draft in if later.is_none() { conversation.drafts.as_slice() } else { &[] } {
        match drafts::get(caller, draft).await {
            // Its reply has arrived meanwhile.
            Err(Error::NotFound) => {}
            draft => {
                let mut draft = draft?;
                room.fit(&draft.id, &mut draft.text, 0);
                drafts.push(draft);
            }
        }
    }
    let clock = Clock::new(page);
    fragment(&Thread {
        page,
        clock,
        conversation,
        messages,
        approvals,
        drafts,
        room,
        earlier,
        later,
    })
}

/// The reply so far, for a page that already shows its beginning.
pub async fn show_draft(page: Page, Path(id): Path<String>) -> Rendered {
    let text = drafts::get(&page.caller, &id).await?.text.ok_or(Error::NotFound)?;
    Ok(Html(markdown::render(&text)))
}
