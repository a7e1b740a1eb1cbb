//! UTC months and days, and which of the sums make up a span of time.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use viewshed_core::Timestamp;

const DAY_MICROS: i64 = 86_400_000_000;

/// Written as `2027-01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(Date);

impl Month {
    pub fn of(at: Timestamp) -> Self {
        Self(TimeZone::UTC.to_datetime(at.to_jiff()).date().first_of_month())
    }

    #[must_use]
    pub fn plus(self, months: i16) -> Self {
        Self(self.0.saturating_add(months.months()).first_of_month())
    }

    pub fn first_day(self) -> Date {
        self.0
    }

    pub fn start(self) -> Timestamp {
        let start = TimeZone::UTC.to_timestamp(self.0.into()).unwrap_or_default();
        Timestamp::from_micros(start.as_microsecond())
    }

    pub fn end(self) -> Timestamp {
        self.plus(1).start()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.strftime("%Y-%m"))
    }
}

impl FromStr for Month {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, jiff::Error> {
        format!("{text}-01").parse().map(Self)
    }
}

pub fn day_start(at: Timestamp) -> Timestamp {
    Timestamp::from_micros(at.micros() / DAY_MICROS * DAY_MICROS)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grain {
    Steps,
    Days,
    Months,
}

/// Cuts `span` into its whole months, the whole days beside those, and the rest.
pub(super) fn pieces(span: &Range<Timestamp>) -> Vec<(Grain, Range<Timestamp>)> {
    let Range { start, end } = *span;
    let days = day_start(Timestamp::from_micros(start.micros() + DAY_MICROS - 1))..day_start(end);
    let first = Month::of(start);
    let months = if first.start() == start { start } else { first.end() }..Month::of(end).start();
    if days.is_empty() {
        return vec![(Grain::Steps, start..end)];
    }
    let mut pieces = vec![(Grain::Steps, start..days.start), (Grain::Steps, days.end..end)];
    if months.is_empty() {
        pieces.push((Grain::Days, days));
    } else {
        pieces.push((Grain::Days, days.start..months.start));
        pieces.push((Grain::Days, months.end..days.end));
        pieces.push((Grain::Months, months));
    }
    pieces.retain(|(_, span)| !span.is_empty());
    pieces
}
