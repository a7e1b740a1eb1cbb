//! What a delivery is good for now, and who may read what came of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use viewshed_core::{Id, Index, Level, Person, RefusalKind, ResourceRef, ResourceType, Timestamp};
use viewshed_kernel::access::{SharedWriter, claims};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::deliveries::{Delivery, Status};
use viewshed_store::agents::grants::{Scope, Scopes};
use viewshed_store::agents::manifests::{Relay, Terms};
use viewshed_store::agents::sources::{self, Source, Sources};
use viewshed_store::agents::standing::{self, Standing};
use viewshed_store::agents::steps::Step;

use crate::outlets::{Book, Target};

pub(crate) fn sees(index: &Index, person: &Id, resource: &Id) -> bool {
    index.decide(person, resource).is_visible()
}

pub(crate) fn reads(index: &Index, person: &Id, source: &Source) -> bool {
    match source {
        Source::Resource(resource) => sees(index, person, resource),
        Source::Offered(resource, asker) => asker == person || sees(index, person, resource),
        Source::Memory(owner) | Source::Statement(owner, _) | Source::Account(owner) => {
            owner == person
        }
        Source::Attachment | Source::Answer(_) => true,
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
    /// Granted and requested, now.
    pub scopes: Scopes,
    /// The bindings that count for this delivery's person, by id.
    pub bound: Vec<(Id, ResourceType)>,
    pub outlets: Arc<Book>,
    /// The bases whose outlets keep them from this agent's model or server, or from the client
    /// that waits for its answer.
    pub closed: Arc<HashSet<Id>>,
}

impl Authority {
    /// Gives `standing` back if the delivery was cancelled, its agent has moved or is unavailable,
    /// or its person can no longer read the conversation. Its age is for the caller to judge.
    pub fn of(
        operator: &Operator,
        standing: Standing,
        outlets: Arc<Book>,
    ) -> Result<Self, Box<Standing>> {
        let Standing { delivery, terms, members, bindings, granted, .. } = &standing;
        let (index, person, agent) = (operator.index(), &delivery.person, &delivery.agent);
        let stands = delivery.status != Status::Cancelled
            && delivery.epoch == terms.agent_epoch
            && (members.contains(person) || standing.is_unlisted)
            && operator.admits(person).is_some()
            && sees(&index, person, agent)
            && is_available(&index, agent, terms);
        if !stands {
            return Err(Box::new(standing));
        }
        let mut scopes: Scopes = granted
            .as_ref()
            .map(|granted| &granted.0 & &terms.requested_scopes)
            .unwrap_or_default();
        let server = match &terms.relay {
            Relay::Model(model) => Target::Model(model.clone()),
            _ => Target::Resource(agent.clone()),
        };
        // The others could not read an answer that was made from one member's memory.
        if terms.relay.model().is_some() && members.len() > 1 {
            scopes.retain(|scope| !matches!(scope, Scope::MemoryRead | Scope::MemoryWrite));
        }
        let mut closed = outlets.closed_to(&index, Some(&server));
        if standing.is_unlisted {
            closed = Arc::new(&*closed | &*outlets.closed_to(&index, None));
        }
        let mut bindings = bindings.iter().collect_vec();
        if terms.relay.model().is_some() && terms.manner.all_bases == Some(true) {
            // As with memory, the others could not read an answer made from one member's own.
            let is_own = |base: ResourceRef| {
                members.len() <= 1 && base.owner().is_some_and(|owner| owner.id == *person)
            };
            let bases = index.visible(person, Some(ResourceType::KnowledgeBase));
            let bases = bases.unordered().filter(|it| it.level() == Level::Everyone || is_own(*it));
            bindings.extend(bases.map(ResourceRef::id));
        }
        let bound = (bindings.into_iter().sorted_unstable().dedup())
            .filter(|id| sees(&index, person, id) && !closed.contains(*id))
            .filter(|id| is_answered_for(&index, agent, &terms.relay, id))
            .filter_map(|id| Some((id.clone(), index.resource(id)?.kind())))
            .collect();
        Ok(Self { standing, scopes, bound, outlets, closed })
    }

    pub async fn load(operator: &Operator, db: &Db, delivery: &Id) -> Result<Option<Self>> {
        let Some(standing) = standing::get(db, operator.org(), delivery).await? else {
            return Ok(None);
        };
        Ok(Self::of(operator, standing, Book::of(operator, db).await?).ok())
    }

    pub fn is_played(&self) -> bool {
        self.standing.terms.relay.model().is_some()
    }

    /// Whether an address that its model makes up could carry anything out.
    pub fn has_read(&self) -> bool {
        !self.delivery().sources.is_empty() || self.standing.has_untracked_history
    }

    /// Whether what was made from `source` may be sent to this agent now.
    pub fn may_send(&self, index: &Index, source: &Source) -> bool {
        reads(index, &self.delivery().person, source)
            && source.resource().is_none_or(|id| !self.closed.contains(id))
            && (!source.is_memory() || self.has(Scope::MemoryRead))
    }

    pub fn may_send_all(&self, index: &Index, sources: &Sources) -> bool {
        sources.iter().all(|source| self.may_send(index, source))
    }

    /// The bindings that it has the scope to use.
    pub fn usable(&self) -> impl Iterator<Item = &Id> {
        let has_scope = |kind| match kind {
            ResourceType::KnowledgeBase => self.has(Scope::KnowledgeRead),
            ResourceType::ConnectedApp => self.has(Scope::ActionsRequest),
            _ => true,
        };
        self.bound.iter().filter(move |(_, kind)| has_scope(*kind)).map(|(id, _)| id)
    }

    /// Notes a step, once however often it is tried. The caller saves the delivery.
    pub fn add_step(&mut self, step: Step) {
        let steps = &mut self.standing.delivery.steps;
        if !steps.contains(&step) {
            steps.push(step);
        }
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
        read: Vec<(Source, Option<Id>)>,
    ) -> Result<()> {
        let delivery = &mut self.standing.delivery;
        let for_this_person = |(source, item)| match source {
            Source::Offered(id, _) => (Source::Offered(id, delivery.person.clone()), item),
            source => (source, item),
        };
        let mut read: BTreeSet<_> = read.into_iter().map(for_this_person).collect();
        read.retain(|(source, item)| {
            source.answer().is_some() || delivery.sources.insert(source.clone()) || item.is_some()
        });
        Ok(sources::add(writer.db(), writer.org(), &delivery.id, writer.revision(), &read).await?)
    }
}
