//! Outside sources know people by email, and groups and departments by name.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use viewshed_core::{Id, Index, Listed, NameKey, Person};

/// The form in which two spellings are one name: case and spacing may differ, but not accents.
pub(super) fn key(name: &str) -> String {
    name.nfkc().collect::<String>().split_whitespace().join(" ").to_lowercase()
}

/// The people whose name is `name` apart from case and accents, by binary search.
pub(super) fn people_called<'a>(index: &'a Index, name: &str) -> Vec<&'a Person> {
    let start = Id::new("-").ok().map(|lowest| NameKey::new(name, &lowest));
    let has_name = |person: &&Person| person.name_key() == NameKey::new(name, &person.id);
    index.people().sorted(start.as_ref()).take_while(has_name).collect()
}

/// Whether this is a first admin whose email the directory's own record of them has too.
pub(super) fn is_stood_for(index: &Index, person: &Person) -> bool {
    person.first_admin && index.person_by_email(&person.email).is_some_and(|p| p.id != person.id)
}
