//! An agent's editor: its relay, bindings and scopes, its credentials, and taking it down.

use askama::Template;
use viewshed_agents::setup::manifest;
use viewshed_agents::setup::manifest::Relay;
use viewshed_agents::{Scope, models};
use viewshed_core::{Id, ResourceType};
use viewshed_door::access::precondition::etag;
use viewshed_door::{Named, Paging};

use super::advice;
use super::agent::{Agent, named};
use crate::resource::{Checklist, Editor};
use crate::{Page, Result, fragment};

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
    max_steps: u32,
    search_first: bool,
    all_bases: bool,
    models: Vec<Named>,
    bindings: [Checklist; 3],
    advice: String,
}

#[derive(Template)]
#[template(path = "chat/setup_actions.html")]
struct Actions<'a> {
    page: &'a Page,
    agent: &'a Agent,
    has_relay: bool,
}

pub async fn editor(page: &Page, id: &str) -> Result<Editor> {
    // The ETag is read first, so that it is never newer than what the form shows.
    let manifest = manifest::get(&page.caller, id).await?;
    let (etag, has_relay) = (etag(&manifest), manifest.relay.is_some());
    let agent = &Agent::load(page, id).await?;
    let advice = advice::draw(page, &agent.profile.id, &manifest).await?;
    let (mut url, mut model, mut instructions) = <(String, String, String)>::default();
    let (mut max_steps, mut search_first) = (None, None);
    match manifest.relay {
        Some(Relay::Webhook { url: address }) => url = address,
        Some(Relay::Model {
            model: id,
            instructions: text,
            max_steps: most,
            search_first: first,
        }) => {
            (model, instructions, max_steps, search_first) = (id.to_string(), text, most, first);
        }
        None => {}
    }
    let mut models = models::usable(&page.caller, &Paging::first(MODELS_OFFERED)).await?.items;
    // An editor outside its model's audience must be able to save without moving the agent.
    if let Ok(current) = Id::new(&model)
        && models.iter().all(|offered| offered.id != current)
    {
        models.insert(0, Named::new(&current, &page.t("setup-model-other").to_string()));
    }
    let list = |kind: ResourceType, field, bound: &[Id]| {
        Checklist::load(page, kind, field, format!("setup-hint-{kind}"), &named(page, kind, bound))
    };
    let bindings = [
        list(ResourceType::KnowledgeBase, "knowledge_bases", &manifest.knowledge_bases.named)?,
        list(ResourceType::Skill, "skills", &manifest.skills.unwrap_or_default())?,
        list(ResourceType::ConnectedApp, "connected_apps", &manifest.connected_apps)?,
    ];
    let fields = fragment(&Fields {
        page,
        agent,
        etag,
        url,
        model,
        instructions,
        max_steps: max_steps.unwrap_or(manifest::DEFAULT_STEPS),
        search_first: search_first.unwrap_or(true),
        all_bases: manifest.knowledge_bases.all,
        models,
        bindings,
        advice,
    })?;
    Ok(Editor { fields, actions: fragment(&Actions { page, agent, has_relay })? })
}
