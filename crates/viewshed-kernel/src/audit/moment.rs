//! People, groups, departments and resources as the trail says that they were at one instant.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use viewshed_core::{
    Change, Id, Person, Resource, ResourceType, Sharing, StandingDeny, Target, Timestamp, Unit,
};
use viewshed_store::audit_past::{self, Last, Marks};

use super::{leads, require_auditor};
use crate::inside::*;
use crate::{Caller, Error, Result};

/// Each read gives its connection back, and its thread, before the next.
pub const RECORDS_AT_A_TIME: usize = 200;
/// How far a client's clock may be ahead when it asks about now.
const CLOCK_SLACK: Duration = Duration::from_mins(1);

/// A place in the trail, for a holder of `audit.read`. It knows no description or content.
#[derive(Clone)]
pub struct Moment {
    caller: Caller,
    at: Timestamp,
    position: i64,
}

/// The people who changed since a [`Moment`], as far as the trail has been read.
pub struct Changed {
    pub people: Vec<Id>,
    pub read_to: ReadTo,
}

#[derive(Clone, Copy)]
pub struct ReadTo(i64);

#[derive(Deserialize)]
pub(super) struct Recorded {
    #[serde(rename = "type")]
    pub kind: ResourceType,
    pub name: String,
    pub owner: Option<Id>,
    pub version: u32,
    #[serde(flatten)]
    pub sharing: Sharing,
    /// Older entries lack it.
    created_at: Option<Timestamp>,
}

pub(super) fn parse<T: DeserializeOwned>(last: &Last) -> Result<Option<T>> {
    let state = last.state.as_deref().map(serde_json::from_str).transpose();
    Ok(state.with_context(|| format!("an audit entry about {} is unreadable", last.id))?)
}

impl Moment {
    /// The fault that shows in the instant alone.
    pub fn check(at: Timestamp) -> Result<()> {
        if at > Timestamp::now() + CLOCK_SLACK {
            return Err(Error::invalid("at is in the future; ask about a time that has passed"));
        }
        Ok(())
    }

    pub async fn at(caller: &Caller, at: Timestamp) -> Result<Self> {
        Self::check(at)?;
        require_auditor(caller)?;
        let at = at.min(Timestamp::now());
        let position = audit_past::position_at(caller.db(), caller.org(), at).await?;
        // From here on the index is no older than the moment.
        caller.refresh().await?;
        Ok(Self { caller: caller.clone(), at, position })
    }

