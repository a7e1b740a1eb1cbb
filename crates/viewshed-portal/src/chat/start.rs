//! Before there is a conversation: the message box, and choosing whom it writes to.

use askama::Template;
use viewshed_agents::chat::conversations;
use viewshed_agents::setup::{default_agent, profile};
use viewshed_catalogue::library::LibraryFilter;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_catalogue::{library, resources};
use viewshed_core::{Id, LibraryState, ResourceType, Sort};
use viewshed_door::Paging;
use viewshed_door::extract::Path;

use super::agent::{Agent, obstacle};
use super::{composer, rail};
use crate::{Page, Rendered, Result, news, render};

const AGENTS_SHOWN: u32 = 24;
const AGENTS_IN_MENU: u32 = 8;

async fn is_usable(page: &Page, agent: &Id) -> Result<bool> {
    Ok(obstacle(&profile::readiness(&page.caller, agent).await?).is_none())
}

async fn usable_default(page: &Page) -> Result<Option<Id>> {
    Ok(match default_agent::get(&page.caller).await?.agent {
        Some(agent) if is_usable(page, &agent).await? => Some(agent),
        _ => None,
    })
}

/// Whether the portal opens on Chat for this person.
pub async fn is_home(page: &Page) -> Result<bool> {
    Ok(usable_default(page).await?.is_some())
}

fn shelf(page: &Page) -> Result<Vec<ResourceItem>> {
    let (kind, sort) = (Some(ResourceType::Agent), Some(Sort::Name));
    let filter = LibraryFilter { state: Some(LibraryState::Shelf), kind, q: None, sort };
    Ok(library::list(&page.caller, filter, &Paging::first(AGENTS_IN_MENU))?.items)
}

/// A box for the default agent, or else the last one used, or else one from the shelf. An agent that
/// is merely offered never gets a message unless the person picks it.
pub async fn open(page: Page) -> Rendered {
    if let Some(agent) = usable_default(&page).await? {
        return begin(page, Path(agent.to_string())).await;
    }
    let last = conversations::list(&page.caller, &Default::default(), &Paging::first(1)).await?;
    let mut agents: Vec<Id> = last.items.into_iter().map(|it| it.agent.id).collect();
    agents.extend(shelf(&page)?.into_iter().map(|item| item.id));
    for agent in agents {
        if is_usable(&page, &agent).await? {
            return begin(page, Path(agent.to_string())).await;
        }
    }
    choose(page).await
}

#[derive(Template)]
#[template(path = "chat/begin.html")]
struct Begin {
    page: Page,
    rail: String,
    agent: Agent,
    others: Vec<ResourceItem>,
    composer: String,
    news: String,
}

pub async fn begin(page: Page, Path(agent): Path<String>) -> Rendered {
    let agent = Agent::load(&page, &agent).await?;
    let mut others = shelf(&page)?;
    others.retain(|other| other.id != agent.profile.id);
    render(&Begin {
        rail: rail::draw(&page, "").await?,
        composer: composer::draw(&page, &agent, None).await?,
        news: news::strip(&page).await?,
        page,
        agent,
        others,
    })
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
    render(&Choose { rail: rail::draw(&page, "").await?, page, shelves })
}
