//! An agent as one person meets it, and its Overview tab.

use askama::Template;
use viewshed_agents::setup::profile::{AgentProfile, DeliveryItem, Operations, Readiness};
use viewshed_agents::setup::{consent, profile};
use viewshed_agents::{DeliveryStatus, Scope, Scopes};

use crate::{Page, Result, fragment};

pub struct Agent {
    pub profile: AgentProfile,
    pub readiness: Readiness,
    /// None until the person has answered its request.
    pub granted: Option<Scopes>,
}

impl Agent {
    pub async fn load(page: &Page, id: &str) -> Result<Self> {
        Ok(Self {
            profile: profile::get(&page.caller, id).await?,
            readiness: profile::readiness(&page.caller, id).await?,
            granted: consent::get(&page.caller, id).await?.map(|it| it.granted_scopes),
        })
    }

    pub fn obstacle(&self) -> Option<&'static str> {
        obstacle(&self.readiness)
    }

    pub fn asks(&self) -> bool {
        !self.profile.requested_scopes.is_empty()
    }

    pub fn requests(&self, scope: &Scope) -> bool {
        self.profile.requested_scopes.contains(scope)
    }

    pub fn has(&self, scope: &Scope) -> bool {
        self.granted.as_ref().is_some_and(|granted| granted.contains(scope))
    }

    /// When first asked, only the scopes that tell the agent nothing about the person are ticked.
    pub fn is_ticked(&self, scope: &Scope) -> bool {
        let is_impersonal = matches!(scope, Scope::KnowledgeRead | Scope::ActionsRequest);
        self.has(scope) || (self.granted.is_none() && is_impersonal)
    }
}

/// Why this person cannot write to the agent, as the end of a message's key.
pub fn obstacle(readiness: &Readiness) -> Option<&'static str> {
    match readiness {
        Readiness { is_available: false, .. } => Some("unavailable"),
        Readiness { is_allowed: false, .. } => Some("model"),
        _ => None,
    }
}

/// A scope as the end of a message's key, which cannot hold a colon.
pub fn scope_key(scope: &Scope) -> String {
    scope.as_str().replace(':', "-")
}

#[derive(Template)]
#[template(path = "chat/agent.html")]
struct Panel<'a> {
    page: &'a Page,
    agent: Agent,
    /// Only for its owner.
    running: Option<(Operations, viewshed_door::Page<DeliveryItem>)>,
}

fn tone(status: &DeliveryStatus) -> &'static str {
    match status {
        DeliveryStatus::Answered => "accent",
        DeliveryStatus::Failed => "danger",
        _ => "",
    }
}

pub async fn panel(page: &Page, id: &str) -> Result<String> {
    let agent = Agent::load(page, id).await?;
    let mut running = None;
    if page.owns(&agent.profile.owner) {
        let deliveries = profile::deliveries(&page.caller, id, &page.paging()).await?;
        running = Some((profile::operations(&page.caller, id).await?, deliveries));
    }
    fragment(&Panel { page, agent, running })
}
