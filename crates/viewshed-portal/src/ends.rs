//! An end is the first instant without access. People think of the last day with it.

use std::time::Duration;

use viewshed_core::Timestamp;

use super::Page;

const MOMENT: Duration = Duration::from_micros(1);

impl Page {
    /// As a `date` field holds it. Matches `lastDay` in `time.js`.
    pub fn last_day(&self, end: &Option<Timestamp>) -> String {
        let day = |end: Timestamp| self.zone().to_datetime((end - MOMENT).to_jiff()).date();
        end.map(|end| day(end).to_string()).unwrap_or_default()
    }

    pub fn last_day_in_words(&self, end: &Timestamp) -> String {
        self.date(&(*end - MOMENT))
    }
}
