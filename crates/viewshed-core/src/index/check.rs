//! Questions about one person and one resource.

use super::apply::compile;
use super::{Index, ResourceRef};
use crate::decision::{Policy, Viewer, decide};
use crate::{Access, Capabilities, Resource, Rule, Step};

/// A decision, and the matching rules of the step that made it.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub step: Step,
    pub rules: Vec<Rule>,
}

impl Index {
    /// Whether `person` can see `resource`, as the step that says so. An unknown person is
    /// inactive.
    pub fn decide(&self, person: &str, resource: &str) -> Step {
        let resource = self.seek(resource);
        decide(self.principals.viewer(person), || Some(&resource()?.entry.policy))
    }

    /// What `person` may do with `resource`.
    pub fn access(&self, person: &str, resource: &str) -> Access {
        let resource = self.seek(resource);
        let found = self.principals.viewer(person).filter(|viewer| viewer.active);
        match found.and_then(|viewer| Some((viewer, resource()?))) {
            Some((viewer, resource)) => access(viewer, self.capabilities_of(viewer), resource),
            None => Access::default(),
        }
    }

    /// [`Index::access`] for many resources, with the person looked up once.
    pub fn access_for(&self, person: &str) -> impl Fn(ResourceRef<'_>) -> Access + use<'_> {
        let found =
            self.principals.viewer(person).map(|viewer| (viewer, self.capabilities_of(viewer)));
        move |resource| {
            found.map_or_else(Access::default, |(viewer, holds)| access(viewer, holds, resource))
        }
    }

    /// Why `person` can or cannot see `resource`, which may be an unsaved variant of a stored one.
    pub fn explain(&self, person: &str, resource: &Resource) -> Explanation {
        let policy = self.policy_of(resource);
        let viewer = self.principals.viewer(person);
        let step = decide(viewer, || Some(&policy));
        let considered = match step {
            Step::Deny => policy.deny_rules().collect(),
            Step::Allow => policy.allow_rules().collect(),
            _ => Vec::new(),
        };
        let matching =
            considered.into_iter().filter(|&(target, _)| viewer.is_some_and(|v| v.matches(target)));
        Explanation { step, rules: matching.map(|rule| self.rule_record(rule)).collect() }
    }

    pub(super) fn policy_of(&self, resource: &Resource) -> Policy {
        compile(resource.owner.as_ref(), &resource.sharing, |target| self.principals.find(&target))
    }
}

fn access(viewer: &Viewer, holds: Capabilities, resource: ResourceRef) -> Access {
    let policy = &resource.entry.policy;
    let step = decide(Some(viewer), || Some(policy));
    Access::compose(step, policy.owner == Some(viewer.me), resource.kind(), holds)
}
