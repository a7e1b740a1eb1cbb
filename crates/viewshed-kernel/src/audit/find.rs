//! Finding a resource or a person to ask about, also one that is gone.

use viewshed_core::{Id, ResourceType, Target, fold};
use viewshed_store::audit_past;

use super::moment::{RECORDS_AT_A_TIME, Recorded, parse};
use super::{names, require_auditor};
use crate::inside::*;
use crate::{Caller, Result};

/// A resource or a person, by its last name.
pub struct Found {
    pub id: Id,
    pub name: String,
    /// None for a person.
    pub kind: Option<ResourceType>,
    /// Tells namesakes apart: a resource's last owner, or a person's email.
    pub detail: String,
    pub is_gone: bool,
}

/// The resources that have or had `text` in their name, and the people who have, by name.
pub async fn find(caller: &Caller, text: &str) -> Result<Vec<Found>> {
    require_auditor(caller)?;
    let named = names::named(caller, text).await?;
    let ids = |all: Vec<String>| all.iter().flat_map(|id| Id::new(id)).collect::<Vec<_>>();
    let mut found = Vec::new();
    for id in ids(named.people) {
        found.extend(find_person(caller, &id)?);
    }
    for ids in ids(named.resources).chunks(RECORDS_AT_A_TIME) {
        found.extend(find_resources(caller, ids).await?);
    }
    found.sort_by_cached_key(|it| (fold(&it.name), it.id.clone()));
    Ok(found)
}

pub fn find_person(caller: &Caller, id: &Id) -> Result<Option<Found>> {
    require_auditor(caller)?;
    Ok(caller.index().person_or_removed(id).map(|person| Found {
        id: id.clone(),
        name: person.name.clone(),
        kind: None,
        detail: person.email.clone(),
        is_gone: person.removed,
    }))
}

pub async fn find_resources(caller: &Caller, ids: &[Id]) -> Result<Vec<Found>> {
    require_auditor(caller)?;
    let mut found = Vec::new();
    for last in audit_past::resources(caller.db(), caller.org(), ids, i64::MAX).await? {
        let Some(Recorded { kind, name, owner, .. }) = parse(&last)? else { continue };
        let index = caller.index();
        let owner = owner.and_then(|owner| index.name_of(&Target::Person(owner)));
        let detail = owner.unwrap_or_default().into();
        found.push(Found { id: last.id, name, kind: Some(kind), detail, is_gone: last.is_deleted });
    }
    Ok(found)
}
