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
use viewshed_core::Timestamp;
use viewshed_door::extract::Path;
use viewshed_door::parts::summarised;
use viewshed_door::{Error, Paging};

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
        let card = |approval| {
            Entry::Approval(Card::new(self.page, &self.clock, approval, &self.accounts, &self.room))
        };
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

    fn steps<'a>(&'a self, message: &'a Message) -> Steps<'a> {
        Steps { page: self.page, steps: &message.steps }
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

pub async fn draw(page: &Page, conversation: &Conversation, is_played: bool) -> Result<String> {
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
            || approval.connect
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
    fragment(&Thread {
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
    })
}

/// The reply so far, for a page that already shows its beginning.
pub async fn show_draft(page: Page, Path(id): Path<String>) -> Rendered {
    let draft = drafts::get(&page.caller, &id).await?;
    Ok(Html(markdown::render_linking(&draft.text.ok_or(Error::NotFound)?, draft.links.as_deref())))
}
