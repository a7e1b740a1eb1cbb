//! An agent's editor: its relay, bindings and scopes, its credentials, and taking it down.

use askama::Template;
use viewshed_agents::setup::manifest;
use viewshed_agents::setup::manifest::Relay;
use viewshed_agents::{Scope, models};
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::ResourceFilter;
use viewshed_core::{ResourceType, Sort};
use viewshed_door::access::precondition::etag;
use viewshed_door::{Named, Paging};

use super::Editor;
use super::agent::Agent;
use crate::{Page, Result, fragment};

/// How many bases or apps are offered without a search.
const OFFERED: u32 = 8;
const MODELS_OFFERED: u32 = 200;

#[derive(Template)]
#[template(path = "chat/setup.html")]
struct Fields<'a> {
    page: &'a Page,
    agent: &'a Agent,
    etag: String,
    /// Those of the other kind of relay are empty.
    url: String,
    model: String,
    instructions: String,
    models: Vec<Named>,
    bindings: [Bindings; 2],
}

#[derive(Template)]
#[template(path = "chat/setup_actions.html")]
struct Actions<'a> {
    page: &'a Page,
    agent: &'a Agent,
    has_relay: bool,
}

struct Bindings {
    kind: ResourceType,
    field: &'static str,
    /// What the agent must ask for, to use one of these.
    scope: Scope,
    /// Each with whether it is bound; the bound ones first.
    choices: Vec<(Named, bool)>,
    has_more: bool,
}

impl Bindings {
    fn load(page: &Page, kind: ResourceType, bound: &[Named]) -> Result<Self> {
        let (field, scope) = match kind {
            ResourceType::KnowledgeBase => ("knowledge_bases", Scope::KnowledgeRead),
            _ => ("connected_apps", Scope::ActionsRequest),
        };
        let filter = ResourceFilter { kind: Some(kind), q: None, sort: Some(Sort::Newest) };
        let visible = resources::list(&page.caller, &filter, &Paging::first(OFFERED))?;
        let others = visible.items.iter().map(|item| Named::new(&item.id, &item.name));
        let others = others.filter(|named| !bound.contains(named)).map(|named| (named, false));
        let choices: Vec<_> =
            bound.iter().map(|named| (named.clone(), true)).chain(others).collect();
        Ok(Self { kind, field, scope, has_more: visible.total > choices.len(), choices })
    }
}

/// Viewshed uses neither of these when it plays an agent on a model.
fn needs_server(scope: &Scope) -> bool {
    matches!(scope, Scope::MemoryWrite | Scope::ProfileRead)
}

pub async fn editor(page: &Page, id: &str) -> Result<Editor> {
    // The ETag is read first, so that it is never newer than what the form shows.
    let manifest = manifest::get(&page.caller, id).await?;
    let (etag, has_relay) = (etag(&manifest), manifest.relay.is_some());
    let agent = &Agent::load(page, id).await?;
    let (url, model, instructions) = match manifest.relay {
        Some(Relay::Webhook { url }) => (url, String::new(), String::new()),
        Some(Relay::Model { model, instructions, .. }) => {
            (String::new(), model.to_string(), instructions)
        }
        None => Default::default(),
    };
    let mut models = models::usable(&page.caller, &Paging::first(MODELS_OFFERED)).await?.items;
    // An editor outside its model's audience must be able to save without moving the agent.
    if let Ok(current) = viewshed_core::Id::new(&model)
        && models.iter().all(|offered| offered.id != current)
    {
        models.insert(0, Named::new(&current, &page.t("setup-model-other").to_string()));
    }
    let bindings = [
        Bindings::load(page, ResourceType::KnowledgeBase, &agent.profile.knowledge_bases)?,
        Bindings::load(page, ResourceType::ConnectedApp, &agent.profile.connected_apps)?,
    ];
    let fields =
        fragment(&Fields { page, agent, etag, url, model, instructions, models, bindings })?;
    Ok(Editor { fields, actions: fragment(&Actions { page, agent, has_relay })? })
}
