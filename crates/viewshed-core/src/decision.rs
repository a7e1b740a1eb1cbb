//! The six steps. Nothing here knows of capabilities or the library.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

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

/// The first step that answers ends it. `resource` is lazy, so that nothing of it is touched for
/// an inactive person.
#[inline]
pub(crate) fn decide<'a>(
    person: Option<&Viewer>,
    resource: impl FnOnce() -> Option<&'a Policy>,
) -> Step {
    let Some(person) = person.filter(|person| person.active) else { return Step::Inactive };
    let Some(resource) = resource() else { return Step::Missing };
    if resource.denies().iter().any(|rule| person.matches(rule)) {
        Step::Deny
    } else if resource.org_wide {
        Step::OrgWide
    } else if resource.owner == Some(person.me) {
        Step::Owner
    } else if resource.allows().iter().any(|rule| person.matches(rule)) {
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
    pub principals: Box<[Principal]>,
}

impl Viewer {
    #[inline]
    pub fn matches(&self, rule: &PolicyRule) -> bool {
        self.principals.binary_search(&rule.target).is_ok()
    }
}

/// A resource, as the decision sees it.
#[derive(Default)]
pub(crate) struct Policy {
    /// The denies, then the allows.
    pub rules: Box<[PolicyRule]>,
    pub owner: Option<Principal>,
    pub deny_count: u32,
    pub org_wide: bool,
}

impl Policy {
    #[inline]
    pub fn denies(&self) -> &[PolicyRule] {
        &self.rules[..self.deny_count as usize]
    }

    #[inline]
    pub fn allows(&self) -> &[PolicyRule] {
        &self.rules[self.deny_count as usize..]
    }
}

pub(crate) struct PolicyRule {
    pub target: Principal,
    pub pushed: bool,
    pub id: RuleId,
    pub created_at: Timestamp,
    pub created_by: Option<Principal>,
}
