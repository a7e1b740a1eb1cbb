//! The Chat screen: choosing an agent, a conversation that has yet to begin, and one under way.

use askama::Template;
use itertools::Itertools;
use viewshed_agents::ApprovalState;
use viewshed_agents::chat::conversations;
use viewshed_agents::chat::conversations::Conversation;
use viewshed_agents::runs::approvals;
use viewshed_agents::runs::approvals::ApprovalFilter;
use viewshed_agents::setup::profile;
use viewshed_catalogue::library::LibraryFilter;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_catalogue::{library, resources};
use viewshed_core::{Id, LibraryState, ResourceType, Sort};
use viewshed_door::Paging;
use viewshed_door::extract::Path;

use super::agent::{Agent, obstacle};
use super::clock::Clock;
use super::thread;
use crate::{Page, Rendered, Result, fragment, render};

const AGENTS_SHOWN: u32 = 24;
const APPROVALS_MARKED: u32 = 50;

#[derive(Template)]
#[template(path = "chat/rail.html")]
struct Rail<'a> {
    page: &'a Page,
    /// The conversations under each heading.
    ages: Vec<(&'static str, Vec<Conversation>)>,
    total: usize,
    current: &'a str,
    /// The conversations in which an approval waits for this person.
    waiting: Vec<Id>,
}

async fn rail(page: &Page, current: &str) -> Result<String> {
    let listed = conversations::list(&page.caller, &Default::default(), &page.paging()).await?;
    let pending = ApprovalFilter { conversation: None, state: Some(ApprovalState::Pending) };
    let pending = approvals::list(&page.caller, &pending, &Paging::first(APPROVALS_MARKED)).await?;
    let waiting = pending.items.into_iter().map(|approval| approval.conversation_id).collect();
    let clock = Clock::new(page);
    let ages = listed.items.into_iter().chunk_by(|item| clock.age(&item.updated_at));
    let ages = ages.into_iter().map(|(age, items)| (age, items.collect())).collect();
    fragment(&Rail { page, ages, total: listed.total, current, waiting })
}

#[derive(Template)]
#[template(path = "chat/choose.html")]
struct Choose {
    page: Page,
    rail: String,
    shelves: Vec<Shelf>,
}

struct Shelf {
    is_offered: bool,
    /// Each with what stops this person from writing to it; those without come first.
    agents: Vec<(ResourceItem, Option<&'static str>)>,
    more: usize,
}

/// The person's shelf and what is offered to them, or a search of all that they can see.
pub async fn choose(page: Page) -> Rendered {
    let (caller, paging) = (&page.caller, &Paging::first(AGENTS_SHOWN));
    let (kind, sort) = (Some(ResourceType::Agent), Some(Sort::Name));
    let placed = |state| {
        library::list(caller, LibraryFilter { state: Some(state), kind, q: None, sort }, paging)
    };
    let mut lists = match page.parsed("q") {
        None => vec![(false, placed(LibraryState::Shelf)?), (true, placed(LibraryState::Offered)?)],
        q => vec![(false, resources::list(caller, &ResourceFilter { kind, q, sort }, paging)?)],
    };
    lists.retain(|(_, list)| list.total > 0);
    let mut shelves = Vec::new();
    for (is_offered, list) in lists {
        let mut agents = Vec::new();
        for item in list.items {
            let obstacle = obstacle(&profile::readiness(caller, &item.id).await?);
            agents.push((item, obstacle));
        }
        agents.sort_by_key(|(_, obstacle)| obstacle.is_some());
        shelves.push(Shelf { is_offered, more: list.total - agents.len(), agents });
    }
    render(&Choose { rail: rail(&page, "").await?, page, shelves })
}

#[derive(Template)]
#[template(path = "chat/begin.html")]
struct Begin {
    page: Page,
    rail: String,
    agent: Agent,
}

pub async fn begin(page: Page, Path(agent): Path<String>) -> Rendered {
    let agent = Agent::load(&page, &agent).await?;
    render(&Begin { rail: rail(&page, "").await?, page, agent })
}

#[derive(Template)]
#[template(path = "chat/conversation.html")]
struct Underway {
    page: Page,
    rail: String,
    agent: Agent,
    conversation: Conversation,
    thread: String,
}

impl Underway {
    fn title(&self) -> &str {
        let Conversation { title, agent, .. } = &self.conversation;
        if title.is_empty() { &agent.name } else { title }
    }
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let conversation = conversations::get(&page.caller, &id).await?;
    let agent = Agent::load(&page, &conversation.agent.id).await?;
    let thread = thread::draw(&page, &conversation, !agent.readiness.is_webhook).await?;
    render(&Underway { rail: rail(&page, &id).await?, page, agent, conversation, thread })
}
