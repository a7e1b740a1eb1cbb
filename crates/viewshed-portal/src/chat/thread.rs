//! A conversation's messages, drafts and approvals, in the order in which they happened.

mod progress;
pub(super) mod room;

use std::num::NonZero;

use askama::Template;
use axum::response::Html;
use itertools::Itertools;
use viewshed_agents::ApprovalState;
use viewshed_agents::apps::accounts::{self, AppAccount};
use viewshed_agents::chat::conversations::Conversation;
use viewshed_agents::chat::drafts::Draft;
use viewshed_agents::chat::messages::{Author, Citation, Message};
use viewshed_agents::chat::{drafts, messages};
use viewshed_agents::runs::approvals;
use viewshed_agents::runs::approvals::{Approval, ApprovalFilter};
use viewshed_core::{Capability, Id, ResourceType, Timestamp};
use viewshed_door::extract::Path;
use viewshed_door::parts::summarised;
use viewshed_door::{Error, Named, Paging};

use self::room::Room;
use super::approval::Card;
use super::clock::Clock;
use super::steps::Steps;
use crate::knowledge::place;
use crate::{Page, Rendered, Result, fragment, markdown};

/// Messages on one page. `?part=N` shows the Nth such stretch from the start.
const PART: u32 = 100;
const APPROVALS_SHOWN: u32 = 200;
/// The markup around a citation.
const CITATION_BYTES: usize = 100;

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
    is_played: bool,
    messages: Vec<Message>,
    approvals: Vec<Approval>,
    /// The apps at which an approval needs the person to connect.
    accounts: Vec<AppAccount>,
    drafts: Vec<Draft>,
    room: Room,
    earlier: Option<usize>,
    /// The next part, or None if the latest messages are shown.
    later: Option<usize>,
}

impl Thread<'_> {
    fn entries(&self) -> Vec<Entry<'_>> {
        let messages = self.messages.iter().map(Entry::Message);
        let approvals = self.approvals.iter().rev().filter(|it| !self.is_in_step(it));
        let approvals = approvals.map(|approval| Entry::Approval(self.card(approval)));
        messages.merge_by(approvals, |first, second| first.time() <= second.time()).collect()
    }

    fn card<'a>(&'a self, approval: &'a Approval) -> Card<'a> {
        Card::new(self.page, &self.clock, approval, &self.accounts, &self.room)
    }

    /// Whether it is a call that was made unasked, and so unfolds from its step.
    fn is_in_step(&self, approval: &Approval) -> bool {
        let mut steps = self.messages.iter().flat_map(|message| &message.steps);
        approval.automatic
            && !approval.connect
            && !approval.withheld
            && steps.any(|step| step.approval.as_ref() == Some(&approval.id))
    }

    /// The last question, if it is this person's.
    fn retryable(&self) -> Option<&Message> {
        let last = self.messages.iter().rfind(|it| matches!(it.author, Author::Person { .. }));
        last.filter(|last| self.later.is_none() && self.is_own(last))
    }

    fn may_retry(&self, question: &Message) -> bool {
        self.retryable().is_some_and(|last| last.id == question.id)
    }

    fn may_save(&self) -> bool {
        self.page.holds(Capability::Create(ResourceType::Artifact))
    }

    fn is_own(&self, message: &Message) -> bool {
        matches!(&message.author, Author::Person { id, .. } if *id == self.page.person.id)
    }

    fn is_last(&self, message: &Message) -> bool {
        self.later.is_none() && self.messages.last().is_some_and(|last| last.id == message.id)
    }

    fn steps<'a>(&'a self, message: &'a Message) -> Steps<'a> {
        let is_named = |it: &&Approval| {
            message.steps.iter().any(|step| step.approval.as_ref() == Some(&it.id))
        };
        let unasked = self.approvals.iter().filter(is_named).filter(|it| self.is_in_step(it));
        let unasked = unasked.map(|approval| self.card(approval).within_step()).collect();
        Steps { page: self.page, steps: &message.steps, unasked }
    }

    fn file_link(&self, attachment: &Named) -> String {
        format!("/v1/conversations/{}/attachments/{}", self.conversation.id, attachment.id)
    }

    fn source_place(&self, citation: &Citation) -> String {
        place(self.page, citation.location.as_deref()).unwrap_or_default()
    }

    fn source_name(&self, citation: &Citation) -> String {
        let name = citation.document.as_ref().map(|document| document.name.to_string());
        name.unwrap_or_else(|| self.page.t("chat-source-note").to_string())
    }
}

fn citation_bytes(citation: &Citation) -> usize {
    let name = citation.document.as_ref().map_or(0, |document| document.name.len());
    CITATION_BYTES + name + citation.location.as_ref().map_or(0, String::len)
}

/// The thread, and the question whose answer this person can stop.
pub async fn draw(
    page: &Page,
    conversation: &Conversation,
    is_played: bool,
) -> Result<(String, Option<Id>)> {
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
        let citations: usize = message.citations.iter().map(citation_bytes).sum();
        let reasoning = message.reasoning.as_ref().map_or(0, String::len);
        if !room.fit(&message.id, &mut message.text, citations + reasoning) {
            (message.citations, message.reasoning) = (Vec::new(), None);
        }
    }

    let filter = &ApprovalFilter { conversation: Some(id.clone()), state: None };
    let mut approvals = Vec::new();
    let list = |paging| async move { approvals::list(caller, filter, &paging).await };
    // What was done for a question that has since been asked again still happened.
    let first = messages.first().filter(|_| earlier.is_some()).map(|it| it.created_at);
    let last = messages.last().filter(|_| later.is_some()).map(|it| it.created_at);
    let was_made_here = |Approval { state, created_at, .. }: &Approval| {
        use ApprovalState::{Approved, Failed, Succeeded, Unknown};
        matches!(state, Approved | Succeeded | Failed | Unknown)
            && first.is_none_or(|first| first <= *created_at)
            && last.is_none_or(|last| *created_at <= last)
    };
    let keep = |mut approval: Approval| {
        if approval.state == ApprovalState::Pending
            || approval.connect
            || was_made_here(&approval)
            || messages.iter().any(|message| message.id == approval.message_id)
        {
            Card::fit(&mut approval, &mut room);
            approvals.push(approval);
        }
    };
    summarised(Paging::first(APPROVALS_SHOWN), list, keep).await?;

    let mut accounts = Vec::new();
    let unconnected = approvals.iter().filter(|it| it.connect).filter_map(|it| it.app.as_ref());
    for app in unconnected.map(|app| &app.id).unique().collect_vec() {
        accounts.push(accounts::describe(caller, app).await?);
    }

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
    let thread = Thread {
        page,
        clock,
        conversation,
        is_played,
        messages,
        approvals,
        accounts,
        drafts,
        room,
        earlier,
        later,
    };
    Ok((fragment(&thread)?, thread.stoppable().map(|question| question.id.clone())))
}

/// The reply so far, for a page that already shows its beginning.
pub async fn show_draft(page: Page, Path(id): Path<String>) -> Rendered {
    let draft = drafts::get(&page.caller, &id).await?;
    Ok(Html(markdown::render_linking(&draft.text.ok_or(Error::NotFound)?, draft.links.as_deref())))
}
