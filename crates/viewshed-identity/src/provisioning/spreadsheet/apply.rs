//! What each row does to the directory.

use std::collections::BTreeSet;

use itertools::Itertools;
use viewshed_core::{Draft, Id, Inheritance, Person, Refusal, Source, Target, Timestamp, UnitKind};
use viewshed_kernel::Progress;
use viewshed_kernel::node::PROGRESS_STEP;

use super::cells::Row;
use super::dates::Dates;
use super::faults::{Faults, at};
use super::units::Units;
use super::{FieldChange, RowChange, SpreadsheetOptions, SpreadsheetOutcome};
use crate::transfer::allowance::{self, Allowance};

const ROWS_REPORTED: usize = 200;
const MAX_NEW_UNITS: usize = 20_000;

pub(super) fn rows(
    draft: &mut Draft,
    rows: Vec<Row>,
    calendar: (Dates, Timestamp),
    mut faults: Faults,
    options: SpreadsheetOptions,
    mut allowance: Allowance,
    progress: Progress,
) -> Result<SpreadsheetOutcome, Refusal> {
    let mut departments = Units::of(draft, UnitKind::Department);
    let mut groups = Units::of(draft, UnitKind::Group);
    let (mut outcome, total) = (SpreadsheetOutcome::default(), rows.len());
    allowance.spend(rows.iter().map(Row::bytes).sum())?;
    for (done, row) in rows.into_iter().enumerate() {
        if done % PROGRESS_STEP == 0 {
            progress("Checking", done, total);
        }
        let made = departments.made.len() + groups.made.len();
        let applied = apply(draft, &row, calendar, &mut departments, &mut groups);
        let now_made = departments.made.len() + groups.made.len();
        let bytes = (now_made - made) * 2 * allowance::RECORD_BYTES
            + applied.iter().flatten().map(|(_, bytes)| bytes).sum::<usize>();
        allowance.spend(bytes).map_err(|why| at(row.number, why))?;
        match applied.map(|applied| applied.map(|(change, _)| change)) {
            Err(why) => faults.add(row.number, why),
            Ok(None) => {}
            Ok(Some(change)) if !change.lifts_denies_of.is_empty() && !options.lift_denies => {
                faults.add(row.number, unasked_lift(&change));
            }
            Ok(Some(change)) => outcome.note(change),
        }
        if now_made > MAX_NEW_UNITS {
            let detail = format!("a file makes at most {MAX_NEW_UNITS} groups and departments");
            return Err(at(row.number, Refusal::too_large(detail)));
        }
    }
    faults.check()?;
    Ok(SpreadsheetOutcome { new_departments: departments.made, new_groups: groups.made, ..outcome })
}

impl SpreadsheetOutcome {
    fn note(&mut self, change: RowChange) {
        let lifts = !change.lifts_denies_of.is_empty();
        self.rows_lifting_denies += usize::from(lifts);
        self.rows_taking_denies += usize::from(change.takes_denies);
        self.rows_suspending += usize::from(change.suspends);
        if self.people.len() < ROWS_REPORTED
            || (change.suspends && self.rows_suspending <= ROWS_REPORTED)
            || (lifts && self.rows_lifting_denies <= ROWS_REPORTED)
            || (change.takes_denies && self.rows_taking_denies <= ROWS_REPORTED)
        {
            self.people.push(change);
        }
    }
}

fn unasked_lift(change: &RowChange) -> Refusal {
    let units = change.lifts_denies_of.iter().take(3).map(|name| format!("{name:?}")).join(", ");
    let detail = format!(
        "{} would leave {units}, which a deny rule names, and could then see what it hides; \
         correct the cell, or import with --lift-denies (lift_denies=true over HTTP)",
        change.email
    );
    Refusal::conflict("lifts_deny", detail)
}

/// What changed, and about how many bytes that keeps in memory.
fn apply(
    draft: &mut Draft,
    row: &Row,
    (dates, now): (Dates, Timestamp),
    departments: &mut Units,
    groups: &mut Units,
) -> Result<Option<(RowChange, usize)>, Refusal> {
    let old = draft.person_by_email(&row.email).cloned();
    let inherited = if old.is_none() { draft.inheritance(&row.email) } else { Default::default() };
    let mut new = match (&old, &row.name) {
        (Some(old), _) => old.clone(),
        (None, Some(name)) => Person::new(Id::random("per"), name, &row.email),
        (None, None) => {
            return Err(Refusal::invalid(format!("{} is new here, and needs a name", row.email)));
        }
    };
    new.name = row.name.clone().unwrap_or(new.name);
    new.locale = row.locale.clone().unwrap_or(new.locale);
    new.timezone = row.timezone.clone().unwrap_or(new.timezone);
    if let Some(cell) = &row.ends_at {
        new.ends_at = dates.end(cell, new.timezone_or_default())?;
        new.end_by(now);
    }
    new.department = match row.department.as_deref() {
        None => new.department,
        Some("") => None,
        Some(name) => departments.find(draft, name, new.department.as_slice())?.pop(),
    };
    if let Some(cell) = &row.groups {
        // The cell replaces the groups that are kept here, and no other source's.
        let current: Vec<_> = new.groups.iter().cloned().sorted_unstable().collect();
        let source = |id: &Id| draft.unit(&Target::Group(id.clone())).map(|group| group.source);
        new.groups.retain(|id| source(id) != Some(Source::Local));
        for name in groups.split(cell).into_iter().unique() {
            new.groups.extend(groups.find(draft, name, &current)?);
        }
        new.groups.sort_unstable();
        new.groups.dedup();
        new.groups.shrink_to_fit();
    }
    if old.as_ref() == Some(&new) {
        return Ok(None);
    }
    let change = describe(draft, row.number, old.as_ref(), &new, &inherited);
    let bytes = allowance::of_person(&new) + old.map_or(0, |old| allowance::of_ids(&old.groups));
    draft.put_person(new).map(|()| Some((change, bytes)))
}

fn describe(
    draft: &Draft,
    row: u64,
    old: Option<&Person>,
    new: &Person,
    inherited: &Inheritance,
) -> RowChange {
    let before: BTreeSet<_> = old.into_iter().flat_map(Person::units).collect();
    let after: BTreeSet<_> = new.units().collect();
    let name_of = |unit: &Target| Some(draft.unit(unit)?.name.clone());
    let left = before.iter().chain(&inherited.units).filter(|unit| !after.contains(unit));
    let denied = left.clone().filter(|unit| draft.stored().is_denied_anywhere(unit));
    let fields = |person: &Person| {
        [("name", &person.name), ("locale", &person.locale), ("timezone", &person.timezone)]
            .map(|(field, value)| (field, value.clone()))
    };
    let changed = (old.into_iter().flat_map(fields).zip(fields(new)))
        .filter(|(before, after)| before != after)
        .map(|((field, before), (_, after))| FieldChange { field, before, after });
    let end = |person: &Person| person.ends_at.map(|end| end.to_string()).unwrap_or_default();
    let end =
        FieldChange { field: "ends_at", before: old.map(end).unwrap_or_default(), after: end(new) };
    RowChange {
        row,
        email: new.email.clone(),
        name: new.name.clone(),
        is_new: old.is_none(),
        changed: changed.chain((end.before != end.after).then_some(end)).collect(),
        joins: after.difference(&before).filter_map(name_of).sorted().collect(),
        leaves: left.filter_map(name_of).sorted().collect(),
        lifts_denies_of: denied.filter_map(name_of).sorted().collect(),
        takes_denies: inherited.takes_denies,
        suspends: new.suspended && old.is_none_or(|old| !old.suspended),
    }
}
