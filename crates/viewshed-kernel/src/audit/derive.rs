//! The entries for indexed records, derived from the changes so that no use case can forget one.

use serde::Serialize;
use viewshed_core::{
    Change, Credential, Grant, Id, Index, Person, Resource, ResourceType, Role, Rule, Timestamp,
    Unit,
};

use super::{Event, Flag};

/// These bound the memory that a large commit's entries take.
const CHANGES_PER_STEP: usize = 5_000;
const BYTES_PER_STEP: usize = 4 << 20;

/// Derives one commit's events, from its changes in their order and the index from before them.
#[derive(Default)]
pub struct Deriver {
    /// A resource that is made anew comes after its deletion.
    deleted: foldhash::HashSet<Id>,
}

impl Deriver {
    /// Takes one step's worth from the front of `changes`, and returns it with its events.
    pub(crate) fn step<'a>(
        &mut self,
        index: &Index,
        actor: Option<&Id>,
        changes: &mut &'a [Change],
    ) -> (&'a [Change], Vec<Event>) {
        let (mut taken, mut events, mut bytes) = (0, Vec::new(), 0);
        while taken < changes.len().min(CHANGES_PER_STEP) && bytes < BYTES_PER_STEP {
            let event = self.event(index, actor, &changes[taken]);
            events.extend(event.inspect(|event| bytes += event.state_bytes()));
            taken += 1;
        }
        let step;
        (step, *changes) = changes.split_at(taken);
        (step, events)
    }

    pub fn event(&mut self, index: &Index, actor: Option<&Id>, change: &Change) -> Option<Event> {
        let stored = |id: &Id| index.resource(id).map(|resource| resource.to_record());
        Some(match change {
            // Only what is remembered of someone who was removed earlier has changed.
            Change::Person(new)
                if new.removed
                    && index.person_or_removed(&new.id).is_some_and(|old| old.removed) =>
            {
                return None;
            }
            Change::Person(new) => person_event(index.person(&new.id), new, actor),
            Change::Unit(new) => {
                let (target, live) = (new.target(), Some(new).filter(|new| !new.deleted));
                record_event(target.noun(), index.unit(&target), live)
                    .subject(&new.id)
                    .flag(unit_flag(index, new, actor))
            }
            Change::Role(new) => record_event("role", index.role(&new.id), Some(new))
                .subject(&new.id)
                .flag(role_flag(index, new, actor)),
            Change::RoleDeleted(id) => record_event("role", index.role(id), None).subject(id),
            Change::Resource(new) => resource_event(
                index,
                stored(&new.id).filter(|_| !self.deleted.contains(&new.id)),
                new,
                actor,
            ),
            Change::ResourceDeleted(id) => {
                self.deleted.insert(id.clone());
                Event::new("resource.deleted")
                    .resource(id)
                    .before(stored(id).as_ref().map(ResourceState::of))
            }
            Change::StandingDeny(new) => {
                record_event("standing_deny", index.standing_deny(&new.id), Some(new))
                    .subject(&new.id)
            }
            Change::StandingDenyDeleted(id) => {
                record_event("standing_deny", index.standing_deny(id), None).subject(id)
            }
            Change::Credential(new) => credential_event(index.credential(&new.id), Some(new))?,
            Change::CredentialDeleted(id) => credential_event(index.credential(id), None)?,
            // A model's own entry holds its audience. Any other change follows from an audited one.
            Change::ModelAudience { .. } | Change::Choice { .. } => return None,
        })
    }
}

fn record_event<T: Serialize>(noun: &str, old: Option<T>, new: Option<T>) -> Event {
    let verb = match (&old, &new) {
        (_, None) => "deleted",
        (None, _) => "created",
        _ => "updated",
    };
    Event::new(format!("{noun}.{verb}")).before(old).after(new)
}

