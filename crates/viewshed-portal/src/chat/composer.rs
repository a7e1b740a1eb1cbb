//! Where a message is written, and what is asked before it goes.

use askama::Template;
use viewshed_agents::setup::consent;
use viewshed_agents::{Scope, Scopes};
use viewshed_core::Id;
use viewshed_door::extract::Path;

use super::agent::Agent;
use crate::{Page, Rendered, Result, fragment, render, usage};

#[derive(Template)]
#[template(path = "chat/composer.html")]
struct Composer<'a> {
    page: &'a Page,
    agent: &'a Agent,
    /// The person's question that is being answered.
    stoppable: Option<Id>,
    budget_warning: Option<String>,
}

pub async fn draw(page: &Page, agent: &Agent, stoppable: Option<Id>) -> Result<String> {
    let budget_warning =
        if agent.readiness.is_webhook { None } else { usage::warning(page).await? };
    fragment(&Composer { page, agent, stoppable, budget_warning })
}

#[derive(Template)]
#[template(path = "chat/ask.html")]
struct Ask {
    page: Page,
    agent: Agent,
    unanswered: Scopes,
}

impl Ask {
    /// The scopes that the agent has begun to request since the person last answered it.
    fn added(&self) -> Vec<Scope> {
        self.unanswered.iter().copied().filter(|_| self.agent.granted.is_some()).collect()
    }
}

/// The dialog to show before a message is sent. It is empty if there is nothing to ask.
pub async fn ask_consent(page: Page, Path(agent): Path<String>) -> Rendered {
    let unanswered = consent::unanswered(&page.caller, &agent).await?;
    if unanswered.is_empty() {
        return Ok(String::new().into());
    }
    render(&Ask { agent: Agent::load(&page, &agent).await?, page, unanswered })
}
