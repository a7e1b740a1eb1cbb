//! What a header's columns mean.

use itertools::Itertools;
use viewshed_core::{Refusal, fold};

use super::cells::tidy;
use super::sheet::Record;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Column {
    Email,
    Name,
    Department,
    Groups,
    Locale,
    Timezone,
    EndsAt,
    /// Stands in for a missing email column.
    SignInName,
    /// Joined in the order of [`NamePart`], they stand in for a missing name column.
    NamePart(NamePart),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum NamePart {
    VietnameseFamily,
    VietnameseMiddle,
    VietnameseGiven,
    Given,
    Family,
}

/// Each heading's letters, folded.
const SPELLINGS: [(Column, &str); 13] = [
    (Column::Email, "email emailaddress mail workemail primaryemail diachiemail thudientu"),
    (Column::Name, "name fullname displayname hovaten hoten tenhienthi tennhanvien"),
    (Column::Department, "department dept phongban bophan"),
    (Column::Groups, "groups group nhom"),
    (Column::Locale, "locale language ngonngu"),
    (Column::Timezone, "timezone muigio"),
    (
        Column::EndsAt,
        "endsat endson enddate accessends accessenddate contractend contractenddate lastday \
         lastworkingday ngayketthuc ngayhethan",
    ),
    (Column::SignInName, "userprincipalname upn username"),
    (Column::NamePart(NamePart::VietnameseFamily), "ho hodem holot hovatendem hovatenlot"),
    (Column::NamePart(NamePart::VietnameseMiddle), "tendem tenlot"),
    (Column::NamePart(NamePart::VietnameseGiven), "ten"),
    (Column::NamePart(NamePart::Given), "firstname givenname forename"),
    (Column::NamePart(NamePart::Family), "lastname familyname surname"),
];

impl Column {
    pub const EXPORTED: [Self; 7] = [
        Self::Email,
        Self::Name,
        Self::Department,
        Self::Groups,
        Self::Locale,
        Self::Timezone,
        Self::EndsAt,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Email | Self::SignInName => "email",
            Self::Name | Self::NamePart(_) => "name",
            Self::Department => "department",
            Self::Groups => "groups",
            Self::Locale => "locale",
            Self::Timezone => "timezone",
            Self::EndsAt => "ends_at",
        }
    }

    fn called(heading: &str) -> Option<Self> {
        // Google's and Entra's templates add a note, as in `Email Address [Required]`.
        let heading: String = heading.chars().take_while(|&c| c != '[').take(200).collect();
        let letters: String = fold(&heading).chars().filter(|c| c.is_alphanumeric()).collect();
        let found = SPELLINGS.iter().find(|(_, all)| all.split(' ').any(|one| one == letters));
        found.map(|(column, _)| *column)
    }
}

pub(super) struct Header {
    pub record: Record,
    /// Each column that is read, with its place in a row and its heading.
    pub used: Vec<(Column, usize, String)>,
}

impl Header {
    /// None unless a column says who each row is about.
    pub fn read(record: Record) -> Option<Self> {
        let known =
            |(place, cell): &(usize, String)| Some((Column::called(cell)?, *place, tidy(cell)));
        let mut used: Vec<_> = record.cells.iter().filter_map(known).collect();
        let has = |wanted| used.iter().any(|(column, ..)| *column == wanted);
        let (has_email, has_name) = (has(Column::Email), has(Column::Name));
        if !has_email && !has(Column::SignInName) {
            return None;
        }
        // Half a name would cut short the names of those who are here already.
        let has_both =
            has(Column::NamePart(NamePart::Given)) && has(Column::NamePart(NamePart::Family));
        let is_vietnamese = has(Column::NamePart(NamePart::VietnameseGiven));
        used.retain(|(column, ..)| match column {
            Column::SignInName => !has_email,
            Column::NamePart(NamePart::Given | NamePart::Family) => {
                !has_name && !is_vietnamese && has_both
            }
            Column::NamePart(_) => !has_name && is_vietnamese,
            _ => true,
        });
        used.sort_by_key(|(column, ..)| match column {
            Column::NamePart(part) => Some(*part),
            _ => None,
        });
        Some(Self { record, used })
    }

    /// The higher, the likelier that this row is the header.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.used.len(), self.record.length, std::cmp::Reverse(self.record.number))
    }

    pub fn check(&self) -> Result<(), Refusal> {
        match self.used.iter().duplicates_by(|(column, ..)| *column).next() {
            Some((column, _, heading)) => Err(Refusal::invalid(format!(
                "two columns mean {}; remove or rename one, such as {heading:?}",
                column.heading()
            ))),
            None => Ok(()),
        }
    }

    pub fn is_repeated_by(&self, record: &Record) -> bool {
        self.used.iter().all(|(_, place, heading)| tidy(record.cell(*place)) == *heading)
    }

    pub fn ignored(&self) -> Vec<String> {
        let is_used = |wanted: usize| self.used.iter().any(|(_, place, _)| *place == wanted);
        let others = self.record.cells.iter().filter(|(place, _)| !is_used(*place));
        others.map(|(_, heading)| tidy(heading)).filter(|heading| !heading.is_empty()).collect()
    }
}
