//! Where an agent runs, what it asks for, and what is bound to it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::versions::{self, Unchanged};
use viewshed_core::{Id, Refusal, ResourceType, check_text};
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::access::{Locked, Read, Write, Writer, precondition};
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::check_address;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::cancel::Of;
use viewshed_store::agents::manifests::{self, Agent, Manner, Relay as StoredRelay};
use viewshed_store::agents::models;

use crate::outlets::{self, Target};
use crate::runs::authority::sees;
use crate::runs::queue;
use crate::schemas::AgentScope;
use crate::setup::profile::visible_bindings;
use crate::setup::{consent, keys};
use crate::{MAX_TEXT, Scopes};

pub(crate) const BINDABLE: [ResourceType; 3] =
    [ResourceType::KnowledgeBase, ResourceType::Skill, ResourceType::ConnectedApp];
pub(super) const MAX_BINDINGS: usize = 200;
const ALL: &str = "*";
pub const DEFAULT_STEPS: u32 = 12;
pub const MAX_STEPS: u32 = 40;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// Null until one is set.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    pub relay: Option<Relay>,
    #[serde(default)]
    #[schema(value_type = Vec<AgentScope>)]
    pub requested_scopes: Scopes,
    /// Bindings that the editor cannot see are not shown, and survive their save. For a played
    /// agent, `*` adds each person's own bases and the org-wide ones that they can see.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub knowledge_bases: Bases,
    #[serde(default)]
    pub connected_apps: Vec<Id>,
    /// Left out, they stay as they are.
    pub skills: Option<Vec<Id>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Bases {
    /// Whether the list has `*`.
    pub all: bool,
    pub named: Vec<Id>,
}

impl TryFrom<Vec<String>> for Bases {
    type Error = Refusal;

    fn try_from(list: Vec<String>) -> Result<Self, Refusal> {
        let named: Vec<Id> =
            list.iter().filter(|it| *it != ALL).map(|id| Id::new(id)).try_collect()?;
        Ok(Self { all: named.len() < list.len(), named })
    }
}

