//! When allow rules and people end. No check or list reads this: whoever keeps the index watches
//! [`Index::next_end`], and takes out what has ended before asking it anything more.

use std::collections::BTreeSet;

use super::catalogue::Handle;
use super::{Index, ResourceRef};
use crate::decision::Policy;
use crate::{Id, Person, Timestamp};

#[derive(Default)]
pub(super) struct Ends {
    /// Each resource's earliest.
    resources: BTreeSet<(Timestamp, Handle)>,
    /// Of those who are not suspended yet.
    people: BTreeSet<(Timestamp, Id)>,
}

impl Ends {
    pub fn add_resource(&mut self, handle: Handle, policy: &Policy) {
        self.resources.extend(earliest(policy).map(|end| (end, handle)));
    }

    pub fn forget_resource(&mut self, handle: Handle, policy: &Policy) {
        if let Some(end) = earliest(policy) {
            self.resources.remove(&(end, handle));
        }
    }

    pub fn replace_person(&mut self, old_end: Option<Timestamp>, new: &Person) {
        if let Some(end) = old_end {
            self.people.remove(&(end, new.id.clone()));
        }
        self.people.extend(new.ends_at.filter(|_| !new.suspended).map(|end| (end, new.id.clone())));
    }
}

fn earliest(policy: &Policy) -> Option<Timestamp> {
    policy.allow_rules().filter_map(|(_, rule)| rule.until()).min()
}

impl Index {
    /// The instant from which this index's answers are too generous.
    pub fn next_end(&self) -> Option<Timestamp> {
        let Ends { resources, people } = &self.ends;
        resources.first().map(|it| it.0).into_iter().chain(people.first().map(|it| it.0)).min()
    }

    pub fn has_ends_by(&self, now: Timestamp) -> bool {
        self.next_end().is_some_and(|end| end <= now)
    }

    pub(crate) fn resources_ending_by(
        &self,
        now: Timestamp,
    ) -> impl Iterator<Item = ResourceRef<'_>> {
        let due = self.ends.resources.iter().take_while(move |(end, _)| *end <= now);
        due.map(|&(_, handle)| self.resource_at(handle))
    }

    pub(crate) fn people_ending_by(&self, now: Timestamp) -> impl Iterator<Item = &Id> {
        self.ends.people.iter().take_while(move |(end, _)| *end <= now).map(|(_, id)| id)
    }
}