fn person_event(old: Option<&Person>, new: &Person, actor: Option<&Id>) -> Event {
    let flag = old.filter(|_| !new.removed).and_then(|old| {
        let regrouped = !old.units().eq(new.units()) || old.roles != new.roles;
        let own = (regrouped && actor == Some(&new.id)).then_some(Flag::SelfGrant);
        own.or((old.email != new.email && actor.is_some()).then_some(Flag::SignInControl))
    });
    record_event("person", old, Some(new).filter(|new| !new.removed)).subject(&new.id).flag(flag)
}

// Nobody gives a capability that they lack, so the next two never raise what the actor holds
// today. They let the actor keep it after losing the role that it came from.

fn unit_flag(index: &Index, new: &Unit, actor: Option<&Id>) -> Option<Flag> {
    let (old, actor) = (index.unit(&new.target())?, index.person(actor?)?);
    let gains = new.roles.iter().any(|role| !old.roles.contains(role));
    (gains && actor.groups.contains(&new.id)).then_some(Flag::SelfGrant)
}

fn role_flag(index: &Index, new: &Role, actor: Option<&Id>) -> Option<Flag> {
    let (old, is_everyones) = (index.role(&new.id)?, new.id == Role::MEMBER);
    new.capabilities.iter().find(|&capability| !old.capabilities.has(capability))?;
    let Some(actor) = actor else { return is_everyones.then_some(Flag::EveryoneGrant) };
    let actor = index.person(actor)?;
    let through_group = actor
        .units()
        .any(|unit| index.unit(&unit).is_some_and(|unit| unit.roles.contains(&new.id)));
    (is_everyones || actor.roles.contains(&new.id) || through_group).then_some(Flag::SelfGrant)
}

fn resource_event(
    index: &Index,
    old: Option<Resource>,
    new: &Resource,
    actor: Option<&Id>,
) -> Event {
    let action = match &old {
        None => "resource.created",
        Some(old) if old.owner != new.owner => "owner.changed",
        Some(old) if old.version != new.version => "sharing.changed",
        Some(_) => "resource.updated",
    };
    let self_grant = old.as_ref().zip(actor).is_some_and(|(old, actor)| {
        let sees = |resource| index.explain(actor, resource).step.is_visible();
        let owns = |resource: &Resource| resource.owner.as_ref() == Some(actor);
        (sees(new) && !sees(old)) || (owns(new) && !owns(old))
    });
    let event = Event::new(action).resource(&new.id).flag(self_grant.then_some(Flag::SelfGrant));
    event.before(old.as_ref().map(ResourceState::of)).after(ResourceState::of(new))
}

fn credential_event(old: Option<&Credential>, new: Option<&Credential>) -> Option<Event> {
    let Credential { id, grant, .. } = new.or(old)?;
    let state = |credential: &Credential| serde_json::json!({"name": credential.name, "grant": credential.grant, "expires_at": credential.expires_at});
    let event = record_event(grant.noun(), old.map(state), new.map(state)).subject(id);
    Some(match grant {
        Grant::Agent { agent } => event.resource(agent),
        // It goes only to the person's own address, and changing that is flagged.
        Grant::SignInLink { mailed_to: Some(_), .. } => event,
        Grant::SignInLink { .. } | Grant::Key { .. } => {
            event.flag(new.map(|_| Flag::SignInControl))
        }
        Grant::Token { .. } | Grant::Session { .. } => event,
    })
}

/// What a holder of `audit.read` may know of a resource: never its description.
#[derive(Serialize)]
struct ResourceState<'a> {
    #[serde(rename = "type")]
    kind: ResourceType,
    name: &'a str,
    owner: Option<&'a Id>,
    version: u32,
    org_wide: bool,
    allow: &'a [Rule],
    deny: &'a [Rule],
    created_at: Timestamp,
}

impl<'a> ResourceState<'a> {
    fn of(resource: &'a Resource) -> Self {
        Self {
            kind: resource.kind,
            name: &resource.name,
            owner: resource.owner.as_ref(),
            version: resource.version,
            org_wide: resource.sharing.org_wide,
            allow: &resource.sharing.allow,
            deny: &resource.sharing.deny,
            created_at: resource.created_at,
        }
    }
}
