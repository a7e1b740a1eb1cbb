//! What a delivery is good for now, and who may read what came of it.

use viewshed_core::{Id, Index, Person, RefusalKind, ResourceType, Timestamp};
use viewshed_kernel::access::claims;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::conversations;
use viewshed_store::agents::deliveries::{Delivery, Source, Sources, Status};
use viewshed_store::agents::grants::{self, Scope, Scopes};
use viewshed_store::agents::manifests::{self, Agent};

pub(crate) fn sees(index: &Index, person: &Id, resource: &Id) -> bool {
    index.decide(person, resource).is_visible()
}

/// Whether `person` may be shown something that was made from `sources`.
pub(crate) fn reads_all(index: &Index, person: &Id, sources: &Sources) -> bool {
    sources.iter().all(|source| match source {
        Source::Resource(resource) => sees(index, person, resource),
        Source::Memory(owner) => owner == person,
    })
}

pub(crate) fn owner<'a>(index: &'a Index, agent: &Agent) -> Option<&'a Person> {
    index.resource(&agent.id)?.owner()
}

/// A webhook's owner answers for its server, so it reaches only what they are known to see.
fn is_answered_for(index: &Index, agent: &Agent, resource: &Id) -> bool {
    let answers = |owner: &Person| {
        claims::answers_until(owner).is_none_or(|end| Timestamp::now() < end)
            && sees(index, &owner.id, resource)
    };
    agent.relay_model.is_some() || owner(index, agent).is_some_and(answers)
}

pub(crate) fn is_available(index: &Index, agent: &Agent) -> bool {
    let has_relay = agent.relay_url.is_some() || agent.relay_model.is_some();
    has_relay && agent.taken_down_at.is_none() && is_answered_for(index, agent, &agent.id)
}

/// A delivery that still stands.
pub(crate) struct Authority {
    pub delivery: Delivery,
    pub agent: Agent,
    /// Granted and requested, now. None for the delivery of an action's outcome.
    pub scopes: Scopes,
}

impl Authority {
    /// None if the delivery was cancelled, its agent has moved or is unavailable, or its person
    /// can no longer read the conversation. Its age is for the caller to judge.
    pub async fn of(operator: &Operator, db: &Db, delivery: Delivery) -> Result<Option<Self>> {
        let (org, person) = (operator.org(), &delivery.person);
        let agent = manifests::get(db, org, &delivery.agent).await?;
        let is_member =
            conversations::get(db, org, person, &delivery.conversation).await?.is_some();
        let stands = delivery.status != Status::Cancelled
            && delivery.epoch == agent.epoch
            && is_member
            && operator.admits(person).is_some()
            && sees(&operator.index(), person, &agent.id)
            && is_available(&operator.index(), &agent);
        if !stands {
            return Ok(None);
        }
        let granted = match delivery.approval {
            Some(_) => None,
            None => grants::get(db, org, &agent.id, person).await?,
        };
        let scopes = &granted.unwrap_or_default() & &agent.requested_scopes;
        Ok(Some(Self { delivery, agent, scopes }))
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.contains(&scope)
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        if self.has(scope) {
            return Ok(());
        }
        let detail = format!("this delivery does not carry the scope {}", scope.as_str());
        Err(Error::refused(RefusalKind::Forbidden, "scope_required", detail))
    }

    /// The bindings of one type that count for this delivery's person.
    pub async fn bound(&self, operator: &Operator, db: &Db, kind: ResourceType) -> Result<Vec<Id>> {
        let mut bound = manifests::bindings(db, operator.org(), &self.agent.id).await?;
        let index = operator.index();
        bound.retain(|id| {
            index.resource(id).is_some_and(|resource| resource.kind() == kind)
                && sees(&index, &self.delivery.person, id)
                && is_answered_for(&index, &self.agent, id)
        });
        Ok(bound)
    }
}
