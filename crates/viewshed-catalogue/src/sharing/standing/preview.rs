//! Who would lose what by a new standing deny.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Loss, ResourceRef, ResourceType};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Result};

use super::{NewStandingDeny, check_may_make};

const SHOWN: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct StandingPreview {
    /// What is shared already and would get the rule, with the most widely lost first.
    pub resources: Counted<TouchedResource>,
    /// Who would lose any of that, with those who lose most first.
    pub lose: Counted<Loser>,
    /// What would get no rule, because that would hide it from its owner.
    pub skipped: Counted<TouchedResource>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Counted<T> {
    pub total: usize,
    /// The first 200.
    pub items: Vec<T>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TouchedResource {
    pub id: Id,
    #[serde(rename = "type")]
    pub kind: ResourceType,
    pub name: String,
    pub owner: Option<Named>,
    /// How many would lose it.
    pub people: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Loser {
    pub id: Id,
    pub name: String,
    /// How many they would lose.
    pub resources: usize,
}

/// Takes the same body as making one, and refuses it in the same ways.
pub fn preview(caller: &Caller, new: NewStandingDeny) -> Result<StandingPreview> {
    let standing = new.into_record(caller)?;
    check_may_make(caller, &standing)?;
    Ok(tokio::task::block_in_place(|| {
        let index = caller.index();
        let Loss { resources, people } = index.loss(&standing.deny, index.awaiting(&standing));
        let total = people.len();
        let most_first = people.into_iter().sorted_by_key(|(_, count)| Reverse(*count));
        let losers = most_first.take(SHOWN).map(|(person, resources)| Loser {
            id: person.id.clone(),
            name: person.name.clone(),
            resources,
        });
        StandingPreview {
            resources: touched(resources),
            lose: Counted { total, items: losers.collect() },
            skipped: touched(index.skipped_by(&standing).map(|it| (it, 0)).collect()),
        }
    }))
}

fn touched(all: Vec<(ResourceRef<'_>, usize)>) -> Counted<TouchedResource> {
    let total = all.len();
    let first = (all.into_iter())
        .k_smallest_by_key(SHOWN, |(it, people)| (Reverse(*people), it.name(), it.id()));
    let view = |(resource, people): (ResourceRef, usize)| TouchedResource {
        id: resource.id().clone(),
        kind: resource.kind(),
        name: resource.name().into(),
        owner: resource.owner().map(Named::from),
        people,
    };
    Counted { total, items: first.map(view).collect() }
}
