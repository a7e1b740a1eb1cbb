//! What a row's cells may hold.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use viewshed_core::{Person, Refusal, check_line, limits};
use viewshed_kernel::csv_export::inert;

use super::columns::{Column, Header};
use super::sheet::Record;

/// As much as a cell of Excel holds.
const MAX_IN_GROUPS: usize = 32_767;
/// Stands for a formula that was saved without its result. No file's own text holds a NUL.
pub(super) const UNCALCULATED: &str = "\0=";
const FORMULA_ERRORS: [&str; 10] = [
    "#N/A", "#REF!", "#VALUE!", "#NAME?", "#ERROR!", "#DIV/0!", "#NULL!", "#NUM!", "#SPILL!",
    "#CALC!",
];

/// One person. `None` changes nothing; an empty `department`, `groups` or `ends_at` clears it.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Row {
    pub number: u64,
    pub email: String,
    pub name: Option<String>,
    pub department: Option<String>,
    pub groups: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    /// As it was typed, since the other rows may be needed to read it.
    pub ends_at: Option<String>,
}

impl Row {
    /// Cells that a short row lacks are blank.
    pub fn read(header: &Header, record: &Record) -> Result<Self, Refusal> {
        let mut row = Self { number: record.number, ..Self::default() };
        for &(column, place, _) in &header.used {
            let mut cell = tidy(record.cell(place));
            if column == Column::Groups {
                cell = cell.replace('\n', ";");
            }
            check(column, &cell)?;
            let given = (!cell.is_empty()).then_some(cell.as_str());
            match column {
                Column::Email | Column::SignInName => row.email = email(cell)?,
                Column::Name | Column::NamePart(_) => {
                    let name = row.name.as_deref().into_iter().chain(given).join(" ");
                    row.name = Some(name).filter(|name| !name.is_empty());
                }
                Column::Department => row.department = Some(cell),
                Column::EndsAt => row.ends_at = Some(cell),
                Column::Groups => row.groups = Some(cell),
                Column::Locale => row.locale = given.map(locale).transpose()?,
                Column::Timezone => row.timezone = given.map(timezone).transpose()?,
            }
        }
        Ok(row)
    }

    pub fn bytes(&self) -> usize {
        let cells = [
            &self.name,
            &self.department,
            &self.groups,
            &self.locale,
            &self.timezone,
            &self.ends_at,
        ];
        size_of::<Self>()
            + self.email.len()
            + cells.into_iter().flatten().map(String::len).sum::<usize>()
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        *self == Self { number: self.number, email: self.email.clone(), ..other.clone() }
    }
}

/// A cell without the spaces, invisible marks and quotes that typing and saving add.
pub(super) fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\u{200b}\u{feff}".contains(c));
    // After `, ` a quote is no longer the cell's first character, so the reader leaves it in.
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let cell = unquoted.filter(|inner| !inner.contains('"')).unwrap_or(cell);
    // An export puts an apostrophe before whatever could pass for a formula.
    let unguarded = cell.strip_prefix('\'').filter(|rest| inert(rest) == inert(cell));
    let words = unguarded.unwrap_or(cell).split(|c: char| c.is_whitespace() && c != '\n');
    let text = words.filter(|word| !word.is_empty()).join(" ");
    if text.is_ascii() { text } else { text.nfc().collect() }
}

fn check(column: Column, cell: &str) -> Result<(), Refusal> {
    if cell == UNCALCULATED {
        return Err(Refusal::invalid(format!(
            "{} holds a formula with no result; open the file in Excel, and save it",
            column.heading()
        )));
    }
    if FORMULA_ERRORS.contains(&cell) {
        return Err(Refusal::invalid(format!(
            "{} holds the formula error {cell}",
            column.heading()
        )));
    }
    match column {
        _ if cell.is_empty() => Ok(()),
        Column::Groups => check_line("groups", cell, MAX_IN_GROUPS),
        Column::Email | Column::SignInName => check_line("email", cell, limits::EMAIL),
        _ => check_line(column.heading(), cell, limits::NAME),
    }
}

fn email(cell: String) -> Result<String, Refusal> {
    Person::check_email(&cell)?;
    // Such a cell is a row that was split at another separator.
    if cell.contains(['|', '"']) {
        return Err(Refusal::invalid(format!("{cell:?} is not one plain email address")));
    }
    if cell.to_ascii_uppercase().contains("#EXT#@") {
        let detail = format!("{cell:?} is a guest's sign-in name; give their own email address");
        return Err(Refusal::invalid(detail));
    }
    Ok(cell)
}

fn locale(cell: &str) -> Result<String, Refusal> {
    let spell = |(place, subtag): (usize, &str)| match (place, subtag.len()) {
        (0, _) => subtag.to_lowercase(),
        (_, 2) => subtag.to_uppercase(),
        _ => subtag.into(),
    };
    let tag = cell.split(['-', '_']).enumerate().map(spell).join("-");
    Person::check_locale(&tag).map(|()| tag)
}

fn timezone(cell: &str) -> Result<String, Refusal> {
    Person::check_timezone(cell)?;
    let zone = jiff::tz::TimeZone::get(cell).ok();
    Ok(zone.as_ref().and_then(|zone| zone.iana_name()).unwrap_or(cell).into())
}
