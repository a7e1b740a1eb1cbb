//! One resource's sharing over time. Nothing in it, its cursors included, counts anything else.

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use viewshed_core::{Id, Index, Level, ResourceType, Rule, Target, Timestamp};
use viewshed_store::audit_entries::{Selection, Stored};

use super::moment::Recorded;
use crate::access::Review;
use crate::inside::*;
use crate::{Caller, Named, Page, Paging, Result};

const CREATED: &str = "resource.created";
const ACTIONS: [&str; 3] = [CREATED, "sharing.changed", "owner.changed"];

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SharingChange {
    pub at: Timestamp,
    /// `resource.created`, `sharing.changed` or `owner.changed`.
    pub action: String,
    /// Null for an import or the directory's source.
    pub actor: Option<Named>,
    /// Null at its creation.
    pub before: Option<PastSharing>,
    pub after: PastSharing,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PastSharing {
    #[serde(skip)]
    pub kind: ResourceType,
    pub version: u32,
    pub owner: Option<Named>,
    pub level: Level,
    pub allow: Vec<PastRule>,
    pub deny: Vec<PastRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PastRule {
    #[serde(flatten)]
    pub target: Target,
    /// The target's name today.
    pub name: String,
    pub pushed: bool,
    /// When an allow rule ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// The target has been deleted since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub deleted: bool,
}

/// Newest first. Needs share access or `audit.read`.
pub async fn history(caller: &Caller, id: &str, paging: &Paging) -> Result<Page<SharingChange>> {
    // The key is a change's number within this history, from 1.
    let mut window = paging.window::<usize>()?;
    let resource = Some(caller.authorize::<Review>(id)?.id().clone());
    let of = |actions: &[&str], after| Selection {
        resource: resource.clone(),
        actions: actions.iter().map(|&action| action.into()).collect(),
        after,
        ..Selection::default()
    };
    let (snapshot, org) = (caller.service().store.snapshot().await?, caller.org());
    // An import can use an id again, and the earlier resource's history is not this one's.
    let creation = of(&[CREATED], None).newest(&snapshot, org, 0, 1).await?.pop();
    let changes = of(&ACTIONS, creation.map(|entry| entry.position - 1));
    let total = changes.count(&snapshot, org).await?;
    let skip = window.after.map_or(window.skip, |number| (total + 1).saturating_sub(number));
    window.fit(changes.newest_sizes(&snapshot, org, skip, window.limit).await?);
    let rows = changes.newest(&snapshot, org, skip, window.limit + 1).await?;
    drop(snapshot);
    // The snapshot is later than the check, and may show a new resource under this id.
    caller.refresh().await?;
    caller.authorize::<Review>(id)?;

    let index = caller.index();
    let numbers = (1..=total.saturating_sub(skip)).rev();
    let numbered = numbers.zip(rows).map(|(number, row)| Ok((number, change(&index, row)?)));
    Ok(window.page(total, numbered.collect::<Result<_>>()?, |row| row.0, |row| row.1))
}

fn change(index: &Index, row: Stored) -> Result<SharingChange> {
    let past =
        |json: Option<String>| Some(PastSharing::new(index, serde_json::from_str(&json?).ok()?));
    Ok(SharingChange {
        at: row.at,
        action: row.action,
        actor: row.actor.and_then(|id| Some(person(index, Id::new(&id).ok()?))),
        before: past(row.state_before),
        after: past(row.state_after).context("an audit entry's state is unreadable")?,
    })
}

fn person(index: &Index, id: Id) -> Named {
    Named::new(&id, index.name_of(&Target::Person(id.clone())).unwrap_or_default())
}

impl PastSharing {
    /// An audit entry's `before` or `after`, if it is a resource's state.
    pub fn of(caller: &Caller, state: &Value) -> Option<Self> {
        Some(Self::new(&caller.index(), Recorded::deserialize(state).ok()?))
    }

    fn new(index: &Index, Recorded { kind, owner, version, sharing, .. }: Recorded) -> Self {
        let rule = |Rule { target, pushed, until, .. }| PastRule {
            name: index.name_of(&target).unwrap_or_default().into(),
            deleted: !index.exists(&target),
            target,
            pushed,
            until,
        };
        Self {
            kind,
            version,
            owner: owner.map(|id| person(index, id)),
            level: sharing.level(),
            allow: sharing.allow.into_iter().map(rule).collect(),
            deny: sharing.deny.into_iter().map(rule).collect(),
        }
    }
}
