//! The list of a person's conversations, or of those that a search finds.

use askama::Template;
use itertools::Itertools;
use url::form_urlencoded::byte_serialize;
use viewshed_agents::ApprovalState;
use viewshed_agents::chat::conversations;
use viewshed_agents::chat::conversations::{Conversation, ConversationFilter};
use viewshed_agents::retention;
use viewshed_agents::runs::approvals;
use viewshed_core::Id;
use viewshed_door::Error;

use super::clock::Clock;
use crate::{Page, Result, fragment};

#[derive(Template)]
#[template(path = "chat/rail.html")]
struct Rail<'a> {
    page: &'a Page,
    /// The conversations under each heading.
    ages: Vec<(&'static str, Vec<Conversation>)>,
    total: usize,
    current: &'a str,
    waiting: Vec<(Id, ApprovalState)>,
    refusal: Option<String>,
    /// Days for which a conversation is kept.
    retention: Option<u32>,
}

impl Rail<'_> {
    fn is_search(&self) -> bool {
        !self.page.param("find").trim().is_empty()
    }

    /// It keeps the search, so that the next result is still at hand.
    fn link(&self, conversation: &Conversation) -> String {
        let mut link = format!("/chat/{}", conversation.id);
        if self.is_search() {
            link.push_str("?find=");
            link.extend(byte_serialize(self.page.param("find").as_bytes()));
        }
        link
    }

    /// The key of what the conversation needs from this person.
    fn need(&self, conversation: &Conversation) -> Option<&'static str> {
        let (_, state) = self.waiting.iter().find(|(id, _)| *id == conversation.id)?;
        Some(if *state == ApprovalState::Pending {
            "approval-state-pending"
        } else {
            "approval-connect"
        })
    }
}

pub async fn draw(page: &Page, current: &str) -> Result<String> {
    let filter = ConversationFilter { q: page.parsed("find"), ..Default::default() };
    let (listed, refusal) = match conversations::list(&page.caller, &filter, &page.paging()).await {
        // A search that is refused must not take the conversation beside it along.
        Err(Error::Refused(refusal)) if filter.q.is_some() => {
            (Default::default(), Some(refusal.detail))
        }
        listed => (listed?, None),
    };
    let waiting = approvals::awaiting(&page.caller, &listed.items).await?;
    let retention = retention::get(&page.caller).await?.conversation_days;
    let clock = Clock::new(page);
    let ages = listed.items.into_iter().chunk_by(|item| clock.age(&item.updated_at));
    let ages = ages.into_iter().map(|(age, items)| (age, items.collect())).collect();
    fragment(&Rail { page, ages, total: listed.total, current, waiting, refusal, retention })
}
