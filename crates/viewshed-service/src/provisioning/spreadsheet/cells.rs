//! The columns, and what their cells may hold.

use itertools::Itertools;
use viewshed_core::{Person, Refusal, check_line, limits};

use crate::csv_export::inert;

/// As much as a cell of Excel holds.
const MAX_IN_GROUPS: usize = 32_767;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Column {
    Email,
    Name,
    Department,
    Groups,
    Locale,
    Timezone,
}

/// One person. `None` changes nothing; an empty `department` or `groups` clears it.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Row {
    pub number: u64,
    pub email: String,
    pub name: Option<String>,
    pub department: Option<String>,
    pub groups: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
}

impl Column {
    pub const ALL: [Self; 6] =
        [Self::Email, Self::Name, Self::Department, Self::Groups, Self::Locale, Self::Timezone];

    pub fn heading(self) -> &'static str {
        self.spellings()[0]
    }

    pub fn called(heading: &str) -> Option<Self> {
        let letters = heading.chars().filter(|letter| letter.is_alphanumeric()).take(40);
        let letters: String = letters.flat_map(char::to_lowercase).collect();
        Self::ALL.into_iter().find(|column| column.spellings().contains(&letters.as_str()))
    }

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Email => &["email", "emailaddress", "mail", "workemail"],
            Self::Name => &["name", "fullname", "displayname"],
            Self::Department => &["department", "dept"],
            Self::Groups => &["groups", "group"],
            Self::Locale => &["locale", "language"],
            Self::Timezone => &["timezone"],
        }
    }
}

impl Row {
    /// Cells that a short row lacks are blank.
    pub fn read(
        number: u64,
        columns: &[Option<Column>],
        cells: Vec<String>,
    ) -> Result<Self, Refusal> {
        let mut row = Self { number, ..Self::default() };
        let cells = cells.into_iter().chain(std::iter::repeat(String::new()));
        for (column, cell) in columns.iter().zip(cells).filter_map(|(c, cell)| Some(((*c)?, cell)))
        {
            check(column, &cell)?;
            let given = (!cell.is_empty()).then_some(cell.as_str());
            match column {
                Column::Email => row.email = email(cell)?,
                Column::Name => row.name = given.map(String::from),
                Column::Department => row.department = Some(cell),
                Column::Groups => row.groups = Some(cell),
                Column::Locale => row.locale = given.map(locale).transpose()?,
                Column::Timezone => row.timezone = given.map(timezone).transpose()?,
            }
        }
        Ok(row)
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
    words.filter(|word| !word.is_empty()).join(" ")
}

fn check(column: Column, cell: &str) -> Result<(), Refusal> {
    const ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#ERROR!", "#DIV/0!"];
    if ERRORS.contains(&cell) {
        return Err(Refusal::invalid(format!(
            "{} holds the formula error {cell}",
            column.heading()
        )));
    }
    match column {
        _ if cell.is_empty() => Ok(()),
        Column::Groups => check_line("groups", cell, MAX_IN_GROUPS),
        Column::Email => check_line("email", cell, limits::EMAIL),
        _ => check_line(column.heading(), cell, limits::NAME),
    }
}

fn email(cell: String) -> Result<String, Refusal> {
    Person::check_email(&cell)?;
    // Such a cell is two addresses, or a row that was split at another separator.
    if cell.contains([',', ';', '|', '<', '>', '"', ':']) || cell.matches('@').count() > 1 {
        return Err(Refusal::invalid(format!("{cell:?} is not one plain email address")));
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
