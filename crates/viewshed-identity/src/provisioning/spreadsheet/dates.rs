//! End dates, as people type them and as spreadsheets save them.

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::{Date, Time, date};
use jiff::tz::TimeZone;
use viewshed_core::{Refusal, Timestamp, fold};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// As in `31st of March` and `ngày 31 tháng 3 năm 2027`.
const FILLERS: [&str; 6] = ["st", "nd", "rd", "th", "of", "t"];
const VIETNAMESE_FILLERS: [&str; 4] = ["ngay", "thang", "thg", "nam"];
/// A workbook's numbers for days, from 1982 on. A smaller number is hardly meant as a date.
const SERIALS: std::ops::Range<f64> = 30_000.0..2_958_466.0;
const SECONDS_A_DAY: f64 = 86_400.0;

/// How one file writes its dates.
#[derive(Clone, Copy)]
pub(super) struct Dates {
    /// Whether `3/4/2027` has the day first, if the file's other dates agree on that.
    day_first: Option<bool>,
    /// A workbook's day 0.
    epoch: Date,
}

/// What a cell can mean.
enum Reading {
    Instant(Timestamp),
    /// With the day first, and with the month first. They are the same unless only numbers are given.
    Local([Option<Date>; 2], Time),
}

impl Dates {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, counts_from_1904: bool) -> Self {
        let epoch = if counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        let orders = cells.filter_map(|cell| match read(cell, epoch)? {
            Reading::Local([Some(_), None], _) => Some(true),
            Reading::Local([None, Some(_)], _) => Some(false),
            _ => None,
        });
        Self { day_first: orders.dedup().exactly_one().ok(), epoch }
    }

    /// The first instant without access. A day without a time is the last with it, in `zone`.
    pub fn end(self, cell: &str, zone: &str) -> Result<Option<Timestamp>, Refusal> {
        if cell.is_empty() {
            return Ok(None);
        }
        let no_date =
            || Refusal::invalid(format!("{cell:?} is not an end date such as 2027-03-31"));
        let (day, time) = match read(cell, self.epoch).ok_or_else(no_date)? {
            Reading::Instant(instant) => return Ok(Some(instant)),
            Reading::Local([Some(one), Some(other)], time) if one != other => {
                let day_first = self.day_first.ok_or_else(|| {
                    Refusal::invalid(format!(
                        "{cell:?} could be {one} or {other}; write it as one of those"
                    ))
                })?;
                (if day_first { one } else { other }, time)
            }
            Reading::Local([one, other], time) => (one.or(other).ok_or_else(no_date)?, time),
        };
        // How personnel systems write "never".
        if day.year() == 9999 {
            return Ok(None);
        }
        // A spreadsheet cannot tell a day from its midnight.
        let day = if time == Time::MIN { day.tomorrow().map_err(|_| no_date())? } else { day };
        let zone = TimeZone::get(zone).unwrap_or(TimeZone::UTC);
        let micros = zone.to_timestamp(day.to_datetime(time)).map_or(0, |it| it.as_microsecond());
        (micros > 0).then(|| Some(Timestamp::from_micros(micros))).ok_or_else(no_date)
    }
}

fn read(cell: &str, epoch: Date) -> Option<Reading> {
    if let Ok(instant) = cell.parse() {
        return Some(Reading::Instant(instant));
    }
    if let Some(serial) = cell.parse::<f64>().ok().filter(|number| SERIALS.contains(number)) {
        let seconds = (serial * SECONDS_A_DAY).round() as i64;
        let local = epoch.to_datetime(Time::MIN).checked_add(seconds.seconds()).ok()?;
        // Six digits may as well be a day, a month and a year.
        let is_likely = serial < 100_000.0 || local.year() == 9999;
        return is_likely.then_some(Reading::Local([Some(local.date()); 2], local.time()));
    }
    let text = fold(cell);
    let (day, time) = match text.find(':') {
        Some(colon) => {
            let day = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (day, time_of_day(&text[day.len()..])?)
        }
        None => (text.as_str(), Time::MIN),
    };
    Some(Reading::Local(days(day)?, time))
}

fn time_of_day(text: &str) -> Option<Time> {
    let text = text.replace(' ', "");
    let formats = ["%H:%M", "%H:%M:%S%.f", "%I:%M%p", "%I:%M:%S%p"];
    formats.into_iter().find_map(|format| Time::strptime(format, &text).ok())
}

fn days(text: &str) -> Option<[Option<Date>; 2]> {
    let class = |c: &char| (c.is_ascii_digit(), c.is_alphabetic());
    let (mut numbers, mut month, mut is_day_first) = (Vec::new(), None, false);
    for (kind, run) in &text.chars().chunk_by(class) {
        let run: String = run.collect();
        let begins = |name: &&str| run.len() >= 3 && name.starts_with(&run);
        match kind {
            (true, _) => numbers.push(run),
            (_, true) if VIETNAMESE_FILLERS.contains(&run.as_str()) => is_day_first = true,
            (_, true) if FILLERS.contains(&run.as_str()) || WEEKDAYS.iter().any(begins) => {}
            (_, true) if month.is_none() => month = Some(MONTHS.iter().position(begins)? + 1),
            (_, true) => return None,
            // No country puts the month first with dots.
            _ => is_day_first |= run.starts_with('.'),
        }
    }
    let on = |year: &str, month: &str, day: &str| {
        let century = [(2, 2000), (4, 0)].into_iter().find(|(digits, _)| *digits == year.len())?.1;
        Date::new(century + year.parse::<i16>().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
    };
    let only = match (&numbers[..], month.map(|month| month.to_string())) {
        ([year, day], Some(month)) if year.len() == 4 => on(year, &month, day),
        ([day, year], Some(month)) => on(year, &month, day),
        ([all], None) if all.len() == 8 => on(&all[..4], &all[4..6], &all[6..]),
        ([year, month, day], None) if year.len() == 4 => on(year, month, day),
        // `27-03-31` could begin with its year.
        ([.., year], None) if year.len() == 2 && text.contains('-') => None,
        ([day, month, year], None) if is_day_first => on(year, month, day),
        ([one, other, year], None) => return Some([on(year, other, one), on(year, one, other)]),
        _ => None,
    };
    Some([only; 2])
}
