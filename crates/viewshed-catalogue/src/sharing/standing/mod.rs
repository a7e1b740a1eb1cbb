//! Standing denies: making, listing and deleting them. Every draft writes their rules by itself.

mod preview;
mod spreading;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use preview::{StandingPreview, preview};
use serde::{Deserialize, Serialize};
pub use spreading::Spreading;
use utoipa::ToSchema;
use viewshed_core::{
    Capability, Id, Index, Refusal, ResourceType, StandingDeny, Target, Timestamp,
};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStandingDeny {
    /// The department or group whose members' resources it covers, or null for every resource.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required = true)]
    pub owners: Option<Target>,
    /// Every type, if it is left out.
    pub types: Option<BTreeSet<ResourceType>>,
    /// The department or group to hide them from.
    pub deny: Target,
}

/// What a standing deny says. Whoever may share a resource that it binds can read this much.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct StandingTerms {
    pub id: Id,
    pub owners: Option<NamedUnit>,
    pub types: Option<BTreeSet<ResourceType>>,
    pub deny: NamedUnit,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NamedUnit {
    #[serde(flatten)]
    pub target: Target,
    pub name: String,
    /// It still stands for whoever was in it when it was deleted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub deleted: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StandingView {
    #[serde(flatten)]
    pub terms: StandingTerms,
    pub created_at: Timestamp,
    /// Null for an imported one.
    pub created_by: Option<Id>,
    /// The resources from which a reviewer dropped its rule.
    pub except: BTreeSet<Id>,
    /// How many resources that were shared before it do not have its rule yet.
    pub pending: usize,
}

impl StandingTerms {
    pub(super) fn new(index: &Index, standing: &StandingDeny) -> Self {
        let named = |target: &Target| NamedUnit {
            name: index.name_of(target).unwrap_or_default().into(),
            deleted: !index.exists(target),
            target: target.clone(),
        };
        Self {
            id: standing.id.clone(),
            owners: standing.owners.as_ref().map(named),
            types: standing.types.clone(),
            deny: named(&standing.deny),
        }
    }
}

impl StandingView {
    fn new(index: &Index, standing: &StandingDeny, spreading: &[Id]) -> Self {
        let is_spreading = spreading.contains(&standing.id);
        Self {
            terms: StandingTerms::new(index, standing),
            created_at: standing.created_at,
            created_by: standing.created_by.clone(),
            except: standing.except.clone(),
            pending: if is_spreading { index.awaiting(standing).count() } else { 0 },
        }
    }
}

impl NewStandingDeny {
    fn into_record(self, caller: &Caller) -> Result<StandingDeny> {
        let Self { owners, types, deny } = self;
        let (created_at, created_by) = (Timestamp::now(), Some(caller.person().clone()));
        let (id, except) = (Id::random("std"), BTreeSet::new());
        let standing = StandingDeny { id, owners, types, deny, created_at, created_by, except };
        standing.check()?;
        Ok(standing)
    }
}

fn require_reviewer(caller: &Caller) -> Result<()> {
    caller.require(Capability::VisibilityManage, "managing standing denies")
}

fn check_may_make(caller: &Caller, standing: &StandingDeny) -> Result<()> {
    require_reviewer(caller)?;
    let index = caller.index();
    match standing.units().find(|unit| !index.exists(unit)) {
        Some(unit) => Err(Refusal::unknown_target(unit.noun(), unit.id()).into()),
        None => Ok(()),
    }
}

/// Newest first.
pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<StandingView>> {
    let window = paging.window()?;
    require_reviewer(caller)?;
    let ids: Vec<Id> = caller.index().standing_denies().map(|it| it.id.clone()).collect();
    let spreading = spreading::among(caller, &ids).await?;
    let index = caller.index();
    Ok(window.of_all(
        index.standing_denies().collect(),
        |standing| Reverse((standing.created_at, standing.id.clone())),
        |standing| StandingView::new(&index, standing, &spreading),
    ))
}

pub async fn get(caller: &Caller, id: &str) -> Result<StandingView> {
    require_reviewer(caller)?;
    let standing = caller.index().standing_deny(id).cloned().ok_or(Error::NotFound)?;
    view(caller, &standing).await
}

async fn view(caller: &Caller, standing: &StandingDeny) -> Result<StandingView> {
    let spreading = spreading::among(caller, std::slice::from_ref(&standing.id)).await?;
    Ok(StandingView::new(&caller.index(), standing, &spreading))
}

/// It holds for every later change at once. Much that is shared already takes several commits,
/// and this waits a while for them: `pending` says if some are still to come.
pub async fn create(caller: &Caller, new: NewStandingDeny) -> Result<StandingView> {
    let standing = new.into_record(caller)?;
    let writer = caller.write().await?;
    check_may_make(caller, &standing)?;
    writer.edit(|draft| draft.add_standing_deny(standing.clone()))?;
    writer.note_made(&standing.id);
    spreading::begin(caller, writer, &standing).await?;
    view(caller, &standing).await
}

/// It lifts nothing: the rules that it wrote stay.
pub async fn delete(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    require_reviewer(caller)?;
    let id = writer.index().standing_deny(id).map(|it| it.id.clone()).ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_standing_deny(&id))?;
    writer.commit().await
}
