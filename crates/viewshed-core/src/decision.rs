//! The six steps. Nothing here knows of capabilities or the library.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{RuleId, Timestamp};

/// The step that ended a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Step {
    Inactive,
    Missing,
    Deny,
    OrgWide,
    Owner,
    Allow,
    NoMatch,
}

impl Step {
    pub fn is_visible(self) -> bool {
        matches!(self, Self::OrgWide | Self::Owner | Self::Allow)
    }
}

/// The first step that answers ends it. `resource` is lazy, so that finding it can overlap
/// finding the person.
#[inline]
pub(crate) fn decide<'a>(
    person: Option<&Viewer>,
    resource: impl FnOnce() -> Option<&'a Policy>,
) -> Step {
    let Some(person) = person.filter(|person| person.active) else { return Step::Inactive };
    let Some(resource) = resource() else { return Step::Missing };
    if resource.denies().iter().any(|&target| person.matches(target)) {
        Step::Deny
    } else if resource.org_wide() {
        Step::OrgWide
    } else if resource.owner == Some(person.me) {
        Step::Owner
    } else if resource.allows().iter().any(|&target| person.matches(target)) {
        Step::Allow
    } else {
        Step::NoMatch
    }
}

/// The number of a person, group or department within one index. It never leaves the crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Principal(NonZeroU32);

impl Principal {
    pub fn at(slot: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(slot as u32))
    }

    pub fn slot(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A person, as the decision sees them.
pub(crate) struct Viewer {
    pub me: Principal,
    pub active: bool,
    /// Sorted: the person, their department and groups, and deleted ones that they were in.
    pub principals: SmallVec<[Principal; 6]>,
}

impl Viewer {
    #[inline]
    pub fn matches(&self, target: Principal) -> bool {
        self.principals.binary_search(&target).is_ok()
    }
}

/// A resource, as the decision sees it. All that a check reads comes before `details`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Policy {
    /// Whom the denies name, then whom the allows do.
    targets: SmallVec<[Principal; 6]>,
    pub owner: Option<Principal>,
    /// The number of denies, above one bit for org-wide.
    shape: u32,
    /// One for each of `targets`.
    details: Box<[RuleDetails]>,
}

pub(crate) struct RuleDetails {
    pub pushed: bool,
    pub standing: bool,
    /// The default stands for none, which takes half the room of an `Option`.
    pub until: Timestamp,
    pub id: RuleId,
    pub created_at: Timestamp,
    pub created_by: Option<Principal>,
}

impl RuleDetails {
    pub fn until(&self) -> Option<Timestamp> {
        Some(self.until).filter(|until| *until != Timestamp::default())
    }
}

pub(crate) type PolicyRule<'a> = (Principal, &'a RuleDetails);

impl Policy {
    pub fn new(
        owner: Option<Principal>,
        org_wide: bool,
        denies: Vec<(Principal, RuleDetails)>,
        allows: Vec<(Principal, RuleDetails)>,
    ) -> Self {
        let shape = (denies.len() as u32) << 1 | u32::from(org_wide);
        let targets = denies.iter().chain(&allows).map(|&(target, _)| target).collect();
        let details = denies.into_iter().chain(allows).map(|(_, details)| details).collect();
        Self { targets, owner, shape, details }
    }

    #[inline]
    pub fn org_wide(&self) -> bool {
        self.shape & 1 == 1
    }

    #[inline]
    pub fn denies(&self) -> &[Principal] {
        &self.targets[..self.deny_count()]
    }

    #[inline]
    pub fn allows(&self) -> &[Principal] {
        &self.targets[self.deny_count()..]
    }

    pub fn deny_rules(&self) -> impl Iterator<Item = PolicyRule<'_>> {
        self.denies().iter().copied().zip(&self.details)
    }

    pub fn allow_rules(&self) -> impl Iterator<Item = PolicyRule<'_>> {
        self.allows().iter().copied().zip(&self.details[self.deny_count()..])
    }

    #[inline]
    fn deny_count(&self) -> usize {
        self.shape as usize >> 1
    }
}
