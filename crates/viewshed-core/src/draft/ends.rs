//! Allow rules and people end by ordinary changes.

use std::time::Duration;

use super::{Draft, Pending, STEP, one_step};
use crate::Timestamp;

/// An end takes along those that follow within this. Each commit holds up every request, so
/// otherwise anyone could stall their organisation with ends that are a moment apart.
const ENDS_TOGETHER: Duration = Duration::from_secs(1);

impl Draft<'_> {
    /// Drafts one step's worth of what has ended by `now`, or is just about to. Nothing refuses an
    /// end, not even the last admin's.
    pub fn end_some(&mut self, now: Timestamp) {
        let (index, soon) = (self.index, now + ENDS_TOGETHER);
        for person in index.people_ending_by(soon).take(STEP).filter_map(|id| index.person(id)) {
            let mut person = person.clone();
            person.end_by(soon);
            self.pending.people.insert(person.id.clone(), person);
        }
        for id in one_step(index.resources_ending_by(soon)) {
            let Some(mut resource) = self.resource(&id) else { continue };
            resource.sharing.end_by(soon);
            self.pending.resources.insert(id, Some(resource.into()));
        }
    }
}

impl Pending {
    /// So an end that has passed already is never stored as if it were to come.
    pub(super) fn end_by(&mut self, now: Timestamp) {
        self.people.values_mut().for_each(|person| person.end_by(now));
        for resource in self.resources.values_mut().flatten() {
            resource.sharing.end_by(now);
        }
    }
}
