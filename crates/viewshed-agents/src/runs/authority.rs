//! What a delivery is good for now, and who may read what came of it.

use std::collections::BTreeSet;

use viewshed_core::{Id, Index, Person, RefusalKind, ResourceType, Timestamp};
use viewshed_kernel::access::{SharedWriter, claims};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::deliveries::{Delivery, Status};
use viewshed_store::agents::grants::{Scope, Scopes};
use viewshed_store::agents::manifests::{Relay, Terms};
use viewshed_store::agents::sources::{self, Source, Sources};
use viewshed_store::agents::standing::{self, Standing};

pub(crate) fn sees(index: &Index, person: &Id, resource: &Id) -> bool {
    index.decide(person, resource).is_visible()
}

pub(crate) fn reads(index: &Index, person: &Id, source: &Source) -> bool {
    match source {
        Source::Resource(resource) => sees(index, person, resource),
        Source::Memory(owner) => owner == person,
        Source::Gone => false,
    }
}

/// Whether `person` may be shown something that was made from `sources`.
pub(crate) fn reads_all(index: &Index, person: &Id, sources: &Sources) -> bool {
    sources.iter().all(|source| reads(index, person, source))
}

pub(crate) fn owner<'a>(index: &'a Index, agent: &Id) -> Option<&'a Person> {
    index.resource(agent)?.owner()
}

/// A webhook's owner answers for its server, so it reaches only what they are known to see.
fn is_answered_for(index: &Index, agent: &Id, relay: &Relay, resource: &Id) -> bool {
    let answers = |owner: &Person| {
        claims::answers_until(owner).is_none_or(|end| Timestamp::now() < end)
            && sees(index, &owner.id, resource)
    };
    match relay {
        Relay::Unset => false,
        Relay::Webhook(_) => owner(index, agent).is_some_and(answers),
        Relay::Model(_) => true,
    }
}

pub(crate) fn is_available(index: &Index, agent: &Id, terms: &Terms) -> bool {
    terms.taken_down_at.is_none() && is_answered_for(index, agent, &terms.relay, agent)
}

/// A delivery that still stands.
pub(crate) struct Authority {
    pub standing: Standing,
    /// Granted and requested, now. None for the delivery of an action's outcome.
    pub scopes: Scopes,
    /// The bindings that count for this delivery's person.
    pub bound: Vec<(Id, ResourceType)>,
}

impl Authority {
    /// Gives `standing` back if the delivery was cancelled, its agent has moved or is unavailable,
    /// or its person can no longer read the conversation. Its age is for the caller to judge.
    pub fn of(operator: &Operator, standing: Standing) -> Result<Self, Box<Standing>> {
        let Standing { delivery, terms, members, bindings, granted, .. } = &standing;
        let (index, person, agent) = (operator.index(), &delivery.person, &delivery.agent);
        let stands = delivery.status != Status::Cancelled
            && delivery.epoch == terms.agent_epoch
            && members.contains(person)
            && operator.admits(person).is_some()
            && sees(&index, person, agent)
            && is_available(&index, agent, terms);
        if !stands {
            return Err(Box::new(standing));
        }
        let granted = granted.as_ref().filter(|_| delivery.approval.is_none());
        let scopes =
            granted.map(|granted| &granted.0 & &terms.requested_scopes).unwrap_or_default();
        let bound = (bindings.iter())
            .filter(|id| {
                sees(&index, person, id) && is_answered_for(&index, agent, &terms.relay, id)
            })
            .filter_map(|id| Some((id.clone(), index.resource(id)?.kind())))
            .collect();
        Ok(Self { standing, scopes, bound })
    }

    pub async fn load(operator: &Operator, db: &Db, delivery: &Id) -> Result<Option<Self>> {
        let found = standing::get(db, operator.org(), delivery).await?;
        Ok(found.and_then(|standing| Self::of(operator, standing).ok()))
    }

    pub fn delivery(&self) -> &Delivery {
        &self.standing.delivery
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

    pub fn bound(&self, kind: ResourceType) -> impl Iterator<Item = &Id> {
        self.bound.iter().filter(move |(_, of)| *of == kind).map(|(id, _)| id)
    }

    /// Records what the delivery is about to be told, each with its document or statement if it
    /// has one. Nothing of it may leave before the commit.
    pub async fn add_sources(
        &mut self,
        writer: &SharedWriter,
        mut read: BTreeSet<(Source, Option<Id>)>,
    ) -> Result<()> {
        let delivery = &mut self.standing.delivery;
        read.retain(|(source, item)| delivery.sources.insert(source.clone()) || item.is_some());
        Ok(sources::add(writer.db(), writer.org(), &delivery.id, writer.revision(), &read).await?)
    }
}
