//! What an agent's readers and its owner are told about it. Each view names its own fields.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::Can;
use viewshed_core::{Id, Index, ResourceType, Timestamp};
use viewshed_kernel::access::{Read, claims};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Named, Page, Paging, Result};
use viewshed_store::agents::deliveries::{self, Delivery};
use viewshed_store::agents::manifests::{self, Agent, Terms};
use viewshed_store::agents::models::{self, Model};

use crate::models::admits;
use crate::runs::authority::{is_available, owner, sees};
use crate::schemas::{AgentScope, DeliveryProgress};
use crate::{DeliveryStatus, Scopes};

/// An agent as anyone who can see it gets it.
#[derive(Debug, Serialize, ToSchema)]
pub struct AgentProfile {
    pub id: Id,
    pub name: String,
    pub description: String,
    pub owner: Option<Named>,
    #[schema(value_type = Vec<AgentScope>)]
    pub requested_scopes: Scopes,
    /// The bound ones that the caller can see.
    pub knowledge_bases: Vec<Named>,
    /// Whether it also searches the caller's own bases and the org-wide ones.
    pub all_knowledge_bases: bool,
    pub connected_apps: Vec<Named>,
    pub can: Can,
}

/// What a reader is told before they write to an agent.
#[derive(Debug)]
pub struct Readiness {
    /// Whether it runs on its author's own server, which a consent screen must say.
    pub is_webhook: bool,
    pub is_taken_down: bool,
    pub is_available: bool,
    /// False if the caller is outside its model's audience.
    pub is_allowed: bool,
}

impl Readiness {
    pub(crate) fn is_usable(&self) -> bool {
        self.is_available && self.is_allowed
    }

    /// `model` is the one that its terms name, if that still exists.
    pub(crate) fn of(
        index: &Index,
        person: &Id,
        (agent, terms): (&Id, &Terms),
        model: Option<&Model>,
    ) -> Self {
        let is_webhook = terms.relay.url().is_some();
        Self {
            is_webhook,
            is_taken_down: terms.taken_down_at.is_some(),
            is_available: (is_webhook || model.is_some()) && is_available(index, agent, terms),
            is_allowed: model.is_none_or(|model| admits(index, model, person)),
        }
    }
}

/// An agent as its owner runs it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Operations {
    pub health: Health,
    pub last_relay_at: Option<Timestamp>,
    pub manifest_version: i64,
    pub taken_down_at: Option<Timestamp>,
    /// Where groups come from sign-in claims: a webhook agent stops then, unless its owner has
    /// signed in again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign_in_by: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = AgentHealth)]
pub enum Health {
    /// The last attempt worked.
    Healthy,
    Failing,
    /// Nothing has been sent to this address yet.
    Untried,
    /// It has no relay, its model is gone, or it is taken down.
    Unavailable,
}

/// A delivery with no person, text or scopes.
#[derive(Debug, Serialize, ToSchema)]
pub struct DeliveryItem {
    pub id: Id,
    #[schema(value_type = DeliveryProgress)]
    pub status: DeliveryStatus,
    pub attempts: i64,
    pub created_at: Timestamp,
    pub last_error: Option<String>,
}

pub async fn get(caller: &Caller, id: &str) -> Result<AgentProfile> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, id)?;
    let item = resources::item(&proof)?;
    let agent = manifests::get(caller.db(), caller.org(), proof.id()).await?;
    let bound = resources::bindings_of(&proof).await?;
    let visible = |kind| visible_bindings(&caller.index(), caller.person(), &bound, kind);
    Ok(AgentProfile {
        id: item.id,
        name: item.name.into(),
        description: item.description,
        owner: item.owner,
        requested_scopes: agent.requested_scopes,
        knowledge_bases: visible(ResourceType::KnowledgeBase),
        all_knowledge_bases: agent.relay.model().is_some() && agent.manner.all_bases == Some(true),
        connected_apps: visible(ResourceType::ConnectedApp),
        can: item.can,
    })
}

pub async fn readiness(caller: &Caller, id: &str) -> Result<Readiness> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, id)?;
    readiness_of(caller, &manifests::get(caller.db(), caller.org(), proof.id()).await?).await
}

async fn readiness_of(caller: &Caller, agent: &Agent) -> Result<Readiness> {
    let model = match agent.relay.model() {
        Some(model) => models::get(caller.db(), caller.org(), model).await?,
        None => None,
    };
    Ok(Readiness::of(&caller.index(), caller.person(), (&agent.id, &agent.terms()), model.as_ref()))
}

pub(crate) fn visible_bindings(
    index: &Index,
    person: &Id,
    bound: &[Id],
    kind: ResourceType,
) -> Vec<Named> {
    let visible = bound.iter().filter(|id| sees(index, person, id));
    let of_kind = visible.filter_map(|id| index.resource(id)).filter(|found| found.kind() == kind);
    let mut named: Vec<_> = of_kind.map(|found| Named::new(found.id(), found.name())).collect();
    // Namesakes too have one order, so that a manifest has one ETag.
    named.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    named
}

fn owned(caller: &Caller, id: &str) -> Option<Authorized<Read>> {
    let proof = caller.authorize_a::<Read>(ResourceType::Agent, id).ok()?;
    (caller.index().resource(id)?.owner()?.id == *caller.person()).then_some(proof)
}

pub async fn operations(caller: &Caller, id: &str) -> Result<Operations> {
    let proof = owned(caller, id).ok_or(Error::NotFound)?;
    let agent = manifests::get(caller.db(), caller.org(), proof.id()).await?;
    let readiness = readiness_of(caller, &agent).await?;
    let health = match agent.last_relay_worked {
        _ if !readiness.is_available => Health::Unavailable,
        Some(true) => Health::Healthy,
        Some(false) => Health::Failing,
        None => Health::Untried,
    };
    let sign_in_by = owner(&caller.index(), &agent.id).and_then(claims::answers_until);
    Ok(Operations {
        sign_in_by: sign_in_by.filter(|_| readiness.is_webhook),
        health,
        last_relay_at: agent.last_relay_at,
        manifest_version: agent.manifest_version,
        taken_down_at: agent.taken_down_at,
    })
}

/// Newest first. Anyone but the owner gets an empty page, as for a missing agent.
pub async fn deliveries(caller: &Caller, id: &str, paging: &Paging) -> Result<Page<DeliveryItem>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let Some(proof) = owned(caller, id) else { return Ok(Page::default()) };
    let (db, org, agent) = (&caller.service().store().snapshot().await?, caller.org(), proof.id());
    let total = deliveries::count_of_agent(db, org, agent).await?;
    let rows = deliveries::of_agent(db, org, agent, window.newest()).await?;
    let view = |Delivery { id, status, attempts, created_at, last_error, .. }| DeliveryItem {
        id,
        status,
        attempts,
        created_at,
        last_error,
    };
    Ok(window.page(total, rows, |row| (row.created_at, row.id.clone()), view))
}
