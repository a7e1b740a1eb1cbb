//! The entries for indexed records, derived from the changes so that no use case can forget one.

use std::ops::Range;

use serde::Serialize;
use viewshed_core::{Change, Credential, Grant, Id, Index, Person, Resource, ResourceType, Rule};

use super::{Event, Flag};

/// The events of `changes[range]`, given the index from before any of them.
pub(crate) fn events<'a>(
    index: &'a Index,
    actor: Option<&'a Id>,
    changes: &'a [Change],
    range: Range<usize>,
) -> impl Iterator<Item = Event> {
    let deleted: foldhash::HashSet<&Id> = (changes.iter())
        .take_while(|change| !matches!(change, Change::Resource(_)))
        .filter_map(|change| if let Change::ResourceDeleted(id) = change { Some(id) } else { None })
        .collect();
    let stored = |id: &Id| index.resource(id).map(|resource| resource.to_record());
    changes[range].iter().filter_map(move |change| {
        Some(match change {
            Change::Person(new) => person_event(index.person(&new.id), new, actor),
            Change::Unit(new) => {
                let (target, live) = (new.target(), Some(new).filter(|new| !new.deleted));
                record_event(target.noun(), index.unit(&target), live).subject(&new.id)
            }
            Change::Role(new) => {
                record_event("role", index.role(&new.id), Some(new)).subject(&new.id)
            }
            Change::RoleDeleted(id) => record_event("role", index.role(id), None).subject(id),
            Change::Resource(new) => resource_event(
                index,
                stored(&new.id).filter(|_| !deleted.contains(&new.id)),
                new,
                actor,
            ),
            Change::ResourceDeleted(id) => Event::new("resource.deleted")
                .resource(id)
                .before(stored(id).as_ref().map(ResourceState::of)),
            Change::Credential(new) => credential_event(index.credential(&new.id), Some(new))?,
            Change::CredentialDeleted(id) => credential_event(index.credential(id), None)?,
            Change::Choice { .. } => return None,
        })
    })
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
        }
    }
}