impl From<Bases> for Vec<String> {
    fn from(Bases { all, named }: Bases) -> Self {
        all.then(|| ALL.into()).into_iter().chain(named.iter().map(Id::to_string)).collect()
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Relay {
    /// The author's own server.
    Webhook { url: String },
    /// Viewshed plays the agent on a registered model.
    Model {
        model: Id,
        #[serde(default)]
        instructions: String,
        /// Requests to the model for one message. 12 by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(minimum = 1, maximum = 40)]
        max_steps: Option<u32>,
        /// Whether Viewshed searches before the first of them. True by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        search_first: Option<bool>,
    },
}

pub async fn get(caller: &Caller, id: &str) -> Result<Manifest> {
    let proof = caller.authorize_a::<Write>(ResourceType::Agent, id)?;
    let agent = manifests::get(caller.db(), caller.org(), proof.id()).await?;
    let bound = resources::bindings_of(&proof.to_read()).await?;
    Ok(view(caller, agent, &bound))
}

fn view(caller: &Caller, agent: Agent, bound: &[Id]) -> Manifest {
    let visible = |kind| {
        let named = visible_bindings(&caller.index(), caller.person(), bound, kind);
        named.into_iter().map(|named| named.id).collect()
    };
    let Agent { relay, instructions, manner, requested_scopes, .. } = agent;
    Manifest {
        relay: match relay {
            StoredRelay::Unset => None,
            StoredRelay::Webhook(url) => Some(Relay::Webhook { url }),
            StoredRelay::Model(model) => Some(Relay::Model {
                model,
                instructions,
                max_steps: manner.max_steps.and_then(|steps| steps.try_into().ok()),
                search_first: manner.search_first,
            }),
        },
        requested_scopes,
        knowledge_bases: Bases {
            all: manner.all_bases == Some(true),
            named: visible(ResourceType::KnowledgeBase),
        },
        connected_apps: visible(ResourceType::ConnectedApp),
        skills: Some(visible(ResourceType::Skill)),
    }
}

pub async fn put(
    caller: &Caller,
    id: &str,
    manifest: Manifest,
    if_match: Option<&str>,
) -> Result<Manifest> {
    let Manifest { relay, requested_scopes, knowledge_bases, connected_apps, skills } = manifest;
    let (Bases { all, named: knowledge_bases }, mut manner) = (knowledge_bases, Manner::default());
    if all && !matches!(relay, Some(Relay::Model { .. })) {
        return Err(Error::invalid("only an agent that is played on a model can search all bases"));
    }
    let (relay, instructions) = match relay {
        Some(Relay::Webhook { url }) => {
            let url = check_address(caller.service(), "relay.url", &url)?;
            (StoredRelay::Webhook(url.into()), String::new())
        }
        Some(Relay::Model { model, instructions, max_steps, search_first }) => {
            if max_steps.is_some_and(|steps| !(1..=MAX_STEPS).contains(&steps)) {
                return Err(Error::invalid(format!(
                    "relay.max_steps must be from 1 to {MAX_STEPS}"
                )));
            }
            manner =
                Manner { max_steps: max_steps.map(i64::from), search_first, all_bases: Some(all) };
            (StoredRelay::Model(model), instructions)
        }
        None => (StoredRelay::Unset, String::new()),
    };
    check_text("relay.instructions", &instructions, MAX_TEXT)?;
    if knowledge_bases.len() + connected_apps.len() + skills.iter().flatten().count() > MAX_BINDINGS
    {
        return Err(Error::invalid(format!("an agent can have at most {MAX_BINDINGS} bindings")));
    }

    let writer = caller.write().await?;
    let (db, org) = (writer.db(), writer.org());
    let given = [&knowledge_bases, skills.as_deref().unwrap_or_default(), &connected_apps];
    for (kind, ids) in BINDABLE.into_iter().zip(given) {
        for id in ids {
            writer.authorize_a::<Read>(kind, id)?;
        }
    }
    let proof = writer.authorize_a::<Write>(ResourceType::Agent, id)?;
    if let Some(model) = relay.model()
        && models::get(db, org, model).await?.is_none()
    {
        return Err(Refusal::unknown_target("model", model).into());
    }

    let old = manifests::get(db, org, proof.id()).await?;
    let was_bound = manifests::bindings(db, org, proof.id()).await?;
    let shown = view(caller, old.clone(), &was_bound);
    precondition::check(&etag(&shown), if_match)?;
    let skills = skills.or(shown.skills).unwrap_or_default();
    let manifest_version = old.manifest_version + 1;
    let mut new =
        Agent { relay, instructions, manner, requested_scopes, manifest_version, ..old.clone() };
    let mut bound = Vec::new();
    if old.relay == new.relay {
        bound = was_bound;
        bound.retain(|id| !sees(&writer.index(), caller.person(), id));
    } else {
        start_afresh(&proof, &old, &mut new).await?;
    }
    bound.extend(knowledge_bases.into_iter().chain(connected_apps).chain(skills).unique());
    if new.relay.model().is_some() {
        versions::note_instructions(&proof, &new.instructions, Unchanged::Skip).await?;
    }
    manifests::put(db, org, &new).await?;
    manifests::replace_bindings(db, org, proof.id(), &bound).await?;
    let event = Event::new("manifest.changed").resource(proof.id());
    writer.audit(event.before(audited(&old)).after(audited(&new)));
    writer.commit().await?;
    Ok(view(caller, new, &bound))
}

async fn start_afresh(proof: &Locked<'_, Write>, old: &Agent, new: &mut Agent) -> Result<()> {
    // A server may be given its credentials before it has an address.
    let first_webhook = old.epoch == 0 && new.relay.url().is_some();
    if !first_webhook {
        keys::discard(proof, new);
    }
    leave_address(proof.writer, new).await
}

/// Nothing that people gave the old address passes to the next one. The caller saves `agent`.
pub(crate) async fn leave_address(writer: &Writer, agent: &mut Agent) -> Result<()> {
    agent.epoch += 1;
    (agent.last_relay_at, agent.last_relay_worked) = (None, None);
    consent::clear(writer, &agent.id).await?;
    outlets::forget(writer, &Target::Resource(agent.id.clone())).await?;
    queue::cancel(writer, Of::Agents(std::slice::from_ref(&agent.id))).await
}

/// The address, instructions and bindings are content, which the audit trail does not hold.
pub(super) fn audited(agent: &Agent) -> serde_json::Value {
    json!({
        "version": agent.manifest_version,
        "address_number": agent.epoch,
        "model": agent.relay.model(),
        "all_bases": agent.manner.all_bases.filter(|all| *all),
        "requested_scopes": agent.requested_scopes,
    })
}

/// Stops every delivery and call at once, or lifts that.
pub async fn set_taken_down(caller: &Caller, id: &str, taken_down: bool) -> Result<()> {
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::Agent, id)?;
    let mut agent = manifests::get(writer.db(), writer.org(), proof.id()).await?;
    if agent.taken_down_at.is_some() == taken_down {
        return Ok(());
    }
    agent.taken_down_at = taken_down.then(|| writer.now());
    manifests::put(writer.db(), writer.org(), &agent).await?;
    if taken_down {
        queue::cancel(&writer, Of::Agents(std::slice::from_ref(proof.id()))).await?;
    }
    let action = if taken_down { "agent.taken_down" } else { "agent.restored" };
    writer.audit(Event::new(action).resource(proof.id()));
    writer.commit().await
}
