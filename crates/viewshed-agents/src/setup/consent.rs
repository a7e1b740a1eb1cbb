//! What a person allows an agent. Only they can read or change it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::access::{Read, Writer, precondition};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Page, Paging, Result};
use viewshed_store::agents::{grants, manifests};

use crate::Scopes;
use crate::schemas::AgentScope;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    #[schema(value_type = Vec<AgentScope>)]
    pub granted_scopes: Scopes,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AgentGrant {
    pub agent: Named,
    #[schema(value_type = Vec<AgentScope>)]
    pub granted_scopes: Scopes,
}

/// None if the person has not answered the agent's request, not even with a no.
pub async fn get(caller: &Caller, agent: &str) -> Result<Option<Scopes>> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, agent)?;
    Ok(grants::get(caller.db(), caller.org(), proof.id(), caller.person()).await?)
}

/// The caller's answers to the agents that they can see, by name.
pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<AgentGrant>> {
    let window = paging.window::<(String, Id)>()?;
    let rows = grants::of_person(caller.db(), caller.org(), caller.person()).await?;
    let visible = rows.into_iter().filter_map(|(agent, scopes)| {
        let agent = crate::chat::conversations::named_agent(caller, &agent)?;
        Some(AgentGrant { agent, granted_scopes: scopes.0 })
    });
    let key = |grant: &AgentGrant| (viewshed_core::fold(&grant.agent.name), grant.agent.id.clone());
    Ok(window.of_all(visible.collect(), key, |row| row))
}

/// Replaces the caller's grant. `None` withdraws it, so that they are asked again.
pub async fn set(
    caller: &Caller,
    agent: &str,
    scopes: Option<&Scopes>,
    if_match: Option<&str>,
) -> Result<()> {
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Read>(ResourceType::Agent, agent)?;
    let (db, org, person) = (writer.db(), writer.org(), caller.person());
    let requested = manifests::get(db, org, proof.id()).await?.requested_scopes;
    // Such a grant would come to life, unasked, if the agent requested the scope later.
    if let Some(extra) = scopes.and_then(|scopes| scopes.difference(&requested).next()) {
        let detail = format!("this agent does not request the scope {}", extra.as_str());
        return Err(Refusal::unprocessable("scope_not_requested", detail).into());
    }
    let old = grants::get(db, org, proof.id(), person).await?;
    precondition::check(&precondition::etag(&old.clone().unwrap_or_default()), if_match)?;
    if old.as_ref() != scopes {
        grants::set(db, org, proof.id(), person, scopes).await?;
        writer.audit(changed(proof.id(), person).before(old).after(scopes));
    }
    writer.commit().await
}

pub(crate) async fn clear(writer: &Writer, agent: &Id) -> Result<()> {
    for (person, old) in grants::clear_agent(writer.db(), writer.org(), agent).await? {
        writer.audit(changed(agent, &person).before(old.0));
    }
    Ok(())
}

fn changed(agent: &Id, person: &Id) -> Event {
    Event::new("grant.changed").resource(agent).subject(person)
}
