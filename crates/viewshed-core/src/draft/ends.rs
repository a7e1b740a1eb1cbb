//! Allow rules and people end by ordinary changes.

use super::{Draft, Pending, STEP, one_step};
use crate::Timestamp;

impl Draft<'_> {
    /// Drafts one step's worth of what has ended by `now`. Nothing refuses an end, not even the
    /// last admin's.
    pub fn end_some(&mut self, now: Timestamp) {
        self.pending.due_people.extend(self.index.people_ending_by(now).take(STEP).cloned());
        self.pending.due_resources.extend(one_step(self.index.resources_ending_by(now)));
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
