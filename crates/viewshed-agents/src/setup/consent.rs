//! What a person allows an agent. Only they can read or change it.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::access::{Read, Writer, precondition};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::agents::grants::{self, Grant};
use viewshed_store::agents::manifests;

use crate::Scopes;
use crate::runs::authority::sees;
use crate::schemas::AgentScope;
use crate::setup::manifest::MAX_BINDINGS;

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    #[schema(value_type = Vec<AgentScope>)]
    pub granted_scopes: Scopes,
    /// The apps whose `auto` tools a played agent may call without asking.
    #[serde(default)]
    pub unasked_apps: Vec<Id>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AgentGrant {
    pub agent: Named,
    #[schema(value_type = Vec<AgentScope>)]
    pub granted_scopes: Scopes,
}

/// None if the person has not answered the agent's request, not even with a no.
pub async fn get(caller: &Caller, agent: &str) -> Result<Option<Membership>> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, agent)?;
    let grant = grants::get(caller.db(), caller.org(), proof.id(), caller.person()).await?;
    Ok(grant.map(|grant| view(caller, grant)))
}

/// The scopes that the agent requests, and about which the caller has yet to be asked.
pub async fn unanswered(caller: &Caller, agent: &str) -> Result<Scopes> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, agent)?;
    let (db, org) = (caller.db(), caller.org());
    let requested = manifests::get(db, org, proof.id()).await?.requested_scopes;
    let grant = grants::get(db, org, proof.id(), caller.person()).await?.unwrap_or_default();
    Ok(&requested - &grant.offered)
}

fn view(caller: &Caller, Grant { scopes, unasked_apps, .. }: Grant) -> Membership {
    let visible =
        unasked_apps.into_iter().filter(|app| sees(&caller.index(), caller.person(), app));
    Membership { granted_scopes: scopes, unasked_apps: visible.sorted().dedup().collect() }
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
    membership: Option<Membership>,
    if_match: Option<&str>,
) -> Result<Membership> {
    let mut new = membership.map(|Membership { granted_scopes, unasked_apps }| Grant {
        scopes: granted_scopes,
        unasked_apps,
        offered: Scopes::new(),
    });
    let given = new.clone().unwrap_or_default();
    if given.unasked_apps.len() > MAX_BINDINGS {
        return Err(Error::invalid(format!("unasked_apps names over {MAX_BINDINGS} apps")));
    }
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Read>(ResourceType::Agent, agent)?;
    for app in &given.unasked_apps {
        writer.authorize_a::<Read>(ResourceType::ConnectedApp, app)?;
    }
    let (db, org) = (writer.db(), writer.org());
    let requested = manifests::get(db, org, proof.id()).await?.requested_scopes;
    // Such a grant would come to life, unasked, if the agent requested the scope later.
    if let Some(extra) = given.scopes.difference(&requested).next() {
        let detail = format!("this agent does not request the scope {}", extra.as_str());
        return Err(Refusal::unprocessable("scope_not_requested", detail).into());
    }
    new.iter_mut().for_each(|grant| grant.offered.clone_from(&requested));
    let old = grants::get(db, org, proof.id(), caller.person()).await?;
    precondition::check(&etag(&view(caller, old.clone().unwrap_or_default())), if_match)?;
    replace(&writer, proof.id(), old, new).await?;
    writer.commit().await.map(|()| view(caller, given))
}

/// Adds one of the caller's `unasked_apps`, if they still have a grant.
pub(crate) async fn stop_asking(caller: &Caller, agent: &Id, app: &Id) -> Result<()> {
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Read>(ResourceType::Agent, agent)?;
    writer.authorize_a::<Read>(ResourceType::ConnectedApp, app)?;
    let old = grants::get(writer.db(), writer.org(), proof.id(), caller.person()).await?;
    let mut new = old.clone();
    new.iter_mut().for_each(|grant| grant.unasked_apps.push(app.clone()));
    replace(&writer, proof.id(), old, new).await?;
    writer.commit().await
}

async fn replace(
    writer: &Writer,
    agent: &Id,
    old: Option<Grant>,
    new: Option<Grant>,
) -> Result<()> {
    let person = writer.caller()?.person();
    let parts = |grant: &Option<Grant>| {
        let apps = grant.iter().flat_map(|grant| grant.unasked_apps.clone());
        (grant.as_ref().map(|grant| grant.scopes.clone()), apps.collect::<BTreeSet<Id>>())
    };
    let ((had, had_apps), (has, has_apps)) = (parts(&old), parts(&new));
    let offered = |grant: &Option<Grant>| grant.as_ref().map(|grant| grant.offered.clone());
    if (&had, &had_apps, offered(&old)) != (&has, &has_apps, offered(&new)) {
        grants::set(writer.db(), writer.org(), agent, person, new.as_ref()).await?;
    }
    if had != has {
        writer.audit(changed(agent, person).before(had).after(has));
    }
    if had_apps != has_apps {
        let event = Event::new("grant.unasked_changed").resource(agent).subject(person);
        writer.audit(event.before(had_apps).after(has_apps));
    }
    Ok(())
}

/// What people chose for an app's old address does not pass to its new one.
pub(crate) async fn forget_app(writer: &Writer, app: &Id) -> Result<()> {
    Ok(grants::clear_unasked(writer.db(), writer.org(), app).await?)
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
