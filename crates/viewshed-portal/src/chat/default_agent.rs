//! Choosing the default agent, or making one, beside the models that it could run on.

use askama::Template;
use viewshed_agents::models;
use viewshed_agents::setup::default_agent;
use viewshed_catalogue::resources::{self, ResourceFilter};
use viewshed_core::{Capability, Id, ResourceType, Sort};
use viewshed_door::{Named, Paging};

use super::agent::named;
use crate::{Page, Result, fragment};

const OFFERED: u32 = 200;

#[derive(Template)]
#[template(path = "chat/default_agent.html")]
struct Panel<'a> {
    page: &'a Page,
    current: Option<Id>,
    agents: Vec<Named>,
    /// Those on which this person could make an assistant, if there is no default yet.
    models: Vec<Named>,
}

impl Panel<'_> {
    fn is_current(&self, agent: &Named) -> bool {
        self.current.as_ref() == Some(&agent.id)
    }
}

pub async fn panel(page: &Page) -> Result<String> {
    let (caller, kind, paging) = (&page.caller, ResourceType::Agent, &Paging::first(OFFERED));
    let current = default_agent::get(caller).await?.agent;
    let filter = ResourceFilter { kind: Some(kind), q: None, sort: Some(Sort::Newest) };
    let newest = resources::list(caller, &filter, paging)?.items;
    let agents = named(page, kind, current.iter().chain(newest.iter().map(|item| &item.id)));
    let may_make = page.holds(Capability::Create(kind)) && page.holds(Capability::PublishOrg(kind));
    let mut models = Vec::new();
    if may_make && current.is_none() {
        models = models::usable(caller, paging).await?.items;
    }
    fragment(&Panel { page, current, agents, models })
}
