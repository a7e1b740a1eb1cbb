//! Paging by time and id.

use viewshed_core::{Id, Timestamp};

use crate::Value;

/// A page of a list that has the newest first.
pub struct Newest<'a> {
    pub after: Option<&'a (Timestamp, Id)>,
    pub skip: usize,
    pub limit: usize,
}

impl Newest<'_> {
    /// The time and id to start below, the limit and the offset.
    pub(crate) fn values(&self) -> [Value; 4] {
        let (time, id) = self.after.map_or((i64::MAX, ""), |(time, id)| (time.micros(), id));
        [time.into(), id.into(), self.limit.into(), self.skip.into()]
    }
}
