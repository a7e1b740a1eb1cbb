//! Times as a conversation shows them, in the person's own zone.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use viewshed_core::Timestamp;

use crate::Page;

pub struct Clock<'a> {
    page: &'a Page,
    zone: TimeZone,
    today: Date,
}

impl<'a> Clock<'a> {
    pub fn new(page: &'a Page) -> Self {
        let zone = page.zone();
        Self { page, today: zone.to_datetime(Timestamp::now().to_jiff()).date(), zone }
    }

    fn days_ago(&self, at: &Timestamp) -> i64 {
        self.today.duration_since(self.zone.to_datetime(at.to_jiff()).date()).as_hours() / 24
    }

    /// The heading that a conversation is listed under, as the end of a message's key.
    pub fn age(&self, at: &Timestamp) -> &'static str {
        match self.days_ago(at) {
            ..=0 => "today",
            1 => "yesterday",
            2..=7 => "week",
            _ => "earlier",
        }
    }

    /// With its date, unless that is today.
    pub fn time(&self, at: &Timestamp) -> String {
        if self.days_ago(at) != 0 {
            return self.page.date_time(at);
        }
        self.page.time(at)
    }
}
