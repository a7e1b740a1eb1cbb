//! An agent as one person meets it, and its Overview tab.

use askama::Template;
use itertools::Itertools;
use viewshed_agents::setup::consent::Membership;
use viewshed_agents::setup::profile::{AgentProfile, DeliveryItem, Operations, Readiness};
use viewshed_agents::setup::{consent, manifest, profile};
use viewshed_agents::{DeliveryStatus, Scope};
use viewshed_catalogue::resources;
use viewshed_core::{Id, ResourceType};
use viewshed_door::Named;
use viewshed_door::access::Read;

use super::advice;
use crate::{Page, Result, fragment};

pub struct Agent {
    pub profile: AgentProfile,
    pub readiness: Readiness,
    /// None until the person has answered its request.
    pub granted: Option<Membership>,
}

impl Agent {
    pub async fn load(page: &Page, id: &str) -> Result<Self> {
        Ok(Self {
            profile: profile::get(&page.caller, id).await?,
            readiness: profile::readiness(&page.caller, id).await?,
            granted: consent::get(&page.caller, id).await?,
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
        self.granted.as_ref().is_some_and(|granted| granted.granted_scopes.contains(scope))
    }

    fn unasked_apps(&self) -> &[Id] {
        self.granted.as_ref().map_or(&[], |granted| &granted.unasked_apps)
    }

    /// The apps about which the person can choose not to be asked, each with whether they have.
    /// One that is no longer bound is listed while their choice stands.
    pub fn unasked_choices(&self, page: &Page) -> Vec<(Named, bool)> {
        let can_act = !self.readiness.is_webhook && self.requests(&Scope::ActionsRequest);
        let bound = self.profile.connected_apps.iter().filter(|_| can_act).map(|app| &app.id);
        let apps = named(page, ResourceType::ConnectedApp, bound.chain(self.unasked_apps()));
        apps.into_iter().map(|app| (app.clone(), self.unasked_apps().contains(&app.id))).collect()
    }

    pub fn unasked_names(&self, page: &Page) -> Option<String> {
        let apps = named(page, ResourceType::ConnectedApp, self.unasked_apps());
        let names = page.names(apps.iter().map(|app| &app.name), apps.len());
        (!apps.is_empty()).then(|| names.to_string())
    }

    /// When first asked, only the scopes that tell the agent nothing about the person are ticked.
    pub fn is_ticked(&self, scope: &Scope) -> bool {
        let is_impersonal = matches!(scope, Scope::KnowledgeRead | Scope::ActionsRequest);
        self.has(scope) || (self.granted.is_none() && is_impersonal)
    }
}

/// Those of `ids` that are of `kind` and that the person can see, by name.
pub fn named<'a>(
    page: &Page,
    kind: ResourceType,
    ids: impl IntoIterator<Item = &'a Id>,
) -> Vec<Named> {
    let name = |id: &Id| {
        let item = resources::item(&page.caller.authorize_a::<Read>(kind, id).ok()?).ok()?;
        Some(Named::new(id, &item.name))
    };
    ids.into_iter().unique().filter_map(name).sorted_by(|a, b| a.name.cmp(&b.name)).collect()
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
    skills: Vec<Named>,
    /// Only for its editors.
    advice: String,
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
    let bound = resources::bindings_of(&page.caller.authorize::<Read>(id)?).await?;
    let advice = if agent.profile.can.edit {
        advice::draw(page, &agent.profile.id, &manifest::get(&page.caller, id).await?).await?
    } else {
        String::new()
    };
    let skills = named(page, ResourceType::Skill, &bound);
    fragment(&Panel { page, agent, skills, advice, running })
}
