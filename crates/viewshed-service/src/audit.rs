//! What each change leaves in the audit trail. Entries for indexed records are derived from the
//! changes themselves, so no use case can forget one.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use viewshed_core::{
    Change, Credential, Grant, Id, Index, Person, Resource, ResourceType, Rule, Timestamp,
};
use viewshed_store::{Transaction, audit};

use crate::Result;

/// Why a reviewer should look at an entry.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// The actor widened their own access.
    SelfGrant,
    /// It decides who can sign in as whom.
    SignInControl,
}

/// Something that happened. Its states hold no content, query, message text or secret.
#[derive(Default)]
pub(crate) struct Event {
    pub action: Cow<'static, str>,
    resource: Option<Id>,
    subject: Option<Id>,
    flag: Option<Flag>,
    before: Option<String>,
    after: Option<String>,
}

impl Event {
    /// `action` is a noun and a past participle, such as `grant.changed`.
    pub fn new(action: impl Into<Cow<'static, str>>) -> Self {
        Self { action: action.into(), ..Self::default() }
    }

    pub fn resource(self, id: &Id) -> Self {
        Self { resource: Some(id.clone()), ..self }
    }

    pub fn subject(self, id: &Id) -> Self {
        Self { subject: Some(id.clone()), ..self }
    }

    pub fn flag(self, flag: impl Into<Option<Flag>>) -> Self {
        Self { flag: flag.into(), ..self }
    }

    pub fn before(self, state: impl Serialize) -> Self {
        Self { before: json_unless_null(state), ..self }
    }

    pub fn after(self, state: impl Serialize) -> Self {
        Self { after: json_unless_null(state), ..self }
    }
}

fn json_unless_null(state: impl Serialize) -> Option<String> {
    serde_json::to_string(&state).ok().filter(|json| json != "null")
}

/// Who is acting, through what, and when.
pub(crate) struct Author<'a> {
    pub person: Option<&'a Id>,
    pub credential: Option<&'a Id>,
    pub at: Timestamp,
}

impl Author<'_> {
    pub async fn record(
        &self,
        transaction: &Transaction,
        org: &Id,
        events: Vec<Event>,
    ) -> Result<()> {
        let entry = |event: Event| audit::Entry {
            at: self.at,
            actor: self.person.cloned(),
            credential: self.credential.cloned(),
            action: event.action.into_owned(),
            resource: event.resource,
            subject: event.subject,
            flag: event.flag.map(|flag| match flag {
                Flag::SelfGrant => "self_grant".into(),
                Flag::SignInControl => "sign_in_control".into(),
            }),
            state_before: event.before,
            state_after: event.after,
        };
        Ok(audit::append(transaction, org, events.into_iter().map(entry).collect()).await?)
    }
}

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