    pub fn instant(&self) -> Timestamp {
        self.at
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// For work that goes on after a client has been waited for.
    pub async fn check_still_allowed(&self) -> Result<()> {
        self.caller.refresh().await?;
        require_auditor(&self.caller)
    }

    /// Those of `ids` that existed. Give at most [`RECORDS_AT_A_TIME`].
    pub async fn resources(&self, ids: &[Id]) -> Result<Vec<Resource>> {
        let (db, org) = (self.caller.db(), self.caller.org());
        let (mut found, mut undated) = (BTreeMap::new(), Vec::new());
        for last in audit_past::resources(db, org, ids, self.position).await? {
            let Some(state) = parse::<Recorded>(&last)?.filter(|_| !last.is_deleted) else {
                continue;
            };
            undated.extend(state.created_at.is_none().then(|| last.id.clone()));
            let created_at = state.created_at.unwrap_or_default();
            let mut resource = Resource {
                version: state.version,
                sharing: state.sharing,
                ..Resource::new(last.id, state.kind, state.name, state.owner, created_at)
            };
            resource.end_by(self.at);
            found.insert(resource.id.clone(), resource);
        }
        if !undated.is_empty() {
            for (id, made_at, is_gone) in
                audit_past::origins(db, org, &undated, self.position).await?
            {
                let today = self.caller.index().resource(&id).map(|live| live.created_at());
                let created_at = today.filter(|_| !is_gone).unwrap_or(made_at);
                found.entry(id).and_modify(|resource| resource.created_at = created_at);
            }
        }
        Ok(found.into_values().collect())
    }

    /// The records of those of `targets` that existed or had been deleted, for an index.
    pub async fn principals(&self, targets: Vec<Target>) -> Result<Vec<Change>> {
        let (db, org) = (self.caller.db(), self.caller.org());
        let by_noun = targets.into_iter().unique().map(|it| (it.noun(), it.id().clone()));
        let mut found = Vec::new();
        for (noun, ids) in by_noun.into_group_map() {
            for ids in ids.chunks(RECORDS_AT_A_TIME) {
                for last in audit_past::subjects(db, org, (noun, ids), self.position).await? {
                    found.extend(match noun {
                        "person" => Some(Change::Person(self.person(&last)?)),
                        "group" => self.unit(Target::Group, &last)?.map(Change::Unit),
                        _ => self.unit(Target::Department, &last)?.map(Change::Unit),
                    });
                }
                tokio::task::yield_now().await;
            }
        }
        Ok(found)
    }

    fn person(&self, last: &Last) -> Result<Person> {
        let name = match parse::<Person>(last)? {
            Some(mut person) if !last.is_deleted => {
                person.end_by(self.at);
                return Ok(person);
            }
            Some(removed) => removed.name,
            // An import brought them in as already removed.
            None => {
                let target = Target::Person(last.id.clone());
                self.caller.index().name_of(&target).unwrap_or_default().into()
            }
        };
        Ok(Person { removed: true, ..Person::new(last.id.clone(), name, "") })
    }

    fn unit(&self, target: fn(Id) -> Target, last: &Last) -> Result<Option<Unit>> {
        if last.is_deleted {
            // A deleted one never changes again.
            return Ok(self.caller.index().unit_or_deleted(&target(last.id.clone())).cloned());
        }
        parse(last)
    }

    /// No decision reads them, but a resource's state lists those that bind it.
    pub async fn standing_denies(&self) -> Result<Vec<StandingDeny>> {
        let (db, org) = (self.caller.db(), self.caller.org());
        let ever = audit_past::subjects_of(db, org, "standing_deny.created", 0).await?;
        let lasts = audit_past::subjects(db, org, ("standing_deny", &ever), self.position).await?;
        lasts.iter().filter(|last| !last.is_deleted).map(parse).flatten_ok().collect()
    }

    pub async fn resources_edited_since(&self) -> Result<Vec<Id>> {
        Ok(audit_past::resources_edited(self.caller.db(), self.caller.org(), self.position).await?)
    }

    /// At least everyone who has since joined or left one of `units`. With `standing`, also
    /// everyone who has been added, renamed, removed, or made active or inactive.
    pub async fn people_changed(&self, units: &[Target], standing: bool) -> Result<Changed> {
        let (db, org) = (self.caller.db(), self.caller.org());
        let Marks { led, written } = audit_past::marks(db, org).await?;
        let mut topics: Vec<String> = units.iter().map(leads::topic).collect();
        let mut people = self.people_between(led.max(self.position), written).await?;
        if standing {
            topics.push(leads::STANDING.into());
            people.extend(audit_past::subjects_of(db, org, "person.created", self.position).await?);
        }
        people.extend(audit_past::led_to(db, org, &topics, self.position).await?);
        Ok(Changed { people, read_to: ReadTo(written) })
    }

    /// Everyone who has changed in any way since the trail was last read.
    pub async fn people_changed_after(&self, ReadTo(position): ReadTo) -> Result<Changed> {
        let written = audit_past::marks(self.caller.db(), self.caller.org()).await?.written;
        let people = self.people_between(position, written).await?;
        Ok(Changed { people, read_to: ReadTo(written) })
    }

    async fn people_between(&self, position: i64, written: i64) -> Result<Vec<Id>> {
        let (db, org, mut people) = (self.caller.db(), self.caller.org(), Vec::new());
        if position < written {
            for action in ["person.created", "person.updated", "person.deleted"] {
                people.extend(audit_past::subjects_of(db, org, action, position).await?);
            }
        }
        Ok(people)
    }
}
