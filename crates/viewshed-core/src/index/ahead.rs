//! Applying a resource waits for memory several times, one wait after another. Reading the same
//! places beforehand, for many resources in tight loops, lets those waits overlap.

use std::hint::black_box;

use super::Index;
use crate::Change;

/// Few enough that what they touch stays in the processor's cache.
pub(super) const CHANGES_AHEAD: usize = 128;

impl Index {
    pub(super) fn read_ahead(&self, changes: &[Change]) {
        let resources = changes.iter().filter_map(|change| match change {
            Change::Resource(resource) => Some(resource),
            _ => None,
        });
        resources.clone().for_each(|resource| drop(self.seek(&resource.id)));
        let mut named = Vec::new();
        for resource in resources {
            let owner = resource.owner.as_ref().and_then(|id| self.principals.viewer(id));
            named.extend(owner.map(|owner| (owner.me, resource.kind)));
            let rules = resource.sharing.allow.iter().chain(&resource.sharing.deny);
            let targets = rules.filter_map(|rule| self.principals.find(&rule.target));
            named.extend(targets.map(|target| (target, resource.kind)));
        }
        for (principal, kind) in named {
            black_box(
                self.principals.postings[principal.slot()][kind as usize].all().last().copied(),
            );
        }
    }
}
