//! What a person has allowed each agent.

use askama::Template;
use viewshed_agents::setup::consent;

use super::agent::Agent;
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "chat/grants.html")]
struct Grants {
    page: Page,
    agents: Vec<Agent>,
    total: usize,
}

pub async fn list(page: Page) -> Rendered {
    let grants = consent::list(&page.caller, &page.paging()).await?;
    let mut agents = Vec::new();
    for grant in &grants.items {
        agents.push(Agent::load(&page, &grant.agent.id).await?);
    }
    render(&Grants { page, agents, total: grants.total })
}
